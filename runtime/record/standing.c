#include "runtime/record/standing.h"

#include "runtime/record/causes.h"

enum {
	MAX_LOSSES = NTAP_MAX_PLACES + NTAP_MAX_HANDLERS
};

static struct report_field *take_field(struct cursor *in, struct arena *arena,
				       const struct manifest_field *shape, bool is_known)
{
	struct report_field *field =
		NEW(arena, struct report_field, .name = shape->name, .unit = shape->unit,
		    .is_known = is_known, .may_be_key = shape->may_be_key);

	if (!shape->width) {
		field->number = (int64_t)unfold_sign(take_number(in));
		field->meaning = name_of_value(shape, field->number);
		return field;
	}

	struct cursor text = take_section(in);
	size_t length = expect(in, bytes_left(&text) <= NTAP_STRING_BYTES) ? bytes_left(&text) : 0;

	field->text = arena_strndup(arena, (const char *)text.next, length);
	return field;
}

report_field_list take_report_fields(struct cursor *in, struct arena *arena,
				     const struct manifest_pipeline *shape)
{
	report_field_list fields = { 0 };

	for (size_t count = take_at_most(in, shape->fields.count); count; count--) {
		uint64_t tag = take_at_most(in, 2 * shape->fields.count - 1);

		PUSH(arena, fields, take_field(in, arena, shape->fields.items[tag >> 1], tag & 1));
	}
	return fields;
}

struct report_flight *take_slow_flight(struct cursor *in, struct arena *arena,
				       const struct manifest_pipeline *shape)
{
	struct report_flight *flight = arena_alloc(arena, sizeof(*flight));

	flight->total_ns = take_number(in);
	flight->start_unix_ns = take_number(in);

	uint64_t flags = take_number(in);

	flight->is_aborted = flags & FLIGHT_ABORTED;
	flight->is_clamped = flags & FLIGHT_CLAMPED;
	flight->is_failed = flags & FLIGHT_FAILED;
	flight->rows_ns = arena_alloc(arena, pipeline_rows(shape) * sizeof(uint64_t));
	for (size_t row = 0; row < pipeline_rows(shape); row++)
		flight->rows_ns[row] = take_number(in) - 1;
	flight->fields = take_report_fields(in, arena, shape);
	flight->delays = take_delays(in, arena, shape);
	return flight;
}

static struct report_stuck *take_stuck(struct cursor *in, struct arena *arena,
				       const struct manifest_pipeline *shape)
{
	struct report_stuck *stuck = arena_alloc(arena, sizeof(*stuck));

	stuck->fields = take_report_fields(in, arena, shape);
	stuck->age_ns = take_number(in);
	stuck->in_stage_ns = take_number(in);
	stuck->stage = take_words(in, arena);
	stuck->last_stage = take_words(in, arena);
	if (!stuck->last_stage[0])
		stuck->last_stage = NULL;
	return stuck;
}

static struct report_profile *take_in_flight(struct cursor *outer, struct arena *arena,
					     const struct manifest_pipeline *shape)
{
	struct report_profile *profile = empty_profile_of(arena, shape);
	struct cursor in = take_section(outer);

	profile->counts.in_flight = take_number(&in);
	EACH (stage, profile->stages) {
		stage->waiting = take_number(&in);
		stage->oldest_ns = take_number(&in);
	}
	profile->stuck_count = take_number(&in);
	for (size_t count = take_at_most(&in, REPORT_MAX_STUCK); count; count--)
		PUSH(arena, profile->stuck, take_stuck(&in, arena, shape));
	profile->counts.found = take_added(&in, profile->counts.in_flight);
	profile->counts.overdue = take_added(&in, UINT64_MAX);
	EACH (stuck, profile->stuck)
		stuck->delays = take_delays(&in, arena, shape);
	profile->waits = take_findings(&in, arena, shape);
	expect(outer, !in.is_bad && profile->stuck.count <= profile->stuck_count &&
			      (profile->stuck.count || !profile->stuck_count));
	return profile;
}

static struct report_loss *take_loss(struct cursor *in, struct arena *arena)
{
	struct report_loss *loss = arena_alloc(arena, sizeof(*loss));

	loss->kind = take_words(in, arena);
	loss->count = take_number(in);
	loss->message = take_words(in, arena);
	return loss;
}

struct recorded_totals take_standing(struct cursor *in, struct arena *arena,
				     const struct recording *recording)
{
	const struct manifest *manifest = recording->manifest;
	struct recorded_totals totals = { .report = arena_alloc(arena, sizeof(struct report)) };

	EACH (profile, manifest->profiles) {
		if (!recording_has_pipeline(recording, profile->pipeline))
			continue;

		struct report_profile *taken =
			take_in_flight(in, arena, manifest->pipelines.items[profile->pipeline]);

		if (recording->presampled_pipelines >> profile->pipeline & 1)
			taken->sample = recording->sample;
		PUSH(arena, totals.report->profiles, taken);
	}
	for (size_t i = 0; i < manifest->pipelines.count; i++) {
		totals.written[i] = take_number(in);
		totals.lost[i] = take_number(in);
	}
	for (size_t count = take_at_most(in, MAX_LOSSES); count && !in->is_bad; count--)
		PUSH(arena, totals.report->losses, take_loss(in, arena));
	return totals;
}
