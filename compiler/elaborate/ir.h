/*
 * The intermediate form: a script with its aliases expanded, its names resolved and its values
 * typed. It holds only what will run, and feeds both back ends.
 */
#pragma once

#include "compiler/base/architecture.h"
#include "compiler/elaborate/builtins.h"
#include "compiler/parse/ast.h"
#include "compiler/types/user_file.h"
#include "runtime/bpf/abi.h"
#include "runtime/bundle/manifest.h"

enum value_kind {
	VALUE_UNKNOWN,
	VALUE_NUMBER,
	VALUE_STRING,
};

struct value_type {
	enum value_kind kind;
	struct span decided; /* where the kind was learned */
	unsigned int words;  /* enough for the longest string that can get here */

	/* For a number that is an address: the C pointer or array that it is. */
	const struct ctype *ctype;
	bool is_user;
	bool is_mixed; /* pointers of several types get here */

	bool is_deferred; /* a string that may hold a token for a backtrace; see symbols.h */
};

enum variable_kind {
	VARIABLE_LOCAL,
	VARIABLE_GLOBAL,

	/* A pipeline's. Each of its handlers has a copy, which is moved to and from the flight. */
	VARIABLE_KEY,
	VARIABLE_FIELD,
	VARIABLE_STAGE,
	VARIABLE_TOTAL,
};

struct ir_variable {
	enum variable_kind kind;
	const char *name;
	struct span span;
	struct value_type type;
	int64_t index;		      /* a stage's; a back end numbers the others */
	bool is_assigned, is_read;    /* anywhere in the text */
	unsigned int read_in_walk;    /* the last walk that found it read */
	const struct ir_node *latest; /* while lowering: the last value that a local was given */

	/* A global. */
	const struct ast_item *item;
	struct manifest_global *global;
	bool has_shape; /* its first use has made it an array or a scalar */
	LIST(struct value_type *) keys;
	unsigned int parts;			    /* of a statistic's cell */
	unsigned int uses, kernel_uses, timer_uses; /* sharing.c's */
	const struct ir_node *set_at_entry;
	bool is_direct; /* as runtime/bpf/direct_abi.h has it */

	/* A field. */
	enum field_unit unit;
	value_name_list names;
	bool is_identity;
	bool is_named;			   /* by a profile, the identity or a line about failure */
	bool is_stored;			   /* something needs it after the mark that sets it */
	LIST(struct ir_variable *) givers; /* whose values a wait passes to it */

	/* A field that the runtime derives. It is never stored. */
	const struct ast_derivation *derivation;
	struct ir_variable *source;  /* NULL unless it is needed */
	struct ir_handler *deriving; /* likewise */
};

typedef LIST(struct ir_variable *) variable_list;

/* The episodes that have one name: those that probes tell of, and that pipelines list as a cause.
 */
struct ir_episode {
	const char *name;
	unsigned int listed_in_walk; /* the last walk that met such a pipeline */
};

enum ir_kind {
	IR_NUMBER,	/* number */
	IR_STRING,	/* text */
	IR_BLANK,	/* 0 or "", whichever is wanted */
	IR_VARIABLE,	/* variable: keys... */
	IR_ASSIGN,	/* variable: keys..., value */
	IR_ADD,		/* variable, a global: keys..., addend; atomic, and gives the sum */
	IR_ACCUMULATE,	/* variable: keys..., value */
	IR_STATISTIC,	/* variable, extractor, and a histogram's number: keys..., arguments... */
	IR_CONTAINS,	/* variable, any_keys: keys... */
	IR_ARITHMETIC,	/* operation: left, right; a comparison also takes strings */
	IR_JOIN,	/* left, right */
	IR_CONDITIONAL, /* condition, then, else; as values, && and || are written with it */
	IR_SEQUENCE,	/* values...; gives the last */
	IR_CALL,	/* function: arguments... */
	IR_BUILTIN,	/* builtin, and a stream log's variable: arguments... */
	IR_PRINT,	/* channel, text, and an episode's `number` of keys: values... */

	/* These wait for a C type, and then become an IR_CAST of the kinds after it. */
	IR_CONTEXT, /* $text at `site`; or a global, of the site or of the module `detail` */
	IR_MEMBER,  /* text: pointer */
	IR_ELEMENT, /* pointer, index */

