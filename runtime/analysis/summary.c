#include "runtime/analysis/summary.h"

#include "runtime/analysis/doubts.h"
#include "runtime/analysis/neighbours.h"
#include "runtime/analysis/pass.h"
#include "runtime/report/findings.h"
#include "runtime/report/group.h"
#include "runtime/report/units.h"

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
	doubt(arena, report, "unshown_slow", unshown,
	      "%s: %s kept for being slow fell in groups with no sample, and went unshown. "
	      "'ntap dump' prints them.",
	      profile->pipeline, units_things(arena, unshown, profile->flights_word));
}

/* The recorded flights go into the groups that the kernel's histograms have. */
static void choose_as_in(struct arena *arena, const struct report *exact, struct pass *pass)
{
	const struct report_profile *profile;

	for (size_t i = 0; (profile = end_profile_in(pass->scope.view->ends.items[0], exact, i));
	     i++) {
		key_list keys = keys_of_groups(arena, profile);

		pass->chosen[i] = arena_copy(arena, &keys, sizeof(keys));
	}
}

/* Returns whether any had too many groups. */
static bool choose_heaviest(struct arena *arena, pass_list passes)
{
	bool has_chosen = false;

	EACH (pass, passes) {
		for (size_t i = 0; i < pass->count; i++) {
			if (!pass->groupings[i]->weights)
				continue;

			key_list keys = grouping_heaviest(pass->groupings[i]);

			pass->chosen[i] = arena_copy(arena, &keys, sizeof(keys));
			has_chosen = true;
		}
	}
	return has_chosen;
}

/* For each view, a pass for each summary. */
typedef LIST(pass_list) pass_table;

/* A group takes too much memory to keep each until its weight is known, so it may read twice. */
static bool read_passes(struct arena *arena, const struct run *run, pass_table table,
			struct error *error)
{
	for (bool is_needed = true; is_needed;) {
		is_needed = false;
		run_forget_fates(run);
		EACH (passes, table)
			EACH (pass, passes)
				*pass->report = (struct report){ 0 };
		EACH (passes, table) {
			if (!passes_read(arena, passes, error))
				return false;
			is_needed |= choose_heaviest(arena, passes);
		}
	}
	return true;
}

static void finish_pass(struct arena *arena, const struct pass *pass, struct summary *summary)
{
	for (size_t i = 0; i < pass->count; i++) {
		struct grouping *grouping = pass->groupings[i];

		if (grouping->profile->join && !query_has_times(pass->query))
			account_for_inner_ends(arena, pass->scope.view, grouping->profile->join);
		finish_profile(arena, grouping->profile, summary->report);
		PUSH(arena, summary->groupings, grouping);
	}
}

/* There is a summary for each query, and they differ only in their intervals. */
static bool read_flights(struct arena *arena, const struct run *run, const struct query *queries,
			 const struct report *exact, struct summary *summaries, size_t count,
			 struct error *error)
{
	view_list views = run_views(arena, run);
	pass_table table = { 0 };

	if (!check_by(arena, queries, views, error))
		return false;
	EACH (view, views) {
		pass_list passes = { 0 };

		for (size_t i = 0; i < count; i++) {
			struct pass *pass = NEW(arena, struct pass, &queries[i],
						summaries[i].report, .claims = summaries[i].claims);

			if (!scope_of_view(arena, pass->query, view, views, &pass->scope, error))
				return false;
			choose_as_in(arena, exact, pass);
			PUSH(arena, passes, pass);
		}
		PUSH(arena, table, passes);
	}
	if (!query_check_times(arena, queries, run->leads, error) ||
	    !read_passes(arena, run, table, error))
		return false;
	EACH (passes, table)
		EACH (pass, passes)
			finish_pass(arena, pass, &summaries[pass_index]);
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

/* The kernel chose its groups as they came; with all flights at hand, that can be done better. */
static bool can_regroup(const struct run *run, const struct report *totals)
{
	bool has_other = false;

	EACH (end, run->leads)
		if (!end_has_all_flights(end))
			return false;
	EACH (profile, totals->profiles)
		EACH (group, profile->groups)
			has_other |= group->is_other;
	return has_other;
}

static int64_t most_groups_in(const struct report *totals, int64_t most)
{
	EACH (profile, totals->profiles) {
		int64_t named = 0;

		EACH (group, profile->groups)
			named += !group->is_other;
		most = named > most ? named : most;
	}
	return most;
}

/* The kernel's histograms if they answer the query, which may be given room for their groups. */
static struct report *exact_report(struct arena *arena, const struct run *run, struct query *query)
{
	struct report *totals = run->sources.items[0]->totals.report;

	if (run->sources.count > 1 || !totals || run->is_joined || run->folded.count ||
	    query->has_by || query->where || query_has_times(query))
		return NULL;
	if (!query->has_most_groups)
		query->most_groups = most_groups_in(totals, query->most_groups);
	if (can_regroup(run, totals))
		return NULL;
	EACH (profile, totals->profiles)
		groups_keep_heaviest(arena, profile, query->most_groups);
	return totals;
}

bool summarize(struct arena *arena, const struct run *run, const struct query *query,
	       bool needs_groupings, struct summary *summary, struct error *error)
{
	struct query asked = *query;
	struct report *exact = exact_report(arena, run, &asked);

	*summary = (struct summary){ .report = arena_alloc(arena, sizeof(struct report)),
				     .claims = query->wants_neighbours ? claims_new(arena) : NULL };
	if ((!exact || needs_groupings || query->wants_heat ||
	     run->sources.items[0]->recording->slower_than_ns) &&
	    !read_flights(arena, run, &asked, exact, summary, 1, error))
		return false;
	if (summary->claims &&
	    !account_for_neighbours(arena, run, query, summary->claims, summary->report, error))
		return false;
	if (exact) {
		summary->report = exact;
		summary->is_exact = true;
		add_slow_sums(summary);
	}
	account_for_sources(arena, run, !exact, summary->report);
	findings_choose(arena, summary->report);
	return true;
}

bool summarize_intervals(struct arena *arena, const struct run *run, const struct query *first,
			 struct summary *summaries, size_t count, struct error *error)
{
	struct query *queries = arena_alloc(arena, count * sizeof(*queries));

	for (size_t i = 0; i < count; i++) {
		queries[i] = *first;
		queries[i].interval += i;
		summaries[i] =
			(struct summary){ .report = arena_alloc(arena, sizeof(struct report)) };
	}
	if (!read_flights(arena, run, queries, NULL, summaries, count, error))
		return false;
	for (size_t i = 0; i < count; i++) {
		struct report *report = summaries[i].report;

		report->interval = queries[i].interval;
		EACH (profile, report->profiles)
			profile->active_ns = report->duration_ns;
		account_for_sources(arena, run, true, report);
		findings_choose(arena, report);
	}
	return true;
}
