/* Puts a flight, and those that it was joined with, into a view's columns. */
#include "runtime/analysis/causes.h"
#include "runtime/analysis/folding.h"
#include "runtime/analysis/gateways.h"
#include "runtime/analysis/placement.h"

static const struct manifest_field *field_placed_at(const struct placement *placement, size_t place)
{
	EACH (field, placement->end->shape->fields)
		if (placement->fields[field_index] == place)
			return field;
	return NULL;
}

const char *view_meaning(const struct view *view, const struct journey *journey, size_t field)
{
	const struct pairing *pairing = journey->pairing;

	if (!view->fields.items[field]->names.count)
		return NULL;
	for (size_t i = 0; journey->onward && i < view->onward.view->fields.count; i++)
		if (view->onward.fields[i] == field)
			return view_meaning(view->onward.view, journey->onward, i);

	const struct manifest_field *own =
		field_placed_at(placement_of(view, pairing->end, NULL), field);

	if (!own && pairing->partner)
		own = field_placed_at(placement_of(view, pairing->other_end, pairing->end), field);
	return own ? name_of_value(own, journey->fields[field].number) : NULL;
}

static void copy_flight(struct view *view, const struct placement *placement,
			const struct flight *flight, const uint64_t *rows_ns)
{
	const struct manifest_pipeline *shape = placement->end->shape;
	struct journey *journey = &view->journey;

	for (size_t stage = 0; stage < shape->stages.count; stage++)
		if (placement->stages[stage] != NOWHERE)
			journey->rows_ns[placement->outer
						 ? joined_row(view, placement->stages[stage])
						 : placement->stages[stage]] = rows_ns[stage];
	for (size_t part = 0; part < shape->parts.count; part++)
		if (placement->parts[part] != NOWHERE)
			journey->rows_ns[view->layout->stages.count + placement->parts[part]] =
				rows_ns[shape->stages.count + part];
	for (size_t field = 0; field < shape->fields.count; field++)
		if (placement->fields[field] != NOWHERE)
			journey->fields[placement->fields[field]] = flight->fields[field];
}

static uint64_t remote_ns_of(const struct manifest_pipeline *shape, const uint64_t *rows_ns)
{
	uint64_t sum_ns = 0;

	EACH (stage, shape->stages)
		if (stage->is_remote && rows_ns[stage_index] != REPORT_NO_SAMPLE)
			sum_ns += rows_ns[stage_index];
	EACH (part, shape->parts)
		if (part->is_remote &&
		    rows_ns[shape->stages.count + part_index] != REPORT_NO_SAMPLE)
			sum_ns += rows_ns[shape->stages.count + part_index];
	return sum_ns;
}

/* Takes up to that much from the time, and returns what is left of it. */
static uint64_t spend(uint64_t budget_ns, uint64_t *row_ns)
{
	if (*row_ns == REPORT_NO_SAMPLE)
		return budget_ns;
	if (*row_ns > budget_ns)
		*row_ns = budget_ns;
	return budget_ns - *row_ns;
}

static struct journey *measure_journey(struct view *view, const struct pairing *pairing)
{
	uint64_t rows_ns[NTAP_MAX_ROWS];
	uint64_t total_ns =
		flight_measure(pairing->end->shape, pairing->flight->stamps_ns, rows_ns);

	return view_measured_journey(view, pairing, total_ns, rows_ns);
}

/* Returns what is left of the budget, which is short only if the gateway's flight overlapped. */
static uint64_t copy_onward_rows(struct view *view, uint64_t budget_ns)
{
	const struct annex *annex = &view->onward;
	const struct report_profile *layout = annex->view->layout;
	const uint64_t *beyond_ns = view->journey.onward->rows_ns;
	uint64_t *rows_ns = view->journey.rows_ns, *parts_ns = rows_ns + view->layout->stages.count;

	for (size_t stage = 0; stage < layout->stages.count; stage++) {
		uint64_t stage_ns = beyond_ns[stage];

		budget_ns = spend(budget_ns, &stage_ns);
		rows_ns[annex->stages[stage]] = stage_ns;
		EACH (part, layout->parts) {
			if (part->stage != stage)
				continue;
			parts_ns[annex->parts[part_index]] =
				beyond_ns[layout->stages.count + part_index];
			stage_ns = spend(stage_ns, &parts_ns[annex->parts[part_index]]);
		}
	}
	return budget_ns;
}

