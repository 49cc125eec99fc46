/* <<< in a kernel probe. Every step races with other CPUs, and with probes that interrupt this one.
 */
#pragma once

#include "runtime/bpf/arrays.h"
#include "runtime/bpf/cells.h"

enum {
	NTAP_EXTREME_TRIES = 64
};

/* A try fails only when another CPU has just set a record of its own. */
NTAP_SHARED int ntap_set_record(u64 *word, u64 rank)
{
	if (!word)
		return false;
#pragma nounroll
	for (int i = 0; i < NTAP_EXTREME_TRIES; i++) {
		u64 record = NTAP_ONCE(*word);

		if (record >= rank || __sync_val_compare_and_swap(word, record, rank) == record)
			return true;
	}
	return false;
}

NTAP_INLINE void ntap_add_extreme(u64 *word, u64 rank, u32 place)
{
	if (NTAP_ONCE(*word) < rank && !ntap_set_record(word, rank))
		ntap_fault(place);
}

NTAP_INLINE void ntap_add_to_sum(u64 *cell, long value)
{
	long before = (long)__sync_fetch_and_add(&cell[NTAP_CELL_SUM], value);

	if (((before ^ (before + value)) & (value ^ (before + value))) < 0)
		__sync_fetch_and_add(&cell[NTAP_CELL_SUM_WRAPS], value >> 63 | 1);
}

/* BPF has no wide multiplication, so the square is put together from halves. */
NTAP_INLINE void ntap_add_square(u64 *cell, long value)
{
	u64 top = ntap_magnitude(value) >> 32, bottom = (u32)ntap_magnitude(value);
	u64 low = (u64)value * value;
	u64 high = top * top + ((top * bottom + (bottom * bottom >> 33)) >> 31);

	high += (u64)ntap_opaque((long)__sync_fetch_and_add(&cell[NTAP_CELL_SQUARES], low)) > ~low;
	if (high)
		__sync_fetch_and_add(&cell[NTAP_CELL_SQUARES_HIGH], high);
}

/* The count comes last, so that a probe which sees it also sees the extremes. */
NTAP_INLINE void ntap_cell_add(u64 *cell, long value, u32 parts, u32 place)
{
	if (parts & NTAP_PART_SUM)
		ntap_add_to_sum(cell, value);
	if (parts & NTAP_PART_MIN)
		ntap_add_extreme(&cell[NTAP_CELL_INVERTED_MIN], ~ntap_rank(value), place);
	if (parts & NTAP_PART_MAX)
		ntap_add_extreme(&cell[NTAP_CELL_MAX], ntap_rank(value), place);
	if (parts & NTAP_PART_SQUARES)
		ntap_add_square(cell, value);
	__sync_fetch_and_add(&cell[NTAP_CELL_COUNT], 1);
}

/* The verifier must see the bound on the very register that is added. */
#define ntap_cell_bucket(cell, word, buckets, index)                                               \
	({                                                                                         \
		u64 bucket = (index);                                                              \
		asm volatile("if %0 < %1 goto +1; %0 = 0" : "+r"(bucket) : "i"(buckets));          \
		(cell) + (word) + bucket;                                                          \
	})

#define ntap_cell_count(cell) ((long)NTAP_ONCE((cell)[NTAP_CELL_COUNT]))
#define ntap_cell_sum(cell) ((long)NTAP_ONCE((cell)[NTAP_CELL_SUM]))
#define ntap_cell_min(cell) ((long)ntap_rank(~NTAP_ONCE((cell)[NTAP_CELL_INVERTED_MIN])))
#define ntap_cell_max(cell) ((long)ntap_rank(NTAP_ONCE((cell)[NTAP_CELL_MAX])))
#define ntap_cell_average(cell) ntap_divide(ntap_cell_sum(cell), ntap_cell_count(cell))
