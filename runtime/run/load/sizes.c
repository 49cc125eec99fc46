#include "runtime/run/load/sizes.h"

#include <unistd.h>

#include "runtime/run/load/refusal.h"

enum {
	MAX_SHARDS = 16,
	HASH_ENTRY_BYTES = 64, /* the kernel's element header, and a bucket */
};

struct bpf_map *find_map(const struct bpf_object *bpf, const char *name, size_t number)
{
	char numbered[64];

	snprintf(numbered, sizeof(numbered), "%s_%zu", name, number);
	return bpf_object__find_map_by_name(bpf, number == NO_NUMBER ? name : numbered);
}

static uint32_t power_of_two_from(uint32_t least)
{
	uint32_t power = 1;

	while (power < least)
		power *= 2;
	return power;
}

static void resize(struct bpf_object *bpf, const char *name, size_t number, size_t entries)
{
	struct bpf_map *map = find_map(bpf, name, number);

	if (map)
		bpf_map__set_max_entries(map, entries ? entries : 1);
}

static void size_profiles(struct bpf_object *bpf, struct ntap_config *config,
			  const struct manifest *manifest, const bool *unit_runs,
			  const struct load_settings *settings)
{
	size_t histograms = 0, ranks = 0;

	EACH (profile, manifest->profiles) {
		const struct manifest_pipeline *pipeline =
			manifest->pipelines.items[profile->pipeline];
		struct ntap_profile_config *sizes = &config->profiles[profile_index];

		if (!unit_runs[pipeline->unit])
			continue;
		sizes->first_histogram = histograms;
		sizes->groups = profile->by.count ? settings->max_groups : 1;
		sizes->groups += profile->spills ? NTAP_SPARE_GROUPS : 0;
		config->first_ranks[profile_index] = ranks;

		size_t blocks = ntap_banked_block(*sizes, config->shards, 2, 0);

		resize(bpf, "groups", profile_index, sizes->groups);
		resize(bpf, "keys", profile_index, sizes->groups);
		resize(bpf, "blocks", profile_index, blocks);
		resize(bpf, "use", profile_index, blocks);
		resize(bpf, "bands", profile_index, blocks * NTAP_BANDS);
		resize(bpf, "slowest", profile_index,
		       ntap_spill_index(*sizes, config->shards, profile->spills ? 2 : 0, 0));
		histograms = ntap_histogram_index(*sizes, pipeline_rows(pipeline), blocks);
		ranks += blocks;
	}
	resize(bpf, "ntap_histograms", NO_NUMBER, histograms);
	resize(bpf, "ntap_ranks", NO_NUMBER, ranks);
	resize(bpf, "ntap_extras", NO_NUMBER, 2 * manifest->profiles.count);
	resize(bpf, "ntap_doorbell", NO_NUMBER, sysconf(_SC_PAGESIZE));
}

void size_maps(struct bpf_object *bpf, struct ntap_config *config, const struct manifest *manifest,
	       const bool *unit_runs, const struct load_settings *settings)
{
	size_t sets = power_of_two_from((settings->max_flights + NTAP_WAYS - 1) / NTAP_WAYS);
	size_t areas = (size_t)config->cpus * NTAP_SCRATCH_LEVELS;

	config->set_mask = sets - 1;
	config->shards =
		power_of_two_from(config->cpus < MAX_SHARDS ? config->cpus + 1 : MAX_SHARDS);
	resize(bpf, "ntap_scratch", NO_NUMBER, areas);
	resize(bpf, "ntap_perf_counters", NO_NUMBER,
	       ntap_perf_index(config->cpus, NTAP_FIRST_PERF_COUNTED));
	resize(bpf, "ntap_stacks", NO_NUMBER, settings->max_stacks);
	resize(bpf, "ntap_calls", NO_NUMBER, settings->max_flights);
	resize(bpf, "ntap_sets", NO_NUMBER, manifest->pipelines.count * sets);
	resize(bpf, "ntap_counters", NO_NUMBER,
	       ntap_counters_index(config->cpus, manifest->pipelines.count, 0, 0));
	resize(bpf, "ntap_flight_ring", NO_NUMBER,
	       settings->is_recording	    ? NTAP_RING_BYTES
	       : looks_for_causes(manifest) ? NTAP_SUSPECT_RING_BYTES
					    : sysconf(_SC_PAGESIZE));
	EACH (pipeline, manifest->pipelines) {
		if (!unit_runs[pipeline->unit])
			continue;
		resize(bpf, "flights", pipeline_index,
		       manifest->traits.keeps_slots_with_sets ? sets : sets * NTAP_WAYS);
		resize(bpf, "lanes", pipeline_index,
		       settings->is_recording || has_causes(pipeline) ? areas : 1);
	}
	size_profiles(bpf, config, manifest, unit_runs, settings);
}

static uint64_t entry_bytes(const struct bpf_map *map, uint32_t cpus)
{
	uint64_t key = (bpf_map__key_size(map) + 7ULL) & ~7ULL;
	uint64_t value = (bpf_map__value_size(map) + 7ULL) & ~7ULL;

	switch (bpf_map__type(map)) {
	case BPF_MAP_TYPE_RINGBUF:
		return 1;
	case BPF_MAP_TYPE_ARRAY:
		return value;
	case BPF_MAP_TYPE_PERCPU_ARRAY:
		return value * cpus;
	default:
		return HASH_ENTRY_BYTES + key + value;
	}
}

uint64_t maps_bytes(const struct bundle *bundle, uint32_t cpus, const bool *unit_runs,
		    const struct load_settings *settings)
{
	refusal_listen(false);

	struct bpf_object *bpf = bpf_object__open_mem(bundle->bytes, bundle->size, NULL);
	struct bpf_map *map;
	uint64_t bytes = 0;

	if (!bpf)
		return 0;
	size_maps(bpf, &(struct ntap_config){ .cpus = cpus }, bundle->manifest, unit_runs,
		  settings);
	bpf_object__for_each_map (map, bpf)
		bytes += entry_bytes(map, cpus) * bpf_map__max_entries(map);
	bpf_object__close(bpf);
	return bytes;
}
