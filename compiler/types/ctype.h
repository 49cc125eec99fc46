/* A C type of the traced program, whether a declaration, BTF or DWARF described it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/base/arena.h"

enum ctype_kind {
	CTYPE_VOID,
	CTYPE_INTEGER, /* enums and bools too */
	CTYPE_POINTER,
	CTYPE_ARRAY,
	CTYPE_STRUCT, /* unions too */
	CTYPE_OPAQUE, /* what a script cannot read: floats, functions, 128-bit integers */
};

/* Typedefs and qualifiers are seen through. */
struct ctype {
	enum ctype_kind kind;
	const char *name; /* "int", or a struct's tag or typedef; NULL if it has none */
	bool is_signed;
	uint32_t size;		    /* in bytes; 0 for a kernel struct, which the loader sizes */
	uint32_t count;		    /* of an array's elements */
	const struct ctype *target; /* of a pointer or an array */

	/* A user program's struct. */
	struct user_struct *user;

	/* A kernel struct is known by name. One with none is reached by `path` from struct `root`.
	 */
	const char *module, *root, *path;
	const struct ast_struct *declared; /* set only for one with no name */
};

/* As C spells it in a cast: "struct file *", "char[16]". */
char *ctype_text(struct arena *arena, const struct ctype *type);
