/* How a library function tells its caller what went wrong, in words for the user. */
#pragma once

#include <stdbool.h>

#include "runtime/base/arena.h"

struct error {
	char cause[1024];
	char help[512]; /* the way out; may be empty */
	bool is_usage;	/* the command line was wrong */
};

/* All three return false, so that a failing function ends with `return fail(...)`. */
bool fail(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool fail_usage(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool with_help(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Prints the error, if it has a cause, and returns the exit status that it calls for. */
int error_report(const struct error *error);

/* A line on standard error, after the program's name. */
void notice(const char *format, ...) PRINTF_LIKE(1, 2);
