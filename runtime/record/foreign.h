/* Tells someone who has named the wrong file what it is. */
#pragma once

#include "runtime/base/error.h"

enum {
	FOREIGN_SAMPLE_BYTES = 4096
};

/* `start` is the beginning of a file that is no recording, with a NUL after it. Returns false. */
bool refuse_foreign_file(const char *path, const char *start, size_t size, struct error *error);
