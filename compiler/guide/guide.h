/* What helps a user to find their way. Each function appends what is to be shown to `out`. */
#pragma once

#include "compiler/passes.h"

/* The name of each script in the folder, and the first line of its comment. */
bool list_scripts(struct arena *arena, const char *folder, struct text *out, struct error *error);
