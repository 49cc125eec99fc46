/* A track has the flights of one end that agree in some fields, in as many lanes as they need. */
#pragma once

#include "runtime/analysis/end.h"
#include "runtime/views/timeline/events.h"

enum {
	MOST_TRACKS = 1 << 14, /* the flights of any more share one for each end */
	MOST_LANES_IN_TRACK = 1 << 12,
	MOST_LANES = 1 << 16,
};

/* How one end's flights are dealt out. */
struct track_rule {
	const struct end *end;
	number_list fields;
	bool nests; /* its flights are calls, and its tracks threads */

	uint32_t group; /* that all its threads are in; 0 before the first */
	struct track *other;
};

/* With `by` NULL, tracks go by the field `queue`, or else `thread`. Fields that it lacks count not.
 */
struct track_rule track_rule_for(struct arena *arena, const struct end *end, const name_list *by);

struct tracks *tracks_new(struct arena *arena, struct json *out);

/* Finds the flight a row, and announces a new one. Fails if there would be too many. */
bool tracks_place(struct tracks *tracks, struct track_rule *rule, const struct flight *flight,
		  struct stretch time, struct row *row);

/* The same for a slice that is no flight, in the end's track of that name. */
bool tracks_place_named(struct tracks *tracks, const struct end *end, const char *name,
			struct stretch time, struct row *row);