	IR_CAST,	/* gives its child the node's C type, if any */
	IR_ARGUMENT,	/* the parameter of `layout`, or else word `number` of the registers */
	IR_LAYOUT,	/* layout */
	IR_READ,	/* `number` bytes: address */
	IR_READ_MEMBER, /* a kernel integer, by layout: the struct's address */
	IR_EXTRACT,	/* `number` bits from `low_bit` up: value */

	IR_BLOCK,    /* statements... */
	IR_IF,	     /* condition, then, else */
	IR_LOOP,     /* condition, step, body */
	IR_FOREACH,  /* variable, extractor, and the sort order as `number`: see below */
	IR_TRY,	     /* body, handler, and the variable for the message if one is wanted */
	IR_REMEMBER, /* the saved variables of the handler's `exit`: the call's frame */
	IR_RECALL,   /* those of the handler, which ends if there are none: the call's frame */
	IR_DELETE,   /* variable, any_keys: keys...; with none, all of it */
	IR_BREAK,
	IR_CONTINUE,
	IR_NEXT,
	IR_RETURN, /* value, if any */
};

/* The children of an IR_FOREACH. */
enum {
	FOREACH_LIMIT,
	FOREACH_BODY,
	FOREACH_SLICE, /* an IR_CONTAINS */
	FOREACH_VALUE,
	FOREACH_FIRST_KEY,
};

enum {
	FRAME_WORD = -1 /* an IR_ARGUMENT that is the same at a call's entry and at its return */
};

/* The word of a running mark's argument, counted from 0; and the other way round. */
static inline int64_t running_mark_word(int64_t position)
{
	return FRAME_WORD - 1 - position;
}

typedef LIST(struct ir_node *) ir_list;

struct ir_node {
	enum ir_kind kind;
	struct span span;
	struct value_type type;
	ir_list children;

	int64_t number;
	const char *text;
	enum arithmetic operation;
	enum print_channel channel;
	struct ir_variable *variable;
	struct ir_episode *episode;
	struct ir_function *function;
	const struct builtin *builtin;
	struct manifest_layout *layout;
	unsigned int low_bit;
	bool is_signed, reads_user;
	bool wants_address; /* of a member or an element: & */
	const void *detail; /* what a built-in function has worked out while compiling */

	bool is_embedded; /* a struct that stands for its address */
	bool is_global;	  /* of an IR_CONTEXT */
	bool is_register; /* an IR_ARGUMENT that the script asks for as such */
	bool is_decided;  /* a number that @defined gave */
	bool is_label;	  /* a string that is all that tells the handlers of a wildcard apart */
	bool is_unused;	  /* nothing takes its value */
	bool has_value;	  /* a foreach names the value */
	bool may_give_nothing; /* a call whose result is only passed on */
	bool is_beyond_causes; /* a statement that a run without causes needs too */
	unsigned int any_keys; /* a bit for each key that is a * */
	enum extractor extractor;
	const struct ir_site *site;
	const struct trail *trail; /* of a statement from an alias or a tapset's function */

	/* What a resolved member or element took its type from, or a local's latest value. */
	const struct ir_node *pointer;
};

enum effect {
	EFFECT_LOCAL = 1 << 0,	 /* assigns what is not a global */
	EFFECT_JUMP = 1 << 1,	 /* break, continue or return */
	EFFECT_NEXT = 1 << 2,	 /* may end the handler */
	EFFECT_GLOBAL = 1 << 3,	 /* writes a global, or tells of an episode */
	EFFECT_VISIBLE = 1 << 4, /* prints or exits */
	EFFECT_EPISODE = 1 << 5, /* tells of one */
	EFFECT_LASTING = EFFECT_GLOBAL | EFFECT_VISIBLE,
};

struct ir_body {
	variable_list variables; /* all that it uses but globals; a function's parameters first */
	struct ir_node *code;	 /* a block */
};

struct ir_function {
	const struct ast_item *item;
	struct ir_body body;
	size_t parameters;
	bool has_result;
	struct value_type result;
	unsigned int effects; /* those that a caller sees */
	unsigned int last_walk;
	const struct trail *trail;

	/* Of one that asks about its probe. */
	const struct ir_site *site;
	struct ir_handler *owner;
};

enum {
	ANY_SYSCALL = -1
};

struct ir_syscall {
	const char *name;
	int64_t number;
	struct ir_handler *handler; /* for this call alone */
};

struct ir_site {
	struct manifest_site *place;
	const struct user_site
		*user; /* of a return: the function's entry, where its parameters are */
	const struct user_site *statement; /* of the kernel */

