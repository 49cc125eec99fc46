#include "runtime/profile/groups.h"

#include <stdlib.h>

#include "runtime/profile/flights.h"

/* What has been drained of one group. */
struct sums {
	uint64_t bytes;
	struct histogram histograms[]; /* the total's, then the stages' */
};

struct groups {
	const struct manifest_pipeline *pipeline;
	const struct manifest_profile *profile;
	struct ntap_profile_config config;
	uint32_t shards;
	const struct table *histograms, *keys;
	struct activity activity;
	struct sums *sums[]; /* by group, and then `other`; NULL while empty */
};

struct groups *groups_new(struct object *object, const struct manifest *manifest, size_t profile,
			  struct error *error)
{
	struct ntap_profile_config config = object->config.profiles[profile];
	struct groups *groups =
		xcalloc(1, sizeof(*groups) + (config.groups + 1UL) * sizeof(struct sums *));
	size_t key_words = 0;

	groups->profile = manifest->profiles.items[profile];
	groups->pipeline = manifest->pipelines.items[groups->profile->pipeline];
	groups->config = config;
	groups->shards = object->config.shards;
	EACH (field, groups->profile->by)
		key_words += width_words(groups->pipeline->fields.items[field]->width);
	groups->histograms = object_table(object, "ntap_histograms", NO_NUMBER,
					  sizeof(struct ntap_histogram), error);
	if (key_words)
		groups->keys = object_table(object, "keys", profile, key_words * 8, error);
	if (groups->histograms && (groups->keys || !key_words))
		return groups;
	groups_free(groups);
	return NULL;
}

void groups_free(struct groups *groups)
{
	for (size_t i = 0; groups && i <= groups->config.groups; i++)
		free(groups->sums[i]);
	free(groups);
}

static void move_histogram(struct histogram *into, struct ntap_histogram *from)
{
	struct histogram wide = { .sum_ns = from->sum_ns,
				  .min_ns = ~from->inverted_min_ns,
				  .max_ns = from->max_ns };

	for (size_t i = 0; i < NTAP_BUCKETS; i++) {
		wide.buckets[i] = from->buckets[i];
		wide.count += from->buckets[i];
	}
	histogram_merge(into, &wide);
	memset(from, 0, sizeof(*from));
}

static void drain_block(struct groups *groups, struct sums **sums, uint32_t bank, uint32_t block)
{
	size_t stages = groups->pipeline->stages.count;
	uint32_t index = ntap_histogram_index(groups->config, groups->shards, stages, bank, block);
	const struct ntap_histogram *total = table_at(groups->histograms, index);
	struct activity *activity = &groups->activity;

	if (!total->last_end_ns)
		return;
	if (!*sums)
		*sums = xcalloc(1, sizeof(**sums) + (stages + 1) * sizeof(struct histogram));
	if (!activity->first_ns || (int64_t)total->first_start_ns < activity->first_ns)
		activity->first_ns = (int64_t)total->first_start_ns;
	if ((int64_t)total->last_end_ns > activity->last_ns)
		activity->last_ns = (int64_t)total->last_end_ns;
	(*sums)->bytes += total->bytes;
	for (size_t i = 0; i <= stages; i++)
		move_histogram(&(*sums)->histograms[i], table_at(groups->histograms, index + i));
}

void groups_drain(struct groups *groups, uint32_t bank)
{
	drain_block(groups, &groups->sums[groups->config.groups], bank, 0);
	for (uint32_t group = 0; group < groups->config.groups; group++)
		for (uint32_t block = ntap_first_block(groups->shards, group);
		     block < ntap_first_block(groups->shards, group + 1); block++)
			drain_block(groups, &groups->sums[group], bank, block);
}

static struct report_group *report_group(const struct groups *groups, struct arena *arena,
					 size_t index)
{
	const struct sums *sums = groups->sums[index];
	size_t stages = groups->pipeline->stages.count;
	struct report_group *group = arena_alloc(arena, sizeof(*group));

	group->is_other = index == groups->config.groups;
	group->bytes = sums->bytes;
	group->total = sums->histograms[0];
	group->stages = arena_copy(arena, &sums->histograms[1], stages * sizeof(struct histogram));
	if (group->is_other || !groups->keys)
		return group;

	const u64 *key = table_at(groups->keys, index);

	EACH (by, groups->profile->by) {
		const struct manifest_field *field = groups->pipeline->fields.items[by];

		PUSH(arena, group->by, field_report(arena, field, key));
		key += width_words(field->width);
	}
	return group;
}

static int compare_groups(const void *first, const void *second)
{
	const struct report_group *a = *(struct report_group *const *)first;
	const struct report_group *b = *(struct report_group *const *)second;

	if (a->is_other || b->is_other)
		return a->is_other - b->is_other;
	EACH (left, a->by) {
		const struct report_field *right = b->by.items[left_index];
		int order = left->text ? strcmp(left->text, right->text)
				       : (left->number > right->number) -
						 (left->number < right->number);

		if (order)
			return order;
	}
	return 0;
}

/* Two CPUs that meet a new group at once each give it a number. */
static void merge_twins(struct report_profile *profile)
{
	struct report_group **sorted = profile->groups.items;
	size_t kept = 0;

	EACH (group, profile->groups) {
		if (!kept || compare_groups(&sorted[kept - 1], &group) != 0) {
			sorted[kept++] = group;
			continue;
		}
		sorted[kept - 1]->bytes += group->bytes;
		histogram_merge(&sorted[kept - 1]->total, &group->total);
		for (size_t i = 0; i < profile->stages.count; i++)
			histogram_merge(&sorted[kept - 1]->stages[i], &group->stages[i]);
	}
	profile->groups.count = kept;
}

struct activity groups_take(struct groups *groups, struct arena *arena,
			    struct report_profile *profile)
{
	struct activity activity = groups->activity;

	for (size_t i = 0; i <= groups->config.groups; i++) {
		if (groups->sums[i])
			PUSH(arena, profile->groups, report_group(groups, arena, i));
		free(groups->sums[i]);
		groups->sums[i] = NULL;
	}
	if (profile->groups.count)
		qsort(profile->groups.items, profile->groups.count, sizeof(struct report_group *),
		      compare_groups);
	merge_twins(profile);
	groups->activity = (struct activity){ 0 };
	return activity;
}
