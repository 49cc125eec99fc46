#include "runtime/views/top/snapshot.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>

#include "runtime/base/text.h"
#include "runtime/report/explanation.h"
#include "runtime/report/figures.h"
#include "runtime/report/trouble.h"
#include "runtime/report/units.h"

const struct histogram *times_in(const struct report_profile *profile,
				 const struct report_group *group, size_t row)
{
	static const struct histogram empty;

	if (!group)
		return &empty;
	return row < report_rows(profile) ? &group->stages[row] : &group->total;
}

bool is_in_other(const struct snapshot *snapshot, const struct known_group *group,
		 enum time_span span)
{
	const struct report_profile *profile = snapshot->of[span]->profiles.items[group->profile];
	size_t count = profile->groups.count;

	return !group->in[span] &&
	       (span == SPAN_RUN || (count && profile->groups.items[count - 1]->is_other));
}

double rate_in(const struct report_profile *profile, const struct report_group *group, size_t row)
{
	uint64_t count = times_in(profile, group, row)->count;

	if (!count || !group->failed)
		return per_second(profile, count);

	/* Failures are counted by group, so which of them had a row is known only at the extremes.
	 */
	if (count == group->total.count || !succeeded_count(group))
		return per_second(profile, succeeded_count(group));
	return NAN;
}

double trend_value(enum trend trend, const struct report_profile *profile,
		   const struct report_group *group, size_t row)
{
	const struct histogram *times = times_in(profile, group, row);

	if (!times->count)
		return NAN;
	switch (trend) {
	case TREND_MEAN:
		return (double)histogram_mean_ns(times);
	case TREND_P99:
		return (double)histogram_percentile_ns(times, 990);
	case TREND_RATE:
		break;
	}
	return rate_in(profile, group, row);
}

/* Different groups never get the same one. */
static const char *label_of(struct arena *arena, const struct report_profile *profile,
			    const struct report_group *group)
{
	name_list fields = { 0 };

	if (group->is_other)
		return "other groups";
	if (!group->by.count)
		return arena_printf(arena, "all %s", profile->flights_word);
	EACH (field, group->by)
		PUSH(arena, fields, units_field(arena, field));
	return join_names(arena, fields, " ", " ");
}

static int compare_names(const void *first, const void *second)
{
	const struct known_group *a = first, *b = second;

	return (a->profile > b->profile) - (a->profile < b->profile) ?: strcmp(a->label, b->label);
}

/* `known` is a tree of the snapshot's groups, for tsearch(). */
static void add_groups(struct snapshot *snapshot, void **known, size_t place, enum time_span span)
{
	const struct report_profile *profile = snapshot->of[span]->profiles.items[place];
	struct arena *arena = snapshot->arena;

	EACH (reported, profile->groups) {
		struct known_group *fresh = NEW(arena, struct known_group, place,
						.label = label_of(arena, profile, reported));
		struct known_group **group = tsearch(fresh, known, compare_names);

		if (!group)
			abort(); /* out of memory */
		if (*group == fresh)
			PUSH(arena, snapshot->groups, fresh);
		(*group)->in[span] = reported;
	}
}

static void begin_history(struct snapshot *snapshot, struct known_group *group)
{
	const struct report_profile *period =
		snapshot->of[SPAN_PERIOD]->profiles.items[group->profile];

	group->idle_periods = !group->in[SPAN_PERIOD];
	group->histories =
		arena_alloc(snapshot->arena, (report_rows(period) + 1) * sizeof(struct history));
	for (size_t row = 0; row <= report_rows(period); row++) {
		for (size_t trend = 0; trend < TRENDS; trend++) {
			float *values = group->histories[row].of[trend];

			values[0] = (float)trend_value(trend, period, group->in[SPAN_PERIOD], row);
			for (size_t age = 1; age < HISTORY_PERIODS; age++)
				values[age] = NAN;
		}
	}
}

static void inherit_history(struct known_group *group, const struct known_group *before,
			    size_t rows)
{
	if (group->idle_periods)
		group->idle_periods += before->idle_periods;
	for (size_t row = 0; row <= rows; row++)
		for (size_t trend = 0; trend < TRENDS; trend++)
			memcpy(group->histories[row].of[trend] + 1,
			       before->histories[row].of[trend],
			       (HISTORY_PERIODS - 1) * sizeof(float));
}

bool has_like_finding(const struct report *report, size_t profile,
		      const struct report_finding *like)
{
	EACH (finding, report->findings)
		if (profile_of_finding(report, finding) == profile &&
		    same(finding->words, like->words))
			return true;
	return false;
}

static void add_findings(struct snapshot *snapshot)
{
	const struct report *run = snapshot->of[SPAN_RUN], *period = snapshot->of[SPAN_PERIOD];

	EACH (finding, run->findings)
		PUSH(snapshot->arena, snapshot->findings, finding);
	EACH (finding, period->findings)
		if (!has_like_finding(run, profile_of_finding(period, finding), finding))
			PUSH(snapshot->arena, snapshot->findings, finding);
}

static void leave_to_arena(void *group)
{
	(void)group;
}

struct snapshot *snapshot_new(struct arena *arena, const struct report *period,
			      const struct report *run, const struct snapshot *previous)
{
	static const struct snapshot none;
	struct snapshot *snapshot = NEW(arena, struct snapshot, arena,
					.of = { [SPAN_PERIOD] = period, [SPAN_RUN] = run });
	struct report so_far = *run;
	void *known = NULL;

	for (size_t profile = 0; profile < run->profiles.count; profile++) {
		add_groups(snapshot, &known, profile, SPAN_RUN);
		add_groups(snapshot, &known, profile, SPAN_PERIOD);
	}
	EACH (group, snapshot->groups)
		begin_history(snapshot, group);
	EACH (before, (previous ?: &none)->groups) {
		struct known_group **group = tfind(before, &known, compare_names);

		if (group)
			inherit_history(*group, before,
					report_rows(run->profiles.items[before->profile]));
	}
	tdestroy(known, leave_to_arena);
	add_findings(snapshot);
	so_far.interval = 1; /* that no flight has come yet is no cause for doubt */
	snapshot->warnings = report_warnings(arena, &so_far);
	snapshot->alarms = report_alarms(arena, run);
	return snapshot;
}

void snapshot_free(struct snapshot *snapshot)
{
	if (snapshot)
		arena_free(snapshot->arena);
}
