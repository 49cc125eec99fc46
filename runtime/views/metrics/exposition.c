#include "runtime/views/metrics/exposition.h"

#include <inttypes.h>

#include "runtime/base/clock.h"
#include "runtime/base/version.h"
#include "runtime/views/metrics/labels.h"
#include "runtime/views/metrics/series.h"

/* A counter's series, apart from those of groups. */
struct tally {
	uint64_t earlier, latest; /* of the runs that have ended, and of this one */
};

struct exposition {
	struct arena *arena;
	name_list loss_kinds;
	uint64_t *losses; /* of each kind, as last served */
	size_t most_groups;
	const char *bounds[BOUNDS];	     /* in seconds */
	TABLE(struct series_set *) profiles; /* by labels, each from its first report on */
	TABLE(struct tally) tallies;	     /* by name and labels */
	uint64_t start_unix_ns, restarts;
};

struct writer {
	struct exposition *exposition;
	struct text *page;
	struct arena *arena;
	const struct report *report;
	name_list profile_labels;
	const char *family; /* the metric being written; the format wants all its series together */
};

/* Exact, and with no zeros at the end. */
static const char *seconds(struct arena *arena, uint64_t ns)
{
	char *text = arena_printf(arena, "%llu.%09llu", (unsigned long long)ns / NS_PER_SECOND,
				  (unsigned long long)ns % NS_PER_SECOND);
	char *last = text + strlen(text) - 1;

	while (*last == '0')
		last--;
	last[*last != '.'] = '\0';
	return text;
}

