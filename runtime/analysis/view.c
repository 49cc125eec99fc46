#include "runtime/analysis/view.h"

#include "runtime/analysis/causes.h"
#include "runtime/analysis/folding.h"
#include "runtime/analysis/gateways.h"
#include "runtime/base/escape.h"
#include "runtime/base/names.h"

/* Where an end's own stages, parts and fields are in the view, or NOWHERE. */
struct placement {
	const struct end *end, *outer; /* the second is NULL unless it is placed as an inner end */
	size_t stages[NTAP_MAX_ROWS], parts[NTAP_MAX_ROWS], fields[NTAP_MAX_FIELDS];
};

static const char network_meaning[] =
	"Between the two machines, both ways: the remote time that the other end does not account for.";
static const char network_or_poll_meaning[] =
	"Between the two machines, or arrived and waiting for an end to poll: the time of arrival "
	"is not known.";
static const char unjoined_meaning[] =
	"On the network or at the other end: the remote time of flights that have no partner there.";
static const char forwarding_meaning[] =
	"In the gateway itself, before and after the onward flight that it waited for. If a flight was "
	"not followed on, all that lies beyond.";
static const char forwarding_advice[] =
	"It grows with a busy gateway, with retries, and with work that the gateway does itself. Report "
	"--by onward_match to see the flights that were not followed.";
static const char network_advice[] =
	"It grows with distance, congestion, packet loss and interrupt moderation. Check the drop and "
	"pause counters of the adapters and the switches.";
static const char network_or_poll_advice[] =
	"Before you blame the network, check whether the thread that polls is busy, blocked or kept "
	"from its CPU.";
static const char unjoined_advice[] =
	"'ntap report --full' says why these had no partner, and \"ntap dump --where 'unjoined > 0'\" "
	"lists them.";

size_t view_field(const struct view *view, const char *name)
{
	EACH (field, view->fields)
		if (same(field->name, name))
			return field_index;
	return NOWHERE;
}

size_t view_row(const struct view *view, const char *name)
{
	const struct report_profile *layout = view->layout;

	EACH (stage, layout->stages)
		if (same(stage->name, name))
			return stage_index;
	EACH (part, layout->parts) {
		const char *stage = layout->stages.items[part->stage]->name;
		size_t length = strlen(stage);

		if (!strncmp(name, stage, length) && name[length] == '.' &&
		    same(name + length + 1, part->name))
			return layout->stages.count + part_index;
	}
	return NOWHERE;
}

static size_t place_field(struct arena *arena, struct view *view, const char *name,
			  const struct manifest_field *field)
{
	size_t place;

	while ((place = view_field(view, name)) != NOWHERE &&
	       !view->fields.items[place]->width != !field->width)
		name = arena_printf(arena, "%s_", name);
	if (place == NOWHERE) {
		place = view->fields.count;
		PUSH(arena, view->fields,
		     NEW(arena, struct manifest_field, .name = name, .unit = field->unit));
	}
	view->fields.items[place]->may_be_key |= field->may_be_key;
	EACH (named, field->names)
		PUSH(arena, view->fields.items[place]->names, named);
	if (field->width > view->fields.items[place]->width)
		view->fields.items[place]->width = field->width;
	return place;
}

static size_t place_stage(struct arena *arena, struct view *view, struct report_stage stage)
{
	EACH (known, view->layout->stages)
		if (same(known->name, stage.name))
			return known_index;
	PUSH(arena, view->layout->stages, arena_copy(arena, &stage, sizeof(stage)));
	return view->layout->stages.count - 1;
}

static size_t place_part(struct arena *arena, struct view *view, const struct manifest_part *part,
			 size_t stage)
{
	if (stage == NOWHERE)
		return NOWHERE;
	EACH (known, view->layout->parts)
		if (known->stage == stage && same(known->name, part->name))
			return known_index;
	PUSH(arena, view->layout->parts,
	     NEW(arena, struct report_part, part->name, part->meaning, stage, part->advice));
	return view->layout->parts.count - 1;
}

