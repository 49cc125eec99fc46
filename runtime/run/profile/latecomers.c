#include "runtime/run/profile/latecomers.h"

#include <bpf/bpf.h>
#include <stdlib.h>

/* Where all groups are alike, chance must not keep them changing places. */
enum {
	LEAST_FLIGHTS = 16,
	MARGIN = 4,
};

static struct latecomer *latecomer_of(struct arena *arena, latecomer_list *latecomers,
				      const void *key, size_t key_bytes)
{
	EACH (latecomer, *latecomers)
		if (memcmp(latecomer->key, key, key_bytes) == 0)
			return latecomer;
	PUSH(arena, *latecomers,
	     NEW(arena, struct latecomer, .key = arena_copy(arena, key, key_bytes)));
	return latecomers->items[latecomers->count - 1];
}

static void copy_key(const struct manifest_pipeline *pipeline,
		     const struct manifest_profile *profile, const u64 *slot, u64 *key)
{
	EACH (by, profile->by) {
		const struct manifest_field *field = pipeline->fields.items[by];

		key = mempcpy(key, slot + field->word, stored_words(field) * 8);
	}
}

static int compare_heaviest_first(const void *first, const void *second)
{
	const struct latecomer *const *a = first, *const *b = second;

	return compare_weights((*b)->weight, (*a)->weight);
}

latecomer_list latecomers_gather(struct arena *arena, const struct blocks *blocks,
				 const struct manifest_profile *profile, uint32_t bank,
				 size_t spilled)
{
	const struct manifest_pipeline *pipeline = blocks->pipeline;
	size_t key_bytes = group_key_bytes(pipeline, profile);
	u64 *key = arena_alloc(arena, key_bytes);
	latecomer_list latecomers = { 0 };

	for (uint32_t spill = 0; spill < spilled; spill++) {
		const struct ntap_kept_flight *kept =
			table_at(blocks->slowest,
				 ntap_spill_index(blocks->config, blocks->shards, bank, spill));
		uint64_t rows_ns[NTAP_MAX_ROWS];

		copy_key(pipeline, profile, kept->slot, key);

		struct latecomer *latecomer = latecomer_of(arena, &latecomers, key, key_bytes);

		latecomer->weight.has_failed |= kept->flags & FLIGHT_FAILED;
		latecomer->weight.sum_ns +=
			flight_measure(pipeline, kept_flight(pipeline, kept).stamps_ns, rows_ns);
		PUSH(arena, latecomer->flights, kept);
	}
	if (latecomers.count)
		qsort(latecomers.items, latecomers.count, sizeof(struct latecomer *),
		      compare_heaviest_first);
	return latecomers;
}

static uint32_t lightest_number(const struct numbering *numbering,
				const struct group_weight *weights)
{
	uint32_t lightest = 0;

	for (uint32_t number = 1; number < numbering->keys->count; number++)
		if (compare_weights(weights[number], weights[lightest]) < 0)
			lightest = number;
	return lightest;
}

/* A number whose key leads to another is a twin's, which no flight gets. */
static void take_back(const struct numbering *numbering, uint32_t number)
{
	const void *key = table_at(numbering->keys, number);
	uint32_t found;

	if (bpf_map_lookup_elem(numbering->map, key, &found) == 0 && found == number)
		bpf_map_delete_elem(numbering->map, key);
}

void latecomers_promote(struct numbering *numbering, latecomer_list latecomers, double scale,
			struct group_weight *weights)
{
	const struct group_weight off_limits = { true, UINT64_MAX };
	size_t promoted = 0;

	for (size_t i = 0; i < NTAP_SPARE_GROUPS; i++)
		weights[numbering->spares[i]] = off_limits;
	EACH (latecomer, latecomers) {
		struct group_weight claim = latecomer->weight;
		uint32_t lightest = lightest_number(numbering, weights);

		claim.sum_ns = (uint64_t)((double)claim.sum_ns * scale / MARGIN);
		if (promoted == NTAP_SPARE_GROUPS || compare_weights(claim, weights[lightest]) <= 0)
			break;

		uint32_t *spare = &numbering->spares[promoted];

		if (latecomer->flights.count < LEAST_FLIGHTS)
			continue;
		memcpy(table_at(numbering->keys, *spare), latecomer->key, numbering->key_bytes);
		if (bpf_map_update_elem(numbering->map, latecomer->key, spare, BPF_NOEXIST) != 0)
			continue;
		take_back(numbering, lightest);
		weights[lightest] = off_limits;
		*spare = lightest;
		promoted++;
	}
}
