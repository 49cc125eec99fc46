/* POSIX extended regular expressions over bytes, for kernel probes. The VM uses the C library's. */
#pragma once

#include <stdint.h>

#include "runtime/regex/tree.h"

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

/* Fails if it needs too many states. */
const struct dfa *regex_automaton(struct arena *arena, const struct regex *regex,
				  struct error *error);
