/* Turns a run into a report. */
#pragma once

#include "runtime/analysis/grouping.h"
#include "runtime/analysis/query.h"
#include "runtime/analysis/run.h"

struct summary {
	struct report *report;
	bool is_exact; /* it has the kernel's histograms, not those of the recorded flights */
	LIST(struct grouping *) groupings; /* of the recorded flights, if they were read */
	struct claims *claims;		   /* if the query wants_neighbours */
};

/*
 * One file that is asked nothing more gives the kernel's exact histograms of all flights, unless
 * they have an `other` that its flights can split. Those are otherwise read only if it kept slow
 * ones, the query wants_heat, or the caller `needs_groupings`.
 */
bool summarize(struct arena *arena, const struct run *run, const struct query *query,
	       bool needs_groupings, struct summary *summary, struct error *error);

/* Of so many intervals from the query's on, in one reading. Each takes the memory of a report. */
bool summarize_intervals(struct arena *arena, const struct run *run, const struct query *first,
			 struct summary *summaries, size_t count, struct error *error);

/* The grouping behind one of the report's profiles, with the same rows; or NULL. */
const struct grouping *summary_grouping(const struct summary *summary,
					const struct report_profile *profile);
