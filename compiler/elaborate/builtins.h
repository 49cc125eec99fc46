/* The functions that a script cannot define for itself. The print family is in printing.c. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/bundle/bytecode.h"

enum builtin_flag {
	BUILTIN_EXITS = 1 << 0,
	BUILTIN_READS_USER = 1 << 1,
	BUILTIN_NAMES_LOG = 1 << 2, /* a global, before the parameters */
	BUILTIN_WRITES_LOG = 1 << 3,
	BUILTIN_DEFERS = 1 << 4,    /* in a kernel probe its result is a token; see symbols.h */
	BUILTIN_NEEDS_HIT = 1 << 5, /* it needs the context of a site, which a `done` probe lacks */
	BUILTIN_TAKES_TOKENS = 1 << 6, /* its string arguments may be such tokens */
	BUILTIN_HAS_STATE = 1 << 7,    /* a call matters even if its result does not */
	BUILTIN_UNSIGNED = 1 << 8,
	BUILTIN_HAS_RANGE = 1 << 9,  /* in BPF a negative result means an argument out of range */
	BUILTIN_TAKES_HIT = 1 << 10, /* in BPF, after its arguments */
	BUILTIN_NEEDS_OWN_BTF = 1 << 11, /* the verifier does, so --btf is no substitute */
};

/* How a kernel probe gets the result. */
enum builtin_form {
	FORM_NONE,	 /* it cannot */
	FORM_EXPRESSION, /* `c` */
	FORM_EXECNAME,
	FORM_EXIT,
	FORM_STRLEN,
	FORM_READ_NUMBER, /* of `size` bytes */
	FORM_READ_STRING,
	FORM_STREAM_NOTE,
	FORM_STREAM_ARRIVAL,
	FORM_SYMBOL,
	FORM_CALL,	 /* of the inline function `c` */
	FORM_BENCH,	 /* of the function `c` in `header`, which works on a bench; see bench.h */
	FORM_READ_BYTES, /* for %m and %M */
	FORM_PICK,
	FORM_MATCH,
	FORM_FINDING, /* only in a survey */
};

#define NOT_NATIVE (-1)

struct builtin {
	const char *name;
	char result;		/* 'n' for a number, 's' for a string, 'v' for none */
	const char *parameters; /* such a letter for each */
	int native;		/* how the VM does, or NOT_NATIVE */
	enum builtin_form form;
	const char *c;
	unsigned int size; /* in bytes */
	unsigned int flags;
	const char *header;
	const char *instead; /* what to do in the back end that lacks it; may be NULL */
};

/* Ends with an empty entry. In the VM, one of these is OP_SYMBOL with its `native`. */
extern const struct builtin symbol_builtins[];

/* Of several with one name, the first. */
const struct builtin *builtin_find(const char *name);

/* Itself, or its form for a machine whose longs are shorter. */
const struct builtin *builtin_for_word(const struct builtin *builtin, uint32_t word_bytes);

/* The next with the same name, which takes one more argument; or NULL. */
const struct builtin *builtin_overload(const struct builtin *builtin);

/* These are reached through formats and @pick, not by name. */
extern const struct builtin kernel_bytes_builtin, user_bytes_builtin, picked_number_builtin;

/* And these through what is declared of a program. */
extern const struct builtin release_builtin, global_address_builtin;

void builtin_add_names(struct arena *arena, name_list *names);

struct ir_node;

/* The most that a call of FORM_READ_STRING or FORM_READ_BYTES reads, without a string's NUL. */
size_t builtin_read_limit(const struct ir_node *call);
