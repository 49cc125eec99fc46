#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "compiler/guide/guide.h"

static int is_script(const struct dirent *entry)
{
	return fnmatch("*.ntp", entry->d_name, FNM_PERIOD) == 0;
}

static bool find_scripts(struct arena *arena, const char *folder, name_list *names,
			 struct error *error)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, is_script, alphasort);

	if (count < 0)
		return fail(error, "cannot read the scripts in %s: %s", folder, strerror(errno));
	for (int i = 0; i < count; i++) {
		PUSH(arena, *names, arena_strdup(arena, entries[i]->d_name));
		free(entries[i]);
	}
	free(entries);
	return true;
}

static const char *summary(struct arena *arena, const char *text)
{
	if (strncmp(text, "#!", 2) == 0)
		text = strchrnul(text, '\n');
	text += strspn(text, "\n");
	if (text[0] != '#')
		return "";
	text += strspn(text, "# ");
	return arena_strndup(arena, text, strcspn(text, "\n"));
}

bool list_scripts(struct arena *arena, const char *folder, struct text *out, struct error *error)
{
	name_list names = { 0 };
	int width = 0;

	if (!find_scripts(arena, folder, &names, error))
		return false;
	EACH (name, names)
		width = (int)strlen(name) > width ? (int)strlen(name) : width;
	EACH (name, names) {
		const struct source *script =
			source_read(arena, arena_printf(arena, "%s/%s", folder, name), error);

		if (!script)
			return false;
		text_printf(out, "%-*s  %s\n", width, name, summary(arena, script->text));
	}
	text_printf(out, "\nEach begins with how to use it. They are in %s\n", folder);
	return true;
}
