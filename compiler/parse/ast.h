/* The syntax tree: a script or a tapset as it was written. */
#pragma once

#include "compiler/base/source.h"
#include "runtime/bundle/bytecode.h"

enum {
	MAX_NESTING = 400,
	MAX_NAME_LENGTH = 64,
};

/* A child that was left out is NULL. */
enum ast_kind {
	AST_NUMBER,	     /* number */
	AST_STRING,	     /* text */
	AST_NAME,	     /* text */
	AST_CONTEXT,	     /* $text; the text of $$parms is "$parms" */
	AST_NUMBER_ARGUMENT, /* $number; 0 is $# */
	AST_STRING_ARGUMENT, /* @number */
	AST_ARITHMETIC,	     /* operation: left, right; unary operators are written with it too */
	AST_JOIN,	     /* left, right */
	AST_AND,	     /* left, right */
	AST_OR,		     /* left, right */
	AST_CONDITIONAL,     /* condition, then, else */
	AST_ASSIGN,	     /* target, value */
	AST_UPDATE,	     /* operation: target, value */
	AST_APPEND,	     /* target, value */
	AST_POST_STEP,	     /* number is 1 or -1: target */
	AST_INDEX,	     /* array, keys... */
	AST_IN,		     /* array, keys... */
	AST_CALL,	     /* text: arguments...; an @operator's text begins with @ */
	AST_MEMBER,	     /* text: pointer */
	AST_ADDRESS,	     /* member */
	AST_ACCUMULATE,	     /* target, value */
	AST_MATCH,	     /* string, pattern; !~ is written with it too */
	AST_ANY,	     /* a * in place of a key */
	AST_PRETTY,	     /* number is how many $ follow: a $variable, a member or an element */

	AST_BLOCK, /* statements... */
	AST_IF,	   /* condition, then, else */
	AST_FOR,   /* first, condition, step, body */
	/*
	 * array, value, limit, body, keys... The array is a name, an AST_INDEX for a slice, or an
	 * AST_CALL of a histogram. A number other than 0 in the array, the value or a key sorts by
	 * it; the text is the @operator that stands before the array's sign, or NULL.
	 */
	AST_FOREACH,
	AST_TRY, /* body, the message's variable, handler */
	AST_BREAK,
	AST_CONTINUE,
	AST_NEXT,
	AST_RETURN, /* value */
	AST_DELETE, /* target */
};

/* The children of an AST_FOREACH. */
enum {
	LOOP_ARRAY,
	LOOP_VALUE,
	LOOP_LIMIT,
	LOOP_BODY,
	LOOP_FIRST_KEY
};

typedef LIST(struct ast_node *) ast_list;

struct ast_node {
	enum ast_kind kind;
	struct span span;
	enum arithmetic operation;
	int64_t number;
	const char *text;
	ast_list children;
	unsigned int depth;
};

/* A name being declared, with the word after its colon. */
struct ast_name {
	struct span span;
	const char *text;
	struct ast_node *annotation;
};

typedef LIST(struct ast_name *) ast_name_list;

struct ast_component {
	struct span span;
	const char *name; /* may have the wildcards * and ** */
	struct ast_node *parameter;
};

/* Braces are gone by now: a.{b,c} is two points. */
struct ast_point {
	struct span span;
	LIST(struct ast_component *) components;
	bool is_optional, is_sufficient;
	struct ast_node *condition; /* of `if (...)` */
};

typedef LIST(struct ast_point *) ast_point_list;

enum ast_mark_flag {
	MARK_START = 1 << 0,
	MARK_ABORT = 1 << 1,
	MARK_OPTIONAL = 1 << 2,
	MARK_REMOTE = 1 << 3,
	MARK_LAST = 1 << 4,
	MARK_AGAIN = 1 << 5,
	MARK_NOTE = 1 << 6,
	MARK_WITHDRAW = 1 << 7,
	MARK_WAIT = 1 << 8,
	MARK_SUMMED = 1 << 9, /* it has no points: the compiler made it for some waits' time */
	MARK_ASIDE = MARK_ABORT | MARK_NOTE | MARK_WITHDRAW, /* these end no stage */
};

/* A stage, or a part of one. */
struct ast_row {
	struct ast_name *stage, *part;
};

typedef LIST(struct ast_row *) ast_row_list;

struct ast_mark {
	struct span span;
	unsigned int flags;
	struct ast_name *stage, *part;
	ast_point_list points;
	struct ast_node *at, *body; /* a wait's `at` is when it began */
	struct ast_row *before;	    /* in an extension: what it takes its time from */

