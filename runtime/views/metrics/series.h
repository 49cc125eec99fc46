/*
 * The series of one profile's groups. A report of the whole run moves a group into or out of
 * `other` with all its past, which to Prometheus would be a counter that falls, and flights counted
 * twice. So a flight stays in the series that first served it: each report adds only what is new.
 */
#pragma once

#include "runtime/base/hash_table.h"
#include "runtime/base/text.h"
#include "runtime/views/metrics/counters.h"

struct series {
	struct text labels;
	struct counters *served;
	struct counters *reported; /* by the last report that had the group */
	uint64_t last_report;	   /* the number of that one */
};

struct series_set {
	struct arena *arena;
	size_t rows;
	size_t room; /* for named groups. It must hold those of any one report */
	TABLE(struct series *)
	named; /* by labels. When full, the one longest in `other` makes way */
	struct series *other;
	struct counters *all_reported;
	uint64_t reports;
};

struct series_set *series_set_new(size_t rows, size_t room);
void series_set_free(struct series_set *set);

/* The next report is of another run, whose flights are added to those served. */
void series_set_begin_anew(struct series_set *set);

/* Takes in a later report of the run. `labels` are the profile's. */
void series_set_update(struct series_set *set, const struct report_profile *profile,
		       const char *labels);
