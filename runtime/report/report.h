/*
 * A report: what the profiles saw in one stretch of time, as plain data.
 * It knows nothing of BPF, so anything that can count flights can fill one.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "runtime/base/arena.h"
#include "runtime/bpf/abi.h"
#include "runtime/bundle/field_unit.h"
#include "runtime/report/histogram.h"

/* A field and its value. */
struct report_field {
	const char *name;
	enum field_unit unit;
	bool is_known;	  /* false if no mark set it */
	const char *text; /* any bytes, not only UTF-8; NULL for a number */
	int64_t number;
	const char *meaning; /* the name that the pipeline gives this number, or NULL */
	bool may_be_key;     /* which its script has not asked to see */
};

typedef LIST(struct report_field *) report_field_list;

/* Of the names of what lies beyond a gateway: at its own clients, and at their servers. */
#define ONWARD_PREFIX "onward_"
#define FAR_PREFIX "far_"

struct report_stage {
	const char *name;
	const char *meaning; /* the comment above it, on one line; may be empty */
	const char *advice;  /* what to try if it is slow; may be empty or NULL */
	bool is_remote;
	uint64_t waiting;   /* flights now in this stage, the overdue too */
	uint64_t oldest_ns; /* the age of the oldest of them */
	bool is_other_end;  /* a join took it from the other machine's pipeline */
	bool is_onward; /* it lies beyond a gateway, which is then the end that the flags above see
			   it from */
};

/* Some of a stage's time, which the stage includes. */
struct report_part {
	const char *name; /* without the stage's */
	const char *meaning;
	size_t stage;
	const char *advice; /* as a stage's */
};

#define REPORT_NO_SAMPLE UINT64_MAX

/* Time that one flight lost to one cause. */
struct report_delay {
	const char *cause;    /* a stable word for programs, such as "retransmit" */
	const char *words;    /* they follow "lost 2 s to" */
	const char *stage;    /* in which it lost most */
	const char *evidence; /* any bytes, not only UTF-8 */
	uint64_t lost_ns;
	uint64_t first_ns,
		last_ns; /* between which it lost them, counted from the flight's start */
	const char *advice;
};

typedef LIST(struct report_delay *) delay_list; /* the longest first */

/* One flight in full. Here and below, the *rows* are the profile's stages and then its parts. */
struct report_flight {
	uint64_t start_unix_ns, total_ns;
	uint64_t *rows_ns; /* a time or REPORT_NO_SAMPLE for each */
	report_field_list fields;
	bool is_aborted, is_clamped, is_failed;
	delay_list delays;
};

enum {
	REPORT_MAX_SLOWEST = 4
};

/* Some flights, and the sum of each row over them. */
struct report_sums {
	uint64_t count;
	uint64_t *rows_ns;
};

/* runtime/report/group.h fills one. */
struct report_group {
	report_field_list by; /* empty for an ungrouped profile and for `other` */
	bool is_other;	      /* holds the groups that mattered least, past --max-groups */
	uint64_t failed;      /* among the total's flights; they have times, but add no bytes */
	uint64_t bytes;
	struct histogram total;
	struct histogram *stages; /* one for each row; a skipped one has no sample */
	struct ntap_tallies *use; /* likewise, if the profile has_counters */

	/* For each of the total's NTAP_BANDS, the sum of each row. Without it there is no tail. */
	uint64_t *sums_by_total_ns;
	struct report_sums slow; /* all that took the profile's slower_than_ns, sampled or not */
	LIST(struct report_flight *) slowest; /* at most REPORT_MAX_SLOWEST, slowest first */
};

/* A flight that has been in the air for REPORT_STUCK_NS or more. */
struct report_stuck {
	report_field_list fields;
	uint64_t age_ns;
	const char *stage;	/* the one that it is waiting in */
	uint64_t in_stage_ns;	/* since its last mark */
	const char *last_stage; /* the last one that it finished, or NULL */
	delay_list delays;	/* so far */
};

