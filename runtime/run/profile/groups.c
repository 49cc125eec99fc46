#include "runtime/run/profile/groups.h"

#include <stdlib.h>

#include "runtime/report/units.h"
#include "runtime/run/profile/latecomers.h"

struct groups {
	const struct manifest_profile *profile;
	const struct collector_settings *settings;
	struct blocks blocks;
	struct numbering numbering;  /* its keys are NULL for a profile with no fields */
	struct ntap_extras *extras;  /* of each bank; NULL unless the bundle has_extras */
	struct store *stores[SPANS]; /* NULL if the span is not kept */
	size_t most_late;	     /* in any one period */
};

/* Twice what is shown, so that the choice can wait for the report. */
static void store_afresh(struct groups *groups, enum time_span span)
{
	store_free(groups->stores[span]);
	groups->stores[span] = store_new(groups->blocks.pipeline, groups->profile,
					 2UL * groups->blocks.config.groups);
}

static bool open_numbering(struct groups *groups, struct object *object, size_t profile,
			   struct error *error)
{
	struct numbering *numbering = &groups->numbering;
	const struct bpf_map *map = object_map(object, "groups", profile);

	numbering->key_bytes = group_key_bytes(groups->blocks.pipeline, groups->profile);
	if (!numbering->key_bytes)
		return true;
	if (!map || bpf_map__key_size(map) != numbering->key_bytes)
		return fail(error, "the bundle is corrupt: its groups do not match its manifest");
	numbering->map = bpf_map__fd(map);
	for (uint32_t i = 0; i < NTAP_SPARE_GROUPS; i++)
		numbering->spares[i] = groups->blocks.config.groups - 1 - i;
	numbering->keys = object_table(object, "keys", profile, numbering->key_bytes, error);
	return numbering->keys;
}

static bool open_extras(struct groups *groups, struct object *object, size_t profile,
			struct error *error)
{
	if (!object->traits->has_extras)
		return true;

	const struct table *all =
		object_table(object, "ntap_extras", NO_NUMBER, sizeof(struct ntap_extras), error);

	groups->extras = all ? table_at(all, 2 * profile) : NULL;
	return all;
}

struct groups *groups_new(struct object *object, const struct manifest *manifest, size_t profile,
			  const struct collector_settings *settings, struct error *error)
{
	struct groups *groups = xcalloc(1, sizeof(*groups));

	groups->profile = manifest->profiles.items[profile];
	groups->settings = settings;
	if (!blocks_open(&groups->blocks, object,
			 manifest->pipelines.items[groups->profile->pipeline], profile, error) ||
	    !open_numbering(groups, object, profile, error) ||
	    !open_extras(groups, object, profile, error)) {
		groups_free(groups);
		return NULL;
	}
	groups->blocks.inquiry = settings->inquiry;
	store_afresh(groups, SPAN_PERIOD);
	if (settings->is_watched)
		store_afresh(groups, SPAN_RUN);
	return groups;
}

void groups_free(struct groups *groups)
{
	for (size_t span = 0; groups && span < SPANS; span++)
		store_free(groups->stores[span]);
	free(groups);
}

#define EACH_STORE(store, groups)                                                                  \
	for (struct store **next_ = (groups)->stores, *(store);                                    \
	     next_ < (groups)->stores + SPANS && ((store) = *next_); next_++)

static uint32_t banked(const struct groups *groups, uint32_t bank, uint32_t block)
{
	return ntap_banked_block(groups->blocks.config, groups->blocks.shards, bank, block);
}

/* Returns the weight of what the number's shards had. */
static struct group_weight drain_number(struct groups *groups, uint32_t bank, uint32_t number)
{
	const struct blocks *blocks = &groups->blocks;
	const void *key = groups->numbering.keys ? table_at(groups->numbering.keys, number) : "";
	uint32_t end = banked(groups, bank, ntap_first_block(blocks->shards, number + 1));
	struct group_weight all = { 0 };

	for (uint32_t block = banked(groups, bank, ntap_first_block(blocks->shards, number));
	     block < end; block++) {
		if (block_is_empty(blocks, block))
			continue;

		struct group_weight weight = block_weight(blocks, block);

		EACH_STORE (store, groups)
			block_add(blocks, block, store, store_group(store, key, weight, false));
		block_clear(blocks, block);
		all = add_weights(all, weight);
	}
	return all;
}

