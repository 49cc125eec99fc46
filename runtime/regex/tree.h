/* A parsed regular expression. The compiler makes an automaton of it; the VM only checks one. */
#pragma once

#include "runtime/base/error.h"

enum {
	MAX_REGEX_SIZE = 1000,
	UNBOUNDED = -1,
};

enum regex_kind {
	REGEX_EMPTY,
	REGEX_BYTE,  /* one of `bytes` */
	REGEX_BEGIN, /* ^ */
	REGEX_END,   /* $ */
	REGEX_BOTH,  /* `left`, then `right` */
	REGEX_EITHER,
	REGEX_REPEAT, /* `left`, from `least` to `most` times */
};

struct regex {
	enum regex_kind kind;
	const struct regex *left, *right;
	int least, most;
	size_t size; /* no fewer than its steps, once repeats are written out */
	bool bytes[256];
};

/* Refuses what the two back ends would not read alike. */
const struct regex *regex_parse(struct arena *arena, const char *pattern, struct error *error);
