/*
 * Each increment is read twice: as a trial, with NULL for all that it would add to, and then in
 * earnest. So one that makes no sense leaves no trace, and one that does costs only its own size.
 */
#include <stdlib.h>

#include "runtime/base/hash_table.h"
#include "runtime/record/batch.h"
#include "runtime/record/blocks.h"
#include "runtime/record/causes.h"
#include "runtime/record/standing.h"
#include "runtime/record/totals.h"
#include "runtime/report/group.h"

enum {
	GROUPS_BUDGET_BYTES = 96 << 20, /* past it, new groups are counted as `other` */
	MAX_REASONS = 256,		/* for failing, in one profile */
};

/* Far more than any run can count, and few enough that no sum of counts wraps. */
#define MAX_SAMPLES (1ULL << 56)

/* It stays as bytes until the end, since most are soon overtaken. */
struct ranked_flight {
	uint64_t total_ns;
	struct text bytes;
};

struct summed_group {
	struct report_group *group;
	struct ranked_flight slowest[REPORT_MAX_SLOWEST];
};

struct summed_profile {
	const struct manifest_pipeline *shape;
	const number_list *by;
	struct report_counts counts;
	uint64_t first_start_ns, last_end_ns;
	TABLE(struct summed_group *) groups; /* by the bytes of their fields; none for `other` */
	finding_list findings;
	size_t reasons;
	struct {
		union flight_value why;
		uint64_t count;
	} failures[MAX_REASONS];
};

struct tally {
	struct arena *arena;
	const struct recording *recording;
	LIST(struct summed_profile *) profiles;
	size_t increments, group_bytes;
	uint64_t samples, start_ns, duration_ns;
	struct text unpacked, standing; /* the latest */
};

struct tally *tally_new(struct arena *arena, const struct recording *recording)
{
	const struct manifest *manifest = recording->manifest;
	struct tally *tally = NEW(arena, struct tally, .arena = arena, .recording = recording);

	EACH (profile, manifest->profiles)
		if (recording_has_pipeline(recording, profile->pipeline))
			PUSH(arena, tally->profiles,
			     NEW(arena, struct summed_profile, .by = &profile->by,
				 .shape = manifest->pipelines.items[profile->pipeline]));
	return tally;
}

/* Returns their sum. */
static uint64_t add_sparse(struct cursor *in, uint64_t *into, size_t count, uint64_t most)
{
	uint64_t sum = 0;

	for (size_t used = take_at_most(in, count), next = 0; used; used--, next++) {
		next += take_at_most(in, count);

		uint64_t value = take_at_most(in, most);

		if (!expect(in, next < count && value))
			return 0;
		sum += value;
		if (into)
			into[next] += value;
	}
	return sum;
}

static uint64_t add_histogram(struct tally *tally, struct cursor *in, struct histogram *into)
{
	uint64_t count = add_sparse(in, into ? into->buckets : NULL, NTAP_BUCKETS,
				    MAX_SAMPLES / NTAP_BUCKETS);

	if (!count)
		return 0;

	uint64_t sum_ns = take_number(in), min_ns = take_number(in);
	uint64_t max_ns = min_ns + take_at_most(in, UINT64_MAX - min_ns);

	if (!into) {
		tally->samples += count;
		return expect(in, tally->samples < MAX_SAMPLES) ? count : 0;
	}
	into->min_ns = into->count && into->min_ns < min_ns ? into->min_ns : min_ns;
	into->max_ns = into->max_ns > max_ns ? into->max_ns : max_ns;
	into->count += count;
	into->sum_ns += sum_ns;
	return count;
}

static bool key_is_sound(const struct summed_profile *profile, struct cursor key)
{
	if (!bytes_left(&key))
		return true;

	struct arena *arena = arena_new();
	report_field_list by = take_report_fields(&key, arena, profile->shape);

	expect(&key, by.count == profile->by->count && !bytes_left(&key));
	for (size_t i = 0; !key.is_bad && i < by.count; i++)
		expect(&key, by.items[i]->name ==
				     profile->shape->fields.items[profile->by->items[i]]->name);
	arena_free(arena);
	return !key.is_bad;
}

static struct summed_group *group_for(struct tally *tally, struct summed_profile *profile,
				      struct cursor key)
{
	size_t rows = pipeline_rows(profile->shape), size = bytes_left(&key);
	struct summed_group *sum = TABLE_GET(profile->groups, bytes_key(key.next, size));
	struct arena *arena = tally->arena;

	if (sum)
		return sum;
	if (size && tally->group_bytes > GROUPS_BUDGET_BYTES)
		return group_for(tally, profile, cursor_over(key.next, 0));
	sum = NEW(arena, struct summed_group, .group = group_new(arena, rows));
	*TABLE_PUT(arena, profile->groups, bytes_key(arena_copy(arena, key.next, size), size)) =
		sum;
	sum->group->is_other = !size;
	if (size)
		sum->group->by = take_report_fields(&key, arena, profile->shape);
	tally->group_bytes +=
		(rows + 1) * (sizeof(struct histogram) + NTAP_BANDS * sizeof(uint64_t));
	return sum;
}

