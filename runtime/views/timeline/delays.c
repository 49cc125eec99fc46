#include "runtime/views/timeline/delays.h"

#include <sys/param.h>

enum {
	MOST_OPEN = 64
};

/* A slice that may yet grow. */
struct open_slice {
	struct arena *arena; /* for its texts; NULL while its place is free */
	const struct end *end;
	const char *cause, *words, *evidence;
	struct stretch time;
	uint64_t count, lost_ns;
};

struct delay_tracks {
	struct tracks *tracks;
	struct json *out;
	struct open_slice open[MOST_OPEN];
	size_t opened; /* places are taken in turn, so the oldest makes way */
};

struct delay_tracks *delay_tracks_new(struct arena *arena, struct tracks *tracks, struct json *out)
{
	return NEW(arena, struct delay_tracks, tracks, .out = out);
}

static void close_slice(struct delay_tracks *delays, struct open_slice *slice)
{
	struct json *json = delays->out;
	struct row row;

	if (slice->arena &&
	    tracks_place_named(delays->tracks, slice->end,
			       arena_printf(slice->arena, "lost to %s", slice->cause), slice->time,
			       &row)) {
		events_open_slice(json, row, slice->time, "cause", slice->words);
		JSON_OBJECT (json, "args") {
			json_put_text(json, "cause", slice->cause);
			json_put_text(json, "evidence", slice->evidence);
			json_put_unsigned(json, "count", slice->count);
			json_put_unsigned(json, "lost_ns", slice->lost_ns);
		}
		json_close(json, '}');
	}
	arena_free(slice->arena);
	slice->arena = NULL;
}

static struct open_slice *slice_for(struct delay_tracks *delays, const struct end *end,
				    const struct report_delay *delay, struct stretch time)
{
	struct open_slice *slice;

	for (slice = delays->open; slice < delays->open + MOST_OPEN; slice++)
		if (slice->arena && slice->end == end && time.from_ns <= slice->time.to_ns &&
		    slice->time.from_ns <= time.to_ns && same(slice->words, delay->words) &&
		    same(slice->evidence, delay->evidence))
			return slice;

	struct arena *arena = arena_new();

	slice = &delays->open[delays->opened++ % MOST_OPEN];
	close_slice(delays, slice);
	*slice = (struct open_slice){ arena,
				      end,
				      arena_strdup(arena, delay->cause),
				      arena_strdup(arena, delay->words),
				      arena_strdup(arena, delay->evidence),
				      .time = time };
	return slice;
}

void delay_tracks_add(struct delay_tracks *delays, const struct placed_flight *placed)
{
	uint64_t start_ns = placed_time(placed).from_ns;

	EACH (delay, placed->delays) {
		struct stretch time = { start_ns + delay->first_ns, start_ns + delay->last_ns };
		struct open_slice *slice = slice_for(delays, placed->side->rule.end, delay, time);

		slice->time.from_ns = MIN(slice->time.from_ns, time.from_ns);
		slice->time.to_ns = MAX(slice->time.to_ns, time.to_ns);
		slice->count++;
		slice->lost_ns += delay->lost_ns;
	}
}

void delay_tracks_flush(struct delay_tracks *delays)
{
	for (size_t i = 0; i < MOST_OPEN; i++)
		close_slice(delays, &delays->open[(delays->opened + i) % MOST_OPEN]);
}
