/*
 * The tapset reference. A comment describes the definition below it, and any more of its kind that
 * follow with no empty line between; such a run is one row of a table.
 */
#include <ctype.h>
#include <stdlib.h>

#include "compiler/guide/survey.h"
#include "compiler/parse/grammar.h"
#include "runtime/base/file.h"

enum section {
	SECTION_POINTS,
	SECTION_FUNCTIONS,
	SECTION_GLOBALS,
	SECTION_MACROS,
	SECTIONS
};

struct row {
	name_list names;
	const char *comment;
};

/* One file's part of the reference. */
struct chapter {
	struct arena *arena;
	struct diagnostics *diagnostics;
	const struct source *source;
	LIST(struct row *) rows[SECTIONS];
	ast_item_list pipelines;

	/* Of the public definition before. */
	enum section last_section;
	uint32_t last_offset;
};

static const char preface[] =
	"# Tapsets\n"
	"\n"
	"What the tapsets offer to scripts. `ntap tapsets` writes this page from their comments, and\n"
	"with `-I DIR` takes in yours. `ntap -L POINT` shows a point's variables and their types.\n";

/* Gathering */

/* For what a macro defined: where the file uses the macro. */
static struct span place_in_file(struct span span)
{
	while (span.trail)
		span = span.trail->use;
	return span;
}

static bool has_empty_line(const char *text, size_t length)
{
	for (const char *end = text + length; (text = memchr(text, '\n', end - text)); text++)
		if (text[1 + strspn(text + 1, " \t\r")] == '\n')
			return true;
	return false;
}

static bool continues_run(const struct chapter *chapter, enum section section, struct span place)
{
	return chapter->rows[section].count && chapter->last_section == section &&
	       place.start >= chapter->last_offset &&
	       !has_empty_line(chapter->source->text + chapter->last_offset,
			       place.start - chapter->last_offset);
}

static void warn_of_silence(const struct chapter *chapter, struct span place, const char *name)
{
	report_warning(chapter->diagnostics, place, "%s is public, but has no comment", name);
	add_help(chapter->diagnostics, "write one on the line above; or begin its name with _");
}

static void add_entry(struct chapter *chapter, enum section section, const char *name,
		      struct span span)
{
	struct arena *arena = chapter->arena;
	struct span place = place_in_file(span);
	const char *comment = comment_above(arena, place);
	size_t count = chapter->rows[section].count;
	struct row *row = count ? chapter->rows[section].items[count - 1] : NULL;

	if (!row ||
	    (comment[0] ? !same(comment, row->comment) : !continues_run(chapter, section, place))) {
		row = NEW(arena, struct row, .comment = comment);
		PUSH(arena, chapter->rows[section], row);
	}
	if (!row->comment[0])
		warn_of_silence(chapter, place, name);
	PUSH(arena, row->names, name);
	chapter->last_section = section;
	chapter->last_offset = place.start;
}

static const char *signature(struct arena *arena, const struct ast_item *function)
{
	const struct ast_node *result = function->name->annotation;

	return arena_printf(arena, "%s%s%s(%s)", function->name->text, result ? ":" : "",
			    result ? result->text : "",
			    declared_names_text(arena, function->function.parameters));
}

static bool is_public(const struct ast_item *item)
{
	return item->kind != ITEM_PROBE && item->kind < ITEM_PROFILE && !item->is_private &&
	       item->name->text[0] != '_';
}

static void add_items(struct chapter *chapter, const struct ast_file *file)
{
	EACH (item, file->items) {
		const struct ast_name *name = item->name;

		if (!is_public(item))
			continue;
		if (item->kind == ITEM_PIPELINE)
			PUSH(chapter->arena, chapter->pipelines, item);
		else if (item->kind == ITEM_FUNCTION)
			add_entry(chapter, SECTION_FUNCTIONS, signature(chapter->arena, item),
				  name->span);
		else
			add_entry(chapter,
				  item->kind == ITEM_ALIAS ? SECTION_POINTS : SECTION_GLOBALS,
				  name->text, name->span);
	}
}

static const char *macro_signature(struct arena *arena, const struct token *name)
{
	name_list parameters = { 0 };

	if (name[1].kind != '(')
		return arena_printf(arena, "@%s", name->text);
	for (const struct token *token = name + 2; token->kind == T_NAME || token->kind == ',';
	     token++)
		if (token->kind == T_NAME)
			PUSH(arena, parameters, token->text);
	return arena_printf(arena, "@%s(%s)", name->text,
			    join_names(arena, parameters, ", ", ", "));
}

/* Macros leave nothing in a syntax tree, so they are found among the tokens. */
static void add_macros(struct chapter *chapter)
{
	token_list tokens = scan_source(chapter->arena, chapter->source);

	for (const struct token *token = tokens.items; token->kind != YYEOF; token++)
		if (token->kind == T_OPERATOR && same(token->text, "@define") &&
		    token[1].kind == T_NAME && token[1].text[0] != '_')
			add_entry(chapter, SECTION_MACROS,
				  macro_signature(chapter->arena, token + 1), token->span);
	free(tokens.items);
}

/* Writing */

