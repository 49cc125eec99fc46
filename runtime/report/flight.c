#include "runtime/report/flight.h"

#include <string.h>

#include "runtime/base/names.h"

static void add_span(uint64_t *row_ns, uint64_t span_ns)
{
	*row_ns = (*row_ns == REPORT_NO_SAMPLE ? 0 : *row_ns) + span_ns;
}

uint64_t flight_measure(const struct manifest_pipeline *shape, const uint64_t *stamps_ns,
			uint64_t *rows_ns)
{
	size_t last = shape->stage_of_mark.count - 1;
	uint64_t previous_ns = stamps_ns[0];
	bool is_aborted = !stamps_ns[last];

	while (last && !stamps_ns[last])
		last--;
	for (size_t row = 0; row < pipeline_rows(shape); row++)
		rows_ns[row] = REPORT_NO_SAMPLE;
	for (size_t mark = 1; mark <= last; mark++) {
		if (!stamps_ns[mark])
			continue;
		add_span(&rows_ns[shape->stage_of_mark.items[mark]], stamps_ns[mark] - previous_ns);
		previous_ns = stamps_ns[mark];
	}

	/* The stamp at which a flight was aborted is no mark that it passed. */
	size_t passed = is_aborted ? last : last + 1;

	EACH (part, shape->parts)
		for (size_t mark = 1; mark < passed; mark++)
			if (part->marks >> mark & 1 && ends_whole_span(shape, stamps_ns, mark))
				add_span(&rows_ns[shape->stages.count + part_index],
					 stamps_ns[mark] -
						 stamps_ns[stamped_before(stamps_ns, mark)]);
	return previous_ns - stamps_ns[0];
}

struct report_field flight_field(const struct manifest_field *field, union flight_value value)
{
	int64_t number = field->width ? 0 : value.number;

	return (struct report_field){ field->name,
				      field->unit,
				      number != NTAP_UNKNOWN,
				      field->width ? value.text : NULL,
				      number,
				      name_of_value(field, number),
				      field->may_be_key };
}

struct report_field *flight_field_report(struct arena *arena, const struct manifest_field *field,
					 union flight_value value)
{
	struct report_field shown = flight_field(field, value);

	if (field->width)
		shown.text =
			arena_strndup(arena, value.text, strnlen(value.text, field->width * 8));
	return arena_copy(arena, &shown, sizeof(shown));
}

struct report_flight *flight_report(struct arena *arena, const struct manifest_pipeline *shape,
				    const struct flight *flight, int64_t unix_offset_ns)
{
	struct report_flight *shown = NEW(
		arena, struct report_flight, .start_unix_ns = flight->stamps_ns[0] + unix_offset_ns,
		.rows_ns = arena_alloc(arena, pipeline_rows(shape) * sizeof(uint64_t)),
		.is_aborted = flight->flags & FLIGHT_ABORTED,
		.is_clamped = flight->flags & FLIGHT_CLAMPED,
		.is_failed = flight->flags & FLIGHT_FAILED);

	shown->total_ns = flight_measure(shape, flight->stamps_ns, shown->rows_ns);
	EACH (field, shape->fields)
		PUSH(arena, shown->fields,
		     flight_field_report(arena, field, flight->fields[field_index]));
	return shown;
}

struct report_profile *empty_profile_of(struct arena *arena, const struct manifest_pipeline *shape)
{
	struct report_profile *profile =
		NEW(arena, struct report_profile, .pipeline = shape->name,
		    .flights_word = shape->flights_word, .rate_word = shape->rate_word,
		    .has_bytes = shape->has_bytes, .counts_failures = shape->counts_failures,
		    .sample = 1);

	EACH (stage, shape->stages)
		PUSH(arena, profile->stages,
		     NEW(arena, struct report_stage, .name = stage->name, .meaning = stage->meaning,
			 .advice = stage->advice, .is_remote = stage->is_remote));
	EACH (part, shape->parts)
		PUSH(arena, profile->parts,
		     NEW(arena, struct report_part, part->name, part->meaning, part->stage,
			 part->advice));
	EACH (cause, shape->causes)
		add_name(arena, &profile->causes, cause->name);
	return profile;
}