/* Returns how many flights it had. */
static uint64_t drain_other(struct groups *groups, uint32_t bank)
{
	uint32_t block = banked(groups, bank, 0);

	if (block_is_empty(&groups->blocks, block))
		return 0;

	uint64_t count = block_count(&groups->blocks, block);

	EACH_STORE (store, groups) {
		block_add(&groups->blocks, block, store, store_other(store));
		store->is_blind = true;
	}
	block_clear(&groups->blocks, block);
	return count;
}

static void add_latecomer(struct groups *groups, const struct latecomer *latecomer)
{
	EACH_STORE (store, groups) {
		struct report_group *group =
			store_group(store, latecomer->key, latecomer->weight, true);

		EACH (kept, latecomer->flights)
			spilled_flight_add(&groups->blocks, kept, store, group);
	}
}

static void add_reason(struct groups *groups, struct ntap_reason reason)
{
	const struct manifest_pipeline *pipeline = groups->blocks.pipeline;
	u64 why = reason.why ^ NTAP_UNKNOWN;

	EACH (field, pipeline->why_failed)
		EACH_STORE (store, groups)
			report_add_failures(
				store->arena, &store->failures,
				field_report(store->arena, pipeline->fields.items[field], &why),
				reason.count);
}

static void drain_extras(struct groups *groups, uint32_t bank, uint64_t unspilled,
			 struct group_weight *weights)
{
	struct ntap_extras *extras = &groups->extras[bank];
	size_t spilled = extras->spilled < NTAP_SPILLS ? extras->spilled : NTAP_SPILLS;

	if (spilled && groups->numbering.keys) {
		struct arena *arena = arena_new();
		latecomer_list latecomers =
			latecomers_gather(arena, &groups->blocks, groups->profile, bank, spilled);

		EACH (latecomer, latecomers)
			add_latecomer(groups, latecomer);
		latecomers_promote(&groups->numbering, latecomers,
				   (double)(spilled + unspilled) / (double)spilled, weights);
		arena_free(arena);
	}
	for (size_t i = 0; i < NTAP_REASONS && extras->reasons[i].count; i++)
		add_reason(groups, extras->reasons[i]);
	*extras = (struct ntap_extras){ 0 };
}

void groups_drain(struct groups *groups, uint32_t bank)
{
	uint32_t numbers = groups->blocks.config.groups;
	struct group_weight *weights = xcalloc(numbers, sizeof(*weights));
	uint64_t unspilled = drain_other(groups, bank);

	for (uint32_t number = 0; number < numbers; number++)
		weights[number] = drain_number(groups, bank, number);
	if (groups->extras)
		drain_extras(groups, bank, unspilled, weights);
	free(weights);
}

static void report_late(const struct groups *groups, size_t late, struct arena *arena,
			struct report *report)
{
	const struct manifest_pipeline *pipeline = groups->blocks.pipeline;
	const char *message = arena_printf(
		arena,
		"%s: %s came after %s others, and 'other' may have some of %s %s. Raise --max-groups.",
		pipeline->name, units_things(arena, late, "groups"),
		units_count(arena, groups->settings->load->max_groups), late == 1 ? "its" : "their",
		pipeline->flights_word);

	PUSH(arena, report->losses, NEW(arena, struct report_loss, "late_groups", late, message));
}

struct activity groups_report(struct groups *groups, enum time_span span, struct arena *arena,
			      struct report_profile *profile, struct report *report)
{
	const struct collector_settings *settings = groups->settings;
	const struct store *store = groups->stores[span];
	struct activity activity = store->activity;

	/* Whoever reads a recording chooses, and its losses are since its start. */
	size_t late = store_report(
		store,
		settings->load->is_recording ? store->room : (size_t)settings->load->max_groups,
		arena, profile);

	if (settings->load->is_recording)
		late = groups->most_late = late > groups->most_late ? late : groups->most_late;
	if (late)
		report_late(groups, late, arena, report);
	if (span == SPAN_PERIOD)
		store_afresh(groups, span);
	return activity;
}
