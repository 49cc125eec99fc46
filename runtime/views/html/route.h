/* A flight's way through its stages, drawn to scale in three ways. */
#pragma once

#include "runtime/report/report.h"
#include "runtime/views/html/markup.h"

enum place {
	PLACE_HERE,
	PLACE_AWAY, /* the network, and the other end too unless it was joined */
	PLACE_THERE,
	PLACE_BEYOND, /* from a gateway on, as PLACE_AWAY */
	PLACE_FAR,
	PLACE_UNJOINED, /* the network or an end beyond it */
	PLACES,
};

/* Of one flight, or of the mean of several. */
struct route {
	const struct report_profile *profile;
	const uint64_t *rows_ns; /* a time or REPORT_NO_SAMPLE for each */
	uint64_t total_ns;
	const struct report_stage *hot; /* the stage to point out, or NULL */
};

/* A stage that only some flights had counts as 0 in the others, so that stages add up. */
struct route mean_route(struct arena *arena, const struct report_profile *profile,
			const struct report_group *group);

/* The classes that colour a row by its place, and strongly if it is the hot stage. */
const char *route_classes(struct arena *arena, const struct route *route, size_t row);

/*
 * A stage has one number throughout a section, which is how a narrow bar names it. Those that the
 * group had are numbered in order, and any other when it is first shown.
 */
void html_number_stages(struct html *html, const struct report_profile *profile,
			const struct report_group *group);

void html_stage_label(struct html *html, const char *name);

/* A stage's number and name, or a part's name. */
void html_row_label(struct html *html, const struct report_profile *profile, size_t row);

/* A lane for each place. */
void html_lanes(struct html *html, const struct route *route);

/* What each stage and part means. */
void html_glossary(struct html *html, const struct route *route);

/* One bar, which is full at `full_ns`. */
void html_stack(struct html *html, const struct route *route, uint64_t full_ns);

/* A line for each stage and part. */
void html_waterfall(struct html *html, const struct route *route);