/* A stage that the join adds. In a nest it is a part, and is known by its place among the parts. */
static size_t place_joined(struct arena *arena, struct view *view, struct report_stage stage)
{
	if (view->nest == NOWHERE)
		return place_stage(arena, view, stage);
	return place_part(
		arena, view,
		&(struct manifest_part){ stage.name, stage.meaning, .advice = stage.advice },
		view->nest);
}

static size_t joined_row(const struct view *view, size_t place)
{
	return view->nest == NOWHERE || place == NOWHERE ? place
							 : view->layout->stages.count + place;
}

/* The parts of a wait are another pipeline's stages. */
static bool has_local_stage(const struct manifest_pipeline *shape, const char *name)
{
	EACH (stage, shape->stages)
		if (!stage->is_remote && same(stage->name, name))
			return true;
	EACH (part, shape->parts)
		if (part->marks & shape->summed_marks && !part->is_remote && same(part->name, name))
			return true;
	return false;
}

static bool has_field(const struct manifest_pipeline *shape, const char *name)
{
	EACH (field, shape->fields)
		if (same(field->name, name))
			return true;
	return false;
}

static struct placement *place_fields(struct arena *arena, struct view *view, const struct end *end,
				      const struct end *outer)
{
	struct placement *placement = NEW(arena, struct placement, .end = end, .outer = outer);

	EACH (field, end->shape->identity)
		placement->fields[field] = outer ? NOWHERE : 0;
	EACH (field, end->shape->fields) {
		const char *name = field->name;

		if (outer && has_field(outer->shape, name))
			name = arena_printf(arena, "other_%s", name);
		if (placement->fields[field_index] != NOWHERE)
			placement->fields[field_index] = place_field(arena, view, name, field);
	}
	EACH (cause, end->shape->causes)
		add_name(arena, &view->layout->causes, cause->name);
	PUSH(arena, view->placements, placement);
	return placement;
}

static bool is_a_local_stage(const struct view *view, const char *name)
{
	EACH (end, view->ends) {
		if (has_local_stage(end->shape, name))
			return true;
		EACH (link, end->links)
			if (has_local_stage(link->inner->shape, name))
				return true;
	}
	return false;
}

static const char *onward_name(struct arena *arena, const char *name, bool is_far)
{
	bool is_renamed = strncmp(name, "other_", strlen("other_")) == 0;

	return arena_printf(arena, "%s%s", is_far || is_renamed ? FAR_PREFIX : ONWARD_PREFIX,
			    name + (is_renamed ? strlen("other_") : 0));
}

/* They follow the stage that they are taken from, which is then the gateway's own time. */
static void place_onward_rows(struct arena *arena, struct view *view, struct report_stage *origin)
{
	struct annex *annex = &view->onward;
	const struct report_profile *layout = annex->view->layout;

	if (annex->stages)
		return;
	origin->meaning = forwarding_meaning;
	origin->advice = forwarding_advice;
	annex->stages = arena_alloc(arena, layout->stages.count * sizeof(size_t));
	annex->parts = arena_alloc(arena, layout->parts.count * sizeof(size_t));
	EACH (stage, layout->stages) {
		struct report_stage placed = *stage;

		placed.name = onward_name(arena, stage->name, stage->is_other_end);
		placed.is_onward = true;
		while (is_a_local_stage(view, placed.name) ||
		       view_row(view, placed.name) != NOWHERE)
			placed.name = arena_printf(arena, "%s_", placed.name);
		annex->stages[stage_index] = place_stage(arena, view, placed);
	}
	EACH (part, layout->parts)
		annex->parts[part_index] =
			place_part(arena, view,
				   &(struct manifest_part){ .name = part->name,
							    .meaning = part->meaning,
							    .advice = part->advice },
				   annex->stages[part->stage]);
	EACH (cause, layout->causes)
		add_name(arena, &view->layout->causes, cause);
}

