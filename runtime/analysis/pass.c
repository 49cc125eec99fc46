#include "runtime/analysis/pass.h"

#include <sys/param.h>

#include "runtime/analysis/causes.h"
#include "runtime/analysis/doubts.h"
#include "runtime/analysis/unrecorded.h"

enum {
	NO_PROFILE = -1
};

/* Of one of the view's ends. */
struct reading {
	const struct pass *pass;
	int profiles[NTAP_MAX_PROFILES]; /* where each grouping's is in the end's manifest */
	struct ledger ledger;
	struct airborne *airborne;
	slow_flight_list unrecorded;
	struct reach reach;
};

struct readings {
	LIST(struct reading *) each; /* their reaches begin in order, and end in order */
	size_t first;		     /* that the last flight came to */
};

static int nth_profile(const struct end *end, size_t nth)
{
	EACH (profile, end->source->recording->manifest->profiles)
		if (profile->pipeline == end->pipeline && nth-- == 0)
			return (int)profile_index;
	return NO_PROFILE;
}

static index_list fields_to_group_by(struct arena *arena, const struct query *query,
				     const struct view *view, int profile)
{
	const struct end *end = view->ends.items[0];
	index_list by = { 0 };

	EACH (name, query->by)
		if (view_field(view, name) != NOWHERE)
			PUSH(arena, by, view_field(view, name));
	if (!query->has_by && profile != NO_PROFILE)
		EACH (field, end->source->recording->manifest->profiles.items[profile]->by)
			PUSH(arena, by, view_field_of(view, end, field));
	return by;
}

static void add_groupings(struct arena *arena, const struct query *query, struct pass *pass)
{
	const struct view *view = pass->scope.view;
	int profile = nth_profile(view->ends.items[0], 0);

	pass->count = 0;
	do {
		struct grouping *grouping =
			grouping_new(arena, view, fields_to_group_by(arena, query, view, profile),
				     query->most_groups, pass->chosen[pass->count]);

		grouping_use_classes(grouping, query->classed);
		grouping->keeps_heat = query->wants_heat;
		pass->groupings[pass->count++] = grouping;
		profile = nth_profile(view->ends.items[0], pass->count);
	} while (profile != NO_PROFILE && !query->has_by);
}

static void add_journey(struct reading *reading, const struct journey *journey, unsigned int roles)
{
	const struct pass *pass = reading->pass;

	if (roles & ROLE_COUNTED)
		ledger_add(&reading->ledger, journey);
	if (!scope_admits(&pass->scope, journey))
		return;
	ledger_add_admitted(&reading->ledger, &pass->scope, journey);
	for (size_t i = 0; i < pass->count; i++)
		if (reading->profiles[i] == NO_PROFILE ||
		    journey->pairing->flight->profiles >> reading->profiles[i] & 1)
			grouping_add(pass->groupings[i], journey, roles);
}

/* Such a partner counts only among the slow ones. */
static struct pairing without_partner(const struct pairing *pairing)
{
	return (struct pairing){ pairing->end, .flight = pairing->flight,
				 .fate = FATE_NOT_SAMPLED };
}

static void add_held(struct reading *reading, const struct pairing *pairing)
{
	struct view *view = reading->pass->scope.view;
	unsigned int roles = ROLE_SLOW | ROLE_RANKED;

	if (partner_would_skew(pairing)) {
		struct pairing single = without_partner(pairing);

		add_journey(reading, view_journey(view, &single), ROLE_COUNTED);
	} else if (pairing->flight->flags & FLIGHT_SAMPLED && pairing->onward &&
		   partner_would_skew(&pairing->onward->pairing)) {
		struct onward onward = *pairing->onward;
		struct pairing shorter = *pairing;

		onward.pairing = without_partner(&onward.pairing);
		shorter.onward = &onward;
		add_journey(reading, view_journey(view, &shorter), ROLE_COUNTED);
	} else if (pairing->flight->flags & FLIGHT_SAMPLED) {
		roles |= ROLE_COUNTED;
	}
	add_journey(reading, view_journey(view, pairing), roles);
}

static void add_pairing(struct reading *reading, const struct pairing *pairing)
{
	const struct scope *scope = &reading->pass->scope;
	const struct flight *flight = pairing->flight;
	uint64_t start_ns = flight->stamps_ns[0];

	airborne_add(reading->airborne, pairing);
	if (pairing->partner && reading->pass->claims)
		claims_add(reading->pass->claims, pairing, scope_holds(scope, start_ns));
	unrecorded_strike(reading->unrecorded, pairing->end, flight);
	if (scope_holds(scope, start_ns))
		add_held(reading, pairing);
	else if (scope_is_entered_by(scope, start_ns,
				     end_landing_ns(pairing->end, flight) - start_ns))
		add_journey(reading, view_journey(scope->view, pairing), ROLE_RANKED);
}