#define REPORT_STUCK_NS 1000000000ULL

enum {
	REPORT_MAX_STUCK = 8
};

struct report_counts {
	uint64_t started, completed, filtered, dropped, in_flight;
	uint64_t carried_in; /* in flight when this interval began, or revived, or found */

	/* The three ways to be incomplete. */
	uint64_t missed_mark, restarted, timed_out;

	uint64_t aborted;   /* completed early, by an `abort` mark */
	uint64_t clamped;   /* completed with a mark out of order, which was moved */
	uint64_t untimed;   /* started with an `at` of 0, so timed from the probe instead */
	uint64_t unsampled; /* passed over by --sample; not among `started` */

	uint64_t revived; /* ended after they had been counted as timed_out */
	uint64_t found;	  /* in flight with no start, as the pipeline's survey saw them */
	uint64_t overdue; /* timed out but still in the air: stuck, and not in_flight */
};

/* The failed flights that have one value of the field that says why. */
struct report_failure {
	struct report_field *why;
	uint64_t count;
};

/* Flights of a joined report that found no partner, for one reason. */
struct report_unmatched {
	const char *kind; /* a stable word for programs, such as "ambiguous" */
	uint64_t count;
	const char *reason; /* follows "12 I/Os": "could be any of several at the other end" */
	bool is_other_end;  /* they are the other pipeline's flights, not this one's */
};

/* What was seen while some of a finding's flights waited. */
struct report_evidence {
	const char *text; /* any bytes, not only UTF-8 */
	uint64_t count, lost_ns;
};

typedef LIST(struct report_evidence *) evidence_list;

enum {
	REPORT_MAX_EVIDENCE = 8
};

/* One cause of the delays of one profile's flights. No moment is counted in two findings. */
struct report_finding {
	const struct report_profile *profile;
	const char *cause, *words;    /* as in a report_delay */
	const char *advice;	      /* what to try; may be empty */
	const char *stage;	      /* in which most was lost */
	uint64_t count, lost_ns;      /* of flights that have ended */
	uint64_t worst_ns;	      /* the most that any flight lost, ended or not */
	uint64_t waiting, waiting_ns; /* stuck flights, and what they have lost so far */
	report_field_list shared;     /* the profile's `by` fields in which all of them agree */
	evidence_list evidence;	      /* at least one; most time first */
	uint64_t more_evidence;	      /* at least so many pieces are left out */
	uint64_t failed;      /* flights that failed, and had lost most of their time to it */
	evidence_list stages; /* the names of all those in which time was lost */
};

typedef LIST(struct report_finding *) finding_list;

struct report_join {
	const char *pipeline; /* the other end's */
	uint64_t matched;
	uint64_t overlapped; /* matched, but the other end took longer than this one waited */
	LIST(struct report_unmatched *) unmatched; /* those with a count of 0 are not shown */
	struct report_onward *onward;		   /* NULL unless the other end is a gateway */
};

/* One of a gateway's servers, and the flights that ended there last. */
struct report_server {
	report_field_list fields; /* none for all that there was no room for */
	uint64_t count;
	uint64_t raced,
		lag_ns; /* those that had gone to several, and by how much in all it was last */
};

typedef LIST(struct report_server *) server_list;

/* What became of the matched flights at a gateway. */
struct report_onward {
	const char *pipeline; /* of its clients */
	uint64_t followed, unfollowed;
	uint64_t unclaimed;	  /* flights of those clients that served none of these */
	server_list servers;	  /* by lag_ns, and then by count */
	struct report_join *join; /* of the followed ones; NULL if no server was recorded */
};

