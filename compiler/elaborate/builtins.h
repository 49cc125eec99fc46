/* The functions that a script cannot define for itself. The print family is in calls.c. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/bundle/bytecode.h"

enum builtin_flag {
	BUILTIN_EXITS = 1 << 0,
	BUILTIN_READS_USER = 1 << 1,
	BUILTIN_NAMES_LOG = 1 << 2, /* a global, before the parameters */
	BUILTIN_WRITES_LOG = 1 << 3,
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
};

#define NOT_NATIVE NATIVE_COUNT

struct builtin {
	const char *name;
	char result;		/* 'n' for a number, 's' for a string, 'v' for none */
	const char *parameters; /* such a letter for each */
	enum native native;	/* how the VM does, or NOT_NATIVE */
	enum builtin_form form;
	const char *c;
	unsigned int size; /* in bytes */
	unsigned int flags;
};

const struct builtin *builtin_find(const char *name);
void builtin_add_names(struct arena *arena, name_list *names);
