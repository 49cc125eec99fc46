#include "runtime/run/profile/blocks.h"

#include "runtime/report/inquest.h"

bool blocks_open(struct blocks *blocks, struct object *object,
		 const struct manifest_pipeline *pipeline, size_t profile, struct error *error)
{
	*blocks = (struct blocks){
		pipeline,
		object->config.profiles[profile],
		object->config.shards,
		object->config.first_ranks[profile],
		object->config.unix_offset_ns,
		.has_own_table = object->traits->has_block_tables,
	};

	size_t bytes = sizeof(struct ntap_histogram);

	blocks->histograms =
		blocks->has_own_table
			? object_table(object, "blocks", profile,
				       (pipeline_rows(pipeline) + 1) * bytes, error)
			: object_table(object, "ntap_histograms", NO_NUMBER, bytes, error);
	if (!blocks->histograms || !object->traits->has_bands)
		return blocks->histograms;
	blocks->bands = object_table(object, "bands", profile, pipeline_rows(pipeline) * 8, error);
	blocks->ranks =
		object_table(object, "ntap_ranks", NO_NUMBER, sizeof(struct ntap_set), error);
	blocks->slowest =
		object_table(object, "slowest", profile,
			     sizeof(struct ntap_kept_flight) + slot_bytes(pipeline), error);
	if (object_map(object, "use", profile) &&
	    !(blocks->use =
		      object_table(object, "use", profile,
				   pipeline_rows(pipeline) * sizeof(struct ntap_tallies), error)))
		return false;
	return blocks->bands && blocks->ranks && blocks->slowest;
}

/* A block's first histogram is the total's, and its rows' follow. */
static struct ntap_histogram *histogram_at(const struct blocks *blocks, uint32_t block,
					   size_t place)
{
	if (blocks->has_own_table)
		return (struct ntap_histogram *)table_at(blocks->histograms, block) + place;

	size_t first = ntap_histogram_index(blocks->config, pipeline_rows(blocks->pipeline), block);

	return table_at(blocks->histograms, first + place);
}

static u64 *band_at(const struct blocks *blocks, uint32_t block, size_t band)
{
	return table_at(blocks->bands, (size_t)block * NTAP_BANDS + band);
}

bool block_is_empty(const struct blocks *blocks, uint32_t block)
{
	return !histogram_at(blocks, block, 0)->last_end_ns;
}

uint64_t block_count(const struct blocks *blocks, uint32_t block)
{
	const struct ntap_histogram *total = histogram_at(blocks, block, 0);
	uint64_t count = 0;

	for (size_t i = 0; i < NTAP_BUCKETS; i++)
		count += total->buckets[i];
	return count;
}

struct group_weight block_weight(const struct blocks *blocks, uint32_t block)
{
	const struct ntap_histogram *total = histogram_at(blocks, block, 0);
	uint64_t sum_ns = 0;

	if (!blocks->bands)
		return (struct group_weight){ .sum_ns = total->sum_ns };
	for (size_t band = 0; band < NTAP_BANDS; band++)
		for (size_t stage = 0; stage < blocks->pipeline->stages.count; stage++)
			sum_ns += band_at(blocks, block, band)[stage];
	return (struct group_weight){ total->failed > 0, sum_ns };
}

static void add_histogram(const struct blocks *blocks, struct histogram *into,
			  const struct ntap_histogram *from)
{
	struct histogram wide = { .sum_ns = blocks->bands ? 0 : from->sum_ns,
				  .min_ns = ~from->inverted_min_ns,
				  .max_ns = from->max_ns };

	for (size_t i = 0; i < NTAP_BUCKETS; i++) {
		wide.buckets[i] = from->buckets[i];
		wide.count += from->buckets[i];
	}
	histogram_merge(into, &wide);
}

