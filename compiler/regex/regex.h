/* POSIX extended regular expressions over bytes, for kernel probes. The VM uses the C library's. */
#pragma once

#include <stdint.h>

#include "runtime/base/arena.h"
#include "runtime/base/error.h"

/* The states that every automaton has. */
enum {
	DFA_NO,
	DFA_YES,
	DFA_START,
};

/* It says whether a string holds a match. The final NUL leads to DFA_NO or DFA_YES. */
struct dfa {
	size_t states, classes;
	uint8_t class_of[256];
	uint16_t *next; /* a row for each state, a column for each class */
};

struct regex;

/* Refuses what the two back ends would not read alike. */
const struct regex *regex_parse(struct arena *arena, const char *pattern, struct error *error);

/* Fails if it needs too many states. */
const struct dfa *regex_automaton(struct arena *arena, const struct regex *regex,
				  struct error *error);