	/* Where the entry of a return's function is probed; it becomes a handler if @entry needs
	 * one. */
	struct manifest_site *entry;

	LIST(struct ir_syscall *) syscalls; /* that its handler is for, by number */
	bool is_surveyed;		    /* so the VM runs its handler */
};

enum handler_kind {
	HANDLER_PROBE,	  /* at a site */
	HANDLER_MARK,	  /* at a site */
	HANDLER_DONE,	  /* when a flight ends */
	HANDLER_FILTER,	  /* likewise; it passes the flight by running to its end */
	HANDLER_TRIGGER,  /* in the VM */
	HANDLER_SURVEY,	  /* likewise */
	HANDLER_DERIVING, /* likewise */
	HANDLER_NEVER,	  /* it only gives types */
};

struct ir_handler {
	enum handler_kind kind;
	struct span span;
	const char *point; /* as resolved */
	struct ir_body body;
	struct ir_site site;
	struct manifest_trigger trigger;
	struct ir_pipeline *pipeline;
	const struct ir_mark *mark;
	struct ir_variable *at;	    /* holds the mark's time, if it has an `at` */
	const struct ir_wait *wait; /* that a HANDLER_DONE is the handler of, if any */
	const char *name;	    /* the point as the probe has it, with wildcards filled in */
	const struct route *route;
	int64_t sequence; /* orders triggers */

	/* A return that uses @entry, and its hidden handler, name each other. */
	struct ir_handler *entry, *exit;
	variable_list saved; /* the return's */
	int64_t index;	     /* in the manifest */
};

typedef LIST(struct ir_handler *) handler_list;

/* As struct manifest_choice. */
struct ir_choice {
	const char *text;
	struct span span;
	bool is_optional, is_sufficient;
	struct ir_handler *handler;
	LIST(struct ir_choice *) points;
	struct error *absence;
	const struct ast_point *unknown; /* that names nothing */
	const struct trail *trail;
};

struct ir_mark {
	unsigned int flags; /* enum ast_mark_flag */
	unsigned int index; /* of its stamp */
	bool is_estimated;
	int64_t stage;
	bool is_inserted; /* by an extension */
};

struct ir_wait {
	const struct ast_mark *written;
	struct ir_pipeline *waiter, *awaited; /* the second is NULL if it has points */
	number_list marks;  /* the waiter's: one, or one for each stage that it takes */
	variable_list keys; /* where the handler leaves the waiter's */
	struct ir_variable *turn;
};

typedef LIST(struct ir_wait *) wait_list;

struct ir_hook {
	struct ir_choice *choice;
	const char *loss, *stage; /* the second may be NULL */
	bool is_required_mark;
};

struct ir_unit {
	const char *name;
	enum unit_role role;
	LIST(struct ir_hook *) hooks;
	handler_list handlers; /* a pipeline's `done` handlers, filters and survey too */
	LIST(struct ir_unit *) helpers, witnesses; /* as a manifest_unit's */
	number_list helped;			   /* likewise */
	const char *help;			   /* may be NULL */
	name_list left_out;
	int64_t index;
};

typedef LIST(struct ir_unit *) unit_list;

struct ir_profile {
	struct ir_pipeline *pipeline;
	variable_list by;
	struct ir_handler *filter;
};

struct ir_cause {
	const struct ast_cause *written;
	struct ir_episode *episode;
	variable_list by;
	struct manifest_cause *described; /* but for its fields */
};

struct ir_pipeline {
	const struct ast_item *declared, *item; /* the second is with its extensions */
	struct ir_unit *unit;
	variable_list variables; /* keys, then fields, then stages and the total */
	LIST(struct manifest_stage *) stages;
	LIST(struct manifest_part *) parts;
	LIST(struct ir_mark *)
	marks; /* those with a stamp of their own: the start and the stages */
	struct ir_variable *bytes;
	struct ir_handler *failure; /* a filter that passes the flights that have failed */
	struct ir_variable *reason;
	variable_list tracks;	       /* only for a recording */
	variable_list shared, sharers; /* likewise */
	int64_t shared_marks, poll_marks, summed_marks;
	wait_list waits;
	variable_list forwarded, forwarders, servers;
	int64_t forward_marks;
	LIST(struct ir_cause *) causes; /* only if it has a profile */
	bool has_identity, inherits_identity;
	bool is_awaited;
	bool is_in_view; /* of a profile or a probe, and not only of the flights that wait for it */
	bool is_per_process;
	int64_t index;
};