static void place_inner(struct arena *arena, struct view *view, const struct end *end,
			const struct end *outer)
{
	struct placement *placement = place_fields(arena, view, end, outer);

	EACH (stage, end->shape->stages) {
		struct report_stage placed = { stage->name, stage->meaning, stage->advice,
					       .is_other_end = true };

		if (has_local_stage(outer->shape, stage->name))
			placed.name = arena_printf(arena, "other_%s", stage->name);
		placement->stages[stage_index] =
			stage->is_remote || end->folded_stages >> stage_index & 1
				? NOWHERE
				: place_joined(arena, view, placed);
		if (end->onward.count && stage_index == forwarding_stage(end->shape) &&
		    placement->stages[stage_index] != NOWHERE)
			place_onward_rows(
				arena, view,
				view->layout->stages.items[placement->stages[stage_index]]);
	}
	EACH (part, end->shape->parts)
		placement->parts[part_index] =
			view->nest == NOWHERE
				? place_part(arena, view, part, placement->stages[part->stage])
				: NOWHERE;
}

static size_t place_own_stage(struct arena *arena, struct view *view, const char *name,
			      const char *meaning, const char *advice)
{
	while (is_a_local_stage(view, name))
		name = arena_printf(arena, "%s_", name);
	return place_joined(arena, view,
			    (struct report_stage){ name, meaning, advice, .is_remote = true });
}

/* All go where the first remote stage was, also those of the view's later ends. */
static void place_other_ends(struct arena *arena, struct view *view)
{
	bool any_polls = false;

	EACH (end, view->ends) {
		EACH (link, end->links) {
			place_inner(arena, view, link->inner, end);
			any_polls |= end->shape->polls || link->inner->shape->polls;
		}
	}
	view->network = place_own_stage(arena, view, "network", network_meaning, network_advice);
	if (any_polls)
		view->network_or_poll =
			place_own_stage(arena, view, "network_or_poll", network_or_poll_meaning,
					network_or_poll_advice);
	view->unjoined =
		place_own_stage(arena, view, "unjoined", unjoined_meaning, unjoined_advice);
}

static void place_parts(struct arena *arena, struct view *view, struct placement *placement)
{
	EACH (part, placement->end->shape->parts) {
		size_t stage = placement->stages[part->stage];
		bool is_replaced = part->is_remote && placement->end->links.count;

		placement->parts[part_index] =
			is_replaced ? NOWHERE : place_part(arena, view, part, stage);
		if (!is_replaced || view->network != NOWHERE)
			continue;
		view->nest = stage;
		place_other_ends(arena, view);
	}
}

static void place_end(struct arena *arena, struct view *view, const struct end *end)
{
	struct placement *placement = place_fields(arena, view, end, NULL);

	EACH (stage, end->shape->stages) {
		struct report_stage placed = { stage->name, stage->meaning, stage->advice,
					       .is_remote = stage->is_remote };
		bool is_replaced = stage->is_remote && end->links.count;

		placement->stages[stage_index] =
			is_replaced || end->folded_stages >> stage_index & 1
				? NOWHERE
				: place_stage(arena, view, placed);
		if (is_replaced && view->network == NOWHERE)
			place_other_ends(arena, view);
	}
	place_parts(arena, view, placement);
	view->layout->has_bytes |= end->shape->has_bytes;
	view->layout->counts_failures &= end->shape->counts_failures;
}

static size_t place_new_field(struct arena *arena, struct view *view, const char *name,
			      const struct manifest_field *field)
{
	while (view_field(view, name) != NOWHERE)
		name = arena_printf(arena, "%s_", name);
	return place_field(arena, view, name, field);
}

static size_t place_text(struct arena *arena, struct view *view, const char *name)
{
	return place_new_field(arena, view, name,
			       &(struct manifest_field){ .width = NTAP_STRING_WORDS });
}

static void place_onward_fields(struct arena *arena, struct view *view)
{
	struct annex *annex = &view->onward;

	annex->match = place_text(arena, view, ONWARD_PREFIX "match");
	annex->count =
		place_new_field(arena, view, ONWARD_PREFIX "count", &(struct manifest_field){ 0 });
	annex->fields = arena_alloc(arena, annex->view->fields.count * sizeof(size_t));
	EACH (field, annex->view->fields)
		annex->fields[field_index] =
			place_new_field(arena, view, onward_name(arena, field->name, false), field);
}

static struct view *view_beyond(struct arena *arena, end_list ends)
{
	end_list clients = { 0 };

