/* The comments by which scripts and tapsets describe themselves. */
#include "compiler/guide/survey.h"

const char *comment_above(struct arena *arena, struct span span)
{
	const char *line = span_position(span).line_text;

	span.start = (uint32_t)(line + strspn(line, " \t") - span.source->text);
	return span_comment(arena, span);
}

static const char *next_line(const char *line)
{
	const char *end = strchrnul(line, '\n');

	return *end ? end + 1 : end;
}

name_list opening_comment(struct arena *arena, const struct source *source)
{
	const char *line = source->text;
	name_list lines = { 0 };

	if (strncmp(line, "#!", 2) == 0)
		line = next_line(line);
	for (line += strspn(line, "\r\n"); line[0] == '#' || strncmp(line, "//", 2) == 0;
	     line = next_line(line)) {
		const char *words = line + strspn(line, "#/");

		words += words[0] == ' ';
		PUSH(arena, lines, arena_strndup(arena, words, strcspn(words, "\r\n")));
	}
	return lines;
}
