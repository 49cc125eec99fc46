#include "compiler/types/user_pattern.h"

#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>

#include "runtime/base/text.h"

static bool read_line(const char **text, int *line)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;

	long number = strtol(*text, &end, 10);

	*text = end;
	*line = (int)number;
	return number <= INT_MAX;
}

static bool read_lines(struct arena *arena, const char *text, struct user_pattern *pattern)
{
	struct line_range range = { 0, INT_MAX };

	if (same(text, "*")) {
		PUSH(arena, pattern->lines, range);
		return true;
	}
	for (;; text++) {
		if (!read_line(&text, &range.first))
			return false;
		range.last = range.first;
		if (*text == '-') {
			text++;
			if (!read_line(&text, &range.last) || range.last < range.first)
				return false;
		}
		PUSH(arena, pattern->lines, range);
		if (*text != ',')
			return !*text;
	}
}

/* A plus may be part of the path, as in c++/12/vector. */
static char *find_lines(char *file)
{
	char *colon = strrchr(file, ':'), *plus = strrchr(file, '+');

	if (colon && !strchr(colon, '/'))
		return colon;
	return plus && plus[1] && !plus[1 + strspn(plus + 1, "0123456789,-")] ? plus : NULL;
}

static void split_owner(char *name, struct user_pattern *pattern)
{
	char *last = NULL;

	for (char *at = name; (at = strstr(at, "::")); at += 2)
		last = at;
	pattern->function = last ? last + 2 : name;
	if (last) {
		*last = '\0';
		pattern->owner = name;
	}
}

bool user_pattern_parse(struct arena *arena, const char *text, struct user_pattern *pattern,
			struct error *error)
{
	char *name = arena_strdup(arena, text), *file = strchr(name, '@');
	char *lines = file ? find_lines(file) : NULL;
	bool ok = true;

	*pattern = (struct user_pattern){ .is_relative = lines && *lines == '+' };
	if (lines) {
		*lines = '\0';
		ok = read_lines(arena, lines + 1, pattern);
	}
	if (file) {
		*file++ = '\0';
		pattern->file = file;
	}
	split_owner(name, pattern);
	if (ok && pattern->function[0] && !strchr(pattern->function, ':') && (!file || file[0]))
		return true;
	fail(error, "'%s' does not name a place in a program", text);
	return with_help(error,
			 "write FUNCTION, FUNCTION@FILE or FUNCTION@FILE:LINE; the line may be "
			 "12, 12-20, 12,15 or *, and FUNCTION@FILE+3 counts from the function");
}

bool user_pattern_is_wide(const struct user_pattern *pattern)
{
	EACH (range, pattern->lines)
		if (range.first != range.last)
			return true;
	return is_glob(pattern->function) || is_glob(pattern->owner ?: "");
}

bool user_pattern_meets(const struct user_pattern *pattern, int declared, int first, int last)
{
	int64_t origin = pattern->is_relative ? declared : 0;

	EACH (range, pattern->lines)
		if (origin + range.first <= last && first <= origin + range.last)
			return true;
	return false;
}

bool source_matches(const char *pattern, const char *path)
{
	if (strncmp(pattern, "./", 2) == 0)
		pattern += 2;
	while (path && !name_matches(pattern, path)) {
		path = strchr(path, '/');
		path = path ? path + 1 : NULL;
	}
	return path != NULL;
}
