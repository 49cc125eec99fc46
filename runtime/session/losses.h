/* What kernel probes could not do, in words. */
#pragma once

#include "runtime/load/probes.h"
#include "runtime/vm/output.h"

/* What went wrong, in a few words. */
const char *fault_summary(enum fault_kind kind);

/* What losses_take() has seen so far, for a caller that wants running totals. */
struct loss_tally {
	uint64_t faults[NTAP_MAX_PLACES];
	struct tallied_misses {
		uint64_t count;
		bool may_matter;
	} misses[]; /* for each probe */
};

/*
 * Adds to a report that has its profiles the missing hooks, and each fault and skipped hit since
 * the last call, or with a tally since the first. A fault that ends the run becomes the script's
 * error instead.
 */
void losses_take(const struct plan *plan, struct probes *probes, struct output *output,
		 struct loss_tally *tally, struct arena *arena, struct report *report);
