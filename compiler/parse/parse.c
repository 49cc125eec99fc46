#include <stdlib.h>

#include "compiler/base/architecture.h"
#include "compiler/parse/grammar.h"
#include "compiler/parse/trust.h"
#include "runtime/base/file.h"

/* What the files of one build are read with. */
struct reader {
	struct arena *arena;
	struct diagnostics *diagnostics;
	struct environment environment;
	const char *shipped_folder;
};

static void parse_items(struct parser *parser)
{
	while (yyparse(parser) != 0 && skip_to_item(parser))
		continue;
}

/* The first definition of a name is the one that is found, as with functions and aliases. */
static void parse_library_macros(struct parser *parser)
{
	struct token token = live_token(parser);

	if (token.kind != YYEOF)
		stop_at_token(parser, token, "@define",
			      "a .ntpm or .stpm file holds only macros and conditionals");
	EACH (macro, parser->macros)
		PUSH(parser->arena, parser->environment->library, macro);
}

static struct ast_file *parse_with(struct reader *reader, const struct source *source,
				   void (*parse)(struct parser *parser))
{
	token_list tokens = scan_source(reader->arena, source);
	struct parser parser = {
		.arena = reader->arena,
		.diagnostics = reader->diagnostics,
		.environment = &reader->environment,
		.file = NEW(reader->arena, struct ast_file, .source = source),
		.whole_file = { tokens.items, &tokens.items[tokens.count - 1], NULL },
		.frame = &parser.whole_file,
		.token.kind = YYEMPTY,
	};

	parse(&parser);
	free(tokens.items);
	return parser.errors ? NULL : parser.file;
}

struct ast_file *parse_source(struct arena *arena, const struct source *source,
			      struct diagnostics *diagnostics)
{
	struct reader reader = { arena, diagnostics, .environment.target.arena = arena };

	return parse_with(&reader, source, parse_items);
}

static bool find_embedded_c(struct arena *arena, const struct source *source, struct span *span)
{
	token_list tokens =
		strstr(source->text, "%{") ? scan_source(arena, source) : (token_list){ 0 };
	bool is_found = false;

	EACH (token, tokens) {
		if (!is_found && token.kind == T_FLAWED && token.flaw->is_embedded_c) {
			*span = token.span;
			is_found = true;
		}
	}
	free(tokens.items);
	return is_found;
}

/* One such file must not spoil a folder of tapsets for the scripts that use only the others. */
static struct ast_file *parse_or_leave_out(struct reader *reader, const struct source *source,
					   void (*parse)(struct parser *parser), struct span c_code)
{
	struct diagnostics *heard = reader->diagnostics, unheard = { .arena = reader->arena };

	reader->diagnostics = &unheard;

	struct ast_file *file = parse_with(reader, source, parse);

	reader->diagnostics = heard;
	if (file)
		return file; /* the C is in a branch that a conditional rules out */
	report_warning(heard, c_code, "this tapset is left out: embedded C cannot run under BPF");
	return NEW(reader->arena, struct ast_file, .source = source);
}

static struct ast_file *parse_tapset(struct reader *reader, const char *path,
				     void (*parse)(struct parser *parser), struct error *error)
{
	struct source *source =
		read_trusted_tapset(reader->arena, path, reader->shipped_folder, error);
	struct span c_code;

	if (!source)
		return NULL;
	source->is_tapset = true;
	if (find_embedded_c(reader->arena, source, &c_code))
		return parse_or_leave_out(reader, source, parse, c_code);
	return parse_with(reader, source, parse);
}

bool parse_files(struct arena *arena, const struct parse_input *input,
		 struct diagnostics *diagnostics, ast_file_list *files, struct error *error)
{
	struct reader reader = {
		arena, diagnostics,
		.environment = { input->arguments,
				 .target = { arena, .kernel = input->kernel,
					     .architecture =
						     architecture_named(input->architecture)->name,
					     .is_recording = input->is_recording,
					     .wants_detail = input->wants_detail } }
	};
	name_list tapsets = { 0 }, libraries = { 0 };

	EACH (folder, input->tapset_folders) {
		if (!files_below(arena, folder, "*.[ns]tp", &tapsets, error) ||
		    !files_below(arena, folder, "*.[ns]tpm", &libraries, error))
			return with_help(error, "-I and NTAP_TAPSET name folders of tapsets");
		reader.shipped_folder = folder;
	}
	EACH (path, libraries)
		if (!parse_tapset(&reader, path, parse_library_macros, error))
			return false;

	struct ast_file *file = parse_with(&reader, input->script, parse_items);

	for (size_t i = 0; file; i++) {
		PUSH(arena, *files, file);
		if (i == tapsets.count)
			return true;
		file = parse_tapset(&reader, tapsets.items[i], parse_items, error);
	}
	return false;
}
