#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

#include "compiler/parse/grammar.h"
#include "compiler/parse/scanner.h"

void parser_fail(struct parser *parser, struct span span, const char *help, const char *format, ...)
{
	struct text message = { 0 };
	va_list arguments;

	if (parser->has_failed)
		return;
	parser->has_failed = true;
	va_start(arguments, format);
	text_vprintf(&message, format, arguments);
	va_end(arguments);
	report_error(parser->diagnostics, span, "%s", message.bytes);
	if (help)
		add_help(parser->diagnostics, "%s", help);
	text_free(&message);
}

void fail_to_parse(struct parser *parser, struct span found, name_list wanted)
{
	const char *text = span_text(parser->arena, found);
	const char *quoted = arena_printf(parser->arena, "'%.40s'", text);
	const char *meant = strlen(text) > 2 ? nearest_name(quoted, wanted) : NULL;

	parser_fail(parser, found,
		    meant ? arena_printf(parser->arena, "did you mean %s?", meant) : NULL,
		    "expected %s, not %s", join_names(parser->arena, wanted, ", ", " or "),
		    text[0] ? quoted : "the end of the script");
}

struct ast_file *parse_source(struct arena *arena, const struct source *source,
			      struct diagnostics *diagnostics)
{
	struct parser parser = {
		.arena = arena,
		.source = source,
		.diagnostics = diagnostics,
		.file = NEW(arena, struct ast_file, .source = source),
		.previous_token = YYEMPTY,
	};

	yylex_init_extra(&parser, &parser.scanner);
	yy_scan_bytes(source->text, (int)source->length, parser.scanner);
	yyparse(&parser);
	yylex_destroy(parser.scanner);
	return parser.has_failed ? NULL : parser.file;
}

static int is_tapset(const struct dirent *entry)
{
	const char *ending = strrchr(entry->d_name, '.');

	return entry->d_name[0] != '.' && ending && (same(ending, ".ntp") || same(ending, ".stp"));
}

static bool parse_tapset(struct arena *arena, const char *path, struct diagnostics *diagnostics,
			 ast_file_list *files, struct error *error)
{
	struct source *source = source_read(arena, path, error);

	if (!source)
		return false;
	source->is_tapset = true;

	struct ast_file *file = parse_source(arena, source, diagnostics);

	if (file)
		PUSH(arena, *files, file);
	return file != NULL;
}

bool parse_tapsets(struct arena *arena, const char *folder, struct diagnostics *diagnostics,
		   ast_file_list *files, struct error *error)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, is_tapset, alphasort);
	bool ok = true;

	if (count < 0)
		return fail(error, "cannot read the tapsets in %s: %s", folder, strerror(errno));
	for (int i = 0; i < count; i++) {
		const char *path = arena_printf(arena, "%s/%s", folder, entries[i]->d_name);

		ok = ok && parse_tapset(arena, path, diagnostics, files, error);
		free(entries[i]);
	}
	free(entries);
	return ok;
}
