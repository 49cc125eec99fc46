/* Which ends belong together, which of two is the outer, and how their clocks differ. */
#pragma once

#include "runtime/analysis/end.h"

/* Fills each end's `links` and `is_inner`. Two in one file are linked only `within_files`. */
bool align_ends(struct arena *arena, end_list ends, bool within_files, struct error *error);