	EACH (end, ends)
		EACH (link, end->links)
			EACH (client, link->inner->onward)
				if (!HAS(clients, client))
					PUSH(arena, clients, client);
	return clients.count ? view_new(arena, clients) : NULL;
}

struct view *view_new(struct arena *arena, end_list ends)
{
	const struct manifest_pipeline *first = ends.items[0]->shape;
	struct view *view =
		NEW(arena, struct view, ends, .network = NOWHERE, .network_or_poll = NOWHERE,
		    .unjoined = NOWHERE, .nest = NOWHERE, .onward.view = view_beyond(arena, ends));

	view->layout = NEW(arena, struct report_profile, .pipeline = first->name,
			   .flights_word = first->flights_word, .rate_word = first->rate_word,
			   .counts_failures = true, .sample = 1);
	EACH (end, ends)
		place_end(arena, view, end);
	view->network = joined_row(view, view->network);
	view->network_or_poll = joined_row(view, view->network_or_poll);
	view->unjoined = joined_row(view, view->unjoined);
	view->machine = place_text(arena, view, "machine");
	view->other_machine =
		view->network == NOWHERE ? NOWHERE : place_text(arena, view, "other_machine");
	if (view->onward.view)
		place_onward_fields(arena, view);
	view->journey.rows_ns = arena_alloc(arena, report_rows(view->layout) * sizeof(uint64_t));
	view->journey.fields = arena_alloc(arena, view->fields.count * sizeof(union flight_value));
	view->unknown_fields = arena_alloc(arena, view->fields.count * sizeof(union flight_value));
	EACH (field, view->fields)
		view->unknown_fields[field_index] = field->width
							    ? (union flight_value){ .text = "" }
							    : (union flight_value){ NTAP_UNKNOWN };
	return view;
}

static const struct placement *placement_of(const struct view *view, const struct end *end,
					    const struct end *outer)
{
	struct placement **placement = view->placements.items;

	while ((*placement)->end != end || (*placement)->outer != outer)
		placement++;
	return *placement;
}

size_t view_field_of(const struct view *view, const struct end *end, size_t field)
{
	return placement_of(view, end, NULL)->fields[field];
}

size_t view_stage_of(const struct view *view, const struct end *end, const struct end *outer,
		     size_t stage, size_t remote)
{
	size_t row = placement_of(view, end, outer)->stages[folded_into(end, stage)];

	if (row != NOWHERE)
		return outer && view->nest != NOWHERE ? view->nest : row;
	return remote == NOWHERE ? NOWHERE : stage_of_row(view->layout, remote);
}

size_t view_remainder(const struct view *view, const struct pairing *pairing)
{
	if (!pairing->partner)
		return view->unjoined;
	return flight_hides_its_poll(pairing->end->shape, pairing->flight) ||
			       flight_hides_its_poll(pairing->other_end->shape, pairing->partner)
		       ? view->network_or_poll
		       : view->network;
}

size_t view_forwarding_row(const struct view *view, const struct pairing *pairing)
{
	const struct end *gateway = pairing->other_end;

	return pairing->onward ? placement_of(view, gateway, pairing->end)
					 ->stages[forwarding_stage(gateway->shape)]
			       : NOWHERE;
}

struct report_profile *view_profile(struct arena *arena, const struct view *view)
{
	struct report_profile *profile = arena_copy(arena, view->layout, sizeof(*view->layout));

	profile->stages.items = NULL;
	profile->stages.count = 0;
	EACH (stage, view->layout->stages)
		PUSH(arena, profile->stages, arena_copy(arena, stage, sizeof(*stage)));
	return profile;
}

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

const char *views_names(struct arena *arena, view_list views, bool with_rows)
{
	name_list names = { 0 };

	EACH (view, views)
		EACH (field, view->fields)
			add_name(arena, &names, field->name);
	EACH (view, views)
		for (size_t row = 0; with_rows && row < report_rows(view->layout); row++)
			add_name(arena, &names, row_name(arena, view->layout, row));
	if (with_rows) {
		add_name(arena, &names, "total");
		add_name(arena, &names, "failed");
		add_name(arena, &names, "stuck");
		add_name(arena, &names, "cause");
	}
	return escape_unprintable(arena, join_names(arena, names, ", ", ", "), false);
}
