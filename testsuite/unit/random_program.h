/* A random program in the part of the language that both back ends have. */
#pragma once

#include "runtime/base/arena.h"

/*
 * Globals, functions, a handler for the alias `input`, and an `end` probe that prints the globals.
 * The caller defines the alias, which sets the numbers a, b and c. No run of it meets an error.
 */
const char *random_program(struct arena *arena);

/* Mostly one at which arithmetic has an edge. */
long long random_number(void);

/* As a script writes it. */
const char *number_literal(struct arena *arena, long long number);