static void rank_flight(struct summed_group *sum, struct cursor flight)
{
	struct ranked_flight *fastest = &sum->slowest[0];
	struct cursor peek = flight;
	uint64_t total_ns = take_number(&peek);

	for (size_t i = 1; i < REPORT_MAX_SLOWEST && fastest->bytes.length; i++)
		if (!sum->slowest[i].bytes.length || sum->slowest[i].total_ns < fastest->total_ns)
			fastest = &sum->slowest[i];
	if (fastest->bytes.length && total_ns <= fastest->total_ns)
		return;
	fastest->total_ns = total_ns;
	text_clear(&fastest->bytes);
	text_add(&fastest->bytes, flight.next, bytes_left(&flight));
}

/* Returns it without any bytes that follow what this version knows. */
static struct cursor take_sound_flight(struct cursor *in, const struct manifest_pipeline *shape)
{
	struct arena *arena = arena_new();
	struct cursor flight = take_section(in), rest = flight;

	take_slow_flight(&rest, arena, shape);
	expect(in, !rest.is_bad);
	flight.end = rest.next;
	arena_free(arena);
	return flight;
}

/* Returns the count of flights. */
static uint64_t add_figures(struct tally *tally, struct cursor *in, size_t rows,
			    struct report_group *into)
{
	uint64_t bytes = take_number(in);
	uint64_t count = add_histogram(tally, in, into ? &into->total : NULL);

	expect(in, count);
	for (size_t row = 0; row < rows; row++)
		expect(in, add_histogram(tally, in, into ? &into->stages[row] : NULL) <= count);
	if (!take_at_most(in, 1) && into)
		into->sums_by_total_ns = NULL;
	add_sparse(in, into ? into->sums_by_total_ns : NULL, NTAP_BANDS * rows, UINT64_MAX);

	uint64_t slow = take_at_most(in, count);

	add_sparse(in, into ? into->slow.rows_ns : NULL, rows, UINT64_MAX);
	if (into) {
		into->bytes += bytes;
		into->slow.count += slow;
	}
	return count;
}

static bool add_group(struct tally *tally, struct cursor in, struct summed_profile *profile,
		      bool is_trial)
{
	struct cursor key = take_section(&in);
	struct summed_group *sum = is_trial ? NULL : group_for(tally, profile, key);

	expect(&in, !is_trial || key_is_sound(profile, key));

	uint64_t flights =
		add_figures(tally, &in, pipeline_rows(profile->shape), sum ? sum->group : NULL);

	for (size_t count = take_at_most(&in, REPORT_MAX_SLOWEST); count; count--) {
		struct cursor flight = take_sound_flight(&in, profile->shape);

		if (sum)
			rank_flight(sum, flight);
	}

	uint64_t failed = take_added(&in, flights);

	if (sum)
		sum->group->failed += failed;
	return !in.is_bad;
}

static void add_counts(const struct tally *tally, struct cursor *in, struct summed_profile *into)
{
	struct summed_profile scratch;
	struct cursor counted = take_section(in);

	if (!into)
		into = memset(&scratch, 0, offsetof(struct summed_profile, groups));

	uint64_t *counts[] = SUMMED_COUNTS(into->counts);
	uint64_t carried_in = take_number(in), first_ns = take_number(in),
		 last_ns = take_number(in);

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		*counts[i] += take_number(&counted);
	into->counts.revived += take_added(&counted, UINT64_MAX);
	expect(in, !counted.is_bad);
	if (!tally->increments)
		into->counts.carried_in = carried_in;
	if (last_ns && (!into->last_end_ns || first_ns < into->first_start_ns))
		into->first_start_ns = first_ns;
	if (last_ns > into->last_end_ns)
		into->last_end_ns = last_ns;
}

static void add_failures(struct cursor *in, struct summed_profile *profile, bool is_trial)
{
	const struct manifest_pipeline *shape = profile->shape;

	for (size_t left = take_added(in, shape->why_failed.count * MAX_REASONS); left; left--) {
		union flight_value why = { (int64_t)unfold_sign(take_number(in)) };
		uint64_t count = take_at_most(in, MAX_SAMPLES);
		size_t place = 0;

		while (place < profile->reasons &&
		       profile->failures[place].why.number != why.number)
			place++;
		if (is_trial || place == MAX_REASONS)
			continue;
		profile->reasons += place == profile->reasons;
		profile->failures[place].why = why;
		profile->failures[place].count += count;
	}
}

