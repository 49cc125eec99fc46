/* The counts of a profile that is made from recorded flights, and of its join. */
#pragma once

#include "runtime/analysis/airborne.h"
#include "runtime/analysis/run.h"

/* What was read beyond a gateway. */
struct onward_ledger {
	uint64_t fates[FATES], overlapped, unfollowed;
	server_list servers;
};

/* What was read of one end, within the scope's time. */
struct ledger {
	struct arena *arena;
	const struct report_profile *counted;  /* by the kernel, in whole increments; or NULL */
	const struct report_profile *airborne; /* as airborne_finish() gives it */

	uint64_t sampled, aborted, clamped, failed, overlapped;
	uint64_t fates[FATES];
	uint64_t first_start_ns, last_end_ns; /* of those that entered statistics */
	struct onward_ledger onward;

	/* Of those that meet the condition: in the file, and known only from the totals. */
	uint64_t longest_ns, longest_unrecorded_ns;

	/* The longest of the stalls that began before the scope's time; 0 for none. */
	uint64_t stall_start_ns, stall_ns;
};

struct ledger ledger_of(struct arena *arena, const struct scope *scope);

/* Takes a journey that enters statistics. */
void ledger_add(struct ledger *ledger, const struct journey *journey);

/* Takes any that meets the scope's condition. */
void ledger_add_admitted(struct ledger *ledger, const struct scope *scope,
			 const struct journey *journey);

/* Adds the scope's end to the profile's counts and its join's, and to the time of the report. */
void account_for_end(struct arena *arena, const struct scope *scope, const struct ledger *ledger,
		     struct report_profile *profile, struct report *report);

/* Adds the inner ends' flights that have no partner. All the view's ends have been joined. */
void account_for_inner_ends(struct arena *arena, const struct view *view, struct report_join *join);

/* Names the run's files in the report, and with `adds_losses` what their recorders lost. */
void account_for_sources(struct arena *arena, const struct run *run, bool adds_losses,
			 struct report *report);