static void begin_family(struct writer *writer, const char *name, const char *type,
			 const char *help)
{
	writer->family = name;
	text_printf(writer->page, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void put_count(struct writer *writer, const char *labels, uint64_t count)
{
	text_printf(writer->page, "%s{%s} %" PRIu64 "\n", writer->family, labels, count);
}

/* For a counter, it adds what the earlier runs counted. */
static uint64_t carry(struct writer *writer, const char *labels, uint64_t value)
{
	struct exposition *exposition = writer->exposition;

	if (!strstr(writer->family, "_total"))
		return value;

	const char *name = arena_printf(writer->arena, "%s{%s}", writer->family, labels);
	struct tally *tally = TABLE_FIND(exposition->tallies, text_key(name))
				      ?: TABLE_PUT(exposition->arena, exposition->tallies,
						   text_key(arena_strdup(exposition->arena, name)));

	tally->latest = value;
	return tally->earlier + value;
}

static void put_carried(struct writer *writer, const char *labels, uint64_t count)
{
	put_count(writer, labels, carry(writer, labels, count));
}

static void put_histogram(struct writer *writer, const char *labels,
			  const struct counted_times *times)
{
	const char *family = writer->family;
	uint64_t below = 0;

	for (size_t bound = 0; bound <= BOUNDS; bound++) {
		below += times->within[bound];
		text_printf(writer->page, "%s_bucket{%s,le=\"%s\"} %" PRIu64 "\n", family, labels,
			    bound < BOUNDS ? writer->exposition->bounds[bound] : "+Inf", below);
	}
	text_printf(writer->page, "%s_sum{%s} %s\n", family, labels,
		    seconds(writer->arena, times->sum_ns));
	text_printf(writer->page, "%s_count{%s} %" PRIu64 "\n", family, labels, below);
}

typedef void group_writer(struct writer *writer, const char *labels,
			  const struct report_profile *profile, const struct counters *group);

static void put_total(struct writer *writer, const char *labels,
		      const struct report_profile *profile, const struct counters *group)
{
	(void)profile;
	put_histogram(writer, labels, &group->total);
}

static void put_stages(struct writer *writer, const char *labels,
		       const struct report_profile *profile, const struct counters *group)
{
	EACH (stage, profile->stages)
		put_histogram(writer, labels_add(writer->arena, labels, "stage", stage->name),
			      &group->of_row[stage_index]);
}

static void put_parts(struct writer *writer, const char *labels,
		      const struct report_profile *profile, const struct counters *group)
{
	EACH (part, profile->parts) {
		const char *of_stage = labels_add(writer->arena, labels, "stage",
						  profile->stages.items[part->stage]->name);

		put_histogram(writer, labels_add(writer->arena, of_stage, "part", part->name),
			      &group->of_row[profile->stages.count + part_index]);
	}
}

static void put_bytes(struct writer *writer, const char *labels,
		      const struct report_profile *profile, const struct counters *group)
{
	if (profile->has_bytes)
		put_count(writer, labels, group->bytes);
}

static void put_failed(struct writer *writer, const char *labels,
		       const struct report_profile *profile, const struct counters *group)
{
	if (profile->counts_failures)
		put_count(writer, labels, group->failed);
}

static void put_each_group(struct writer *writer, group_writer *put)
{
	EACH (profile, writer->report->profiles) {
		const struct series_set *set =
			TABLE_GET(writer->exposition->profiles,
				  text_key(writer->profile_labels.items[profile_index]));

		EACH (series, set->named)
			put(writer, text_string(&series->labels), profile, series->served);
		if (counters_flights(set->other->served))
			put(writer, text_string(&set->other->labels), profile, set->other->served);
	}
}

static void put_groups(struct writer *writer)
{
	static const struct {
		const char *name, *type, *help;
		group_writer *put;
	} families[] = {
		{ "ntap_flight_duration_seconds", "histogram",
		  "Time from a flight's start to its end, whether it failed or not.", put_total },
		{ "ntap_stage_duration_seconds", "histogram",
		  "Time in a stage. A flight's stages add up to its duration.", put_stages },
		{ "ntap_part_duration_seconds", "histogram",
		  "Time in a part of a stage, which the stage includes.", put_parts },
		{ "ntap_flight_bytes_total", "counter", "Bytes of the flights that succeeded.",
		  put_bytes },
		{ "ntap_flights_failed_by_group_total", "counter", "A group's flights that failed.",
		  put_failed },
	};

	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		begin_family(writer, families[i].name, families[i].type, families[i].help);
		put_each_group(writer, families[i].put);
	}
}

/* The sum has a series of its own, which is there at 0, so that rate() sees the first failure. */
static void put_failures(struct writer *writer)
{
	begin_family(writer, "ntap_flights_failed_total", "counter",
		     "Completed flights that failed, of those that the profile's filter let in.");
	EACH (profile, writer->report->profiles)
		if (profile->counts_failures)
			put_carried(writer, writer->profile_labels.items[profile_index],
				    failed_count(profile));
	begin_family(writer, "ntap_flights_failed_by_reason_total", "counter",
		     "Failed flights, by the value of the field that says why.");
	EACH (profile, writer->report->profiles)
		EACH (failure, profile->failures)
			put_carried(writer,
				    labels_add_reason(writer->arena,
						      writer->profile_labels.items[profile_index],
						      failure->why),
				    failure->count);
}

struct cause_sums {
	uint64_t count, lost_ns, waiting;
};

/* Of all its variants, and not only of those that are now large enough to be a report's findings.
 */
static struct cause_sums sums_of_cause(const struct report_profile *profile, const char *cause)
{
	struct cause_sums sums = { 0 };

	EACH (finding, profile->findings) {
		if (!same(finding->cause, cause))
			continue;
		sums.count += finding->count;
		sums.lost_ns += finding->lost_ns;
	}
	EACH (finding, profile->waits)
		sums.waiting += same(finding->cause, cause) ? finding->waiting : 0;
	return sums;
}

/* Each cause that is looked for is there at 0, so that rate() sees its first delay. */
static void put_causes(struct writer *writer)
{
	static const struct {
		const char *name, *type, *help;
		size_t offset;
	} families[] = {
		{ "ntap_cause_lost_seconds_total", "counter",
		  "Time that ended flights lost to a cause. No moment is in two causes.",
		  offsetof(struct cause_sums, lost_ns) },
		{ "ntap_cause_flights_total", "counter", "Ended flights that lost time to a cause.",
		  offsetof(struct cause_sums, count) },
		{ "ntap_cause_stuck_flights", "gauge",
		  "Stuck flights that have lost time to a cause.",
		  offsetof(struct cause_sums, waiting) },
	};
	struct arena *arena = writer->arena;

	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		begin_family(writer, families[i].name, families[i].type, families[i].help);
		EACH (profile, writer->report->profiles) {
			EACH (cause, profile->causes) {
				struct cause_sums sums = sums_of_cause(profile, cause);
				const char *labels = labels_add(
					arena, writer->profile_labels.items[profile_index], "cause",
					cause);
				uint64_t value =
					carry(writer, labels,
					      *(uint64_t *)((char *)&sums + families[i].offset));

				text_printf(writer->page, "%s{%s} %s\n", writer->family, labels,
					    strstr(writer->family, "_seconds")
						    ? seconds(arena, value)
						    : DIGITS(value));
			}
		}
	}
}

