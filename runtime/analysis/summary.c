#include "runtime/analysis/summary.h"

#include "runtime/analysis/accounts.h"
#include "runtime/report/group.h"
#include "runtime/report/units.h"

enum {
	NO_PROFILE = -1
};

/* A view has a grouping for each of its pipeline's profiles in the script. */
struct reading {
	struct scope scope;
	struct ledger ledger;
	size_t count;
	struct grouping *groupings[NTAP_MAX_PROFILES];
	int profiles[NTAP_MAX_PROFILES]; /* where each is in the manifest of the end in hand */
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

static bool check_by(struct arena *arena, const struct query *query, view_list views,
		     struct error *error)
{
	EACH (name, query->by) {
		bool is_known = false;

		EACH (view, views)
			is_known |= view_field(view, name) != NOWHERE;
		if (!is_known)
			return fail_usage(error, "--by: there is no field '%s'", name) ||
			       with_help(error, "there are: %s", views_names(arena, views, false));
	}
	return true;
}

static bool count_pairing(void *context, const struct pairing *pairing)
{
	struct reading *reading = context;
	const struct journey *journey = scope_journey(&reading->scope, pairing);

	if (!journey)
		return true;

	bool is_counted = ledger_add(&reading->ledger, journey);

	if (!(is_counted || journey->is_slow || pairing->partner) ||
	    !scope_admits(&reading->scope, journey))
		return true;
	for (size_t i = 0; i < reading->count; i++)
		if (reading->profiles[i] == NO_PROFILE ||
		    pairing->flight->profiles >> reading->profiles[i] & 1)
			grouping_add(reading->groupings[i], journey, is_counted);
	return true;
}

static void add_loss(struct arena *arena, struct report *report, const char *kind, uint64_t count,
		     const char *message)
{
	if (count)
		PUSH(arena, report->losses, NEW(arena, struct report_loss, kind, count, message));
}

/* A group of nothing but slow flights that were not sampled has no statistics to show. */
static void finish_profile(struct arena *arena, struct report_profile *profile,
			   struct report *report)
{
	uint64_t grouped = 0, unshown = 0;
	size_t kept = 0;

	EACH (group, profile->groups) {
		grouped += group->total.count;
		if (group->total.count)
			profile->groups.items[kept++] = group;
		else
			unshown += group->slow.count;
	}
	profile->groups.count = kept;
	profile->counts.filtered = profile->counts.completed - grouped;
	groups_sort(arena, profile);
	PUSH(arena, report->profiles, profile);
	add_loss(arena, report, "unshown_slow", unshown,
		 arena_printf(arena,
			      "%s: %s kept for being slow fell in groups with no sample, and went "
			      "unshown. 'ntap dump' prints them.",
			      profile->pipeline,
			      units_things(arena, unshown, profile->flights_word)));
}

static void check_samples(struct arena *arena, const struct view *view, struct report *report)
{
	uint64_t unlike = 0;

	EACH (end, view->ends)
		unlike += end->source->recording->sample !=
			  view->ends.items[0]->source->recording->sample;
	add_loss(arena, report, "mixed_samples", unlike,
		 arena_printf(arena,
			      "%s: the recordings differ in --sample, so some machines weigh more "
			      "than others. Add machine to --by.",
			      view->layout->pipeline));
}

static void add_groupings(struct arena *arena, const struct query *query, struct reading *reading)
{
	const struct view *view = reading->scope.view;
	int profile = nth_profile(view->ends.items[0], 0);

	do {
		index_list by = fields_to_group_by(arena, query, view, profile);
		struct grouping *grouping = grouping_new(arena, view, by, query->most_groups);

		grouping->keeps_heat = query->wants_heat;
		/* Each profile counts what waits in its stages for itself. */
		grouping->profile->stages.items =
			arena_copy(arena, view->layout->stages.items,
				   view->layout->stages.count * sizeof(struct report_stage *));
		reading->groupings[reading->count++] = grouping;
		profile = nth_profile(view->ends.items[0], reading->count);
	} while (profile != NO_PROFILE && !query->has_by);
}

static bool read_view(struct arena *arena, const struct query *query, struct reading *reading,
		      struct report *report, struct error *error)
{
	add_groupings(arena, query, reading);
	EACH (end, reading->scope.view->ends) {
		reading->ledger = (struct ledger){ 0 };
		for (size_t i = 0; i < reading->count; i++)
			reading->profiles[i] = query->has_by && nth_profile(end, 1) != NO_PROFILE
						       ? NO_PROFILE
						       : nth_profile(end, i);
		if (!scope_of_end(query, end, &reading->scope, error) ||
		    !join_end(arena, end, count_pairing, reading, error))
			return false;
		for (size_t i = 0; i < reading->count; i++)
			account_for_end(arena, &reading->scope, &reading->ledger,
					reading->groupings[i]->profile, report);
	}
	check_samples(arena, reading->scope.view, report);
	return true;
}

static bool read_flights(struct arena *arena, const struct run *run, const struct query *query,
			 struct summary *summary, struct error *error)
{
	view_list views = run_views(arena, run);
	struct reading *readings = arena_alloc(arena, views.count * sizeof(*readings));

