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

NTAP_SHARED int ntap_histogram_widen(struct ntap_histogram *histogram, u64 ns)
{
	if (histogram) {
		ntap_raise(&histogram->inverted_min_ns, ~ns);
		ntap_raise(&histogram->max_ns, ns);
	}
	return 0;
}

#define ntap_accrue(sum, addend, is_own)                                                           \
	do {                                                                                       \
		if (is_own)                                                                        \
			*(sum) += (addend);                                                        \
		else                                                                               \
			__sync_fetch_and_add(sum, addend);                                         \
	} while (0)

/* Returns the bucket, which the caller is to count. */
NTAP_INLINE u64 ntap_histogram_admit(struct ntap_histogram *histogram, u64 ns)
{
	if (__builtin_expect(~ns > histogram->inverted_min_ns || ns > histogram->max_ns, 0))
		ntap_histogram_widen(histogram, ns);

	u64 bucket = ntap_bucket(ns);

	/* The verifier cannot see the bound through the arithmetic. */
	asm volatile("if %0 < %1 goto +1; %0 = 0" : "+r"(bucket) : "i"(NTAP_BUCKETS));
	return bucket;
}

/* Its histograms begin with the total's. */
struct ntap_block {
	struct ntap_histogram *total;
	u64 number; /* through both banks */
	bool is_own;
};

NTAP_INLINE struct ntap_block ntap_block_take(u32 profile, void *blocks, u32 group, u32 bank)
{
	struct ntap_profile_config config = { .groups = ntap_config.profiles[profile].groups };
	u32 shards = ntap_config.shards;
	u32 common =
		ntap_banked_block(config, shards, bank,
				  group == NTAP_OTHER_GROUP ? 0 : ntap_first_block(shards, group));

	if (group < NTAP_SHARDED_GROUPS) {
		u32 own = common + 1 + bpf_get_smp_processor_id() % (shards - 1);
		struct ntap_histogram *total = ntap_element(blocks, own);

		/* Races with the shard's other CPUs, and with a handler that interrupts this one.
		 */
		if (total && !__sync_lock_test_and_set(&total->is_taken, 1))
			return (struct ntap_block){ total, own, true };
	}
	return (struct ntap_block){ ntap_element(blocks, common), common, false };
}

NTAP_INLINE void ntap_add_rows(struct ntap_histogram *histogram, u64 *sum_ns,
			       const volatile u64 *row_ns, u32 rows, bool is_own)
{
#pragma nounroll
	for (u64 left = rows; left; left--, histogram++, sum_ns++, row_ns++) {
		/* Or the optimiser would work each of them out anew from one index. */
		asm volatile("" : "+r"(left), "+r"(histogram), "+r"(sum_ns), "+r"(row_ns));

		u64 ns = *row_ns;

		if (ns == NTAP_NO_SAMPLE)
			continue;
		ntap_accrue(sum_ns, ns, is_own);
		ntap_accrue(&histogram->buckets[ntap_histogram_admit(histogram, ns)], 1, is_own);
	}
}

NTAP_INLINE void ntap_add_times(struct ntap_block block, void *bands,
				const volatile struct ntap_ending *ending, u32 rows)
{
	u64 bucket = ntap_histogram_admit(block.total, ending->total_ns);

	ntap_accrue(&block.total->buckets[bucket], 1, block.is_own);

	u64 *sums_ns = ntap_element(bands, block.number * NTAP_BANDS + ntap_band(bucket));

	if (sums_ns && block.is_own)
		ntap_add_rows(block.total + 1, sums_ns, ending->rows_ns, rows, true);
	else if (sums_ns)
		ntap_add_rows(block.total + 1, sums_ns, ending->rows_ns, rows, false);
}

NTAP_INLINE void ntap_keep_if_slowest(u32 profile, struct ntap_block block, void *slowest,
				      const void *slot, const volatile struct ntap_ending *ending,
				      const struct ntap_shape *shape)
{
	u32 ranks = ntap_config.first_ranks[profile] + block.number;
	int way = ntap_rank_take(ranks, block.total, ending->total_ns);
	struct ntap_kept_flight *kept =
		way < 0 ? NULL : ntap_element(slowest, block.number * NTAP_WAYS + way);

	if (!kept)
		return;
	ntap_copy_flight(kept, slot, ending, shape);
	ntap_rank_release(ranks, way, ending->total_ns);
}

/* Returns the number of the block that has the flight, or -1. */
NTAP_INLINE int ntap_profile_add(u32 profile, u32 group, void *blocks, void *bands, void *slowest,
				 const void *slot, volatile struct ntap_ending *ending,
				 const struct ntap_shape *shape, struct ntap_hit *hit, long bytes)
{
	if (NTAP_HAS_CAUSES || ntap_is_recording())
		ending->profiles |= 1U << profile;
	if (group == NTAP_OTHER_GROUP &&
	    ntap_spill(profile, hit->bank, slowest, slot, ending, shape))
		return -1;

	struct ntap_block block = ntap_block_take(profile, blocks, group, hit->bank);
	struct ntap_histogram *total = block.total;

	if (!total)
		return -1;

	/* These two only bound the time that rates are taken over, so a lost race does no harm. */
	if (!total->first_start_ns || ending->stamps[0] < total->first_start_ns)
		total->first_start_ns = ending->stamps[0];
	total->last_end_ns = hit->now_ns;
	if (ending->flags & FLIGHT_FAILED)
		ntap_accrue(&total->failed, 1, block.is_own);
	else if (bytes > 0)
		ntap_accrue(&total->bytes, bytes, block.is_own);
	if (ending->total_ns >= total->least_ranked_ns)
		ntap_keep_if_slowest(profile, block, slowest, slot, ending, shape);
	ntap_add_times(block, bands, ending, shape->rows);
	if (block.is_own)
		ntap_store_last(&total->is_taken, 0);
	return (int)block.number;
}
