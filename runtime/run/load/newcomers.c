#include "runtime/run/load/newcomers.h"

#include <sys/stat.h>

#include "runtime/base/clock.h"
#include "runtime/base/hash_table.h"
#include "runtime/base/names.h"
#include "runtime/system/user/elf.h"
#include "runtime/system/user/marks.h"
#include "runtime/system/user/proc.h"
#include "runtime/system/user/running.h"
#include "runtime/system/user/symbols.h"

#define READING_NS (10 * NS_PER_MS) /* in one look; the rest stay due */

enum {
	MOST_UNMARKED = 8192
};

struct process {
	pid_t pid;
	uint64_t program;
	uint64_t sightings, due_at;
};

struct newcomers {
	struct arena *arena;
	name_list providers, symbols;
	TABLE(bool) unmarked; /* by print_of() */

	struct arena *census_arena;
	TABLE(struct process *) census; /* by pid, at the last look */
};

struct newcomers *newcomers_new(name_list providers, name_list symbols)
{
	struct arena *arena = arena_new();

	return NEW(arena, struct newcomers, arena, providers, .symbols = symbols);
}

void newcomers_free(struct newcomers *newcomers)
{
	if (!newcomers)
		return;
	arena_free(newcomers->census_arena);
	arena_free(newcomers->arena);
}

/* 0 if it is out of reach. The time counts, since a rebuilt file often gets the old one's inode. */
static uint64_t print_of(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return 0;
	return hash_word(hash_word(hash_word(0, status.st_dev), status.st_ino),
			 status.st_ctim.tv_sec * NS_PER_SECOND + status.st_ctim.tv_nsec);
}

static bool is_marked(struct newcomers *newcomers, struct arena *arena, const char *path)
{
	struct table_key key = number_key(print_of(path));
	struct user_elf opened;

	if (TABLE_GET(newcomers->unmarked, key) ||
	    !user_open_elf(path, &opened, &(struct error){ 0 }))
		return false;

	user_mark_list marks = user_read_marks(arena, opened.elf);
	bool has_symbol = false;

	EACH (symbol, newcomers->symbols)
		has_symbol |= user_find_symbol(opened.elf, symbol, &(struct elf_symbol){ 0 });
	user_close_elf(&opened);
	if (has_symbol)
		return true;
	EACH (mark, marks)
		if (has_name(newcomers->providers, mark->provider))
			return true;
	if (newcomers->unmarked.count == MOST_UNMARKED)
		TABLE_CLEAR(newcomers->unmarked);
	*TABLE_PUT(newcomers->arena, newcomers->unmarked, key) = true;
	return false;
}

static void take_census(struct newcomers *newcomers, struct arena *scratch)
{
	struct newcomers next = { .census_arena = arena_new() };
	pid_list pids = pids_in(scratch, "/proc");

	EACH (pid, pids) {
		const struct process *known = TABLE_GET(newcomers->census, number_key(pid));
		struct process process = { pid, .program = print_of(arena_printf(
							scratch, "/proc/%d/exe", pid)) };

		if (known && known->program == process.program)
			process = *known;
		process.sightings++;
		if (process.program)
			*TABLE_PUT(next.census_arena, next.census, number_key(pid)) =
				arena_copy(next.census_arena, &process, sizeof(process));
	}
	arena_free(newcomers->census_arena);
	newcomers->census_arena = next.census_arena;
	newcomers->census = next.census;
}

static int compare_newest_first(const void *first, const void *second)
{
	const struct process *a = *(struct process *const *)first;
	const struct process *b = *(struct process *const *)second;

	return ORDER(a->sightings, b->sightings) ?: ORDER(a->due_at, b->due_at) ?: ORDER(b->pid, a->pid);
}

name_list newcomers_look(struct newcomers *newcomers, struct arena *arena)
{
	LIST(struct process *) due = { 0 };
	name_list paths = { 0 };

	if (!newcomers)
		return paths;
	take_census(newcomers, arena);
	EACH (process, newcomers->census)
		if (process->sightings >= process->due_at)
			PUSH(arena, due, process);
	SORT(due, compare_newest_first);

	int64_t deadline_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + READING_NS;

	EACH (process, due) {
		running_list files = user_running_files(arena, NULL, process->pid);

		process->due_at = 2 * process->sightings;
		EACH (file, files)
			if (is_marked(newcomers, arena, file->route))
				PUSH(arena, paths, file->route);
		if (clock_ns(CLOCK_THREAD_CPUTIME_ID) > deadline_ns)
			break;
	}
	return paths;
}