static void add_findings(struct tally *tally, struct cursor *in, struct summed_profile *profile,
			 bool is_trial)
{
	struct arena *arena = arena_new();
	finding_list findings = take_findings(in, arena, profile->shape);

	if (!is_trial)
		findings_add_all(tally->arena, &profile->findings, findings);
	arena_free(arena);
}

static bool add_sums(struct tally *tally, struct cursor in, bool is_trial)
{
	EACH (profile, tally->profiles) {
		struct cursor sums = take_section(&in);

		add_counts(tally, &sums, is_trial ? NULL : profile);
		for (uint64_t groups = take_number(&sums); groups && !sums.is_bad; groups--)
			expect(&sums, add_group(tally, take_section(&sums), profile, is_trial));
		add_failures(&sums, profile, is_trial);
		add_findings(tally, &sums, profile, is_trial);
		expect(&in, !sums.is_bad);
	}
	return !in.is_bad;
}

static bool standing_is_sound(const struct tally *tally, struct cursor standing)
{
	struct arena *arena = arena_new();

	take_standing(&standing, arena, tally->recording);
	arena_free(arena);
	return !standing.is_bad;
}

void tally_add(struct tally *tally, struct packer *packer, struct cursor *in,
	       const struct selection *selection)
{
	uint64_t start_ns = take_at_most(in, STAMP_LIMIT_NS);
	uint64_t end_ns = start_ns + take_at_most(in, STAMP_LIMIT_NS - start_ns);

	if (in->is_bad || start_ns < selection->from_ns || end_ns > selection->to_ns)
		return;
	unpack_phrases(packer, in, &tally->unpacked, MAX_BLOCK_BYTES);

	struct cursor sums = cursor_over(tally->unpacked.bytes, tally->unpacked.length);
	struct cursor standing = take_section(&sums);

	if (!expect(in, standing_is_sound(tally, standing) && add_sums(tally, sums, true)))
		return;
	add_sums(tally, sums, false);
	text_clear(&tally->standing);
	text_add(&tally->standing, standing.next, bytes_left(&standing));
	if (!tally->increments++)
		tally->start_ns = start_ns;
	tally->duration_ns += end_ns - start_ns;
}

static struct report_group *finish_group(struct arena *arena, const struct manifest_pipeline *shape,
					 struct summed_group *sum)
{
	for (size_t i = 0; i < REPORT_MAX_SLOWEST; i++) {
		struct text *bytes = &sum->slowest[i].bytes;
		struct cursor flight = cursor_over(bytes->bytes, bytes->length);

		if (bytes->length)
			group_rank(arena, sum->group, take_slow_flight(&flight, arena, shape));
		text_free(bytes);
	}
	return sum->group;
}

/* From the first flight to the last, as in a live report; and no more than the time that was read.
 */
static uint64_t active_ns(const struct tally *tally, const struct summed_profile *sum)
{
	uint64_t first_ns =
		sum->first_start_ns > tally->start_ns ? sum->first_start_ns : tally->start_ns;
	uint64_t span_ns = sum->last_end_ns - first_ns;

	return sum->last_end_ns > first_ns && span_ns < tally->duration_ns ? span_ns
									   : tally->duration_ns;
}

static void finish_profile(const struct tally *tally, struct summed_profile *sum,
			   struct report_profile *profile)
{
	const struct manifest_pipeline *shape = sum->shape;

	sum->counts.in_flight = profile->counts.in_flight;
	sum->counts.found = profile->counts.found;
	sum->counts.overdue = profile->counts.overdue;
	sum->counts.carried_in += sum->counts.revived + sum->counts.found;
	profile->counts = sum->counts;
	profile->findings = sum->findings;
	profile->slower_than_ns = tally->recording->slower_than_ns;
	profile->first_start_ns = sum->first_start_ns;
	profile->last_end_ns = sum->last_end_ns;
	profile->active_ns = active_ns(tally, sum);
	EACH (group, sum->groups)
		PUSH(tally->arena, profile->groups, finish_group(tally->arena, shape, group));
	groups_sort(tally->arena, profile);
	for (size_t i = 0; i < sum->reasons; i++)
		report_add_failures(
			tally->arena, profile,
			flight_field_report(tally->arena,
					    shape->fields.items[shape->why_failed.items[0]],
					    sum->failures[i].why),
			sum->failures[i].count);
}

struct recorded_totals tally_finish(struct tally *tally)
{
	struct cursor standing = cursor_over(tally->standing.bytes, tally->standing.length);
	struct recorded_totals totals = { 0 };

	if (tally->increments) {
		totals = take_standing(&standing, tally->arena, tally->recording);
		totals.report->start_unix_ns = tally->start_ns + tally->recording->unix_offset_ns;
		totals.report->duration_ns = tally->duration_ns;
		EACH (sum, tally->profiles)
			finish_profile(tally, sum, totals.report->profiles.items[sum_index]);
	}
	text_free(&tally->unpacked);
	text_free(&tally->standing);
	return totals;
}
