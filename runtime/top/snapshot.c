#include "runtime/top/snapshot.h"

#include "runtime/base/text.h"
#include "runtime/profile/ordinal.h"
#include "runtime/report/figures.h"
#include "runtime/report/units.h"

const struct histogram *times_in(const struct report_profile *profile,
				 const struct report_group *group, size_t row)
{
	static const struct histogram empty;

	if (!group)
		return &empty;
	return row < report_rows(profile) ? &group->stages[row] : &group->total;
}

double trend_value(enum trend trend, const struct report_profile *profile,
		   const struct histogram *times)
{
	if (!times->count)
		return 0;
	switch (trend) {
	case TREND_MEAN:
		return (double)histogram_mean_ns(times);
	case TREND_P99:
		return (double)histogram_percentile_ns(times, 990);
	case TREND_RATE:
		break;
	}
	return per_second(profile, times->count);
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

static void extend_history(struct known_group *group, const struct known_group *before,
			   const struct report_profile *period)
{
	group->idle_periods = group->in[SPAN_PERIOD] ? 0 : 1 + (before ? before->idle_periods : 0);
	for (size_t row = 0; row <= report_rows(period); row++) {
		for (size_t trend = 0; trend < TRENDS; trend++) {
			float *values = group->histories[row].of[trend];

			values[0] = (float)trend_value(
				trend, period, times_in(period, group->in[SPAN_PERIOD], row));
			if (before)
				memcpy(values + 1, before->histories[row].of[trend],
				       (HISTORY_PERIODS - 1) * sizeof(float));
		}
	}
}

/* The run has all the groups of the period, in the same order. */
static void add_groups(struct snapshot *snapshot, size_t profile)
{
	const struct report_profile *period = snapshot->of[SPAN_PERIOD]->profiles.items[profile];
	const struct report_profile *run = snapshot->of[SPAN_RUN]->profiles.items[profile];
	struct arena *arena = snapshot->arena;
	size_t next = 0;

	EACH (whole, run->groups) {
		struct known_group *group =
			NEW(arena, struct known_group, profile, label_of(arena, run, whole),
			    .in[SPAN_RUN] = whole,
			    .histories = arena_alloc(arena, (report_rows(run) + 1) *
								    sizeof(struct history)));

		if (next < period->groups.count &&
		    same(group->label, label_of(arena, period, period->groups.items[next])))
			group->in[SPAN_PERIOD] = period->groups.items[next++];
		PUSH(arena, snapshot->groups, group);
	}
}

/* When all has stalled nothing completes, and this is the only sign of it. */
static void warn_of_stuck_flights(struct snapshot *snapshot, const struct report_profile *profile)
{
	struct arena *arena = snapshot->arena;

	if (!profile->stuck.count)
		return;

	const struct report_stuck *oldest = profile->stuck.items[0];
	const char *warning = arena_printf(
		arena, "%s: %s stuck; the oldest is %s old, and waits in %s.", profile->pipeline,
		units_things(arena, profile->stuck_count, profile->flights_word),
		units_time(arena, oldest->age_ns), oldest->stage);

	PUSH(arena, snapshot->warnings, warning);
}

static void add_warnings(struct snapshot *snapshot)
{
	struct report so_far = *snapshot->of[SPAN_RUN];

	EACH (profile, so_far.profiles)
		if (report_ordinal(&so_far, profile_index) == 1)
			warn_of_stuck_flights(snapshot, profile);
	so_far.interval = 1; /* that no flight has come yet is no cause for doubt */

	name_list warnings = report_warnings(snapshot->arena, &so_far);

	EACH (warning, warnings)
		PUSH(snapshot->arena, snapshot->warnings, warning);
}

struct snapshot *snapshot_new(struct arena *arena, const struct report *period,
			      const struct report *run, const struct snapshot *previous)
{
	struct snapshot *snapshot = NEW(arena, struct snapshot, arena,
					.of = { [SPAN_PERIOD] = period, [SPAN_RUN] = run });
	size_t next = 0;

	for (size_t profile = 0; profile < run->profiles.count; profile++)
		add_groups(snapshot, profile);

	/* Groups only ever come, and keep their order. */
	EACH (group, snapshot->groups) {
		const struct known_group *before = previous && next < previous->groups.count
							   ? previous->groups.items[next]
							   : NULL;
		bool is_known = before && before->profile == group->profile &&
				same(before->label, group->label);

		extend_history(group, is_known ? before : NULL,
			       period->profiles.items[group->profile]);
		next += is_known;
	}
	add_warnings(snapshot);
	return snapshot;
}

void snapshot_free(struct snapshot *snapshot)
{
	if (snapshot)
		arena_free(snapshot->arena);
}
