#include "runtime/views/timeline/timeline.h"

#include "runtime/base/escape.h"
#include "runtime/base/names.h"
#include "runtime/report/units.h"
#include "runtime/views/timeline/delays.h"

/* What is known of the clocks of two ends that are joined. */
struct bridge {
	const struct end *outer, *inner;
	struct offset offset;
};

struct timeline {
	struct arena *arena;
	struct json json;
	struct tracks *tracks;
	struct delay_tracks *delays;
	LIST(struct side *) sides;
	LIST(struct bridge *) bridges;
	uint64_t start_unix_ns; /* of its first flight, since viewers drop what is before 0 */
	uint64_t arrows, left_out;
};

static struct side *side_of(const struct timeline *timeline, const struct end *end)
{
	EACH (side, timeline->sides)
		if (side->rule.end == end)
			return side;
	return NULL;
}

static void add_side(struct timeline *timeline, const struct end *end, const name_list *by)
{
	if (!side_of(timeline, end))
		PUSH(timeline->arena, timeline->sides, side_new(timeline->arena, end, by));
}

static void add_outer(struct timeline *timeline, const struct end *end, const name_list *by)
{
	add_side(timeline, end, by);
	EACH (link, end->links) {
		add_side(timeline, link->inner, by);
		PUSH(timeline->arena, timeline->bridges,
		     NEW(timeline->arena, struct bridge, end, link->inner, link->offset));
		EACH (client, link->inner->onward)
			if (!side_of(timeline, client))
				add_outer(timeline, client, by);
	}
}

static bool check_fields(const struct timeline *timeline, name_list by, struct error *error)
{
	struct arena *arena = timeline->arena;
	name_list known = { 0 };

	EACH (side, timeline->sides)
		EACH (field, side->rule.end->shape->fields)
			add_name(arena, &known, field->name);
	EACH (name, by) {
		if (has_name(known, name))
			continue;
		fail_usage(error, "--by: no pipeline here has a field '%s'", name);
		return with_help(
			error, "the fields are: %s",
			escape_unprintable(arena, join_names(arena, known, ", ", ", "), false));
	}
	return true;
}

static bool find_start(struct timeline *timeline, const struct end *end, struct error *error)
{
	struct reader *reader = end_open(end, true, error);

	if (!reader)
		return false;
	for (const struct flight *flight; (flight = reader_next(reader));) {
		uint64_t unix_ns = flight->stamps_ns[0] + end->source->recording->unix_offset_ns;

		if (!timeline->start_unix_ns || unix_ns < timeline->start_unix_ns)
			timeline->start_unix_ns = unix_ns;
	}
	reader_close(reader);
	return true;
}

struct timeline *timeline_new(struct arena *arena, const struct run *run, const name_list *by,
			      struct error *error)
{
	struct timeline *timeline = NEW(arena, struct timeline, .arena = arena);

	EACH (end, run->leads)
		add_outer(timeline, end, by);
	if (by && !check_fields(timeline, *by, error))
		return NULL;
	EACH (end, run->leads)
		if (!find_start(timeline, end, error))
			return NULL;
	return timeline;
}

void timeline_begin(struct timeline *timeline, FILE *out)
{
	timeline->json = (struct json){ .out = out, .is_for_display = true };
	timeline->tracks = tracks_new(timeline->arena, &timeline->json);
	timeline->delays = delay_tracks_new(timeline->arena, timeline->tracks, &timeline->json);
	events_begin(&timeline->json, timeline->start_unix_ns);
}

static bool draw(struct timeline *timeline, struct placed_flight *placed)
{
	bool has_room = tracks_place(timeline->tracks, &placed->side->rule, placed->flight,
				     placed_time(placed), &placed->row);

	if (has_room)
		slices_write(&timeline->json, placed);
	timeline->left_out += !has_room;
	return has_room;
}

/* The join keeps a partner without its identity. */
static struct flight whole_partner(const struct pairing *pairing)
{
	const struct manifest_pipeline *outer = pairing->end->shape,
				       *inner = pairing->other_end->shape;
	struct flight partner = *pairing->partner;