	if (!check_by(arena, query, views, error))
		return false;
	EACH (view, views)
		if (!scope_of_view(arena, query, view, views, &readings[view_index].scope, error))
			return false;
	for (size_t i = 0; i < views.count; i++)
		if (!read_view(arena, query, &readings[i], summary->report, error))
			return false;
	EACH (view, views) {
		for (size_t i = 0; i < readings[view_index].count; i++) {
			struct grouping *grouping = readings[view_index].groupings[i];

			if (grouping->profile->join && !query->from && !query->to)
				account_for_inner_ends(arena, view, grouping->profile->join);
			finish_profile(arena, grouping->profile, summary->report);
			PUSH(arena, summary->groupings, grouping);
		}
	}
	return true;
}

const struct grouping *summary_grouping(const struct summary *summary,
					const struct report_profile *profile)
{
	size_t nth = 0;

	EACH (other, summary->report->profiles) {
		if (other == profile)
			break;
		nth += same(other->pipeline, profile->pipeline);
	}
	EACH (grouping, summary->groupings)
		if (same(grouping->profile->pipeline, profile->pipeline) && nth-- == 0)
			return report_rows(grouping->profile) == report_rows(profile) ? grouping
										      : NULL;
	return NULL;
}

/* The kernel does not sum the slow flights apart, but the file has them all. */
static void add_slow_sums(const struct summary *summary)
{
	EACH (profile, summary->report->profiles) {
		const struct grouping *grouping = summary_grouping(summary, profile);

		if (!grouping)
			continue;
		profile->slower_than_ns = grouping->profile->slower_than_ns;
		EACH (group, profile->groups) {
			const struct batched_group *batched = grouping_find(grouping, group);

			if (batched && !group->is_other)
				group->slow = batched->group->slow;
		}
	}
}

bool summarize(struct arena *arena, const struct run *run, const struct query *query,
	       bool needs_groupings, struct summary *summary, struct error *error)
{
	const struct source *first = run->sources.items[0];
	bool is_exact = run->sources.count == 1 && first->totals.report && !run->is_joined &&
			!query->has_by && !query->where && !query->from && !query->to;

	*summary = (struct summary){ .report = arena_alloc(arena, sizeof(struct report)) };
	if ((!is_exact || needs_groupings || query->wants_heat ||
	     first->recording->slower_than_ns) &&
	    !read_flights(arena, run, query, summary, error))
		return false;
	if (is_exact) {
		summary->report = first->totals.report;
		summary->is_exact = true;
		add_slow_sums(summary);
	}
	account_for_sources(arena, run, !is_exact, summary->report);
	return true;
}
