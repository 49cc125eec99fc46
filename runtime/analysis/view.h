/*
 * A view gives the flights of some ends one set of columns, matched by name. An outer end's remote
 * stages are replaced there by its inner ends' local ones, and by `network`, which is what remains.
 * That is `network_or_poll` if a message may have waited unseen for an end that polls.
 * A flight with no partner has its remote time in `unjoined`. Where only a part is remote, all
 * of those are parts of its stage.
 *
 * What lies beyond a gateway is a view of its own, whose columns are taken in under longer names.
 * Their time is taken out of the stage in which the gateway forwards.
 */
#pragma once

#include "runtime/analysis/align.h"
#include "runtime/analysis/join.h"
#include "runtime/report/inquest.h"

#define NOWHERE SIZE_MAX

/* A flight, or a pair of them, in a view's columns. Its texts last as long as the flight's. */
struct journey {
	const struct pairing *pairing;
	uint64_t start_ns, start_unix_ns, total_ns, bytes;
	uint64_t *rows_ns; /* a time or REPORT_NO_SAMPLE for each */
	union flight_value *fields;
	bool is_sampled, is_slow, is_aborted, is_clamped, is_failed;
	bool is_overlapped;	      /* the inner flight took longer than the outer one waited */
	delay_list delays;	      /* at either end, under the view's names for stages */
	const struct journey *onward; /* in the onward view, if it was followed on */
};

/* Where the columns of an onward view are. */
struct annex {
	struct view *view; /* NULL if no inner end is a gateway */
	size_t *stages, *parts, *fields;
	size_t match, count; /* fields of its own */
};

struct view {
	end_list ends; /* outer ones, and those that stand alone */
	LIST(struct manifest_field *) fields;
	struct report_profile *layout; /* its words, stages and parts */

	LIST(struct placement *) placements;
	size_t network, network_or_poll, unjoined; /* rows, or NOWHERE */
	size_t nest;				   /* the stage whose parts they are, or NOWHERE */
	size_t machine, other_machine;		   /* fields, or NOWHERE */
	union flight_value *unknown_fields;
	struct annex onward;
	struct journey journey;
	struct inquest inquest;
};

struct view *view_new(struct arena *arena, end_list ends);

/* It lasts until the next call of either. */
const struct journey *view_journey(struct view *view, const struct pairing *pairing);

/* For a flight that has its times, in its own pipeline's rows, in place of stamps. It has no
 * delays. */
struct journey *view_measured_journey(struct view *view, const struct pairing *pairing,
				      uint64_t total_ns, const uint64_t *measured_ns);

/* The name that the journey's own pipeline gives the value of that field, or NULL. */
const char *view_meaning(const struct view *view, const struct journey *journey, size_t field);

/* These two give NOWHERE for a name that it lacks. A part is STAGE.PART. */
size_t view_field(const struct view *view, const char *name);
size_t view_row(const struct view *view, const char *name);

/* The field that holds one of an end's own. */
size_t view_field_of(const struct view *view, const struct end *end, size_t field);

/* The stage that has one of an end's own, or `remote` if a join replaces it. `outer` may be NULL.
 */
size_t view_stage_of(const struct view *view, const struct end *end, const struct end *outer,
		     size_t stage, size_t remote);

/* The row of a flight's remote time, less its partner's stages. */
size_t view_remainder(const struct view *view, const struct pairing *pairing);

/* The row that its onward flight's time is taken from; NOWHERE if it was not followed. */
size_t view_forwarding_row(const struct view *view, const struct pairing *pairing);

/* The layout, with stages of its own to count in. */
struct report_profile *view_profile(struct arena *arena, const struct view *view);

typedef LIST(struct view *) view_list;

/* For a message: the names of all their fields, and perhaps of their rows too. */
const char *views_names(struct arena *arena, view_list views, bool with_rows);
