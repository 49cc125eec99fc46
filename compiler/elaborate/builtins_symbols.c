/* The built-in functions for symbols and backtraces. */
#include "compiler/elaborate/builtins.h"

const struct builtin symbol_builtins[] = { { 0 } };
