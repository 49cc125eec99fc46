/*
 * Flights that are in the file are placed by their stamps. The others never ended, or were not
 * picked. They are known only from the *look* that the recorder took at the flights in the air
 * after each increment, which has counts and the few oldest. So the recorded flights that the next
 * look saw are taken from it, and what is left is dated back.
 */
#include "runtime/analysis/airborne.h"

#include <sys/param.h>

#include "runtime/analysis/causes.h"
#include "runtime/base/clock.h"
#include "runtime/report/findings.h"

/* The recorder takes its look within this time of its increment's end. */
#define LOOK_DOUBT_NS (250 * NS_PER_MS)

struct look {
	const struct report_profile *saw; /* NULL if there is no such look */
	uint64_t at_ns;
	bool is_last;
	uint64_t identities[REPORT_MAX_STUCK];

	/* Of what it saw, the part that is in the file. */
	uint64_t recorded, recorded_stuck, oldest_recorded_ns;
	bool is_recorded[REPORT_MAX_STUCK];
};

struct airborne {
	struct arena *arena;
	const struct scope *scope;
	uint64_t from_ns, at_ns; /* the scope's time, within the recording's */
	struct look next, previous;
	bool previous_holds; /* a flight that it saw was still there, and gone by the next */
	struct report_profile *found;
};

/* Where a flight waits, in the view's rows. */
struct whereabouts {
	size_t row, last_row; /* the second is NOWHERE in its first stage */
	uint64_t in_stage_ns;
};

static struct look look_after(struct arena *arena, const struct end *end, size_t increment)
{
	const struct source *source = end->source;
	struct increment time = source->extent.increments.items[increment];
	struct look look = { .at_ns = time.to_ns,
			     .is_last = increment + 1 == source->extent.increments.count };

	look.saw = end_profile_in(end,
				  look.is_last
					  ? source->totals.report
					  : source_totals(arena, source, time.from_ns, time.to_ns),
				  0);
	for (size_t i = 0; look.saw && i < look.saw->stuck.count; i++) {
		struct flight flight = end_flight_with(end, look.saw->stuck.items[i]->fields);

		look.identities[i] = end_identity(end, &flight);
	}
	return look;
}

struct airborne *airborne_new(struct arena *arena, const struct scope *scope)
{
	const struct end *end = scope->end;
	const struct extent *extent = &end->source->extent;
	uint64_t began_ns = end->source->recording->start_ns;
	struct airborne *airborne =
		NEW(arena, struct airborne, arena, scope, MAX(scope->from_ns, began_ns),
		    MIN(scope->to_ns, extent->last_ns), .found = view_profile(arena, scope->view));

	if (!extent->increments.count || airborne->from_ns > airborne->at_ns)
		return airborne;

	size_t next = extent_increment_at(extent, airborne->at_ns);

	airborne->next = look_after(arena, end, next);
	if (next && airborne->next.at_ns > airborne->at_ns && !end_has_all_flights(end))
		airborne->previous = look_after(arena, end, next - 1);
	return airborne;
}

struct reach airborne_reach(const struct airborne *airborne)
{
	const struct scope *scope = airborne->scope;
	uint64_t earliest_ns = airborne->previous.at_ns ?: airborne->next.at_ns ?: UINT64_MAX;

	return (struct reach){ MIN(scope->from_ns, earliest_ns),
			       MAX(scope->to_ns, airborne->next.at_ns) };
}

static void strike_from_look(struct look *look, const struct end *end, const struct flight *flight,
			     uint64_t landing_ns)
{
	if (!look->saw || flight->stamps_ns[0] > look->at_ns)
		return;

	uint64_t age_ns = look->at_ns - flight->stamps_ns[0];

	if (landing_ns > look->at_ns) {
		look->recorded++;
		look->oldest_recorded_ns = MAX(look->oldest_recorded_ns, age_ns);
	}
	if (landing_ns <= look->at_ns || age_ns + LOOK_DOUBT_NS < REPORT_STUCK_NS)
		return;
	look->recorded_stuck++;
	EACH (stuck, look->saw->stuck) {
		if (!look->is_recorded[stuck_index] &&
		    look->identities[stuck_index] == end_identity(end, flight) &&
		    less(stuck->age_ns, age_ns) + less(age_ns, stuck->age_ns) < LOOK_DOUBT_NS) {
			look->is_recorded[stuck_index] = true;
			return;
		}
	}
}

static void add_waiting(struct report_profile *profile, size_t row, uint64_t count,
			uint64_t oldest_ns)
{
	struct report_stage *stage = profile->stages.items[row];

	stage->waiting += count;
	if (count && oldest_ns > stage->oldest_ns)
		stage->oldest_ns = oldest_ns;
}

