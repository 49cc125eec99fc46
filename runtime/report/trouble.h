/*
 * What is wrong with the traced system, as against doubts about its measuring: flights that hang
 * or fail. Every form for people says it first, and in these words.
 */
#pragma once

#include "runtime/report/report.h"

/* All that are waited for, within --timeout or past it. */
static inline uint64_t unfinished_count(const struct report_counts *counts)
{
	return counts->in_flight + counts->overdue;
}

static inline bool has_hang(const struct report_profile *profile)
{
	return profile->stuck_count || profile->counts.overdue || profile->counts.found;
}

/* The first profile with an unfinished flight, which shows that all is not idle; or NULL. */
const struct report_profile *first_that_waits(const struct report *report);

/* "nvme_tcp_host is waiting for 3 I/Os" */
const char *waiting_clause(struct arena *arena, const struct report_profile *profile);

/* Where the oldest unfinished flight waits; NULL if that is not known. */
const char *hang_stage(const struct report_profile *profile);

/* An unfinished flight's: "5.30 s", or "at least 5.30 s" if it may have been found. */
const char *hang_age(struct arena *arena, const struct report_profile *profile, uint64_t age_ns);

/* "2 I/Os stuck", for a profile that has_hang(). */
const char *hang_headline(struct arena *arena, const struct report_profile *profile);

/* It follows "2 I/Os". */
#define HANG_OVERDUE "outlasted --timeout with no end yet (overdue)."

/* A sentence each for the overdue and the found, if there are any. */
name_list hang_notes(struct arena *arena, const struct report_profile *profile);

/* "50 of 200 I/Os failed (25.0%)", for a profile with a failure. */
const char *failure_headline(struct arena *arena, const struct report_profile *profile);

/* "48 with status=EIO(5)" for the commonest few, and then the rest; none if no reason is known. */
name_list failure_reasons(struct arena *arena, const struct report_profile *profile);

/* Whether the profile at `index` has such trouble, and is the one to tell of it for its pipeline.
 */
bool speaks_of_hang(const struct report *report, size_t index);
bool speaks_of_failures(const struct report *report, size_t index);

/* For a recording that has an incident_of(). */
const char *incident_sentence(struct arena *arena, const struct report_recording *recording);

/* Each is a sentence that names the pipeline. */
const char *hang_alarm(struct arena *arena, const struct report_profile *profile);
const char *failure_alarm(struct arena *arena, const struct report_profile *profile);

/* One for each pipeline that hangs, and then for each that fails. */
name_list report_alarms(struct arena *arena, const struct report *report);
