#pragma once

#include "runtime/base/error.h"

/*
 * A user probe is a breakpoint at a file offset. In another build of the file it would land in the
 * middle of some instruction, and break the program. `expected` is in hex, or empty to take any.
 */
bool check_build_id(const char *path, const char *expected, struct error *error);