#define OF_PROFILE(member) offsetof(struct report_profile, member)

static const struct profile_count {
	const char *name;
	size_t offset;
	const char *help;
	const char *reason; /* a label; those of one name follow each other */
} profile_counts[] = {
	{ "ntap_flights_started_total", OF_PROFILE(counts.started),
	  .help = "Flights that started." },
	{ "ntap_flights_completed_total", OF_PROFILE(counts.completed),
	  .help = "Flights that ended, the filtered among them." },
	{ "ntap_flights_filtered_total", OF_PROFILE(counts.filtered),
	  .help = "Completed flights that the profile's filter left out." },
	{ "ntap_flights_dropped_total", OF_PROFILE(counts.dropped),
	  .help = "Flights that found no room; raise --max-flights." },
	{ "ntap_flights_incomplete_total", OF_PROFILE(counts.missed_mark),
	  "Flights that started but could not be measured.", "missed_mark" },
	{ "ntap_flights_incomplete_total", OF_PROFILE(counts.restarted), .reason = "restarted" },
	{ "ntap_flights_incomplete_total", OF_PROFILE(counts.timed_out), .reason = "timed_out" },
	{ "ntap_flights_revived_total", OF_PROFILE(counts.revived),
	  .help = "Flights that ended after they had been counted as timed out." },
	{ "ntap_flights_aborted_total", OF_PROFILE(counts.aborted),
	  .help = "Flights that an abort mark completed early." },
	{ "ntap_flights_clamped_total", OF_PROFILE(counts.clamped),
	  .help = "Flights with a mark out of order, which was moved." },
	{ "ntap_flights_untimed_total", OF_PROFILE(counts.untimed),
	  .help = "Flights with no start time, which were timed from the probe." },
	{ "ntap_flights_unsampled_total", OF_PROFILE(counts.unsampled),
	  .help = "Flights that --sample passed over; not among the started." },
	{ "ntap_flights_in_flight", OF_PROFILE(counts.in_flight),
	  .help = "Flights that have started, and have neither ended nor timed out." },
	{ "ntap_flights_found", OF_PROFILE(counts.found),
	  .help = "Flights now in flight whose start ntap did not see." },
	{ "ntap_flights_overdue", OF_PROFILE(counts.overdue),
	  .help = "Flights that have timed out, and are still waited for." },
	{ "ntap_flights_stuck", OF_PROFILE(stuck_count),
	  .help = "Flights that have been waited for a second or more, the overdue too." },
	{ "ntap_sample_one_in", OF_PROFILE(sample),
	  .help = "The N of --sample. No count is scaled by it." },
};

static void put_profile_count(struct writer *writer, const struct profile_count *count)
{
	if (count->help)
		begin_family(writer, count->name,
			     strstr(count->name, "_total") ? "counter" : "gauge", count->help);
	EACH (profile, writer->report->profiles) {
		const char *labels = writer->profile_labels.items[profile_index];

		put_carried(writer,
			    count->reason
				    ? labels_add(writer->arena, labels, "reason", count->reason)
				    : labels,
			    *(const uint64_t *)((const char *)profile + count->offset));
	}
}

static const char *labels_of_stage(struct writer *writer, size_t profile,
				   const struct report_stage *stage)
{
	return labels_add(writer->arena, writer->profile_labels.items[profile], "stage",
			  stage->name);
}

static void put_waiting(struct writer *writer)
{
	begin_family(writer, "ntap_stage_waiting_flights", "gauge",
		     "Flights that are now in a stage.");
	EACH (profile, writer->report->profiles)
		EACH (stage, profile->stages)
			put_count(writer, labels_of_stage(writer, profile_index, stage),
				  stage->waiting);
	begin_family(writer, "ntap_stage_oldest_flight_seconds", "gauge",
		     "The age of the oldest flight now in a stage; 0 if there is none.");
	EACH (profile, writer->report->profiles)
		EACH (stage, profile->stages)
			text_printf(writer->page, "%s{%s} %s\n", writer->family,
				    labels_of_stage(writer, profile_index, stage),
				    seconds(writer->arena, stage->oldest_ns));
}

