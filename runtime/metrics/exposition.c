#include "runtime/metrics/exposition.h"

#include <inttypes.h>

#include "runtime/base/clock.h"
#include "runtime/metrics/labels.h"
#include "runtime/version.h"

/*
 * The bounds of every histogram, on every machine and in every release, or they would not add up.
 * They are at the powers of two from 512 ns to 69 s. From 4 us to 1 s, two more split each octave
 * into three, so that no bound is more than 1.275 times the one before.
 */
enum {
	FIRST_POWER = 9,
	FIRST_FINE_POWER = 12,
	LAST_FINE_POWER = 30,
	LAST_POWER = 36,
	BOUNDS = LAST_POWER - FIRST_POWER + 1 + 2 * (LAST_FINE_POWER - FIRST_FINE_POWER),
};

struct bound {
	unsigned int bucket; /* the first of ntap's that lies above it */
	const char *seconds;
};

struct writer {
	struct text *page;
	struct arena *arena;
	const struct report *report;
	name_list profile_labels;
	struct bound bounds[BOUNDS];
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

static void find_bounds(struct writer *writer)
{
	static const unsigned int thirds[] = { 0, 8, 19 }; /* of an octave's 32 buckets */
	struct bound *bound = writer->bounds;

	for (unsigned int power = FIRST_POWER; power <= LAST_POWER; power++) {
		bool is_fine = power >= FIRST_FINE_POWER && power < LAST_FINE_POWER;

		for (size_t i = 0; i < (is_fine ? ARRAY_SIZE(thirds) : 1); i++, bound++) {
			bound->bucket = ntap_bucket(1ULL << power) + thirds[i];
			bound->seconds = seconds(writer->arena, ntap_bucket_floor(bound->bucket));
		}
	}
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

static void put_histogram(struct writer *writer, const char *labels, const struct histogram *times)
{
	const char *family = writer->family;
	unsigned int bucket = 0;
	uint64_t below = 0;

	for (const struct bound *bound = writer->bounds; bound < writer->bounds + BOUNDS; bound++) {
		while (bucket < bound->bucket)
			below += times->buckets[bucket++];
		text_printf(writer->page, "%s_bucket{%s,le=\"%s\"} %" PRIu64 "\n", family, labels,
			    bound->seconds, below);
	}
	text_printf(writer->page, "%s_bucket{%s,le=\"+Inf\"} %" PRIu64 "\n", family, labels,
		    times->count);
	text_printf(writer->page, "%s_sum{%s} %s\n", family, labels,
		    seconds(writer->arena, times->sum_ns));
	text_printf(writer->page, "%s_count{%s} %" PRIu64 "\n", family, labels, times->count);
}

typedef void group_writer(struct writer *writer, const char *labels,
			  const struct report_profile *profile, const struct report_group *group);

static void put_total(struct writer *writer, const char *labels,
		      const struct report_profile *profile, const struct report_group *group)
{
	(void)profile;
	put_histogram(writer, labels, &group->total);
}

static void put_stages(struct writer *writer, const char *labels,
		       const struct report_profile *profile, const struct report_group *group)
{
	EACH (stage, profile->stages)
		put_histogram(writer, labels_add(writer->arena, labels, "stage", stage->name),
			      &group->stages[stage_index]);
}

static void put_parts(struct writer *writer, const char *labels,
		      const struct report_profile *profile, const struct report_group *group)
{
	EACH (part, profile->parts) {
		const char *of_stage = labels_add(writer->arena, labels, "stage",
						  profile->stages.items[part->stage]->name);

		put_histogram(writer, labels_add(writer->arena, of_stage, "part", part->name),
			      &group->stages[profile->stages.count + part_index]);
	}
}

static void put_bytes(struct writer *writer, const char *labels,
		      const struct report_profile *profile, const struct report_group *group)
{
	if (profile->has_bytes)
		put_count(writer, labels, group->bytes);
}

static void put_groups(struct writer *writer)
{
	static const struct {
		const char *name, *type, *help;
		group_writer *put;
	} families[] = {
		{ "ntap_flight_duration_seconds", "histogram",
		  "Time from a flight's start to its end.", put_total },
		{ "ntap_stage_duration_seconds", "histogram",
		  "Time in a stage. A flight's stages add up to its duration.", put_stages },
		{ "ntap_part_duration_seconds", "histogram",
		  "Time in a part of a stage, which the stage includes.", put_parts },
		{ "ntap_flight_bytes_total", "counter", "Bytes that completed flights carried.",
		  put_bytes },
	};

	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		begin_family(writer, families[i].name, families[i].type, families[i].help);
		EACH (profile, writer->report->profiles)
			EACH (group, profile->groups)
				families[i].put(writer,
						labels_add_group(
							writer->arena,
							writer->profile_labels.items[profile_index],
							group),
						profile, group);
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
	{ "ntap_flights_aborted_total", OF_PROFILE(counts.aborted),
	  .help = "Flights that an abort mark completed early." },
	{ "ntap_flights_clamped_total", OF_PROFILE(counts.clamped),
	  .help = "Flights with a mark out of order, which was moved." },
	{ "ntap_flights_untimed_total", OF_PROFILE(counts.untimed),
	  .help = "Flights with no start time, which were timed from the probe." },
	{ "ntap_flights_unsampled_total", OF_PROFILE(counts.unsampled),
	  .help = "Flights that --sample passed over; not among the started." },
	{ "ntap_flights_in_flight", OF_PROFILE(counts.in_flight),
	  .help = "Flights that have started and not ended." },
	{ "ntap_flights_stuck", OF_PROFILE(stuck_count),
	  .help = "Flights that have been in flight for a second or more." },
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

		put_count(writer,
			  count->reason ? labels_add(writer->arena, labels, "reason", count->reason)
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

static void put_losses(struct writer *writer, name_list kinds)
{
	begin_family(writer, "ntap_losses_total", "counter",
		     "What the probes could not do, outside any one profile.");
	EACH (kind, kinds) {
		uint64_t count = 0;

		EACH (loss, writer->report->losses)
			count += same(loss->kind, kind) ? loss->count : 0;
		put_count(writer, labels_add(writer->arena, "", "kind", kind), count);
	}
}

static void put_run(struct writer *writer)
{
	begin_family(writer, "ntap_build_info", "gauge", "Always 1; its label has ntap's version.");
	put_count(writer, labels_add(writer->arena, "", "version", ntap_version), 1);
	begin_family(writer, "ntap_start_time_seconds", "gauge",
		     "When the counting began, since 1970.");
	text_printf(writer->page, "%s %s\n", writer->family,
		    seconds(writer->arena, writer->report->start_unix_ns));
}

void exposition_write(struct text *page, const struct report *report, name_list loss_kinds)
{
	struct writer writer = { .page = page, .arena = arena_new(), .report = report };

	find_bounds(&writer);
	for (size_t i = 0; i < report->profiles.count; i++)
		PUSH(writer.arena, writer.profile_labels,
		     labels_of_profile(writer.arena, report, i));
	put_run(&writer);
	for (size_t i = 0; i < ARRAY_SIZE(profile_counts); i++)
		put_profile_count(&writer, &profile_counts[i]);
	put_waiting(&writer);
	put_losses(&writer, loss_kinds);
	put_groups(&writer);
	arena_free(writer.arena);
}

size_t exposition_series_per_group(size_t rows)
{
	size_t per_histogram = BOUNDS + 3; /* with +Inf, the sum and the count */

	return (rows + 1) * per_histogram + 1;
}
