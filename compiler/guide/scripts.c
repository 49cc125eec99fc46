/* The list of shipped scripts. */
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "compiler/guide/survey.h"

bool find_files(struct arena *arena, const char *folder, const char *pattern, name_list *paths,
		struct error *error)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, NULL, alphasort);

	if (count < 0)
		return fail(error, "cannot read the folder %s: %s", folder, strerror(errno));
	for (int i = 0; i < count; i++) {
		if (fnmatch(pattern, entries[i]->d_name, FNM_PERIOD | FNM_EXTMATCH) == 0)
			PUSH(arena, *paths,
			     arena_printf(arena, "%s/%s", folder, entries[i]->d_name));
		free(entries[i]);
	}
	free(entries);
	return true;
}

bool list_scripts(struct arena *arena, const char *folder, struct text *out, struct error *error)
{
	name_list paths = { 0 };
	size_t width = 0;

	if (!find_files(arena, folder, "*.ntp", &paths, error))
		return false;
	EACH (path, paths)
		width = strlen(basename(path)) > width ? strlen(basename(path)) : width;
	EACH (path, paths) {
		const struct source *script = source_read(arena, path, error);

		if (!script)
			return false;

		name_list comment = opening_comment(arena, script);

		text_printf(out, "%-*s  %s\n", (int)width, basename(path),
			    comment.count ? comment.items[0] : "");
	}
	text_printf(out, "\nEach begins with how to use it. They are in %s\n", folder);
	return true;
}
