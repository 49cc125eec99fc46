/*
 * Sums ended flights into histograms.
 *
 * Every histogram exists in two banks. Probes add to one while the runtime, having flipped the bank
 * and waited for running probes, reads and clears the other. So an interval's figures are exact,
 * its minimum and maximum too, and reading takes no system call that could hold up a probe.
 *
 * A row's sum is kept apart for each band of the flights' totals. That takes no more additions than
 * one sum would, and tells how the slowest flights differ from the usual ones.
 *
 * A flight makes two additions a row. Rather than lock each, it takes its CPU's shard for itself.
 * If that is taken it goes to shard 0, which is nobody's, and adds atomically, as it does in a
 * group that has no shards.
 */
#pragma once

#include "runtime/bpf/flight_stream.h"
#include "runtime/bpf/groups.h"

/* Each lost race means that another CPU raised it, so a few tries settle the matter. */
NTAP_INLINE void ntap_raise(u64 *record, u64 value)
{
#pragma nounroll
	for (int tries = 0; tries < 32; tries++) {
		u64 seen = NTAP_ONCE(*record);

		if (seen >= value || __sync_val_compare_and_swap(record, seen, value) == seen)
			break;
	}
}

#define ntap_accrue(sum, addend, is_own)                                                           \
	do {                                                                                       \
		if (is_own)                                                                        \
			*(sum) += (addend);                                                        \
		else                                                                               \
			__sync_fetch_and_add(sum, addend);                                         \
	} while (0)

/* Returns the bucket. */
NTAP_SHARED int ntap_histogram_add(u32 index, u64 ns, u32 is_own)
{
	struct ntap_histogram *histogram = ntap_element(&ntap_histograms, index);

	if (!histogram)
		return 0;

	u64 bucket = ntap_bucket(ns);

	/* The verifier cannot see the bound through the arithmetic. */
	asm volatile("if %0 < %1 goto +1; %0 = 0" : "+r"(bucket) : "i"(NTAP_BUCKETS));
	ntap_accrue(&histogram->buckets[bucket], 1, is_own);
	if (__builtin_expect(~ns > histogram->inverted_min_ns || ns > histogram->max_ns, 0)) {
		ntap_raise(&histogram->inverted_min_ns, ~ns);
		ntap_raise(&histogram->max_ns, ns);
	}
	return (int)bucket;
}

/* Returns twice the group's block, and 1 more if that is now the caller's own. */
NTAP_SHARED int ntap_block_take(u32 group, u32 bank, u32 first_histogram, u32 groups, u32 rows)
{
	struct ntap_profile_config config = { first_histogram, groups };
	u32 shards = ntap_config.shards;
	u32 common =
		ntap_banked_block(config, shards, bank,
				  group == NTAP_OTHER_GROUP ? 0 : ntap_first_block(shards, group));

	if (group >= NTAP_SHARDED_GROUPS)
		return (int)(2 * common);

	u32 own = common + 1 + bpf_get_smp_processor_id() % (shards - 1);
	struct ntap_histogram *total =
		ntap_element(&ntap_histograms, ntap_histogram_index(config, rows, own));

	/* Races with the shard's other CPUs, and with a handler that interrupts this one. */
	return (int)(total && !__sync_lock_test_and_set(&total->is_taken, 1) ? 2 * own + 1
									     : 2 * common);
}

NTAP_INLINE void ntap_add_times(u32 index, void *bands, u32 block, bool is_own,
				const volatile struct ntap_ending *ending, u32 rows)
{
	u32 band = ntap_band(ntap_histogram_add(index, ending->total_ns, is_own));
	u64 *sums_ns = ntap_element(bands, block * NTAP_BANDS + band);

	if (!sums_ns)
		return;
	NTAP_UNROLL
	for (u32 row = 0; row < rows; row++) {
		u64 ns = ending->rows_ns[row];

		if (ns == NTAP_NO_SAMPLE)
			continue;
		ntap_accrue(&sums_ns[row], ns, is_own);
		ntap_histogram_add(index + 1 + row, ns, is_own);
	}
}

NTAP_INLINE void ntap_keep_if_slowest(u32 profile, u32 index, void *slowest, u32 block,
				      const void *slot, const volatile struct ntap_ending *ending,
				      const struct ntap_shape *shape)
{
	u32 ranks = ntap_config.first_ranks[profile] + block;
	int way = ntap_rank_take(ranks, index, ending->total_ns);
	struct ntap_kept_flight *kept =
		way < 0 ? NULL : ntap_element(slowest, block * NTAP_WAYS + way);

	if (!kept)
		return;
	ntap_copy_flight(kept, slot, ending, shape);
	ntap_rank_release(ranks, way, ending->total_ns);
}

NTAP_INLINE void ntap_profile_add(u32 profile, u32 group, void *bands, void *slowest,
				  const void *slot, volatile struct ntap_ending *ending,
				  const struct ntap_shape *shape, struct ntap_hit *hit, long bytes)
{
	if (NTAP_HAS_CAUSES || ntap_is_recording())
		ending->profiles |= 1U << profile;
	if (group == NTAP_OTHER_GROUP &&
	    ntap_spill(profile, hit->bank, slowest, slot, ending, shape))
		return;

	struct ntap_profile_config config = { ntap_config.profiles[profile].first_histogram,
					      ntap_config.profiles[profile].groups };
	u32 taken = ntap_block_take(group, hit->bank, config.first_histogram, config.groups,
				    shape->rows);
	u32 block = taken / 2, is_own = taken % 2;
	u32 index = ntap_histogram_index(config, shape->rows, block);
	struct ntap_histogram *total = ntap_element(&ntap_histograms, index);

	if (!total)
		return;

	/* These two only bound the time that rates are taken over, so a lost race does no harm. */
	if (!total->first_start_ns || ending->stamps[0] < total->first_start_ns)
		total->first_start_ns = ending->stamps[0];
	total->last_end_ns = hit->now_ns;
	if (ending->flags & FLIGHT_FAILED)
		ntap_accrue(&total->failed, 1, is_own);
	else if (bytes > 0)
		ntap_accrue(&total->bytes, bytes, is_own);
	if (ending->total_ns >= total->least_ranked_ns)
		ntap_keep_if_slowest(profile, index, slowest, block, slot, ending, shape);
	ntap_add_times(index, bands, block, is_own, ending, shape->rows);
	if (is_own)
		ntap_store_last(&total->is_taken, 0);
}
