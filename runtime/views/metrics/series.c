#include "runtime/views/metrics/series.h"

#include <stdlib.h>

#include "runtime/views/metrics/labels.h"

static struct series *series_new(struct series_set *set)
{
	return NEW(set->arena, struct series, .served = counters_new(set->rows),
		   .reported = counters_new(set->rows));
}

static void series_free(struct series *series)
{
	text_free(&series->labels);
	free(series->served);
	free(series->reported);
}

struct series_set *series_set_new(size_t rows, size_t room)
{
	struct arena *arena = arena_new();
	struct series_set *set = NEW(arena, struct series_set, arena, rows, room,
				     .all_reported = counters_new(rows));

	set->other = series_new(set);
	return set;
}

void series_set_free(struct series_set *set)
{
	if (!set)
		return;
	EACH (series, set->named)
		series_free(series);
	series_free(set->other);
	free(set->all_reported);
	arena_free(set->arena);
}

void series_set_begin_anew(struct series_set *set)
{
	EACH (series, set->named)
		counters_clear(series->reported);
	counters_clear(set->other->reported);
	counters_clear(set->all_reported);
}

static void start_afresh(struct series *series, const char *labels)
{
	text_clear(&series->labels);
	text_printf(&series->labels, "%s", labels);
	counters_clear(series->served);
	counters_clear(series->reported);
}

/* Those of the report in hand never make way. */
static struct series *make_room(struct series_set *set)
{
	struct series *stalest = NULL;

	EACH (series, set->named)
		if (series->last_report < (stalest ? stalest->last_report : set->reports))
			stalest = series;
	if (!stalest || set->named.count < set->room)
		return series_new(set);
	TABLE_REMOVE(set->named, text_key(text_string(&stalest->labels)));
	return stalest;
}

/*
 * Moves the group's new flights from `unserved` to its series. If it has come out of `other`, and
 * they cannot be told from those that were served there, they are left for `other` this once.
 */
static void serve(struct series_set *set, struct series *series, const struct report_group *group,
		  struct counters *unserved)
{
	struct counters *gain = counters_new(set->rows);
	bool was_named =
		counters_flights(series->reported) && series->last_report + 1 == set->reports;

	counters_set(gain, group);

	bool is_new = was_named ? counters_subtract(gain, series->reported)
				: !counters_may_overlap(gain, set->other->reported);

	if (is_new && counters_subtract(unserved, gain))
		counters_add(series->served, gain);
	counters_set(series->reported, group);
	series->last_report = set->reports;
	free(gain);
}

/* Returns what all groups together have gained since the last report. */
static struct counters *take_gain(struct series_set *set, const struct report_profile *profile)
{
	struct counters *gain = counters_new(set->rows), *one = counters_new(set->rows);

	EACH (group, profile->groups) {
		counters_set(one, group);
		counters_add(gain, one);
	}
	if (!counters_subtract(gain, set->all_reported))
		counters_clear(gain);
	counters_add(set->all_reported, gain);
	free(one);
	return gain;
}

void series_set_update(struct series_set *set, const struct report_profile *profile,
		       const char *labels)
{
	static const struct report_group any_other = { .is_other = true };
	struct counters *unserved = take_gain(set, profile);
	struct arena *scratch = arena_new();
	LIST(const struct report_group *) newcomers = { 0 };

	if (!set->reports++)
		start_afresh(set->other, labels_add_group(scratch, labels, &any_other));
	EACH (group, profile->groups) {
		struct series *series =
			TABLE_GET(set->named, text_key(labels_add_group(scratch, labels, group)));

		if (series)
			serve(set, series, group, unserved);
		else if (!group->is_other)
			PUSH(scratch, newcomers, group);
	}
	EACH (group, newcomers) {
		struct series *series = make_room(set);

		start_afresh(series, labels_add_group(scratch, labels, group));
		*TABLE_PUT(set->arena, set->named, text_key(text_string(&series->labels))) = series;
		serve(set, series, group, unserved);
	}
	EACH (group, profile->groups)
		if (group->is_other)
			counters_set(set->other->reported, group);
	counters_add(set->other->served, unserved);
	free(unserved);
	arena_free(scratch);
}
