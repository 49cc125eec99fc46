#include "runtime/report/trouble.h"

#include "runtime/base/text.h"
#include "runtime/report/figures.h"
#include "runtime/report/units.h"

enum {
	MOST_REASONS = 4
};

const struct report_profile *first_that_waits(const struct report *report)
{
	EACH (profile, report->profiles)
		if (unfinished_count(&profile->counts))
			return profile;
	return NULL;
}

const char *waiting_clause(struct arena *arena, const struct report_profile *profile)
{
	return arena_printf(
		arena, "%s is waiting for %s", profile->pipeline,
		units_things(arena, unfinished_count(&profile->counts), profile->flights_word));
}

struct oldest {
	const char *stage;
	uint64_t age_ns;
};

/* A stuck flight can wait in a stage that a join has replaced, so both lists are asked. */
static struct oldest oldest_of(const struct report_profile *profile)
{
	struct oldest oldest = { 0 };

	EACH (stage, profile->stages)
		if (stage->waiting && stage->oldest_ns >= oldest.age_ns)
			oldest = (struct oldest){ stage->name, stage->oldest_ns };
	EACH (stuck, profile->stuck)
		if (stuck->age_ns >= oldest.age_ns)
			oldest = (struct oldest){ stuck->stage, stuck->age_ns };
	return oldest;
}

const char *hang_stage(const struct report_profile *profile)
{
	return oldest_of(profile).stage;
}

const char *hang_age(struct arena *arena, const struct report_profile *profile, uint64_t age_ns)
{
	return arena_printf(arena, "%s%s", profile->counts.found ? "at least " : "",
			    units_time(arena, age_ns));
}

static const char *flights(struct arena *arena, const struct report_profile *profile,
			   uint64_t count, const char *what)
{
	return arena_printf(arena, "%s %s", units_things(arena, count, profile->flights_word),
			    what);
}

const char *hang_headline(struct arena *arena, const struct report_profile *profile)
{
	if (profile->stuck_count)
		return flights(arena, profile, profile->stuck_count, "stuck");
	if (profile->counts.overdue)
		return flights(arena, profile, profile->counts.overdue, "overdue");
	return flights(arena, profile, profile->counts.found, "found waiting");
}

name_list hang_notes(struct arena *arena, const struct report_profile *profile)
{
	name_list notes = { 0 };

	if (profile->counts.overdue)
		PUSH(arena, notes, flights(arena, profile, profile->counts.overdue, HANG_OVERDUE));
	if (profile->counts.found)
		PUSH(arena, notes,
		     flights(arena, profile, profile->counts.found,
			     "had no start that ntap saw (found), and may be older than shown."));
	return notes;
}

const char *failure_headline(struct arena *arena, const struct report_profile *profile)
{
	uint64_t failed = failed_count(profile), measured = measured_count(profile);

	return arena_printf(arena, "%s of %s failed (%s)", units_count(arena, failed),
			    units_things(arena, measured, profile->flights_word),
			    units_percent(arena, failed, measured));
}

name_list failure_reasons(struct arena *arena, const struct report_profile *profile)
{
	uint64_t failed = failed_count(profile), explained = 0;
	name_list reasons = { 0 };

	EACH (failure, profile->failures) {
		if (reasons.count == MOST_REASONS)
			break;
		explained += failure->count;
		PUSH(arena, reasons,
		     arena_printf(arena, "%s with %s", units_count(arena, failure->count),
				  units_field(arena, failure->why)));
	}
	if (reasons.count && explained < failed)
		PUSH(arena, reasons,
		     arena_printf(arena, "%s more", units_count(arena, failed - explained)));
	return reasons;
}

const char *incident_sentence(struct arena *arena, const struct report_recording *recording)
{
	return arena_printf(arena, "Set off by %s.", incident_of(recording));
}

const char *hang_alarm(struct arena *arena, const struct report_profile *profile)
{
	struct oldest oldest = oldest_of(profile);
	struct text alarm = { 0 };

	text_printf(&alarm, "%s: %s", profile->pipeline, hang_headline(arena, profile));
	if (oldest.stage)
		text_printf(&alarm, "; the oldest waits in %s, and is %s old", oldest.stage,
			    hang_age(arena, profile, oldest.age_ns));
	text_printf(&alarm, ".");
	return text_finish(&alarm, arena);
}

const char *failure_alarm(struct arena *arena, const struct report_profile *profile)
{
	name_list reasons = failure_reasons(arena, profile);

	return arena_printf(arena, "%s: %s%s%s.", profile->pipeline,
			    failure_headline(arena, profile), reasons.count ? ": " : "",
			    join_names(arena, reasons, ", ", " and "));
}

typedef uint64_t profile_measure(const struct report_profile *profile);

static uint64_t hang_count(const struct report_profile *profile)
{
	return has_hang(profile);
}

/* A pipeline's profiles see the same flights, so the first that has the most speaks for all. */
static bool speaks(const struct report *report, size_t index, profile_measure *measure)
{
	const struct report_profile *profile = report->profiles.items[index];
	uint64_t own = measure(profile);

	EACH (other, report->profiles)
		if (same(other->pipeline, profile->pipeline) &&
		    (other_index < index ? measure(other) >= own : measure(other) > own))
			return false;
	return own > 0;
}

bool speaks_of_hang(const struct report *report, size_t index)
{
	return speaks(report, index, hang_count);
}

bool speaks_of_failures(const struct report *report, size_t index)
{
	return speaks(report, index, failed_count);
}

name_list report_alarms(struct arena *arena, const struct report *report)
{
	name_list alarms = { 0 };

	EACH (profile, report->profiles)
		if (speaks_of_hang(report, profile_index))
			PUSH(arena, alarms, hang_alarm(arena, profile));
	EACH (profile, report->profiles)
		if (speaks_of_failures(report, profile_index))
			PUSH(arena, alarms, failure_alarm(arena, profile));
	return alarms;
}
