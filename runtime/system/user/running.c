#include "runtime/system/user/running.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/base/file.h"
#include "runtime/base/text.h"
#include "runtime/system/user/elf.h"
#include "runtime/system/user/paths.h"
#include "runtime/system/user/proc.h"

#define DELETED " (deleted)"

struct identity {
	unsigned long long device, inode;
};

struct search {
	struct arena *arena;
	running_list files;
	LIST(struct identity) seen;
	LIST(struct stat) listed;
	const char *wanted; /* if set, every mapping of a file with this last name is listed */
};

static bool is_new(struct search *search, struct identity identity)
{
	EACH (known, search->seen)
		if (known.inode == identity.inode && known.device == identity.device)
			return false;
	PUSH(search->arena, search->seen, identity);
	return true;
}

bool are_one_file(const char *path, const char *other)
{
	struct stat a, b;

	return stat(path, &a) == 0 && stat(other, &b) == 0 && same_file(&a, &b);
}

/* Each overlay has a device of its own, and may put the number of a layer atop the inode's. */
static bool is_same_beneath(const struct stat *a, const struct stat *b)
{
	return (uint32_t)a->st_ino == (uint32_t)b->st_ino && a->st_size == b->st_size &&
	       a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

bool are_one_program(const char *path, const char *other)
{
	struct stat a, b;

	return stat(path, &a) == 0 && stat(other, &b) == 0 &&
	       (same_file(&a, &b) || is_same_beneath(&a, &b));
}

bool user_is_reached_through_proc(const char *path)
{
	return fnmatch("/proc/*/root/*", path, 0) == 0 ||
	       fnmatch("/proc/*/map_files/*", path, 0) == 0;
}

/* A container has paths of its own. Those of a process in a chroot are given as we see them. */
static struct running_file *reach(struct arena *arena, pid_t pid, const char *path)
{
	const char *inside = arena_printf(arena, "/proc/%d/root%s", pid, path);
	const char *name = is_regular_file(inside) && !are_one_file(path, inside) ? inside : path;

	return NEW(arena, struct running_file, name, path, name, .pid = pid);
}

/* Only root may follow the link of a mapping, but anyone that of his own program. */
static struct running_file *reach_deleted(struct arena *arena, const struct code_mapping *mapping)
{
	pid_t pid = mapping->pid;
	const char *shown = mapping->path;
	const char *root = arena_printf(arena, "/proc/%d/root", pid);
	const char *route = arena_printf(arena, "/proc/%d/exe", pid);
	const char *path = arena_strndup(arena, shown, strlen(shown) - strlen(DELETED));
	char program[PATH_MAX] = "";

	if (readlink(route, program, sizeof(program) - 1) < 0 || !same(program, shown))
		route = arena_printf(arena, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid,
				     mapping->start, mapping->end);
	return NEW(arena, struct running_file,
		   are_one_file("/", root) ? path : arena_printf(arena, "%s%s", root, path), path,
		   route, pid, .is_replaced = true);
}

/* Two probes on one file would both fire, in each container that was made from its image. */
static bool is_listed(struct search *search, const struct running_file *file)
{
	struct stat status;

	if (search->wanted || stat(file->route, &status) != 0)
		return false;
	EACH (known, search->listed)
		if (is_same_beneath(&known, &status))
			return true;
	PUSH(search->arena, search->listed, status);
	return false;
}

static void add_mapping(void *context, const struct code_mapping *mapping)
{
	struct search *search = context;
	const char *name = mapping->path;

	if (name[0] != '/' ||
	    (search->wanted
		     ? strncmp(basename(name), search->wanted, strlen(search->wanted)) != 0
		     : !is_new(search, (struct identity){ mapping->device, mapping->inode })))
		return;

	struct arena *arena = search->arena;
	struct running_file *file = fnmatch("*" DELETED, name, 0) == 0
					    ? reach_deleted(arena, mapping)
					    : reach(arena, mapping->pid, arena_strdup(arena, name));

	file->code = (struct code_range){ mapping->start, mapping->end, mapping->offset };

	if (is_listed(search, file))
		return;

	/* One that is out of reach is kept, so that the run can say so. */
	if (is_regular_file(file->route) || (file->is_replaced && !file_exists(file->route)))
		PUSH(arena, search->files, file);
}

/* With a pid of 0, all of them. */
static void add_processes(struct search *search, pid_t pid)
{
	pid_list pids = pid ? (pid_list){ &pid, 1 } : pids_in(search->arena, "/proc");

	EACH (each, pids)
		visit_code_mappings(each, add_mapping, search);
}

static void add_file(struct search *search, const char *path)
{
	char *name = arena_alloc(search->arena, PATH_MAX);
	struct stat status;

	if (realpath(path, name) && stat(name, &status) == 0 &&
	    is_new(search, (struct identity){ status.st_dev, status.st_ino }))
		PUSH(search->arena, search->files,
		     NEW(search->arena, struct running_file, name, name, .route = name));
}

/* Any word may name the program, as after taskset, or a library, as in LD_PRELOAD=PATH. */
static void add_command(struct search *search, const char *command)
{
	struct arena *arena = search->arena;
	char *rest = arena_strdup(arena, command);

	for (const char *word; (word = strsep(&rest, " \t\n=:;&|()'\""));) {
		if (!word[0] || is_glob(word))
			continue;

		const char *path =
			user_find_programs(arena, NATIVE_ELF_MACHINE, word, NULL).items[0];

		if (!is_regular_file(path) || !user_is_traceable(NATIVE_ELF_MACHINE, path))
			continue;

		name_list libraries = user_find_libraries(arena, NATIVE_ELF_MACHINE, "*", path);

		add_file(search, path);
		EACH (library, libraries)
			add_file(search, library);
	}
}

running_list user_running_files(struct arena *arena, const char *command, pid_t pid)
{
	struct search search = { .arena = arena };

	if (command)
		add_command(&search, command);
	else
		add_processes(&search, pid);
	return search.files;
}

running_list user_mappings_named(struct arena *arena, const char *path, pid_t pid)
{
	struct search search = { .arena = arena, .wanted = basename(path) };

	add_processes(&search, pid);
	return search.files;
}
