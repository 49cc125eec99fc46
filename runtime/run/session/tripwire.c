#include "runtime/run/session/tripwire.h"

#include "runtime/analysis/filter.h"
#include "runtime/report/fields.h"
#include "runtime/report/units.h"

/* One pipeline's. */
struct wire {
	struct end end;
	struct view *view;
	const struct filter *filter;
	struct filter_floor floor;
	uint64_t stuck, tripping_stuck; /* at the last report; the second of those that it listed */
};

struct tripwire {
	const char *condition;
	struct source source;
	struct wire wires[NTAP_MAX_PIPELINES];

	/* The last that tripped it. */
	struct flight flight;
	uint64_t total_ns;
	const char *stuck_in; /* NULL if it has ended */
};

struct tripwire *tripwire_new(struct arena *arena, const char *condition,
			      const struct recording *recording, const struct episodes *episodes,
			      struct error *error)
{
	struct tripwire *tripwire = NEW(arena, struct tripwire, condition,
					.source = { .recording = recording, .episodes = episodes });
	view_list views = { 0 };

	EACH (shape, recording->manifest->pipelines) {
		struct wire *wire = &tripwire->wires[shape_index];
		end_list ends = { 0 };

		wire->end = (struct end){ &tripwire->source, shape_index, .shape = shape };
		PUSH(arena, ends, &wire->end);
		wire->view = view_new(arena, ends);
		PUSH(arena, views, wire->view);
	}
	EACH (view, views) {
		struct wire *wire = &tripwire->wires[view_index];

		wire->filter = filter_parse(arena, "--when", condition, view, views, error);
		if (!wire->filter)
			return NULL;
		wire->floor = filter_floor(wire->filter);
	}
	return tripwire;
}

bool tripwire_is_near(const struct tripwire *tripwire, const struct sent_flight *sent,
		      uint64_t end_ns)
{
	const struct filter_floor *floor = &tripwire->wires[sent->head->pipeline].floor;
	uint64_t start_ns = sent->words[0];

	return end_ns - start_ns >= floor->total_ns ||
	       (floor->takes_failed && sent->head->flags & FLIGHT_FAILED) ||
	       (floor->takes_delayed &&
		episodes_may_touch(tripwire->source.episodes, start_ns, end_ns));
}

bool tripwire_try_flight(struct tripwire *tripwire, const struct flight *flight, uint64_t end_ns)
{
	const struct wire *wire = &tripwire->wires[flight->pipeline];
	struct pairing pairing = { &wire->end, .flight = flight, .fate = FATE_ALONE };

	if (!filter_passes(wire->filter, view_journey(wire->view, &pairing)))
		return false;
	tripwire->flight = *flight;
	tripwire->total_ns = end_ns - flight->stamps_ns[0];
	tripwire->stuck_in = NULL;
	return true;
}

/* Its total is its age, and of its stages only the one that it waits in is known. */
static bool try_stuck(struct tripwire *tripwire, const struct wire *wire,
		      const struct report_stuck *stuck)
{
	struct flight flight = end_flight_with(&wire->end, stuck->fields);
	struct pairing pairing = { &wire->end, .flight = &flight, .fate = FATE_ALONE };
	uint64_t rows_ns[NTAP_MAX_ROWS];

	memset(rows_ns, 0xff, sizeof(rows_ns));
	EACH (stage, wire->end.shape->stages)
		if (same(stage->name, stuck->stage))
			rows_ns[stage_index] = stuck->in_stage_ns;

	struct journey *journey =
		view_measured_journey(wire->view, &pairing, stuck->age_ns, rows_ns);

	journey->delays = stuck->delays;
	if (!filter_passes(wire->filter, journey))
		return false;
	tripwire->flight = flight;
	tripwire->total_ns = stuck->age_ns;
	tripwire->stuck_in = stuck->stage;
	return true;
}

static bool try_pipeline(struct tripwire *tripwire, struct wire *wire, const struct report *report)
{
	const struct report_profile *profile = end_profile_in(&wire->end, report, 0);
	uint64_t tripping = 0;

	EACH (stuck, profile->stuck)
		tripping += try_stuck(tripwire, wire, stuck);

	bool is_news =
		tripping > wire->tripping_stuck || (tripping && profile->stuck_count > wire->stuck);

	wire->stuck = profile->stuck_count;
	wire->tripping_stuck = tripping;
	return is_news;
}

bool tripwire_try_stuck(struct tripwire *tripwire, const struct report *report)
{
	const struct recording *recording = tripwire->source.recording;
	bool is_tripped = false;

	EACH (profile, recording->manifest->profiles)
		if (recording_has_pipeline(recording, profile->pipeline))
			is_tripped |=
				try_pipeline(tripwire, &tripwire->wires[profile->pipeline], report);
	return is_tripped;
}

bool tripwire_has_stuck(const struct tripwire *tripwire)
{
	for (size_t i = 0; i < NTAP_MAX_PIPELINES; i++)
		if (tripwire->wires[i].tripping_stuck)
			return true;
	return false;
}

const char *tripwire_culprit(const struct tripwire *tripwire, struct arena *arena,
			     uint64_t *total_ns)
{
	const struct flight *flight = &tripwire->flight;
	const struct manifest_pipeline *shape = tripwire->wires[flight->pipeline].end.shape;
	const char *time = units_time(arena, tripwire->total_ns);
	report_field_list fields = { 0 };
	struct text words = { 0 };

	text_printf(&words, "'%s', when %s of %s ", tripwire->condition,
		    units_things(arena, 1, shape->flights_word), shape->name);
	if (tripwire->stuck_in)
		text_printf(&words, "had been in flight for %s, now in %s", time,
			    tripwire->stuck_in);
	else
		text_printf(&words, "%s %s",
			    flight->flags & FLIGHT_FAILED ? "failed after" : "took", time);
	EACH (field, shape->fields)
		PUSH(arena, fields, flight_field_report(arena, field, flight->fields[field_index]));
	fields = fields_to_show(arena, fields);
	EACH (field, fields)
		text_printf(&words, "%s %s", field_index ? "" : ":", units_field(arena, field));
	*total_ns = tripwire->total_ns;
	return text_finish(&words, arena);
}