/* A comment is plain text, but for what it puts in backquotes. */
static void add_prose(struct text *out, const char *text)
{
	bool is_code = false;

	for (const char *at = text; *at; at++) {
		bool is_in_word = at > text && isalnum((unsigned char)at[-1]);

		is_code ^= *at == '`';
		if (*at == '|' ||
		    (!is_code && (strchr("*<\\$", *at) || (*at == '_' && !is_in_word))))
			text_add(out, "\\", 1);
		text_add(out, at, 1);
	}
}

/* Many aliases of one family are written as scripts may write them: syscall.{read, write}. */
static void add_names(struct text *out, name_list names)
{
	const char *first = names.items[0], *dot = strrchr(first, '.');
	size_t shared = dot && names.count > 2 ? (size_t)(dot + 1 - first) : 0;

	EACH (name, names)
		if (strncmp(name, first, shared) != 0)
			shared = 0;
	text_printf(out, "`%.*s%s", (int)shared, first, shared ? "{" : "");
	EACH (name, names)
		text_printf(out, "%s%s", !name_index ? "" : shared ? ", " : "`, `", name + shared);
	text_printf(out, "%s`", shared ? "}" : "");
}

static void write_table(const struct chapter *chapter, enum section section, struct text *out)
{
	static const char *const titles[SECTIONS] = { "Probe point", "Function", "Global",
						      "Macro" };

	EACH (row, chapter->rows[section]) {
		if (!row_index)
			text_printf(out, "\n| %s | Meaning |\n|---|---|\n", titles[section]);
		text_printf(out, "| ");
		add_names(out, row->names);
		text_printf(out, " | ");
		add_prose(out, row->comment);
		text_printf(out, " |\n");
	}
}

static void write_causes(struct arena *arena, const struct ast_item *item, struct text *out)
{
	if (item->pipeline.causes.count)
		text_printf(out, "\n| Cause | Time lost to | By |\n|---|---|---|\n");
	EACH (cause, item->pipeline.causes) {
		if (!cause->words)
			continue;
		text_printf(out, "| `%s` | ", dotted_name(arena, cause->name, cause->variant));
		add_prose(out, cause->words);
		text_printf(out, " | %s |\n", declared_names_text(arena, cause->by));
	}
}

static void write_pipeline(const struct chapter *chapter, const struct ast_item *item,
			   struct text *out)
{
	struct arena *arena = chapter->arena;
	struct span place = place_in_file(item->name->span);
	const char *comment = comment_above(arena, place);
	stage_outline_list stages = outline_stages(arena, item);

	if (!comment[0])
		warn_of_silence(chapter, place, item->name->text);
	text_printf(out, "\n### Pipeline `%s`\n\n", item->name->text);
	add_prose(out, comment);
	text_printf(out, "\n\nKey: `%s`.", declared_names_text(arena, item->pipeline.keys));
	if (item->pipeline.fields.count)
		text_printf(out, " Fields: `%s`.",
			    declared_names_text(arena, item->pipeline.fields));
	EACH (derived, item->pipeline.derivations)
		text_printf(out, " `%s` is derived from `%s`.", derived->name->text,
			    derived->source->text);
	text_printf(out, "\n\n| Stage | Meaning |\n|---|---|\n");
	EACH (stage, stages) {
		text_printf(out, "| `%s`%s%s | ", stage.name, stage.is_optional ? ", optional" : "",
			    stage.is_remote ? ", remote" : "");
		add_prose(out, stage.comment);
		text_printf(out, " |\n");
	}
	write_causes(arena, item, out);
}

static void write_introduction(const struct chapter *chapter, struct text *out)
{
	name_list lines = opening_comment(chapter->arena, chapter->source);

	if (!lines.count)
		report_warning(
			chapter->diagnostics, (struct span){ .source = chapter->source },
			"this tapset does not begin with a comment that says what it is for");
	text_printf(out, "\n## %s\n\n", source_title(chapter->source));
	EACH (line, lines) {
		add_prose(out, line);
		text_printf(out, "\n");
	}
}

static void write_chapter(const struct chapter *chapter, struct text *out)
{
	size_t entries = chapter->pipelines.count;

	for (enum section section = 0; section < SECTIONS; section++)
		entries += chapter->rows[section].count;
	if (!entries)
		return;
	write_introduction(chapter, out);
	for (enum section section = 0; section < SECTIONS; section++)
		write_table(chapter, section, out);
	EACH (pipeline, chapter->pipelines)
		write_pipeline(chapter, pipeline, out);
}

static bool write_file(struct build *build, const char *path, struct text *out, struct error *error)
{
	struct chapter chapter = { build->arena, .diagnostics = &build->diagnostics };

	EACH (file, build->files) {
		if (!chapter.source && same(file->source->name, path)) {
			chapter.source = file->source;
			add_items(&chapter, file);
		}
	}
	if (!chapter.source) {
		chapter.source = source_read(build->arena, path, error);
		if (!chapter.source)
			return false;
		add_macros(&chapter);
	}
	write_chapter(&chapter, out);
	return true;
}

bool write_reference(struct build *build, struct text *out, struct error *error)
{
	name_list paths = { 0 };

	if (!probe_each(build, (name_list){ 0 }, error) || !build_parse(build, error))
		return false;
	EACH (folder, build->options->tapset_folders)
		if (!files_below(build->arena, folder, "*.[ns]tp?(m)", &paths, error))
			return false;
	text_printf(out, "%s", preface);
	EACH (path, paths)
		if (!write_file(build, path, out, error))
			return false;
	return true;
}
