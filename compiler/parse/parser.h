/* What the scanner, the grammar and their helpers share. */
#pragma once

#include "compiler/parse/parse.h"

/* Where a word is, which decides whether it is a keyword. */
enum word_context {
	IN_FILE,
	IN_PIPELINE,
	IN_DECLARATIONS,
};

struct parser {
	struct arena *arena;
	const struct source *source;
	struct diagnostics *diagnostics;
	struct ast_file *file;
	void *scanner;
	bool has_failed;

	/* The scanner's. */
	uint32_t offset, last_end; /* of the text read, and of the last token */
	bool at_line_start;
	int previous_token;
	enum word_context context, next_context;
	int braces, brackets;

	/* The grammar's. */
	struct ast_item *pipeline;
	const char *module;
	bool is_private;
};

void parser_fail(struct parser *parser, struct span span, const char *help, const char *format, ...)
	PRINTF_LIKE(4, 5);
void fail_to_parse(struct parser *parser, struct span found, name_list wanted);

/* Tokens. Those that return a token give YYerror after reporting a mistake. */
int token_for_word(struct parser *parser, struct span span, const char *word);
int token_for_number(struct parser *parser, struct span span, const char *digits, int64_t *number);
int token_for_string(struct parser *parser, struct span span, const char **text);
int token_for_stray(struct parser *parser, struct span span, const char *text);
void token_passed(struct parser *parser, int token);

/* Nodes. */
struct ast_node *make_node(struct parser *parser, struct ast_node node, size_t count,
			   struct ast_node *const *children);
struct ast_node *add_children(struct parser *parser, struct ast_node *node, ast_list children);
struct ast_item *add_item(struct parser *parser, enum ast_item_kind kind, struct ast_name *name);
void add_alias(struct parser *parser, ast_point_list names, ast_point_list points,
	       struct ast_node *body);
const char *declared_module(struct parser *parser, const struct ast_component *owner);
const char *join_strings(struct parser *parser, struct span span, const char *first,
			 const char *second);
