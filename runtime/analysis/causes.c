#include "runtime/analysis/causes.h"

#include <sys/param.h>

#include "runtime/report/findings.h"

#define ALL_MARKS UINT32_MAX

static const char *name_in_view(const struct view *view, const struct end *end,
				const struct end *outer, size_t stage, size_t remote)
{
	return view->layout->stages.items[view_stage_of(view, end, outer, stage, remote)]->name;
}

static void begin_in_view(struct suspect *suspect, const struct view *view, const struct end *end,
			  const struct end *outer, const struct flight *flight, size_t remote)
{
	suspect_begin(suspect, end->shape, flight);
	EACH (stage, end->shape->stage_of_mark)
		suspect->stages[stage_index] = name_in_view(view, end, outer, stage, remote);
}

/* The join leaves out the partner's identity, which is the same as the flight's. */
static struct flight whole_partner(const struct pairing *pairing)
{
	const struct manifest_pipeline *inner = pairing->other_end->shape,
				       *outer = pairing->end->shape;
	struct flight partner = *pairing->partner;

	EACH (field, inner->identity) {
		const struct manifest_field *own = inner->fields.items[field];
		size_t twin = field_named(outer, own->name);

		if (twin != NO_FIELD && !outer->fields.items[twin]->width == !own->width)
			partner.fields[field] = pairing->flight->fields[twin];
		else
			partner.fields[field] = (union flight_value){ .text = "" };
	}
	return partner;
}

/* What holds up its own remote stages may have kept the message waiting before it was seen, too. */
static void hear_poller(struct view *view, const struct pairing *pairing, struct suspect *outer,
			struct suspect *inner)
{
	const struct end *there = pairing->other_end;
	uint64_t seen_ns = inner->flight->stamps_ns[0];
	uint32_t mark = (uint32_t)__builtin_ctzll(there->remote_marks);

	inner->count = 0;
	for (size_t i = 0; i < outer->count; i++) {
		struct stay stay = outer->stays[i];

		if (pairing->end->remote_marks >> stay.mark & 1)
			inner->stays[inner->count++] =
				(struct stay){ stay.from_ns + pairing->offset_ns,
					       stay.to_ns + pairing->offset_ns, mark };
	}
	suspect_excuse(inner, ALL_MARKS, seen_ns, UINT64_MAX);

	uint64_t waited_ns = suspect_unexplained_ns(inner);

	inquest_hear(&view->inquest, inner,
		     (struct testimony){ .episodes = there->source->episodes });
	if (suspect_unexplained_ns(inner) < waited_ns)
		suspect_excuse(outer, pairing->end->remote_marks, 0, seen_ns - pairing->offset_ns);
}

/* The onward flight answers for the time that the gateway waited for it. */
static void hear_onward(struct view *view, const struct pairing *pairing,
			const struct suspect *outer, struct suspect *inner, uint64_t until_ns)
{
	const struct annex *annex = &view->onward;
	const struct pairing *onward = &pairing->onward->pairing;
	uint64_t from_ns = onward->flight->stamps_ns[0];
	uint64_t to_ns = end_landing_ns(onward->end, onward->flight);

	if (until_ns < outer->end_ns)
		to_ns = MIN(to_ns, until_ns + pairing->offset_ns);
	if (to_ns <= from_ns)
		return;
	suspect_excuse(inner, ALL_MARKS, from_ns, to_ns);

	/* The offset between the clocks is only about right, but it lay within the outer flight. */
	uint64_t began_ns = MIN(less(from_ns, inner->start_ns),
				less(until_ns - outer->start_ns, to_ns - from_ns));
	delay_list delays = causes_of(annex->view, onward, to_ns);

	EACH (delay, delays) {
		struct report_delay renamed = *delay;
		size_t row = annex->stages[view_row(annex->view, delay->stage)];

		renamed.stage = view->layout->stages.items[row]->name;
		renamed.first_ns += began_ns;
		renamed.last_ns += began_ns;
		inquest_add(&view->inquest, &renamed);
	}
}

