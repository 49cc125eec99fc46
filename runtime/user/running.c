#include "runtime/user/running.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "runtime/base/text.h"
#include "runtime/user/elf.h"
#include "runtime/user/paths.h"

struct identity {
	unsigned long long device, inode;
};

struct search {
	struct arena *arena;
	name_list paths;
	LIST(struct identity) seen;
};

static bool is_new(struct search *search, struct identity identity)
{
	EACH (known, search->seen)
		if (known.inode == identity.inode && known.device == identity.device)
			return false;
	PUSH(search->arena, search->seen, identity);
	return true;
}

static bool are_one_file(const char *path, const char *other)
{
	struct stat a, b;

	return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

/* An upgrade replaces the file while the process runs on, and a container has paths of its own. */
static const char *reach(struct arena *arena, pid_t pid, const char *path, unsigned long long start,
			 unsigned long long end)
{
	const char *inside = arena_printf(arena, "/proc/%d/root%s", pid, path);

	if (fnmatch("* (deleted)", path, 0) == 0)
		return arena_printf(arena, "/proc/%d/map_files/%llx-%llx", pid, start, end);
	return are_one_file(path, inside) ? arena_strdup(arena, path) : inside;
}

bool user_is_reached_through_proc(const char *path)
{
	return fnmatch("/proc/*/root/*", path, 0) == 0 ||
	       fnmatch("/proc/*/map_files/*", path, 0) == 0;
}

static bool is_regular(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static void add_mapping(struct search *search, pid_t pid, char *line)
{
	unsigned long long start, end, inode;
	unsigned int major, minor;
	char access[5];
	char *name = strchr(line, '/');

	/* NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers */
	int found = sscanf(line, "%llx-%llx %4s %*x %x:%x %llu", &start, &end, access, &major,
			   &minor, &inode);

	if (!name || found != 6 || access[2] != 'x' ||
	    !is_new(search, (struct identity){ (unsigned long long)major << 32 | minor, inode }))
		return;
	name[strcspn(name, "\n")] = '\0';

	const char *path = reach(search->arena, pid, name, start, end);

	if (is_regular(path))
		PUSH(search->arena, search->paths, path);
}

static void add_process(struct search *search, pid_t pid)
{
	FILE *maps = fopen(arena_printf(search->arena, "/proc/%d/maps", pid), "re");
	char *line = NULL;
	size_t room = 0;

	if (!maps)
		return;
	while (getline(&line, &room, maps) > 0)
		add_mapping(search, pid, line);
	free(line);
	fclose(maps);
}

static void add_all_processes(struct search *search)
{
	DIR *processes = opendir("/proc");

	if (!processes)
		return;
	for (const struct dirent *entry; (entry = readdir(processes));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid > 0)
			add_process(search, pid);
	}
	closedir(processes);
}

static void add_file(struct search *search, const char *path)
{
	char *real_path = realpath(path, NULL);
	struct stat status;

	if (real_path && stat(real_path, &status) == 0 &&
	    is_new(search, (struct identity){ status.st_dev, status.st_ino }))
		PUSH(search->arena, search->paths, arena_strdup(search->arena, real_path));
	free(real_path);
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

		if (!is_regular(path) || !user_is_traceable(NATIVE_ELF_MACHINE, path))
			continue;

		name_list libraries = user_find_libraries(arena, NATIVE_ELF_MACHINE, "*", path);

		add_file(search, path);
		EACH (library, libraries)
			add_file(search, library);
	}
}

name_list user_running_files(struct arena *arena, const char *command, pid_t pid)
{
	struct search search = { .arena = arena };

	if (command)
		add_command(&search, command);
	else if (pid)
		add_process(&search, pid);
	else
		add_all_processes(&search);
	return search.paths;
}
