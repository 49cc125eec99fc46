/* Keeps what clang and the verifier say tied to the script's lines. */
#pragma once

#include "runtime/base/error.h"

#define GENERATED_FILE "script.c"

/*
 * One statement of a script is many lines of C, through which clang would go on counting. This
 * repeats each #line up to the next, or to the end of the function.
 */
const char *pin_lines(struct arena *arena, const char *c);

/* Puts clang's log into the script's terms. Leaves `error` alone if it says nothing of use. */
void explain_clang_log(const char *log, struct error *error);