static bool would_list(const struct report_profile *profile, uint64_t age_ns)
{
	return profile->stuck.count < REPORT_MAX_STUCK ||
	       age_ns > profile->stuck.items[REPORT_MAX_STUCK - 1]->age_ns;
}

static void list_stuck(struct arena *arena, struct report_profile *profile,
		       struct report_stuck *stuck)
{
	if (!would_list(profile, stuck->age_ns))
		return;
	if (profile->stuck.count < REPORT_MAX_STUCK)
		PUSH(arena, profile->stuck, NULL);

	struct report_stuck **listed = profile->stuck.items;
	size_t place = profile->stuck.count - 1;

	for (; place && listed[place - 1]->age_ns < stuck->age_ns; place--)
		listed[place] = listed[place - 1];
	listed[place] = stuck;
}

/* Counts some flights of one age, but in no stage. */
static void count_aged(struct airborne *airborne, uint64_t count, uint64_t age_ns)
{
	struct report_profile *found = airborne->found;

	found->counts.in_flight += count;
	if (age_ns > airborne->at_ns - airborne->from_ns)
		found->counts.carried_in += count;
	if (age_ns >= REPORT_STUCK_NS)
		found->stuck_count += count;
}

static void add_flight(struct airborne *airborne, const struct flight *flight, uint64_t age_ns,
		       struct whereabouts where, delay_list delays)
{
	struct arena *arena = airborne->arena;
	struct report_profile *found = airborne->found;

	count_aged(airborne, 1, age_ns);
	add_waiting(found, where.row, 1, age_ns);
	if (age_ns < REPORT_STUCK_NS || !would_list(found, age_ns))
		return;

	struct report_stuck *stuck =
		NEW(arena, struct report_stuck, .age_ns = age_ns,
		    .stage = found->stages.items[where.row]->name, .in_stage_ns = where.in_stage_ns,
		    .delays = delays_copy(arena, delays));

	if (where.last_row != NOWHERE)
		stuck->last_stage = found->stages.items[where.last_row]->name;
	EACH (field, airborne->scope->end->shape->fields)
		PUSH(arena, stuck->fields,
		     flight_field_report(arena, field, flight->fields[field_index]));
	list_stuck(arena, found, stuck);
}

/* In its own pipeline's stages. It has started by then; if it has ended too, it waits NOWHERE. */
static struct whereabouts whereabouts_at(const struct end *end, const struct flight *flight,
					 uint64_t ns)
{
	struct whereabouts where = { NOWHERE, NOWHERE, ns - flight->stamps_ns[0] };

	EACH (stage, end->shape->stage_of_mark) {
		uint64_t stamp_ns = flight->stamps_ns[stage_index];

		if (!stage_index || !stamp_ns)
			continue;
		if (stamp_ns > ns) {
			where.row = stage;
			break;
		}
		where.last_row = stage;
		where.in_stage_ns = ns - stamp_ns;
	}
	return where;
}

static struct whereabouts in_view(const struct view *view, const struct end *end,
				  const struct end *outer, struct whereabouts where, size_t remote)
{
	where.row =
		where.row == NOWHERE ? remote : view_stage_of(view, end, outer, where.row, remote);
	if (where.last_row != NOWHERE)
		where.last_row = view_stage_of(view, end, outer, where.last_row, remote);
	return where;
}

static struct whereabouts find_flight(const struct view *view, const struct pairing *pairing,
				      uint64_t ns)
{
	const struct flight *partner = pairing->partner;
	uint64_t other_ns = ns + pairing->offset_ns;
	size_t remainder = view_remainder(view, pairing);
	struct whereabouts here =
		in_view(view, pairing->end, NULL, whereabouts_at(pairing->end, pairing->flight, ns),
			remainder);

	if (!partner || here.row != stage_of_row(view->layout, remainder) ||
	    other_ns < partner->stamps_ns[0])
		return here;

	struct whereabouts there =
		in_view(view, pairing->other_end, pairing->end,
			whereabouts_at(pairing->other_end, partner, other_ns), remainder);

	if (there.last_row == NOWHERE)
		there.last_row = remainder;
	there.in_stage_ns = MIN(there.in_stage_ns, here.in_stage_ns);
	if (!pairing->onward || there.row != view_forwarding_row(view, pairing))
		return there;

	const struct pairing *onward = &pairing->onward->pairing;

	if (other_ns < onward->flight->stamps_ns[0] ||
	    other_ns >= end_landing_ns(onward->end, onward->flight))
		return there;

	struct whereabouts beyond = find_flight(view->onward.view, onward, other_ns);

	if (beyond.row == NOWHERE)
		return there;
	beyond.row = view->onward.stages[beyond.row];
	beyond.last_row =
		beyond.last_row == NOWHERE ? there.row : view->onward.stages[beyond.last_row];
	return beyond;
}

