/* The counts of a profile that is made from recorded flights, and of its join. */
#pragma once

#include "runtime/analysis/query.h"
#include "runtime/analysis/run.h"

/* What was read of one end, within the scope's time. */
struct ledger {
	uint64_t sampled, aborted, clamped, overlapped;
	uint64_t fates[FATES];
	uint64_t first_start_ns, last_end_ns; /* of those that entered statistics */
};

/* Returns whether the journey enters statistics. */
bool ledger_add(struct ledger *ledger, const struct journey *journey);

/* Adds the scope's end to the profile's counts and its join's, and to the time of the report. */
void account_for_end(struct arena *arena, const struct scope *scope, const struct ledger *ledger,
		     struct report_profile *profile, struct report *report);

/* Adds the inner ends' flights that have no partner. All the view's ends have been joined. */
void account_for_inner_ends(struct arena *arena, const struct view *view, struct report_join *join);

/* Names the run's files in the report, and with `adds_losses` what their recorders lost. */
void account_for_sources(struct arena *arena, const struct run *run, bool adds_losses,
			 struct report *report);

/* Follows a number of flights: "have no partner there". */
const char *fate_reason(enum fate fate);
