/*
 * A report: what the profiles saw in one stretch of time, as plain data, and its printed forms.
 * It knows nothing of BPF, so anything that can count flights can fill one.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "runtime/base/arena.h"
#include "runtime/report/histogram.h"

enum field_unit {
	UNIT_NONE,
	UNIT_BYTES, /* shown as 4K; summed for bandwidth */
	UNIT_HEX,
};

/* A field and its value. */
struct report_field {
	const char *name;
	enum field_unit unit;
	bool is_known;	  /* false if no mark set it */
	const char *text; /* any bytes, not only UTF-8; NULL for a number */
	int64_t number;
};

typedef LIST(struct report_field *) report_field_list;

struct report_stage {
	const char *name;
	const char *meaning; /* the comment above it, on one line; may be empty */
	bool is_remote;
	uint64_t waiting;   /* flights now in this stage */
	uint64_t oldest_ns; /* the age of the oldest of them */
};

struct report_group {
	report_field_list by; /* empty for an ungrouped profile and for `other` */
	bool is_other;	      /* holds the flights of all groups past --max-groups */
	uint64_t bytes;
	struct histogram total;
	struct histogram *stages; /* one for each of the profile's; a skipped stage has no sample */
};

/* A flight that has been in the air for REPORT_STUCK_NS or more. */
struct report_stuck {
	report_field_list fields;
	uint64_t age_ns;
	const char *stage;	/* the one that it is waiting in */
	uint64_t in_stage_ns;	/* since its last mark */
	const char *last_stage; /* the last one that it finished, or NULL */
};

#define REPORT_STUCK_NS 1000000000ULL

enum {
	REPORT_MAX_STUCK = 8
};

struct report_counts {
	uint64_t started, completed, filtered, dropped, in_flight;
	uint64_t carried_in; /* in flight when this interval began */

	/* The three ways to be incomplete. */
	uint64_t missed_mark, restarted, timed_out;

	uint64_t aborted;   /* completed early, by an `abort` mark */
	uint64_t clamped;   /* completed with a mark out of order, which was moved */
	uint64_t untimed;   /* started with an `at` of 0, so timed from the probe instead */
	uint64_t unsampled; /* passed over by --sample; not among `started` */
};

struct report_profile {
	const char *pipeline;
	const char *flights_word; /* "I/Os", or "flights" */
	const char *rate_word;	  /* "IOPS", or "flights/s" */
	bool has_bytes;
	uint64_t sample; /* 1 in this many; counts and rates are never scaled */

	/* What rates and depths are taken over: from the first flight to the last, or the interval.
	 */
	uint64_t active_ns;

	struct report_counts counts;
	LIST(struct report_stage *) stages;
	LIST(struct report_group *) groups; /* none is empty; in the order to print */
	uint64_t stuck_count;
	LIST(struct report_stuck *) stuck; /* the oldest REPORT_MAX_STUCK, oldest first */
};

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
	LIST(struct report_loss *) losses;
};

enum report_format {
	REPORT_TEXT,
	REPORT_JSON,
	REPORT_CSV,
};

struct report_style {
	enum report_format format;
	bool colour;
	bool unicode; /* bars may use block characters */
};

/* Colour only on a terminal and without NO_COLOR; block characters only in a UTF-8 locale. */
struct report_style report_style_for(FILE *out, enum report_format format);

/* CSV gets its header with a whole run or with interval 1. */
void report_print(FILE *out, const struct report *report, struct report_style style);

/*
 * What a reader must know before trusting the report: a sentence for each doubt, with the option
 * that mends it. Text and JSON carry them; the caller decides whether standard error does too.
 */
name_list report_warnings(struct arena *arena, const struct report *report);