void airborne_add_times(struct airborne *airborne, uint64_t start_ns, uint64_t total_ns)
{
	uint64_t landing_ns = start_ns + total_ns;

	airborne->previous_holds |= start_ns <= airborne->previous.at_ns &&
				    landing_ns > airborne->at_ns &&
				    landing_ns <= airborne->next.at_ns;
}

static void add_recorded(struct airborne *airborne, const struct pairing *pairing)
{
	struct view *view = airborne->scope->view;
	uint64_t age_ns = airborne->at_ns - pairing->flight->stamps_ns[0];
	struct blamed_flight blamed = { .is_waiting = true };

	if (age_ns >= REPORT_STUCK_NS)
		blamed.delays = causes_of(view, pairing, airborne->at_ns);
	findings_add_flight(airborne->arena, &airborne->found->waits, &blamed);
	add_flight(airborne, pairing->flight, age_ns, find_flight(view, pairing, airborne->at_ns),
		   blamed.delays);
}

void airborne_add(struct airborne *airborne, const struct pairing *pairing)
{
	const struct flight *flight = pairing->flight;
	uint64_t start_ns = flight->stamps_ns[0], landing_ns = end_landing_ns(pairing->end, flight);

	airborne_add_times(airborne, start_ns, landing_ns - start_ns);
	strike_from_look(&airborne->next, pairing->end, flight, landing_ns);
	strike_from_look(&airborne->previous, pairing->end, flight, landing_ns);
	if (start_ns < airborne->scope->from_ns && airborne->from_ns <= airborne->at_ns &&
	    landing_ns > airborne->at_ns)
		add_recorded(airborne, pairing);
}

/* What a time that the look saw came to at the scope's end; 0 if it had not begun. */
static uint64_t dated(const struct airborne *airborne, const struct look *look, uint64_t ns)
{
	return less(ns + airborne->at_ns, look->at_ns);
}

/* The scope's time ends with the recording, so the look is all there is to know. */
static bool is_final(const struct airborne *airborne, const struct look *look)
{
	return look->is_last && look->at_ns <= airborne->at_ns;
}

static uint64_t oldest_in(const struct report_profile *profile)
{
	uint64_t oldest_ns = 0;

	EACH (stage, profile->stages)
		oldest_ns = MAX(oldest_ns, stage->oldest_ns);
	return oldest_ns;
}

static uint64_t unrecorded_stuck(const struct look *look)
{
	return less(look->saw->stuck_count, look->recorded_stuck);
}

/* Beside stuck flights, younger ones are taken for traffic that came and went. */
static uint64_t unrecorded_in(const struct airborne *airborne, const struct look *look)
{
	if (!look->saw)
		return 0;

	uint64_t all =
		less(look->saw->counts.in_flight + look->saw->counts.overdue, look->recorded);
	uint64_t oldest_ns = oldest_in(look->saw);
	bool is_explained = look->recorded && end_has_all_flights(airborne->scope->end) &&
			    oldest_ns < look->oldest_recorded_ns + LOOK_DOUBT_NS;

	if (is_final(airborne, look))
		return all;
	if (!dated(airborne, look, oldest_ns))
		return 0;
	if (look->saw->stuck_count)
		return unrecorded_stuck(look);
	return is_explained ? 0 : all;
}

static size_t stage_named(const struct report_profile *profile, const char *name)
{
	EACH (stage, profile->stages)
		if (name && same(stage->name, name))
			return stage_index;
	return NOWHERE;
}

/* What the look saw of them, up to the scope's end. The last look's findings are taken whole. */
static delay_list listed_delays(struct airborne *airborne, const struct look *look,
				const struct report_stuck *stuck, uint64_t age_ns)
{
	const struct scope *scope = airborne->scope;
	delay_list seen =
		causes_as_recorded(airborne->arena, scope->view, scope->end, stuck->delays);
	struct blamed_flight blamed = { .is_waiting = true };

	EACH (delay, seen) {
		delay->lost_ns = less(delay->lost_ns, less(delay->last_ns, age_ns));
		delay->last_ns = MIN(delay->last_ns, age_ns);
		if (delay->lost_ns)
			PUSH(airborne->arena, blamed.delays, delay);
	}
	if (age_ns >= REPORT_STUCK_NS && !is_final(airborne, look))
		findings_add_flight(airborne->arena, &airborne->found->waits, &blamed);
	return blamed.delays;
}