/* The partner answers for its own stages, as far as the outer flight waited for them. */
static void hear_partner(struct view *view, const struct pairing *pairing, struct suspect *outer,
			 uint64_t until_ns)
{
	const struct end *there = pairing->other_end;
	int64_t offset_ns = pairing->offset_ns;
	struct flight partner = whole_partner(pairing);
	struct suspect inner;

	begin_in_view(&inner, view, there, pairing->end, &partner, view_remainder(view, pairing));
	inner.start_ns = outer->start_ns + offset_ns;
	suspect_excuse(&inner, there->remote_marks, 0, UINT64_MAX);
	suspect_excuse(&inner, ALL_MARKS, 0, inner.start_ns);
	suspect_excuse(&inner, ALL_MARKS, outer->end_ns + offset_ns, UINT64_MAX);
	for (size_t i = 0; i < inner.count; i++)
		suspect_excuse(outer, pairing->end->remote_marks,
			       inner.stays[i].from_ns - offset_ns,
			       inner.stays[i].to_ns - offset_ns);
	if (pairing->onward && view_forwarding_row(view, pairing) != NOWHERE)
		hear_onward(view, pairing, outer, &inner, until_ns);
	inquest_hear(&view->inquest, &inner,
		     (struct testimony){ .episodes = there->source->episodes });
	if (there->remote_marks && flight_hides_its_poll(there->shape, &partner))
		hear_poller(view, pairing, outer, &inner);
}

delay_list causes_of(struct view *view, const struct pairing *pairing, uint64_t until_ns)
{
	const struct flight *flight = pairing->flight;
	const struct episodes *here = pairing->end->source->episodes;
	const struct episodes *there =
		pairing->partner ? pairing->other_end->source->episodes : NULL;
	uint64_t start_ns = flight->stamps_ns[0];
	struct suspect suspect;

	if (!pairing->onward && !episodes_may_touch(here, start_ns, until_ns) &&
	    !(there && episodes_may_touch(there, start_ns + pairing->offset_ns,
					  until_ns + pairing->offset_ns)))
		return (delay_list){ 0 };
	begin_in_view(&suspect, view, pairing->end, NULL, flight, view_remainder(view, pairing));
	suspect_excuse(&suspect, ALL_MARKS, until_ns, UINT64_MAX);
	if (there)
		hear_partner(view, pairing, &suspect, until_ns);
	inquest_hear(&view->inquest, &suspect, (struct testimony){ .episodes = here });
	if (there && there != here)
		inquest_hear(&view->inquest, &suspect,
			     (struct testimony){ there, pairing->offset_ns, .is_foreign = true });
	return inquest_close(&view->inquest, until_ns - start_ns, flight->flags & FLIGHT_FAILED);
}

/* NULL for an inner end's remote stage, which is the outer end's to explain. */
static const char *rename_stage(const struct view *view, const struct end *end,
				const struct end *outer, const char *name)
{
	EACH (stage, end->shape->stages)
		if (same(stage->name, name))
			return outer && stage->is_remote
				       ? NULL
				       : name_in_view(view, end, outer, stage_index,
						      view->unjoined);
	return name;
}

delay_list causes_as_recorded(struct arena *arena, const struct view *view, const struct end *end,
			      delay_list delays)
{
	delay_list copies = delays_copy(arena, delays);

	EACH (copy, copies)
		copy->stage = rename_stage(view, end, NULL, copy->stage);
	return copies;
}

static void add_waits_of(struct arena *arena, const struct view *view, const struct end *end,
			 const struct end *outer, finding_list *waits)
{
	const struct report_profile *last = end_profile_in(end, end->source->totals.report, 0);
	finding_list copies = { 0 };

	if (last)
		findings_add_all(arena, &copies, last->waits);
	EACH (copy, copies) {
		bool is_own = true;

		EACH (stage, copy->stages) {
			stage->text = rename_stage(view, end, outer, stage->text);
			is_own &= stage->text != NULL;
		}
		if (is_own)
			findings_add_all(arena, waits, (finding_list){ &copy, 1 });
	}
}

/* Several hosts may have one target, whose stuck flights count once. */
static bool is_first_to_link(const struct view *view, const struct end *end,
			     const struct end *inner)
{
	EACH (other, view->ends)
		EACH (link, other->links)
			if (link->inner == inner)
				return other == end;
	return false;
}

void causes_add_last_waits(struct arena *arena, const struct view *view, const struct end *end,
			   finding_list *waits)
{
	add_waits_of(arena, view, end, NULL, waits);
	EACH (link, end->links)
		if (is_first_to_link(view, end, link->inner))
			add_waits_of(arena, view, link->inner, end, waits);
}
