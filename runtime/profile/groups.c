#include "runtime/profile/groups.h"

#include <stdlib.h>

#include "runtime/profile/flights.h"
#include "runtime/report/group.h"

/* What has been drained in one span. */
struct store {
	struct arena *arena; /* NULL if the span is not kept */
	struct activity activity;
	struct report_group **groups; /* by group, and then `other`; NULL while empty */
};

struct groups {
	const struct manifest_pipeline *pipeline;
	const struct manifest_profile *profile;
	struct ntap_profile_config config;
	uint32_t shards, first_ranks;
	int64_t unix_offset_ns;
	const struct table *histograms, *keys;
	const struct table *bands, *ranks, *slowest; /* NULL for a bundle of format 1 */
	struct store stores[SPANS];
};

static void store_afresh(struct groups *groups, enum time_span span)
{
	struct arena *arena = arena_new();
	size_t bytes = (groups->config.groups + 1UL) * sizeof(struct report_group *);

	arena_free(groups->stores[span].arena);
	groups->stores[span] = (struct store){ arena, .groups = arena_alloc(arena, bytes) };
}

static bool open_tail(struct groups *groups, struct object *object, size_t profile,
		      struct error *error)
{
	size_t kept_bytes = sizeof(struct ntap_kept_flight) + slot_bytes(groups->pipeline);

	groups->bands =
		object_table(object, "bands", profile, pipeline_rows(groups->pipeline) * 8, error);
	groups->ranks =
		object_table(object, "ntap_ranks", NO_NUMBER, sizeof(struct ntap_set), error);
	groups->slowest = object_table(object, "slowest", profile, kept_bytes, error);
	return groups->bands && groups->ranks && groups->slowest;
}

struct groups *groups_new(struct object *object, const struct manifest *manifest, size_t profile,
			  bool keeps_run, struct error *error)
{
	struct groups *groups = xcalloc(1, sizeof(*groups));
	size_t key_words = 0;

	groups->profile = manifest->profiles.items[profile];
	groups->pipeline = manifest->pipelines.items[groups->profile->pipeline];
	groups->config = object->config.profiles[profile];
	groups->shards = object->config.shards;
	groups->first_ranks = object->config.first_ranks[profile];
	groups->unix_offset_ns = object->config.unix_offset_ns;
	store_afresh(groups, SPAN_PERIOD);
	if (keeps_run)
		store_afresh(groups, SPAN_RUN);
	EACH (field, groups->profile->by)
		key_words += width_words(groups->pipeline->fields.items[field]->width);
	groups->histograms = object_table(object, "ntap_histograms", NO_NUMBER,
					  sizeof(struct ntap_histogram), error);
	if (key_words)
		groups->keys = object_table(object, "keys", profile, key_words * 8, error);
	if (groups->histograms && (groups->keys || !key_words) &&
	    (manifest->format == 1 || open_tail(groups, object, profile, error)))
		return groups;
	groups_free(groups);
	return NULL;
}

void groups_free(struct groups *groups)
{
	for (size_t span = 0; groups && span < SPANS; span++)
		arena_free(groups->stores[span].arena);
	free(groups);
}

static void add_histogram(struct histogram *into, const struct ntap_histogram *from)
{
	struct histogram wide = { .sum_ns = from->sum_ns,
				  .min_ns = ~from->inverted_min_ns,
				  .max_ns = from->max_ns };

	for (size_t i = 0; i < NTAP_BUCKETS; i++) {
		wide.buckets[i] = from->buckets[i];
		wide.count += from->buckets[i];
	}
	histogram_merge(into, &wide);
}

/* The histograms' sums come from these too. */
static void add_bands(const struct groups *groups, struct report_group *group, size_t block)
{
	size_t rows = pipeline_rows(groups->pipeline);

	for (size_t band = 0; band < NTAP_BANDS; band++) {
		const u64 *sums_ns = table_at(groups->bands, block * NTAP_BANDS + band);

		for (size_t row = 0; row < rows; row++) {
			if (!sums_ns[row]) /* which leaves most pages untouched */
				continue;
			group->sums_by_total_ns[band * rows + row] += sums_ns[row];
			group->stages[row].sum_ns += sums_ns[row];
			if (row < groups->pipeline->stages.count)
				group->total.sum_ns += sums_ns[row];
		}
	}
}

static void rank_kept(const struct groups *groups, struct arena *arena, struct report_group *group,
		      const struct ntap_kept_flight *kept)
{
	const struct manifest_pipeline *shape = groups->pipeline;
	struct flight flight = { .flags = kept->flags };
	uint64_t rows_ns[NTAP_MAX_ROWS];

	memcpy(flight.stamps_ns, kept->slot + shape->stamps_word, shape->stage_of_mark.count * 8);
	if (!group_would_rank(group, flight_measure(shape, flight.stamps_ns, rows_ns)))
		return;
	EACH (field, shape->fields)
		flight.fields[field_index] = field_value(field, kept->slot + field->word);
	group_rank(arena, group, flight_report(arena, shape, &flight, groups->unix_offset_ns));
}

