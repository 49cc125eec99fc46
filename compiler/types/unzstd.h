/* Unpacks zstd, for a libdw that was built without it, as Debian 12's is. */
#pragma once

#include <stdbool.h>

#include "runtime/base/text.h"

/* Unpacks the first whole frame found anywhere in the bytes. Fails if libzstd is not installed. */
bool unzstd(const char *bytes, size_t size, struct text *unpacked);
