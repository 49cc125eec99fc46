#include "runtime/system/user/proc.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

pid_list pids_in(struct arena *arena, const char *folder)
{
	DIR *entries = opendir(folder);
	pid_list pids = { 0 };

	if (!entries)
		return pids;
	for (const struct dirent *entry; (entry = readdir(entries));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid > 0)
			PUSH(arena, pids, pid);
	}
	closedir(entries);
	return pids;
}

static bool has_permissions(const char *shown, const char *wanted)
{
	for (; *wanted; wanted++, shown++)
		if (*wanted != '?' && *wanted != *shown)
			return false;
	return true;
}

/* "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH" */
static void visit_mappings(pid_t pid, const char *permissions, mapping_visitor *visit,
			   void *context)
{
	char path[32], *line = NULL, *rest;
	size_t room = 0;

	snprintf(path, sizeof(path), "/proc/%d/maps", pid);

	FILE *maps = fopen(path, "re");

	if (!maps)
		return;
	while (getline(&line, &room, maps) > 0) {
		struct code_mapping mapping = { pid, .start = strtoull(line, &rest, 16) };

		mapping.end = strtoull(rest + 1, &rest, 16);
		if (!has_permissions(rest + 1, permissions))
			continue;
		mapping.offset = strtoull(rest + strlen(" r-xp"), &rest, 16);
		mapping.device = strtoull(rest, &rest, 16) << 32;
		mapping.device |= strtoull(rest + 1, &rest, 16);
		mapping.inode = strtoull(rest, &rest, 10);
		rest[strcspn(rest, "\n")] = '\0';
		mapping.path = rest + strspn(rest, " ");
		visit(context, &mapping);
	}
	free(line);
	fclose(maps);
}

void visit_code_mappings(pid_t pid, mapping_visitor *visit, void *context)
{
	visit_mappings(pid, "??x", visit, context);
}

void visit_shared_mappings(pid_t pid, mapping_visitor *visit, void *context)
{
	visit_mappings(pid, "rw?s", visit, context);
}