struct report_profile {
	const char *pipeline;
	const char *flights_word; /* "I/Os", or "flights" */
	const char *rate_word;	  /* "IOPS", or "flights/s" */
	bool has_bytes, has_counters;
	bool counts_failures;	  /* false for an old bundle or recording: `failed` is unknown */
	uint64_t sample;	  /* 1 in this many; counts and rates are never scaled */
	uint64_t slower_than_ns;  /* a recording kept all flights that took this long; or 0 */
	struct report_join *join; /* NULL unless two ends were joined */
	name_list causes;	  /* those looked for; with none, having no findings says nothing */

	/* All, however small: of the flights that have ended, and of those that are stuck. */
	finding_list findings, waits;

	/* What rates and depths are taken over: from the first flight to the last, or the interval.
	 */
	uint64_t active_ns;
	uint64_t first_start_ns, last_end_ns; /* CLOCK_MONOTONIC; 0 if no flight ended */

	struct report_counts counts;
	LIST(struct report_stage *) stages;
	LIST(struct report_part *) parts;
	LIST(struct report_group *) groups;	/* none is empty; in the order to print */
	LIST(struct report_failure *) failures; /* the commonest first; some may have no entry */
	uint64_t stuck_count;
	LIST(struct report_stuck *) stuck; /* the oldest REPORT_MAX_STUCK, oldest first */
};

static inline size_t report_rows(const struct report_profile *profile)
{
	return profile->stages.count + profile->parts.count;
}

static inline uint64_t failed_count(const struct report_profile *profile)
{
	uint64_t failed = 0;

	EACH (group, profile->groups)
		failed += group->failed;
	return failed;
}

/* Adds to the entry for that value, and keeps the list in order. It keeps `why` if that is new. */
void report_add_failures(struct arena *arena, struct report_profile *profile,
			 struct report_field *why, uint64_t count);

/* NULL for a row that is a stage. */
static inline const struct report_part *part_at(const struct report_profile *profile, size_t row)
{
	return row < profile->stages.count ? NULL
					   : profile->parts.items[row - profile->stages.count];
}

/* The row itself, or the stage that it is a part of. */
static inline size_t stage_of_row(const struct report_profile *profile, size_t row)
{
	return part_at(profile, row) ? part_at(profile, row)->stage : row;
}

typedef LIST(size_t) row_list;

/* As they are shown: each stage, and then its parts. */
row_list rows_in_order(struct arena *arena, const struct report_profile *profile);

/* A stage's name, or STAGE.PART. */
const char *row_name(struct arena *arena, const struct report_profile *profile, size_t row);

/* A file that a report was made from. */
struct report_recording {
	const char *path, *machine;
	const char *damage;   /* NULL if it is whole; else why not: "it ends in mid-block" */
	const char *incident; /* what set the flight recorder off; NULL or empty if nothing did */
};

static inline const char *incident_of(const struct report_recording *recording)
{
	return recording->incident && recording->incident[0] ? recording->incident : NULL;
}

/* Something lost outside any one profile, such as hits that the kernel skipped. */
struct report_loss {
	const char *kind; /* a stable word for programs, such as "missed_hits" */
	uint64_t count;
	const char *message; /* a whole sentence: how many, of what, where, and the way out */
};

struct report {
	unsigned int interval; /* from 1 under --interval; 0 for a whole run */
	uint64_t start_unix_ns, duration_ns;
	LIST(struct report_profile *) profiles;
	finding_list findings; /* those that matter; most time first, with that of stuck flights */
	LIST(struct report_resource *) resources; /* at which hosts met; see neighbours.h */
	LIST(struct report_loss *) losses;
	LIST(struct report_recording *) recordings; /* none for a live run */

	bool counts_incidents; /* a flight recorder is running */
	uint64_t incidents;    /* since it began */
};

bool report_has_loss(const struct report *report, const char *kind);

/*
 * What a reader must know before trusting the report: a sentence for each doubt, with the option
 * that mends it. Text and JSON carry them; the caller decides whether standard error does too.
 */
name_list report_warnings(struct arena *arena, const struct report *report);
