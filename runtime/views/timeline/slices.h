/* One flight as slices: itself, with its stages inside, and their parts inside those. */
#pragma once

#include "runtime/views/timeline/clocks.h"
#include "runtime/views/timeline/tracks.h"

/* How one end's flights are drawn. */
struct side {
	struct track_rule rule;
	number_list title_fields;	   /* those that its profile groups by */
	const char *parts[NTAP_MAX_MARKS]; /* STAGE.PART, by mark; or NULL */
};

struct side *side_new(struct arena *arena, const struct end *end, const name_list *by);

/* A flight on the timeline. */
struct placed_flight {
	struct side *side;
	const struct flight *flight;
	uint64_t shift_ns; /* added to a stamp, it gives the timeline's time; it wraps */
	struct row row;
	bool is_unjoined;		/* its end was joined, but it has no partner */
	const char *match;		/* its fate in the join, or NULL */
	const struct alignment *clocks; /* NULL unless it was moved to its partner's clock */
	delay_list delays;
};

struct stretch placed_time(const struct placed_flight *placed);
void slices_write(struct json *json, const struct placed_flight *placed);
