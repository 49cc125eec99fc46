/* All that top knows at the end of a period. It never changes, so a pause just keeps one. */
#pragma once

#include "runtime/report/report.h"
#include "runtime/report/span.h"

enum trend {
	TREND_MEAN,
	TREND_P99,
	TREND_RATE,
};

enum {
	TRENDS = TREND_RATE + 1,
	HISTORY_PERIODS = 60,
};

/* Newest first; NAN for a period in which it is not known. */
struct history {
	float of[TRENDS][HISTORY_PERIODS];
};

/* A group of either report. Each keeps those that matter most in its own span, so they can differ.
 */
struct known_group {
	size_t profile; /* its place in both reports */
	const char *label;
	const struct report_group *in[SPANS]; /* NULL if it was idle, or is in `other` */
	struct history *histories;	      /* for each row, and then the total */
	uint64_t idle_periods;		      /* in a row, until now */
};

struct snapshot {
	struct arena *arena;
	const struct report *of[SPANS];
	LIST(struct known_group *) groups; /* by profile: the run's, then the period's own */
	LIST(const struct report_finding *) findings; /* the run's, then those of the period only */
	name_list alarms, warnings;		      /* of the whole run */
};

/* It takes over the arena, which holds the reports. `previous` may be NULL. */
struct snapshot *snapshot_new(struct arena *arena, const struct report *period,
			      const struct report *run, const struct snapshot *previous);
void snapshot_free(struct snapshot *snapshot);

/* Whether the report has a finding of the same words, for the profile in that place. */
bool has_like_finding(const struct report *report, size_t profile,
		      const struct report_finding *like);

/* The row after the profile's last is the total. Never NULL, but it may be empty. */
const struct histogram *times_in(const struct report_profile *profile,
				 const struct report_group *group, size_t row);

/* Whether the group's flights of that span are in `other`, or may be. */
bool is_in_other(const struct snapshot *snapshot, const struct known_group *group,
		 enum time_span span);

/* Of the flights that had the row and did not fail; NAN if that is not known. */
double rate_in(const struct report_profile *profile, const struct report_group *group, size_t row);

/* NAN if it is not known. */
double trend_value(enum trend trend, const struct report_profile *profile,
		   const struct report_group *group, size_t row);