/* The forwarding stage's own parts could hold the onward time, so they are left out. */
static void add_onward(struct view *view, const struct pairing *pairing)
{
	const struct annex *annex = &view->onward;
	const struct onward *onward = pairing->onward;
	struct journey *journey = &view->journey;
	size_t row = view_forwarding_row(view, pairing);

	journey->fields[annex->match].text = "not_followed";
	if (row == NOWHERE || journey->rows_ns[row] == REPORT_NO_SAMPLE)
		return;
	journey->onward = measure_journey(annex->view, &onward->pairing);
	journey->rows_ns[row] = copy_onward_rows(view, journey->rows_ns[row]);
	EACH (part, view->layout->parts)
		if (part->stage == row)
			journey->rows_ns[view->layout->stages.count + part_index] =
				REPORT_NO_SAMPLE;
	for (size_t field = 0; field < annex->view->fields.count; field++)
		journey->fields[annex->fields[field]] = journey->onward->fields[field];
	journey->fields[annex->match].text = fate_name(
		partner_would_skew(&onward->pairing) ? FATE_NOT_SAMPLED : onward->pairing.fate);
	journey->fields[annex->count].number = (int64_t)onward->count;
	journey->is_clamped |= journey->onward->is_clamped;
}

/* The local stages are paid from the outer flight's remote time in order, so the last go short. */
static void add_partner(struct view *view, const struct pairing *pairing, uint64_t remote_ns)
{
	const struct manifest_pipeline *shape = pairing->other_end->shape;
	struct journey *journey = &view->journey;
	uint64_t rows_ns[NTAP_MAX_ROWS];
	uint64_t total_ns = flight_measure(shape, pairing->partner->stamps_ns, rows_ns);

	fold_rows(pairing->other_end, rows_ns);
	journey->is_overlapped = total_ns - remote_ns_of(shape, rows_ns) > remote_ns;
	EACH (stage, shape->stages) {
		if (stage->is_remote)
			continue;
		remote_ns = spend(remote_ns, &rows_ns[stage_index]);
		if (!journey->is_overlapped)
			continue;

		uint64_t stage_ns = rows_ns[stage_index];

		EACH (part, shape->parts)
			if ((size_t)part->stage == stage_index)
				stage_ns =
					spend(stage_ns, &rows_ns[shape->stages.count + part_index]);
	}
	copy_flight(view, placement_of(view, pairing->other_end, pairing->end), pairing->partner,
		    rows_ns);
	journey->rows_ns[view_remainder(view, pairing)] = remote_ns;
	journey->fields[view->other_machine].text = pairing->other_end->source->machine;
	journey->is_clamped |= (pairing->partner->flags & FLIGHT_CLAMPED) != 0;
	if (pairing->other_end->onward.count)
		add_onward(view, pairing);
}

struct journey *view_measured_journey(struct view *view, const struct pairing *pairing,
				      uint64_t total_ns, const uint64_t *measured_ns)
{
	const struct manifest_pipeline *shape = pairing->end->shape;
	const struct recording *recording = pairing->end->source->recording;
	const struct flight *flight = pairing->flight;
	struct journey *journey = &view->journey;
	int64_t bytes = shape->has_bytes ? flight->fields[shape->bytes_field].number : 0;
	uint64_t rows_ns[NTAP_MAX_ROWS];

	memcpy(rows_ns, measured_ns, pipeline_rows(shape) * sizeof(*rows_ns));
	fold_rows(pairing->end, rows_ns);
	*journey = (struct journey){
		.pairing = pairing,
		.start_ns = flight->stamps_ns[0],
		.start_unix_ns = flight->stamps_ns[0] + recording->unix_offset_ns,
		.total_ns = total_ns,
		.bytes = bytes > 0 && !(flight->flags & FLIGHT_FAILED) ? bytes : 0,
		.rows_ns = journey->rows_ns,
		.fields = journey->fields,
		.is_sampled = flight->flags & FLIGHT_SAMPLED,
		.is_slow = flight->flags & FLIGHT_SLOW,
		.is_aborted = flight->flags & FLIGHT_ABORTED,
		.is_clamped = flight->flags & FLIGHT_CLAMPED,
		.is_failed = flight->flags & FLIGHT_FAILED,
	};
	memset(journey->rows_ns, 0xff, report_rows(view->layout) * sizeof(uint64_t));
	memcpy(journey->fields, view->unknown_fields,
	       view->fields.count * sizeof(union flight_value));
	copy_flight(view, placement_of(view, pairing->end, NULL), flight, rows_ns);
	journey->fields[view->machine].text = pairing->end->source->machine;

	uint64_t remote_ns = pairing->end->links.count ? remote_ns_of(shape, rows_ns) : 0;

	if (pairing->partner)
		add_partner(view, pairing, remote_ns);
	else if (remote_ns)
		journey->rows_ns[view->unjoined] = remote_ns;
	return journey;
}

const struct journey *view_journey(struct view *view, const struct pairing *pairing)
{
	struct journey *journey = measure_journey(view, pairing);

	journey->delays = causes_of(view, pairing, journey->start_ns + journey->total_ns);
	return journey;
}