	EACH (index, inner->identity) {
		const struct manifest_field *field = inner->fields.items[index];
		size_t source = field_named(outer, field->name);

		if (source != NOWHERE && !outer->fields.items[source]->width == !field->width)
			partner.fields[index] = pairing->flight->fields[source];
		else if (field->width)
			partner.fields[index].text = "";
		else
			partner.fields[index].number = NTAP_UNKNOWN;
	}
	return partner;
}

static struct offset *offset_of(const struct timeline *timeline, const struct pairing *pairing)
{
	struct bridge **bridge = timeline->bridges.items;

	while ((*bridge)->outer != pairing->end || (*bridge)->inner != pairing->other_end)
		bridge++;
	return &(*bridge)->offset;
}

/* One that would point back in time is left out: the inner flight outlasted the wait. */
static void draw_arrow(struct timeline *timeline, const char *word,
		       const struct placed_flight *from, int64_t from_ns,
		       const struct placed_flight *to, int64_t to_ns)
{
	struct stretch time = { from_ns + from->shift_ns, to_ns + to->shift_ns };

	if (time.from_ns <= time.to_ns)
		events_arrow(&timeline->json, ++timeline->arrows, word, from->row, to->row, time);
}

static void draw_partner(struct timeline *timeline, const struct pairing *pairing,
			 const struct placed_flight *outer);

/* It has the gateway's clock. */
static void draw_onward(struct timeline *timeline, const struct pairing *pairing,
			const struct placed_flight *gateway)
{
	int64_t start_ns = (int64_t)pairing->flight->stamps_ns[0];
	struct placed_flight onward = {
		side_of(timeline, pairing->end),
		pairing->flight,
		.shift_ns = gateway->shift_ns,
		.is_unjoined = pairing->end->links.count && !pairing->partner,
		.match = pairing->fate == FATE_ALONE ? NULL : fate_name(pairing->fate),
		.clocks = gateway->clocks
	};

	if (!draw(timeline, &onward))
		return;
	draw_arrow(timeline, "forward", gateway, start_ns, &onward, start_ns);
	if (pairing->partner)
		draw_partner(timeline, pairing, &onward);
}

static void draw_partner(struct timeline *timeline, const struct pairing *pairing,
			 const struct placed_flight *outer)
{
	struct flight partner = whole_partner(pairing);
	struct span wait = end_span(pairing->end, pairing->flight, true);
	struct span work = end_span(pairing->other_end, &partner, false);
	struct alignment clocks = clocks_align(offset_of(timeline, pairing), wait, work);
	struct placed_flight inner = { side_of(timeline, pairing->other_end), &partner,
				       .shift_ns = outer->shift_ns - clocks.offset_ns,
				       .clocks = &clocks };

	if (!draw(timeline, &inner))
		return;
	draw_arrow(timeline, "request", outer, wait.first_ns, &inner, work.from_ns);

	/* A slice holds its start but not its end, and the reply needs one at each of its own. */
	if (work.last_ns > work.from_ns && wait.last_ns < wait.to_ns)
		draw_arrow(timeline, "reply", &inner, work.last_ns - 1, outer, wait.last_ns);
	if (pairing->onward)
		draw_onward(timeline, &pairing->onward->pairing, &inner);
}

bool timeline_add(struct timeline *timeline, const struct journey *journey)
{
	const struct pairing *pairing = journey->pairing;
	struct placed_flight outer = { side_of(timeline, pairing->end), pairing->flight,
				       .shift_ns = pairing->end->source->recording->unix_offset_ns -
						   timeline->start_unix_ns,
				       .is_unjoined =
					       pairing->end->links.count && !pairing->partner,
				       .delays = journey->delays };

	if (pairing->fate != FATE_ALONE)
		outer.match = fate_name(pairing->fate);
	if (draw(timeline, &outer) && pairing->partner)
		draw_partner(timeline, pairing, &outer);
	delay_tracks_add(timeline->delays, &outer);
	return !ferror(timeline->json.out);
}

void timeline_end(struct timeline *timeline)
{
	delay_tracks_flush(timeline->delays);
	events_end(&timeline->json);
	if (timeline->left_out)
		notice("warning: left out %s, for which there was no lane: a track has up to %d, and "
		       "all have %d. Split the tracks with --by, or choose fewer flights with --where.",
		       units_things(timeline->arena, timeline->left_out, "flights"),
		       MOST_LANES_IN_TRACK, MOST_LANES);
}
