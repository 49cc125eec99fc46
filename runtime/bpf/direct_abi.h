/*
 * A *direct array*: a large `%` array whose one key is a pointer, as BPF programs and the runtime
 * share it. It costs a third of a BPF hash map. This file is part of the bundle format.
 *
 * A key's hash picks a set of eight ways, and a new key takes the way that was written longest ago.
 * There are twice as many ways as the array has elements, so that sets seldom fill before it does.
 * Two CPUs that add one key at once may each take a way; the first is the one that counts.
 */
#pragma once

#include "runtime/bpf/abi.h"

struct ntap_direct_set {
	u64 tags[NTAP_WAYS];
	u32 written[NTAP_WAYS]; /* by the clock */
	u64 clock;		/* counts the writes */
	u64 values[];
};

/* The keys with these tags are no addresses, and cannot be stored. */
enum {
	NTAP_TAG_UNUSED,
	NTAP_TAG_BUSY,
};

#define NTAP_DIRECT_SET_BYTES(value_words)                                                         \
	((sizeof(struct ntap_direct_set) + 8UL * NTAP_WAYS * (value_words) + 63) & ~63UL)

NTAP_INLINE u64 ntap_direct_tag(u64 key)
{
	return key ^ 1ULL << 63;
}

NTAP_INLINE u64 ntap_direct_key(u64 tag)
{
	return ntap_direct_tag(tag);
}

NTAP_INLINE int ntap_can_be_direct_key(u64 key)
{
	return ntap_direct_tag(key) > NTAP_TAG_BUSY;
}

NTAP_INLINE u32 ntap_direct_index(u64 key, u32 sets)
{
	return (key * 0x9e3779b97f4a7c15ULL >> 32) * sets >> 32;
}

/* Returns NTAP_WAYS if the key is absent. */
NTAP_INLINE u64 ntap_direct_find(const volatile struct ntap_direct_set *set, u64 key)
{
	u64 tag = ntap_direct_tag(key), way = 0;

	if (!ntap_can_be_direct_key(key))
		return NTAP_WAYS;
	while (way < NTAP_WAYS && set->tags[way] != tag)
		way++;
	return way;
}

/* All ones if the number is negative. The optimiser would make a branch of it. */
NTAP_INLINE u64 ntap_sign_mask(u64 number)
{
	__asm__("" : "+r"(number));
	number = (s64)number >> 63;
	__asm__("" : "+r"(number));
	return number;
}

/* The first that is unused, or else the oldest. The loop has no branch for the verifier to follow.
 */
NTAP_INLINE u32 ntap_direct_victim(const volatile struct ntap_direct_set *set)
{
	u64 best = 0;

	if (set->tags[0] == NTAP_TAG_UNUSED)
		return 0;
	for (u32 way = 0; way < NTAP_WAYS; way++) {
		u64 tag = set->tags[way];
		u32 age = (set->clock - set->written[way]) | ntap_sign_mask((tag - 1) & ~tag);
		u64 rank = (u64)age * NTAP_WAYS + (NTAP_WAYS - 1 - way);

		best += (rank - best) & ntap_sign_mask(best - rank);
	}
	return ~best % NTAP_WAYS;
}

/* Returns a way that is now busy, or NTAP_WAYS if other writers keep getting there first. */
NTAP_INLINE u32 ntap_direct_take(volatile struct ntap_direct_set *set)
{
	for (int tries = 0; tries < 3; tries++) {
		u32 way = ntap_direct_victim(set);
		u64 seen = set->tags[way];

		set->written[way] = set->clock++; /* so that the next try picks another */
		if (seen != NTAP_TAG_BUSY &&
		    __sync_val_compare_and_swap(&set->tags[way], seen, NTAP_TAG_BUSY) == seen)
			return way;
	}
	return NTAP_WAYS;
}

NTAP_INLINE void ntap_direct_write(volatile struct ntap_direct_set *set, u64 way, const u64 *value,
				   u32 words)
{
	volatile u64 *place = set->values + way * words;

	set->written[way] = ++set->clock;
	for (u32 i = 0; i < words; i++)
		place[i] = value[i];
}

/* An exchange, so that a reader on another CPU sees the value before the key. */
NTAP_INLINE void ntap_direct_publish(volatile struct ntap_direct_set *set, u32 way, u64 key)
{
	__sync_lock_test_and_set(&set->tags[way], ntap_direct_tag(key));
}

NTAP_INLINE void ntap_direct_delete(volatile struct ntap_direct_set *set, u64 key)
{
	for (u32 way = 0; ntap_can_be_direct_key(key) && way < NTAP_WAYS; way++)
		if (set->tags[way] == ntap_direct_tag(key))
			__sync_val_compare_and_swap(&set->tags[way], ntap_direct_tag(key),
						    NTAP_TAG_UNUSED);
}