/* The histograms' sums come from these too. */
static void add_bands(const struct blocks *blocks, uint32_t block, struct report_group *group)
{
	size_t rows = pipeline_rows(blocks->pipeline);

	for (size_t band = 0; band < NTAP_BANDS; band++) {
		const u64 *sums_ns = band_at(blocks, block, band);

		for (size_t row = 0; row < rows; row++) {
			if (!sums_ns[row]) /* which leaves most pages untouched */
				continue;
			group->sums_by_total_ns[band * rows + row] += sums_ns[row];
			group->stages[row].sum_ns += sums_ns[row];
			if (row < blocks->pipeline->stages.count)
				group->total.sum_ns += sums_ns[row];
		}
	}
}

static void rank(const struct blocks *blocks, const struct flight *flight, struct arena *arena,
		 struct report_group *group)
{
	uint64_t rows_ns[NTAP_MAX_ROWS];

	if (!group_would_rank(group, flight_measure(blocks->pipeline, flight->stamps_ns, rows_ns)))
		return;

	struct report_flight *slow =
		flight_report(arena, blocks->pipeline, flight, blocks->unix_offset_ns);

	slow->delays =
		delays_copy(arena, inquiry_delays(blocks->inquiry, blocks->pipeline, flight));
	group_rank(arena, group, slow);
}

static void add_slowest(const struct blocks *blocks, uint32_t block, struct arena *arena,
			struct report_group *group)
{
	const struct ntap_set *ranks = table_at(blocks->ranks, blocks->first_ranks + block);

	for (size_t way = 0; way < NTAP_WAYS; way++) {
		if (!ranks->words[way])
			continue;

		struct flight flight =
			kept_flight(blocks->pipeline,
				    table_at(blocks->slowest, (size_t)block * NTAP_WAYS + way));

		rank(blocks, &flight, arena, group);
	}
}

void block_add(const struct blocks *blocks, uint32_t block, struct store *store,
	       struct report_group *group)
{
	const struct ntap_histogram *total = histogram_at(blocks, block, 0);

	store_note_activity(store, (int64_t)total->first_start_ns, (int64_t)total->last_end_ns);
	group->bytes += total->bytes;
	add_histogram(blocks, &group->total, total);
	for (size_t row = 0; row < pipeline_rows(blocks->pipeline); row++)
		add_histogram(blocks, &group->stages[row], histogram_at(blocks, block, 1 + row));
	if (!blocks->bands) {
		group->sums_by_total_ns = NULL;
		return;
	}
	group->failed += total->failed;
	if (blocks->use)
		group_add_use(group, pipeline_rows(blocks->pipeline), table_at(blocks->use, block));
	add_bands(blocks, block, group);
	add_slowest(blocks, block, store->arena, group);
}

void block_clear(const struct blocks *blocks, uint32_t block)
{
	size_t rows = pipeline_rows(blocks->pipeline);

	for (size_t place = 0; place <= rows; place++)
		memset(histogram_at(blocks, block, place), 0, sizeof(struct ntap_histogram));
	if (!blocks->bands)
		return;
	for (size_t band = 0; band < NTAP_BANDS; band++)
		memset(band_at(blocks, block, band), 0, rows * sizeof(u64));
	if (blocks->use)
		memset(table_at(blocks->use, block), 0, blocks->use->stride);
	memset(table_at(blocks->ranks, blocks->first_ranks + block), 0, sizeof(struct ntap_set));
}

void spilled_flight_add(const struct blocks *blocks, const struct ntap_kept_flight *kept,
			struct store *store, struct report_group *group)
{
	const struct manifest_pipeline *pipeline = blocks->pipeline;
	struct flight flight = kept_flight(pipeline, kept);
	uint64_t rows_ns[NTAP_MAX_ROWS], start_ns = flight.stamps_ns[0];
	uint64_t total_ns = flight_measure(pipeline, flight.stamps_ns, rows_ns);

	store_note_activity(store, (int64_t)start_ns, (int64_t)(start_ns + total_ns));
	group_add(group, pipeline_rows(pipeline), total_ns, rows_ns);
	if (flight.flags & FLIGHT_FAILED)
		group->failed++;
	else if (pipeline->has_bytes && flight.fields[pipeline->bytes_field].number > 0)
		group->bytes += flight.fields[pipeline->bytes_field].number;
	rank(blocks, &flight, store->arena, group);
}
