#include "runtime/run/profile/ring_search.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <unistd.h>

#include "runtime/base/escape.h"
#include "runtime/base/file.h"
#include "runtime/base/hash_table.h"
#include "runtime/system/user/proc.h"

enum {
	YOUNG_LOOKS = 16, /* after these, a process is read ever more seldom */
	MAX_ANCESTORS = 32,
};

struct opened {
	uint64_t device, inode;
	pid_t pid;
	int descriptor;
	uint64_t last_look;
};

struct process {
	uint64_t sightings;
	bool is_of_command;
};

struct ring_search {
	struct arena *arena;
	const struct manifest *manifest;
	struct vm *vm;
	struct workload workload;
	uint64_t looks;
	LIST(struct opened) opened;

	struct arena *census_arena;
	TABLE(struct process) census; /* by pid, at the last look */
};

/* One look's. */
struct haul {
	struct ring_search *search;
	struct arena *arena;
	ring_file_list files;
};

struct ring_search *ring_search_new(const struct manifest *manifest, struct vm *vm,
				    const struct load_settings *settings)
{
	bool has_format = false;

	EACH (trigger, manifest->triggers)
		has_format |= trigger->kind == TRIGGER_RING;
	if (!has_format || settings->way == WAY_UPROBE)
		return NULL;

	struct arena *arena = arena_new();

	return NEW(arena, struct ring_search, arena, manifest, vm, .workload = settings->workload);
}

void ring_search_free(struct ring_search *search)
{
	if (!search)
		return;
	EACH (file, search->opened)
		close(file.descriptor);
	arena_free(search->census_arena);
	arena_free(search->arena);
}

/* The mapping's link leads to the very file, but only root may follow it. */
static int open_mapped(struct arena *arena, const struct code_mapping *mapping)
{
	const char *routes[] = {
		arena_printf(arena, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, mapping->pid,
			     mapping->start, mapping->end),
		arena_printf(arena, "/proc/%d/root%s", mapping->pid, mapping->path),
	};
	struct stat status;

	for (size_t i = 0; i < ARRAY_SIZE(routes); i++)
		if (stat(routes[i], &status) == 0 && S_ISREG(status.st_mode) &&
		    status.st_ino == mapping->inode)
			return open(routes[i], O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	return -1;
}

/* Returns -1 too if this look has met the file already, as in a process that shares it. */
static int take_file(struct haul *haul, const struct code_mapping *mapping)
{
	struct ring_search *search = haul->search;

	for (size_t i = 0; i < search->opened.count; i++) {
		struct opened *known = &search->opened.items[i];

		if (known->device != mapping->device || known->inode != mapping->inode)
			continue;
		if (known->last_look == search->looks)
			return -1;
		known->pid = mapping->pid;
		known->last_look = search->looks;
		return known->descriptor;
	}

	int descriptor = open_mapped(haul->arena, mapping);

	if (descriptor >= 0)
		PUSH(search->arena, search->opened,
		     ((struct opened){ mapping->device, mapping->inode, mapping->pid, descriptor,
				       search->looks }));
	return descriptor;
}

/* One that cannot be described has no rings, and a remark that says why. */
static void describe(struct haul *haul, const struct manifest_trigger *trigger,
		     const struct code_mapping *mapping)
{
	struct arena *arena = haul->arena;
	int descriptor = take_file(haul, mapping);
	struct stat status;
	struct error why;

	if (descriptor < 0 || fstat(descriptor, &status) != 0)
		return;

	const struct ring_file blank = { trigger->format,
					 escape_unprintable(
						 arena, arena_strdup(arena, mapping->path), false),
					 mapping->pid, descriptor, .bytes = status.st_size };
	struct ring_file *file = arena_copy(arena, &blank, sizeof(blank));

	if (!vm_describe_rings(haul->search->vm, trigger, arena, file, &why)) {
		*file = blank;
		PUSH(arena, file->remarks,
		     arena_printf(arena, "%s cannot be read: %s", file->name, why.cause));
	}
	PUSH(arena, haul->files, file);
}

static void try_mapping(void *context, const struct code_mapping *mapping)
{
	struct haul *haul = context;

	EACH (trigger, haul->search->manifest->triggers)
		if (trigger->kind == TRIGGER_RING && mapping->path[0] == '/' &&
		    fnmatch(trigger->files, basename(mapping->path), 0) == 0)
			describe(haul, trigger, mapping);
}

static pid_t parent_of(struct arena *arena, pid_t pid)
{
	struct text status = { 0 };

	file_read(arena_printf(arena, "/proc/%d/stat", pid), 4096, &status, &(struct error){ 0 });

	const char *name_end = strrchr(text_string(&status), ')');
	pid_t parent = name_end && strlen(name_end) > strlen(") S ")
			       ? (pid_t)strtol(name_end + strlen(") S "), NULL, 10)
			       : 0;

	text_free(&status);
	return parent;
}

/* The runtime adopts the command's orphans, so it stays an ancestor of them all. */
static bool is_of_command(struct arena *arena, pid_t pid)
{
	for (int i = 0; i < MAX_ANCESTORS && pid > 1; i++)
		if ((pid = parent_of(arena, pid)) == getpid())
			return true;
	return false;
}

static bool has_file(const struct ring_search *search, pid_t pid)
{
	EACH (file, search->opened)
		if (file.pid == pid)
			return true;
	return false;
}

/* A program maps such a file as it starts, so those that were there before us count as old. */
static struct process sight(const struct ring_search *search, struct arena *scratch, pid_t pid)
{
	struct process process = TABLE_GET(search->census, number_key(pid));

	if (!process.sightings)
		process.is_of_command = search->workload.command && is_of_command(scratch, pid);
	process.sightings = search->looks == 1 ? YOUNG_LOOKS : process.sightings + 1;
	return process;
}

/* A command's processes are few, and may not live long after they have mapped theirs. */
static bool is_due(const struct ring_search *search, struct process process)
{
	if (search->workload.command)
		return process.is_of_command;
	return process.sightings <= YOUNG_LOOKS || !(process.sightings & (process.sightings - 1));
}

static pid_list due_processes(struct ring_search *search, struct arena *scratch)
{
	struct ring_search next = { .census_arena = arena_new() };
	pid_list all = pids_in(scratch, "/proc"), due = { 0 };

	EACH (pid, all) {
		struct process process = sight(search, scratch, pid);

		*TABLE_PUT(next.census_arena, next.census, number_key(pid)) = process;
		if (has_file(search, pid) || is_due(search, process))
			PUSH(scratch, due, pid);
	}
	arena_free(search->census_arena);
	search->census_arena = next.census_arena;
	search->census = next.census;
	return due;
}

static void close_files_of_earlier_looks(struct ring_search *search)
{
	size_t kept = 0;

	EACH (file, search->opened)
		if (file.last_look == search->looks)
			search->opened.items[kept++] = file;
		else
			close(file.descriptor);
	search->opened.count = kept;
}

ring_file_list ring_search_look(struct ring_search *search, struct arena *arena)
{
	struct haul haul = { search, .arena = arena };

	if (!search)
		return haul.files;
	close_files_of_earlier_looks(search);
	search->looks++;

	pid_list pids = search->workload.pid && !search->workload.command
				? (pid_list){ &search->workload.pid, 1 }
				: due_processes(search, arena);

	EACH (pid, pids)
		visit_shared_mappings(pid, try_mapping, &haul);
	return haul.files;
}