	/* A wait for the flights of a pipeline. */
	struct ast_name *awaited;
	bool may_lack_awaited, takes_stages;
	const struct manifest_stage *original; /* of a part that is one of those stages */
};

typedef LIST(struct ast_mark *) ast_mark_list;

/* Names for some values of a field. */
struct ast_naming {
	struct ast_name *field;
	ast_list pairs; /* each an AST_ASSIGN of a value and its name */
};

struct ast_cause {
	struct span span;
	struct ast_name *name, *variant;
	const char *words; /* NULL if an earlier line has them */
	ast_row_list rows;
	ast_name_list by;
};

/* field NAME = FUNCTION(SOURCE) */
struct ast_derivation {
	struct ast_name *name, *function, *source;
};

struct ast_advice {
	struct ast_row *row;
	const char *text;
};

typedef LIST(int64_t) ast_number_list;

/* C as far as a declaration needs it. A function's parameters are members too. */
struct ast_member {
	struct ast_name *name;
	struct ast_type *type;

	/* A program's member is placed, by one number or by one for each release. */
	ast_number_list places; /* in bytes, or for a bit-field in bits */
	int64_t bits;		/* of a bit-field */
	struct ast_name *witness;
};

typedef LIST(struct ast_member *) ast_member_list;

struct ast_struct {
	ast_member_list members;
};

struct ast_type {
	struct span span;
	const char *name; /* NULL for a struct that is defined in place */
	bool is_struct;
	struct ast_struct *body;
	unsigned int pointers;
	bool is_array;
	int64_t count;
};

enum ast_item_kind {
	ITEM_GLOBAL,
	ITEM_FUNCTION,
	ITEM_PROBE,
	ITEM_ALIAS,
	ITEM_PIPELINE,
	ITEM_EXTENSION,
	ITEM_PROFILE,

	/* From here on, declarations. */
	ITEM_STRUCT,
	ITEM_ENUMERATOR,
	ITEM_KERNEL_FUNCTION,
	ITEM_TRACEPOINT,
	ITEM_SYSCALL,
	ITEM_KERNEL_GLOBAL, /* its one member has its type */
	ITEM_RELEASES,
};

/* Whatever stands at the top of a file, or of a `declare` block. */
struct ast_item {
	enum ast_item_kind kind;
	struct ast_name *name; /* a probe's has only a span */
	bool is_private;

	union {
		struct {
			struct ast_node *initial, *size;
			bool wraps;
		} global;
		struct {
			ast_name_list parameters;
			struct ast_node *body;
			struct ast_node *priority; /* a number, or NULL */
		} function;
		struct {
			ast_point_list points;
			struct ast_node *body, *epilogue;
		} probe; /* or alias */
		struct {
			ast_name_list keys, fields, identity, tracks;
			ast_name_list shared, sharers;
			ast_row_list shared_rows, poll_rows;
			ast_name_list forwarded, forwarders, servers;
			ast_row_list forward_rows; /* one at most */
			bool is_client, polls, nests;
			ast_mark_list marks;
			const char *flights_word, *rate_word, *help;
			struct ast_node *failure, *survey;
			ast_point_list surveyed; /* in programs; none for the kernel */
			struct ast_name *reason; /* the field that says why a flight failed */
			LIST(struct ast_naming *) namings;
			LIST(struct ast_cause *) causes;
			LIST(struct ast_advice *) advice;
			LIST(struct ast_derivation *) derivations;
		} pipeline; /* or extension */
		struct {
			bool is_optional;
			ast_name_list by;
			struct ast_node *filter;
		} profile;
		struct {
			const char *module;
			const char *symbol; /* of a program; NULL for the kernel */
			ast_member_list members;
			ast_number_list
				values; /* of a program's enumerator; or its struct's size */
			name_list releases;
		} declared;
	};
};

typedef LIST(struct ast_item *) ast_item_list;

struct ast_file {
	const struct source *source;
	ast_item_list items;

	/* The script's arguments that decided how the file was read, by position; 0 is $#. */
	LIST(int64_t) bound_arguments;
};

const char *arithmetic_symbol(enum arithmetic operation);

/* A module's name as the kernel spells it: nvme-tcp is nvme_tcp. NULL if it cannot be one. */
const char *module_name(struct arena *arena, const char *written);

/* The point's names joined by dots, with "()" after each that has a parameter. */
const char *point_shape(struct arena *arena, const struct ast_point *point);

/* NAME, or NAME.PART if there is a part. */
const char *dotted_name(struct arena *arena, const struct ast_name *name,
			const struct ast_name *part);

/* For -p1. */
void ast_print(const struct ast_file *file, struct text *out);
