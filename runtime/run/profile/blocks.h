/* A profile's blocks of histograms in the kernel's maps; runtime/bpf/profiles.h explains them. */
#pragma once

#include "runtime/run/profile/inquiry.h"
#include "runtime/run/profile/store.h"

struct blocks {
	const struct manifest_pipeline *pipeline;
	struct ntap_profile_config config;
	uint32_t shards, first_ranks;
	int64_t unix_offset_ns;
	bool has_own_table;
	const struct table *histograms; /* its blocks, or else every profile's histograms */
	const struct table *bands, *ranks, *slowest; /* NULL unless the bundle has_bands */
	const struct table *use;		     /* NULL unless it has_counters */
	struct inquiry *inquiry;
};

bool blocks_open(struct blocks *blocks, struct object *object,
		 const struct manifest_pipeline *pipeline, size_t profile, struct error *error);

/* Each of these takes a block by its number through both banks. */
bool block_is_empty(const struct blocks *blocks, uint32_t block);
uint64_t block_count(const struct blocks *blocks, uint32_t block);
struct group_weight block_weight(const struct blocks *blocks, uint32_t block);
void block_add(const struct blocks *blocks, uint32_t block, struct store *store,
	       struct report_group *group);
void block_clear(const struct blocks *blocks, uint32_t block);

/* Counts one flight that the kernel has not, as a block would have. */
void spilled_flight_add(const struct blocks *blocks, const struct ntap_kept_flight *kept,
			struct store *store, struct report_group *group);
