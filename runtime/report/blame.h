/*
 * The one rule for which stage to name, so that no two views can disagree. It is the stage with
 * the most time, and of equals the first on the path. A part is named with it if that has over half
 * of the time. Only what counts as time differs: all of it, or what was added to the usual.
 */
#pragma once

#include "runtime/report/report.h"

struct blame {
	const struct report_stage *stage; /* NULL if none has any time */
	const struct report_part *part;	  /* or NULL */
	size_t row;			  /* the stage's */
	uint64_t stage_ns, part_ns;
};

typedef uint64_t row_time(const void *subject, size_t row);

struct blame blame_by(const struct report_profile *profile, row_time *ns_of, const void *subject);

/* By the sums over its flights, so a stage that few have weighs no more than its share. */
struct blame blame_of_group(const struct report_profile *profile, const struct report_group *group);

/* These two take a time or REPORT_NO_SAMPLE for each row. */
struct blame blame_of_flight(const struct report_profile *profile, const uint64_t *rows_ns);
struct blame blame_of_excess(const struct report_profile *profile, const uint64_t *slow_ns,
			     const uint64_t *usual_ns);

/* What to try about the part, or else about the stage; or NULL. */
const char *blame_advice(struct blame blame);

#define BLAME_ADVICE_OPENING "If that is too long:"

/* Whether it is a join's stage for the remote time of flights with no partner. */
bool is_unjoined(const struct report_profile *profile, const struct report_stage *stage);

/* The profile's join, or for a stage beyond a gateway, the gateway's; or NULL. */
const struct report_join *join_of(const struct report_profile *profile,
				  const struct report_stage *stage);

/* "Most time is in", "bake", "(75.0%): Waiting for heat." */
struct sentence {
	const char *opening, *name, *rest;
};

typedef LIST(struct sentence *) sentence_list;

/* One for the group's stage and one for its part, as far as it has them. */
sentence_list blame_sentences(struct arena *arena, const struct report_profile *profile,
			      const struct report_group *group);

/* A sentence or two on what `unjoined` leaves in doubt; NULL if it is too small to matter. */
const char *blame_caveat(struct arena *arena, const struct report_profile *profile,
			 const struct report_group *group);
