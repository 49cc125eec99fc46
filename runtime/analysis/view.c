#include "runtime/analysis/view.h"

#include "runtime/analysis/folding.h"
#include "runtime/analysis/gateways.h"
#include "runtime/analysis/placement.h"
#include "runtime/base/escape.h"
#include "runtime/base/names.h"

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