/*
 * A report's count can fall, as that of groups which came late, but a counter may not. A hook that
 * an earlier run missed is no loss to this one.
 */
static void put_losses(struct writer *writer)
{
	begin_family(writer, "ntap_losses_total", "counter",
		     "What the probes could not do, outside any one profile.");
	EACH (kind, writer->exposition->loss_kinds) {
		uint64_t count = 0, *served = &writer->exposition->losses[kind_index];

		EACH (loss, writer->report->losses)
			count += same(loss->kind, kind) ? loss->count : 0;
		*served = count > *served ? count : *served;

		const char *labels = labels_add(writer->arena, "", "kind", kind);

		put_count(writer, labels,
			  same(kind, "missing_hook") ? *served : carry(writer, labels, *served));
	}
}

static void put_run(struct writer *writer)
{
	begin_family(writer, "ntap_build_info", "gauge", "Always 1; its label has ntap's version.");
	put_count(writer, labels_add(writer->arena, "", "version", ntap_version), 1);
	begin_family(writer, "ntap_start_time_seconds", "gauge",
		     "When the counting began, since 1970.");
	text_printf(writer->page, "%s %s\n", writer->family,
		    seconds(writer->arena, writer->exposition->start_unix_ns));
	begin_family(writer, "ntap_restarts_total", "counter",
		     "Times that the probes were replaced, to pick up a module or a program.");
	put_count(writer, "", writer->exposition->restarts);
	if (!writer->report->counts_incidents)
		return;
	begin_family(writer, "ntap_incidents_total", "counter",
		     "Incidents that have set the flight recorder off.");
	put_count(writer, "", writer->report->incidents);
}

struct exposition *exposition_new(name_list loss_kinds, size_t most_groups)
{
	struct arena *arena = arena_new();
	struct exposition *exposition = NEW(arena, struct exposition, arena, loss_kinds,
					    arena_alloc(arena, loss_kinds.count * sizeof(uint64_t)),
					    .most_groups = most_groups);

	for (size_t bound = 0; bound < BOUNDS; bound++)
		exposition->bounds[bound] = seconds(arena, bound_ns(bound));
	return exposition;
}

void exposition_free(struct exposition *exposition)
{
	if (!exposition)
		return;
	EACH (set, exposition->profiles)
		series_set_free(set);
	arena_free(exposition->arena);
}

void exposition_begin_anew(struct exposition *exposition)
{
	EACH (set, exposition->profiles)
		series_set_begin_anew(set);
	EACH (tally, exposition->tallies)
		exposition->tallies.items[tally_index] =
			(struct tally){ .earlier = tally.earlier + tally.latest };
	for (size_t i = 0; i < exposition->loss_kinds.count; i++)
		exposition->losses[i] = 0;
	exposition->restarts++;
}

void exposition_write(struct exposition *exposition, struct text *page, const struct report *report)
{
	struct writer writer = { exposition, page, arena_new(), .report = report };

	exposition->start_unix_ns = exposition->start_unix_ns ?: report->start_unix_ns;
	EACH (profile, report->profiles) {
		const char *labels = labels_of_profile(writer.arena, report, profile_index);

		if (!TABLE_FIND(exposition->profiles, text_key(labels)))
			*TABLE_PUT(exposition->arena, exposition->profiles,
				   text_key(arena_strdup(exposition->arena, labels))) =
				series_set_new(report_rows(profile), exposition->most_groups);
		series_set_update(TABLE_GET(exposition->profiles, text_key(labels)), profile,
				  labels);
		PUSH(writer.arena, writer.profile_labels, labels);
	}
	put_run(&writer);
	for (size_t i = 0; i < ARRAY_SIZE(profile_counts); i++)
		put_profile_count(&writer, &profile_counts[i]);
	put_failures(&writer);
	put_causes(&writer);
	put_waiting(&writer);
	put_losses(&writer);
	put_groups(&writer);
	arena_free(writer.arena);
}

size_t exposition_series_per_group(size_t rows)
{
	size_t per_histogram = BOUNDS + 3; /* with +Inf, the sum and the count */

	return (rows + 1) * per_histogram + 2; /* with the bytes and the failed */
}