static bool deal_pairing(void *context, const struct pairing *pairing)
{
	struct readings *readings = context;
	struct reading **each = readings->each.items;
	uint64_t start_ns = pairing->flight->stamps_ns[0];
	uint64_t landing_ns = end_landing_ns(pairing->end, pairing->flight);
	size_t count = readings->each.count, i = readings->first;

	while (i && each[i - 1]->reach.to_ns >= start_ns)
		i--;
	while (i < count && each[i]->reach.to_ns < start_ns)
		i++;
	for (readings->first = i; i < count && each[i]->reach.from_ns <= landing_ns; i++)
		add_pairing(each[i], pairing);
	return true;
}

/* The slowest of the whole recording, and those of the increments that touch the scope's time. */
static slow_flight_list find_unrecorded(struct arena *arena, const struct scope *scope)
{
	const struct source *source = scope->end->source;
	const struct extent *extent = &source->extent;
	slow_flight_list list = { 0 };

	if (end_has_all_flights(scope->end) || !extent->increments.count)
		return list;

	uint64_t from_ns =
		extent->increments.items[extent_increment_at(extent, scope->from_ns)].from_ns;
	uint64_t to_ns = extent->increments.items[extent_increment_at(extent, scope->to_ns)].to_ns;

	unrecorded_add(arena, &list, scope->end, source->totals.report);
	if (!scope_is_whole(scope))
		unrecorded_add(arena, &list, scope->end,
			       source_totals(arena, source, from_ns, to_ns));
	return list;
}

static void add_unrecorded(struct arena *arena, struct reading *reading,
			   const struct slow_flight *slow)
{
	const struct scope *scope = &reading->pass->scope;
	struct pairing single = { scope->end, .flight = &slow->flight, .fate = FATE_NOT_SAMPLED };
	uint64_t start_ns = slow->flight.stamps_ns[0], total_ns = slow->measured->total_ns;

	airborne_add_times(reading->airborne, start_ns, total_ns);
	if (!scope_holds(scope, start_ns) && !scope_is_entered_by(scope, start_ns, total_ns))
		return;

	struct journey *journey =
		view_measured_journey(scope->view, &single, total_ns, slow->measured->rows_ns);

	journey->delays =
		causes_as_recorded(arena, scope->view, scope->end, slow->measured->delays);
	add_journey(reading, journey, ROLE_RANKED);
}

static struct reading *begin_reading(struct arena *arena, const struct pass *pass)
{
	const struct scope *scope = &pass->scope;
	struct reading *reading =
		NEW(arena, struct reading, pass, .ledger = ledger_of(arena, scope),
		    .airborne = airborne_new(arena, scope),
		    .unrecorded = find_unrecorded(arena, scope));

	reading->reach = airborne_reach(reading->airborne);
	for (size_t i = 0; i < pass->count; i++)
		reading->profiles[i] =
			pass->query->has_by && nth_profile(scope->end, 1) != NO_PROFILE
				? NO_PROFILE
				: nth_profile(scope->end, i);
	return reading;
}

static void finish_reading(struct arena *arena, struct reading *reading)
{
	const struct pass *pass = reading->pass;

	EACH (slow, reading->unrecorded)
		if (!slow->is_recorded)
			add_unrecorded(arena, reading, slow);
	reading->ledger.airborne = airborne_finish(reading->airborne);
	for (size_t i = 0; i < pass->count; i++)
		account_for_end(arena, &pass->scope, &reading->ledger, pass->groupings[i]->profile,
				pass->report);
	doubt_end(arena, &pass->scope, &reading->ledger, pass->report);
}

/* A reach that is too wide costs only time. */
static void put_reaches_in_order(const struct readings *readings)
{
	struct reading **each = readings->each.items;

	for (size_t i = 1, back = readings->each.count - 1; i < readings->each.count; i++, back--) {
		each[i]->reach.to_ns = MAX(each[i]->reach.to_ns, each[i - 1]->reach.to_ns);
		each[back - 1]->reach.from_ns =
			MIN(each[back - 1]->reach.from_ns, each[back]->reach.from_ns);
	}
}

static bool read_end(struct arena *arena, pass_list passes, const struct end *end,
		     struct error *error)
{
	struct readings readings = { 0 };

	EACH (pass, passes) {
		if (!scope_of_end(pass->query, end, &pass->scope, error))
			return false;
		PUSH(arena, readings.each, begin_reading(arena, pass));
	}
	put_reaches_in_order(&readings);
	if (!join_end(arena, end, deal_pairing, &readings, error))
		return false;
	EACH (reading, readings.each)
		finish_reading(arena, reading);
	return true;
}

bool passes_read(struct arena *arena, pass_list passes, struct error *error)
{
	const struct view *view = passes.items[0]->scope.view;
	uint64_t unlike = 0;

	EACH (pass, passes)
		add_groupings(arena, pass->query, pass);
	EACH (end, view->ends) {
		if (!read_end(arena, passes, end, error))
			return false;
		unlike += end->source->recording->sample !=
			  view->ends.items[0]->source->recording->sample;
	}
	EACH (pass, passes) {
		doubt(arena, pass->report, "mixed_samples", unlike,
		      "%s: the recordings differ in --sample, so some machines weigh more than others. "
		      "Add machine to --by.",
		      view->layout->pipeline);
		doubt_inner_ends(arena, view, pass->report);
	}
	return true;
}