struct ir_program {
	const char *script;
	const struct architecture *architecture;
	unit_list units; /* helpers first, since at a site they run first */
	handler_list triggers;
	LIST(struct ir_pipeline *) pipelines;
	LIST(struct ir_profile *) profiles;
	LIST(struct ir_function *) functions;
	variable_list globals;
	user_file_list declared_files;
	LIST(struct manifest_argument *) arguments;
	variable_list argument_globals; /* for each of the arguments; NULL for a bound one */
	bool has_try;
	bool keeps_fields, has_counters;
};

/* A bit for each that ends a span of it. */
static inline int64_t marks_of_stage(const struct ir_pipeline *pipeline, size_t stage)
{
	int64_t marks = 0;

	EACH (mark, pipeline->marks)
		if (mark_index && (size_t)mark->stage == stage)
			marks |= 1LL << mark_index;
	return marks;
}

static inline bool runs_in_vm(const struct ir_handler *handler)
{
	return handler->kind == HANDLER_TRIGGER || handler->kind == HANDLER_SURVEY ||
	       handler->kind == HANDLER_DERIVING;
}

/* Its flights are then kept apart by the era of their ring, in the place of their process. */
static inline bool has_ring_mark(const struct ir_pipeline *pipeline)
{
	EACH (handler, pipeline->unit->handlers)
		if (handler->site.place && handler->site.place->kind == SITE_RING)
			return true;
	return false;
}

/* A key that is an address in the kernel stays there, unless the script asks to see it. */
static inline bool is_reported(const struct ir_variable *variable)
{
	const struct value_type *type = &variable->type;
	bool is_secret = (type->ctype || type->is_mixed) && !type->is_user;

	return variable->is_stored &&
	       (variable->kind != VARIABLE_KEY || variable->is_named || !is_secret);
}

static inline bool is_string(const struct ir_node *node)
{
	return node->type.kind == VALUE_STRING;
}

/* As the manifest has it. */
static inline int64_t width_of(const struct value_type *type)
{
	return type->kind == VALUE_STRING ? (type->words ?: 1) : 0;
}

static inline struct ir_node *child(const struct ir_node *node, size_t index)
{
	return node->children.items[index];
}

static inline struct ir_node *last_child(const struct ir_node *node)
{
	return child(node, node->children.count - 1);
}

static inline bool is_unresolved(const struct ir_node *node)
{
	return node->kind == IR_CONTEXT || node->kind == IR_MEMBER || node->kind == IR_ELEMENT;
}

static inline bool reads_memory(const struct builtin *builtin)
{
	return builtin->form == FORM_READ_NUMBER || builtin->form == FORM_READ_STRING;
}

static inline bool reads_kernel(const struct builtin *builtin)
{
	return reads_memory(builtin) && !(builtin->flags & BUILTIN_READS_USER);
}

static inline bool is_comparison(enum arithmetic operation)
{
	return operation >= ARITHMETIC_EQUAL;
}

struct ir_node *ir_new(struct arena *arena, struct ir_node node, size_t count,
		       struct ir_node *const *children);

/* IR(arena, span, (kind, designators), children...) */
#define IR_FIELDS(...) __VA_ARGS__
#define IR_CHILDREN(...)                                                                           \
	(struct ir_node *[])                                                                       \
	{                                                                                          \
		NULL, __VA_ARGS__                                                                  \
	}
#define IR(arena, where, fields, ...)                                                              \
	ir_new(arena, (struct ir_node){ .span = (where), .kind = IR_FIELDS fields },               \
	       ARRAY_SIZE(IR_CHILDREN(__VA_ARGS__)) - 1, IR_CHILDREN(__VA_ARGS__) + 1)

/* The variable that the node itself reads, or writes; else NULL. */
struct ir_variable *ir_reads(const struct ir_node *node);
struct ir_variable *ir_writes(const struct ir_node *node);

/* Whether the node or one below it does; called functions are not entered. */
bool ir_mentions(const struct ir_node *node, const struct ir_variable *variable,
		 struct ir_variable *(*use)(const struct ir_node *));

/* Whether it is read or written. */
bool ir_uses(const struct ir_node *node, const struct ir_variable *variable);

/* Whether two handlers of one site do the same thing, to locals with the same names. */
bool ir_is_same(const struct ir_node *a, const struct ir_node *b);

unsigned int ir_effects(const struct ir_node *node);

/* For -p2. */
void ir_print(const struct ir_program *program, struct text *out);
