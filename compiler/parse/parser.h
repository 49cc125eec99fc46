/*
 * What the stages of pass 1 share. Tokens flow through them in this order:
 *
 *   tokens.c      the whole file is scanned
 *   stream.c      tokens are read from it, or from what was inserted before the rest
 *   macros.c      macros are defined and expanded
 *   conditions.c  dead branches are dropped
 *   arguments.c   arguments are pasted
 *   words.c       words become keywords, or parts of a probe point
 *   grammar.y     the tree is built; after a mistake, recover.c finds where to go on
 */
#pragma once

#include "compiler/parse/parse.h"
#include "compiler/parse/target.h"
#include "compiler/parse/token.h"

enum {
	MAX_BRACKETS = MAX_NESTING + 8, /* a little over, for those around a handler */
};

struct macro {
	const char *name; /* without the @ */
	struct span span;
	name_list parameters;
	token_list body;
};

typedef LIST(struct macro *) macro_list;

/* What is the same for every file of a build. */
struct environment {
	name_list arguments;
	struct target target;
	macro_list library;
};

/* Tokens that are yet to be read. */
struct frame {
	const struct token *next, *end;
	struct frame *outer;
};

struct conditional {
	struct span span;
	bool is_in_else;
	struct conditional *outer;
};

struct bracket {
	int kind;
	int before; /* the kind of the token before it */
	uint32_t indent;
	struct span span;
};

/* Where a word is, which decides whether it is a keyword. */
enum word_context {
	IN_FILE,
	IN_PIPELINE,
	IN_DECLARATIONS,
};

/* What the tokens so far have begun and not ended. A zeroed one is between items. */
struct place {
	enum word_context context, next_context;
	int depth, braces; /* open brackets of any kind; those of blocks */
	bool is_in_point, awaits_limit, awaits_catch;
	bool will_close;     /* the rest of the file is known to close these braces */
	struct span suspect; /* a brace whose partner is indented as if it were another's */
};

struct parser {
	struct arena *arena;
	struct diagnostics *diagnostics;
	struct environment *environment;
	struct ast_file *file;
	unsigned int errors;
	bool has_stopped; /* nothing more can be made of the file */

	/* The preprocessor's. */
	struct frame whole_file, *frame, *spare_frames;
	macro_list macros;
	size_t inserted_tokens;
	struct conditional *conditional;

	/* The grammar's last token is not yet part of the place, in case it is a mistake. */
	struct token token, previous;
	int before_previous; /* its kind */
	struct place place;
	struct bracket brackets[MAX_BRACKETS];
	bool item_has_error, has_just_resumed;
	name_list unknown_macros; /* each is told once */

	/* The grammar's. */
	struct ast_item *pipeline;
	const char *module, *symbol; /* of the `declare` block that is being read */
	bool is_private;
	size_t multiplied_points;
};

/* recover.c. After parser_stop(), every stage gives only YYEOF and nothing more is reported. */
void parser_fail(struct parser *parser, struct span span, const char *help, const char *format, ...)
	PRINTF_LIKE(4, 5);
#define parser_stop(parser, ...) (parser_fail(parser, __VA_ARGS__), (parser)->has_stopped = true)
void stop_at_token(struct parser *parser, struct token found, const char *wanted, const char *help);
void stop_too_deep(struct parser *parser, struct span span);
void fail_to_parse(struct parser *parser, name_list wanted);
bool skip_to_phrase(struct parser *parser);
bool skip_to_item(struct parser *parser);

/* Warns of a `return` that takes the next statement for its value, against the indentation. */
void check_returned_line(struct parser *parser, struct span word, struct span value);

/* stream.c. Inserted tokens must outlive the parse. */
struct token read_token(struct parser *parser);
void unread_token(struct parser *parser, struct token token);
void insert_tokens(struct parser *parser, token_list tokens, struct token replaced);
bool count_inserted(struct parser *parser, size_t count, struct span use);

/* macros.c */
struct token expanded_token(struct parser *parser);
void define_macro(struct parser *parser, struct token keyword);
const char *nearest_macro(struct parser *parser, const char *name);

/* conditions.c */
struct token live_token(struct parser *parser);
struct token peek_token(struct parser *parser);

/* arguments.c. bind_argument() gives NULL after reporting that the argument is missing. */
const char *bind_argument(struct parser *parser, int64_t position, struct span use);
bool paste_argument(struct parser *parser, struct token use);
struct token pasted_token(struct parser *parser);

/* words.c */
int next_token(struct parser *parser);
void resume_at_token(struct parser *parser, int depth);
int keyword_in(enum word_context context, const struct token *token);
int innermost_bracket(const struct parser *parser); /* its kind, or 0 */
bool begins_item(int kind);
bool ends_phrase(int kind);
bool expects_component(const struct parser *parser);

/* ast.c */
struct ast_node *make_node(struct parser *parser, struct ast_node node, size_t count,
			   struct ast_node *const *children);
struct ast_node *add_children(struct parser *parser, struct ast_node *node, ast_list children);
struct ast_node *finish_loop(struct parser *parser, struct ast_node *loop, ast_list keys,
			     const struct ast_node *order);
struct ast_item *add_item(struct parser *parser, enum ast_item_kind kind, struct ast_name *name);
struct ast_member *make_member(struct parser *parser, struct ast_name *name, struct ast_type *type,
			       const struct ast_node *dimension);
const char *declared_module(struct parser *parser, const struct ast_component *owner);
struct ast_node *join_strings(struct parser *parser, struct span span, const struct ast_node *first,
			      const struct ast_node *second);
struct ast_node *shift_unsigned(struct parser *parser, struct span span, struct ast_node *value,
				struct ast_node *count);

/* points.c */
struct alias_head {
	ast_point_list names;
	bool is_epilogue;
};

ast_point_list point_of(struct parser *parser, struct ast_component *component);
ast_point_list add_points(struct parser *parser, ast_point_list points, ast_point_list more);
void check_choices(struct parser *parser, struct span span, size_t count);
ast_point_list join_points(struct parser *parser, struct span span, ast_point_list heads,
			   ast_point_list tails);
void qualify_points(struct parser *parser, ast_point_list points, int sign,
		    struct ast_node *condition);
void add_alias(struct parser *parser, struct alias_head head, ast_point_list points,
	       struct ast_node *first, struct ast_node *second);
