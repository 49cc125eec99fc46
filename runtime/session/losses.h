/* What kernel probes could not do, in words. */
#pragma once

#include "runtime/load/probes.h"
#include "runtime/vm/output.h"

/* What went wrong, in a few words. */
const char *fault_summary(enum fault_kind kind);

/*
 * Adds to a report that has its profiles the missing hooks, and each fault and skipped hit since
 * the last call. A fault that ends the run becomes the script's error instead.
 */
void losses_take(const struct plan *plan, struct probes *probes, struct output *output,
		 struct arena *arena, struct report *report);
