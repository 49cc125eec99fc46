/*
 * Gives each group of a profile a number, and so a block of histograms.
 *
 * The first groups to appear take the numbers. The flights of later ones are *spilled*: copied
 * whole for the runtime to count, which also gives a busy one the number of a quiet one. Only a
 * flight that finds no room there either goes to `other` here.
 */
#pragma once

#include "runtime/bpf/slowest.h"

NTAP_TABLE(ntap_extras, sizeof(struct ntap_extras));

/* Asks the runtime for a drain. */
struct {
	int (*type)[BPF_RINGBUF];
	int (*max_entries)[1]; /* the loader sets it */
} ntap_doorbell SEC(".maps");

#define NTAP_OTHER_GROUP 0xffffffffU

/*
 * Writes a new group's key where the runtime can read it. Two CPUs may both number it; the runtime
 * merges groups whose keys are equal.
 */
NTAP_INLINE u32 ntap_number_group(u32 profile, void *numbers, void *keys, const u64 *key, u32 words)
{
	const u32 *known = bpf_map_lookup_elem(numbers, key);

	if (known)
		return *known;

	u32 most = ntap_config.profiles[profile].groups - NTAP_SPARE_GROUPS;

	if (NTAP_ONCE(ntap_state.groups_used[profile]) >= most)
		return NTAP_OTHER_GROUP;

	u32 group = __sync_fetch_and_add(&ntap_state.groups_used[profile], 1);
	u64 *copy = group < most ? ntap_element(keys, group) : NULL;

	if (!copy)
		return NTAP_OTHER_GROUP;
	bpf_probe_read_kernel(copy, words * 8, (long)key);
	bpf_map_update_elem(numbers, key, &group, BPF_NOEXIST);
	return group;
}

NTAP_INLINE bool ntap_is_same_key(const u64 *first, const u64 *second, u32 words)
{
	u64 difference = 0;

	NTAP_UNROLL
	for (u32 i = 0; i < words; i++)
		difference |= first[i] ^ second[i];
	return !difference;
}

/*
 * Tries the number that a like key had last, which spares the hash map. The runtime clears a bank's
 * recent groups as it drains it, and so before it gives a number that it took back to another key.
 */
NTAP_INLINE u32 ntap_group(u32 profile, u32 bank, void *numbers, void *keys, const u64 *key,
			   u32 words)
{
	struct ntap_extras *extras = ntap_element(&ntap_extras, 2 * profile + bank);
	u64 hash = 0;

	if (!extras || words > NTAP_UNROLLED_WORDS)
		return ntap_number_group(profile, numbers, keys, key, words);
	NTAP_UNROLL
	for (u32 i = 0; i < words; i++)
		hash = (hash + key[i]) * 0x9e3779b97f4a7c15ULL;

	volatile u32 *recent = &extras->recent_groups[(hash >> 56) % NTAP_RECENT_GROUPS];
	u32 group = *recent - 1;
	const u64 *its_key = ntap_element(keys, group);

	if (its_key && ntap_is_same_key(its_key, key, words))
		return group;
	group = ntap_number_group(profile, numbers, keys, key, words);
	*recent = group + 1;
	return group;
}

/* Returns a place among the bank's spilled flights, or -1. */
NTAP_SHARED int ntap_spill_take(u32 profile, u32 bank)
{
	struct ntap_extras *extras = ntap_element(&ntap_extras, 2 * profile + bank);

	if (!extras || NTAP_ONCE(extras->spilled) >= NTAP_SPILLS)
		return -1;

	u64 spill = __sync_fetch_and_add(&extras->spilled, 1);

	if (spill == NTAP_SPILLS / 2)
		bpf_ringbuf_output(&ntap_doorbell, &spill, sizeof(spill), 0);
	return spill < NTAP_SPILLS ? (int)spill : -1;
}

NTAP_INLINE bool ntap_spill(u32 profile, u32 bank, void *slowest, const void *slot,
			    const volatile struct ntap_ending *ending,
			    const struct ntap_shape *shape)
{
	struct ntap_profile_config config = { .groups = ntap_config.profiles[profile].groups };
	int spill = ntap_spill_take(profile, bank);
	struct ntap_kept_flight *kept =
		spill < 0 ? NULL
			  : ntap_element(slowest,
					 ntap_spill_index(config, ntap_config.shards, bank, spill));

	if (kept)
		ntap_copy_flight(kept, slot, ending, shape);
	return kept;
}

/* Counts a failed flight by the value that says why. The first few values of a bank get in. */
NTAP_SHARED int ntap_count_reason(u32 profile, u32 bank, long why)
{
	struct ntap_extras *extras = ntap_element(&ntap_extras, 2 * profile + bank);
	u64 mark = why ^ NTAP_UNKNOWN;

#pragma nounroll
	for (u32 i = 0; extras && mark && i < NTAP_REASONS; i++) {
		struct ntap_reason *reason = &extras->reasons[i];
		u64 seen = __sync_val_compare_and_swap(&reason->why, 0, mark);

		if (!seen || seen == mark) {
			__sync_fetch_and_add(&reason->count, 1);
			break;
		}
	}
	return 0;
}
