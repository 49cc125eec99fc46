#include <assert.h>

#include "runtime/record/blocks.h"
#include "runtime/record/causes.h"
#include "runtime/record/totals.h"

/* Those that are not 0, each after the count of zeros before it. */
static void put_sparse(struct text *out, const uint64_t *values, size_t count)
{
	size_t used = 0;

	for (size_t i = 0; values && i < count; i++)
		used += values[i] != 0;
	put_number(out, used);
	for (size_t i = 0, next = 0; used && i < count; i++) {
		if (!values[i])
			continue;
		put_number(out, i - next);
		put_number(out, values[i]);
		next = i + 1;
	}
}

static void put_histogram(struct text *out, const struct histogram *histogram)
{
	put_sparse(out, histogram->buckets, NTAP_BUCKETS);
	if (!histogram->count)
		return;
	put_number(out, histogram->sum_ns);
	put_number(out, histogram->min_ns);
	put_number(out, histogram->max_ns - histogram->min_ns);
}

void put_report_fields(struct text *out, const struct manifest_pipeline *shape,
		       report_field_list fields)
{
	put_number(out, fields.count);
	EACH (field, fields) {
		size_t index = field_named(shape, field->name);

		put_number(out, index << 1 | field->is_known);
		if (shape->fields.items[index]->width)
			put_text(out, field->text);
		else
			put_number(out, fold_sign(field->number));
	}
}

static void put_slow_flight(struct text *out, const struct manifest_pipeline *shape,
			    const struct report_flight *flight)
{
	size_t start = out->length;

	put_number(out, flight->total_ns);
	put_number(out, flight->start_unix_ns);
	put_number(out, flight->is_aborted * FLIGHT_ABORTED | flight->is_clamped * FLIGHT_CLAMPED |
				flight->is_failed * FLIGHT_FAILED);
	for (size_t row = 0; row < pipeline_rows(shape); row++)
		put_number(out, flight->rows_ns[row] + 1); /* REPORT_NO_SAMPLE becomes 0 */
	put_report_fields(out, shape, flight->fields);
	put_delays(out, shape, flight->delays);
	close_section(out, start);
}

static void put_group(struct text *out, const struct manifest_pipeline *shape,
		      const struct report_group *group)
{
	size_t start = out->length, rows = pipeline_rows(shape);

	if (!group->is_other)
		put_report_fields(out, shape, group->by);
	close_section(out, start);
	put_number(out, group->bytes);
	put_histogram(out, &group->total);
	for (size_t row = 0; row < rows; row++)
		put_histogram(out, &group->stages[row]);
	put_number(out, group->sums_by_total_ns != NULL);
	put_sparse(out, group->sums_by_total_ns, NTAP_BANDS * rows);
	put_number(out, group->slow.count);
	put_sparse(out, group->slow.rows_ns, rows);
	put_number(out, group->slowest.count);
	EACH (flight, group->slowest)
		put_slow_flight(out, shape, flight);
	put_number(out, group->failed);
	close_section(out, start);
}

static void put_sums(struct text *out, const struct manifest_pipeline *shape,
		     const struct report_profile *profile)
{
	const uint64_t *counts[] = SUMMED_COUNTS(profile->counts);
	size_t start = out->length;

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		put_number(out, *counts[i]);
	put_number(out, profile->counts.revived);
	close_section(out, start);
	put_number(out,
		   profile->counts.carried_in - profile->counts.revived - profile->counts.found);
	put_number(out, profile->first_start_ns);
	put_number(out, profile->last_end_ns);
	put_number(out, profile->groups.count);
	EACH (group, profile->groups)
		put_group(out, shape, group);
	put_number(out, profile->failures.count);
	EACH (failure, profile->failures) {
		put_number(out, fold_sign(failure->why->number));
		put_number(out, failure->count);
	}
	put_findings(out, shape, profile->findings);
	close_section(out, start);
}

static void put_in_flight(struct text *out, const struct manifest_pipeline *shape,
			  const struct report_profile *profile)
{
	size_t start = out->length;

	put_number(out, profile->counts.in_flight);
	EACH (stage, profile->stages) {
		put_number(out, stage->waiting);
		put_number(out, stage->oldest_ns);
	}
	put_number(out, profile->stuck_count);
	put_number(out, profile->stuck.count);
	EACH (stuck, profile->stuck) {
		put_report_fields(out, shape, stuck->fields);
		put_number(out, stuck->age_ns);
		put_number(out, stuck->in_stage_ns);
		put_text(out, stuck->stage);
		put_text(out, stuck->last_stage);
	}
	put_number(out, profile->counts.found);
	put_number(out, profile->counts.overdue);
	EACH (stuck, profile->stuck)
		put_delays(out, shape, stuck->delays);
	put_findings(out, shape, profile->waits);
	close_section(out, start);
}

static void put_losses(struct text *out, const struct manifest *manifest,
		       const struct recorded_totals *totals)
{
	for (size_t i = 0; i < manifest->pipelines.count; i++) {
		put_number(out, totals->written[i]);
		put_number(out, totals->lost[i]);
	}
	put_number(out, totals->report->losses.count);
	EACH (loss, totals->report->losses) {
		put_text(out, loss->kind);
		put_number(out, loss->count);
		put_text(out, loss->message);
	}
}

static void put_profiles(struct text *out, const struct recording *recording,
			 const struct report *report,
			 void (*put)(struct text *, const struct manifest_pipeline *,
				     const struct report_profile *))
{
	const struct manifest *manifest = recording->manifest;
	size_t next = 0;

	EACH (profile, manifest->profiles) {
		if (!recording_has_pipeline(recording, profile->pipeline))
			continue;
		assert(next < report->profiles.count);
		put(out, manifest->pipelines.items[profile->pipeline],
		    report->profiles.items[next++]);
	}
}

struct packed_report packed_report_of(const struct recording *recording,
				      const struct report *report)
{
	struct packed_report packed = { report->start_unix_ns - recording->unix_offset_ns,
					.duration_ns = report->duration_ns };

	put_profiles(&packed.in_flight, recording, report, put_in_flight);
	put_profiles(&packed.sums, recording, report, put_sums);
	return packed;
}

void packed_report_free(struct packed_report *packed)
{
	text_free(&packed->in_flight);
	text_free(&packed->sums);
}

bool put_totals(struct packer *packer, struct text *out, const struct manifest *manifest,
		const struct packed_report *packed, const struct recorded_totals *standing)
{
	struct text plain = { 0 };

	text_add(&plain, text_string(&packed->in_flight), packed->in_flight.length);
	put_losses(&plain, manifest, standing);
	close_section(&plain, 0);
	text_add(&plain, text_string(&packed->sums), packed->sums.length);

	size_t size = plain.length;

	put_number(out, packed->start_ns);
	put_number(out, packed->duration_ns);
	pack_phrases(packer, out, &plain);
	text_free(&plain);
	return size <= MAX_BLOCK_BYTES && out->length <= MAX_BLOCK_BYTES;
}
