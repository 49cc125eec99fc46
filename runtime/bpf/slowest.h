/*
 * Keeps the slowest few flights of each block of histograms, in full.
 *
 * A block has eight ways, each a rank and a copy of a flight's slot. A flight replaces the least
 * rank that it exceeds, and no other CPU touches that way until the copy is made. Reports show
 * only four, so they are exactly the slowest unless more than four CPUs copy into a block at once.
 */
#pragma once

#include "runtime/bpf/stages.h"

NTAP_TABLE(ntap_ranks, sizeof(struct ntap_set));

/* A rank is the total plus 1, above three bits that leave room for a way. */
#define NTAP_RANK_SHIFT 3
#define NTAP_RANK_BUSY (1ULL << 63)

NTAP_INLINE u64 ntap_slowness(u64 total_ns)
{
	return (total_ns + 1) << NTAP_RANK_SHIFT;
}

/* Returns the least rank with its way. A busy one is never the least, unless all are. */
NTAP_INLINE u64 ntap_least_rank(const struct ntap_set *ranks)
{
	u64 least = ~0ULL;

	for (u32 way = 0; way < NTAP_WAYS; way++) {
		u64 rank = NTAP_ONCE(ranks->words[way]) | way;

		least = rank < least ? rank : least;
	}
	return ntap_opaque((long)least);
}

/* Returns a way that is now busy, or -1. The total's histogram learns what it takes to get one. */
NTAP_SHARED int ntap_rank_take(u32 block, struct ntap_histogram *total, u64 total_ns)
{
	struct ntap_set *ranks = ntap_element(&ntap_ranks, block);
	u64 rank = ntap_slowness(total_ns);

#pragma nounroll
	for (int tries = 0; ranks && total && tries < NTAP_WAYS; tries++) {
		u64 least = ntap_least_rank(ranks), way = least % NTAP_WAYS, seen = least - way;

		if (seen & NTAP_RANK_BUSY)
			break;
		total->least_ranked_ns = seen >> NTAP_RANK_SHIFT;
		if (seen >= rank)
			break;

		/* Races with the other CPUs that have a slow flight for this block. */
		if (__sync_val_compare_and_swap(&ranks->words[way], seen, rank | NTAP_RANK_BUSY) ==
		    seen)
			return (int)way;
	}
	return -1;
}

NTAP_INLINE void ntap_rank_release(u32 block, u32 way, u64 total_ns)
{
	struct ntap_set *ranks = ntap_element(&ntap_ranks, block);

	if (ranks)
		__sync_lock_test_and_set(&ranks->words[way % NTAP_WAYS], ntap_slowness(total_ns));
}

NTAP_INLINE void ntap_copy_flight(struct ntap_kept_flight *kept, const void *slot,
				  const volatile struct ntap_ending *ending,
				  const struct ntap_shape *shape)
{
	bpf_probe_read_kernel(kept->slot, shape->slot_bytes, (long)slot);
	kept->flags = ending->flags;
	NTAP_UNROLL
	for (u32 mark = 0; mark < shape->marks; mark++)
		kept->slot[shape->stamps_word + mark] = ending->stamps[mark];
}