/* Adds at most so many, and returns how many. `unlisted` loses each that the look lists. */
static uint64_t add_listed(struct airborne *airborne, const struct look *look, uint64_t most,
			   uint64_t *unlisted)
{
	const struct view *view = airborne->scope->view;
	const struct end *end = airborne->scope->end;
	uint64_t added = 0;

	EACH (stuck, look->saw->stuck) {
		struct whereabouts where = { stage_named(look->saw, stuck->stage),
					     stage_named(look->saw, stuck->last_stage),
					     dated(airborne, look, stuck->in_stage_ns) };
		uint64_t age_ns = dated(airborne, look, stuck->age_ns);

		if (where.row == NOWHERE)
			continue;
		unlisted[where.row] = less(unlisted[where.row], 1);
		if (look->is_recorded[stuck_index] || added == most || !age_ns)
			continue;

		struct flight flight = end_flight_with(end, stuck->fields);

		add_flight(airborne, &flight, age_ns,
			   in_view(view, end, NULL, where, view->unjoined),
			   listed_delays(airborne, look, stuck, age_ns));
		added++;
	}
	return added;
}

/* Puts at most so many into the stages whose oldest flight has that age, and returns how many. */
static uint64_t add_unlisted(struct airborne *airborne, const struct look *look, uint64_t most,
			     uint64_t least_age_ns, uint64_t *unlisted)
{
	const struct scope *scope = airborne->scope;
	uint64_t added = 0;

	EACH (stage, look->saw->stages) {
		uint64_t count = MIN(most - added, unlisted[stage_index]);

		if (stage->oldest_ns < least_age_ns ||
		    stage->oldest_ns + airborne->at_ns < look->at_ns)
			continue;
		add_waiting(airborne->found,
			    view_stage_of(scope->view, scope->end, NULL, stage_index,
					  scope->view->unjoined),
			    count, dated(airborne, look, stage->oldest_ns));
		unlisted[stage_index] -= count;
		added += count;
	}
	return added;
}

/* Stuck flights that it does not list are taken to be as old as the youngest that it does. */
static void add_look(struct airborne *airborne, const struct look *look)
{
	const struct report_profile *saw = look->saw;
	uint64_t all = unrecorded_in(airborne, look), stuck = MIN(all, unrecorded_stuck(look));
	uint64_t unlisted[NTAP_MAX_ROWS] = { 0 };

	EACH (stage, saw->stages)
		unlisted[stage_index] = stage->waiting;
	if (stuck) {
		uint64_t rest = stuck - add_listed(airborne, look, stuck, unlisted);
		uint64_t age_ns =
			dated(airborne, look, saw->stuck.items[saw->stuck.count - 1]->age_ns);

		if (age_ns)
			count_aged(airborne,
				   add_unlisted(airborne, look, rest, REPORT_STUCK_NS, unlisted),
				   age_ns);
	}

	uint64_t young = add_unlisted(airborne, look, all - stuck, 0, unlisted);

	/* A withdrawn flight may be in no stage. */
	count_aged(airborne, is_final(airborne, look) ? all - stuck : young,
		   saw->stuck_count ? 0 : dated(airborne, look, oldest_in(saw)));
}

const struct report_profile *airborne_finish(struct airborne *airborne)
{
	const struct look *look = &airborne->next;
	struct report_counts *counts = &airborne->found->counts;

	if (airborne->previous_holds &&
	    unrecorded_in(airborne, &airborne->previous) > unrecorded_in(airborne, look))
		look = &airborne->previous;
	if (look->saw) {
		add_look(airborne, look);
		counts->overdue = MIN(look->saw->counts.overdue, counts->in_flight);
		counts->in_flight -= counts->overdue;
	}
	if (look->saw && is_final(airborne, look))
		causes_add_last_waits(airborne->arena, airborne->scope->view, airborne->scope->end,
				      &airborne->found->waits);
	return airborne->found;
}

void airborne_merge(struct arena *arena, struct report_profile *into,
		    const struct report_profile *from)
{
	EACH (stage, from->stages)
		add_waiting(into, stage_index, stage->waiting, stage->oldest_ns);
	into->stuck_count += from->stuck_count;
	findings_add_all(arena, &into->waits, from->waits);
	EACH (stuck, from->stuck)
		list_stuck(arena, into, stuck);
}