static void add_slowest(const struct groups *groups, struct arena *arena,
			struct report_group *group, size_t block)
{
	const struct ntap_set *ranks = table_at(groups->ranks, groups->first_ranks + block);

	for (size_t way = 0; way < NTAP_WAYS; way++)
		if (ranks->words[way])
			rank_kept(groups, arena, group,
				  table_at(groups->slowest, block * NTAP_WAYS + way));
}

/* A block's first histogram is the total's, and its rows' follow. */
static struct ntap_histogram *histogram_at(const struct groups *groups, uint32_t block,
					   size_t place)
{
	return table_at(
		groups->histograms,
		ntap_histogram_index(groups->config, pipeline_rows(groups->pipeline), block) +
			place);
}

static void add_block(const struct groups *groups, struct store *store, size_t number,
		      uint32_t block)
{
	size_t rows = pipeline_rows(groups->pipeline);
	const struct ntap_histogram *total = histogram_at(groups, block, 0);
	struct activity *activity = &store->activity;

	if (!store->groups[number])
		store->groups[number] = group_new(store->arena, rows);

	struct report_group *group = store->groups[number];

	if (!activity->first_ns || (int64_t)total->first_start_ns < activity->first_ns)
		activity->first_ns = (int64_t)total->first_start_ns;
	if ((int64_t)total->last_end_ns > activity->last_ns)
		activity->last_ns = (int64_t)total->last_end_ns;
	group->bytes += total->bytes;
	add_histogram(&group->total, total);
	for (size_t row = 0; row < rows; row++)
		add_histogram(&group->stages[row], histogram_at(groups, block, 1 + row));
	if (groups->bands) {
		add_bands(groups, group, block);
		add_slowest(groups, store->arena, group, block);
	} else {
		group->sums_by_total_ns = NULL;
	}
}

static void clear_block(const struct groups *groups, uint32_t block)
{
	size_t rows = pipeline_rows(groups->pipeline);

	for (size_t place = 0; place <= rows; place++)
		memset(histogram_at(groups, block, place), 0, sizeof(struct ntap_histogram));
	if (!groups->bands)
		return;
	for (size_t band = 0; band < NTAP_BANDS; band++)
		memset(table_at(groups->bands, (size_t)block * NTAP_BANDS + band), 0,
		       rows * sizeof(u64));
	memset(table_at(groups->ranks, groups->first_ranks + block), 0, sizeof(struct ntap_set));
}

static void drain_block(struct groups *groups, size_t number, uint32_t bank, uint32_t block)
{
	uint32_t banked = ntap_banked_block(groups->config, groups->shards, bank, block);

	if (!histogram_at(groups, banked, 0)->last_end_ns)
		return;
	for (size_t span = 0; span < SPANS; span++)
		if (groups->stores[span].arena)
			add_block(groups, &groups->stores[span], number, banked);
	clear_block(groups, banked);
}

void groups_drain(struct groups *groups, uint32_t bank)
{
	drain_block(groups, groups->config.groups, bank, 0);
	for (uint32_t group = 0; group < groups->config.groups; group++)
		for (uint32_t block = ntap_first_block(groups->shards, group);
		     block < ntap_first_block(groups->shards, group + 1); block++)
			drain_block(groups, group, bank, block);
}

static struct report_group *report_group(const struct groups *groups, struct arena *arena,
					 const struct store *store, size_t number)
{
	struct report_group *group =
		group_copy(arena, store->groups[number], pipeline_rows(groups->pipeline));

	group->is_other = number == groups->config.groups;
	if (group->is_other || !groups->keys)
		return group;

	const u64 *key = table_at(groups->keys, number);

	EACH (by, groups->profile->by) {
		const struct manifest_field *field = groups->pipeline->fields.items[by];

		PUSH(arena, group->by, field_report(arena, field, key));
		key += width_words(field->width);
	}
	return group;
}

struct activity groups_report(struct groups *groups, enum time_span span, struct arena *arena,
			      struct report_profile *profile)
{
	const struct store *store = &groups->stores[span];
	struct activity activity = store->activity;

	for (size_t i = 0; i <= groups->config.groups; i++)
		if (store->groups[i])
			PUSH(arena, profile->groups, report_group(groups, arena, store, i));

	/* This also merges twins: two CPUs that meet a new group at once each give it a number. */
	groups_sort(arena, profile);
	if (span == SPAN_PERIOD)
		store_afresh(groups, span);
	return activity;
}
