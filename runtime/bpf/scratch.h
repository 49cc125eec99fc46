/*
 * Room for what does not fit BPF's 512-byte stack. Each CPU has several areas, because a handler
 * can be interrupted by another, and one in a user probe can be preempted.
 */
#pragma once

#include "runtime/bpf/hit.h"

struct ntap_scratch {
	u64 is_taken;
	u64 words[NTAP_SCRATCH_WORDS];
} __attribute__((aligned(64)));

NTAP_TABLE(ntap_scratch, sizeof(struct ntap_scratch));

/* Races with a handler that interrupts this one. */
NTAP_INLINE struct ntap_scratch *ntap_scratch_try(u32 area)
{
	struct ntap_scratch *scratch = ntap_element(&ntap_scratch, area);

	return scratch && !__sync_lock_test_and_set(&scratch->is_taken, 1) ? scratch : NULL;
}

NTAP_SHARED int ntap_scratch_take_later(u32 first)
{
#pragma nounroll
	for (u32 level = 1; level < NTAP_SCRATCH_LEVELS; level++)
		if (ntap_scratch_try(first + level))
			return (int)(first + level);
	return -1;
}

/* NULL if all of this CPU's are taken. */
NTAP_INLINE struct ntap_scratch *ntap_scratch_take(u32 *area)
{
	*area = bpf_get_smp_processor_id() * NTAP_SCRATCH_LEVELS;

	struct ntap_scratch *first = ntap_scratch_try(*area);

	if (__builtin_expect(first != NULL, 1))
		return first;
	*area = ntap_scratch_take_later(*area);
	return ntap_element(&ntap_scratch, *area);
}

NTAP_INLINE void ntap_scratch_release(struct ntap_scratch *scratch)
{
	asm volatile("" ::: "memory");
	NTAP_ONCE(scratch->is_taken) = 0;
}

NTAP_INLINE void ntap_scratch_leave(struct ntap_scratch *const *scratch)
{
	if (*scratch)
		ntap_scratch_release(*scratch);
}

/* A handler that begins with the first of these has its frame there from the second to its end. */
#define NTAP_MAY_MOVE_TO_SCRATCH                                                                   \
	struct ntap_scratch *scratch __attribute__((cleanup(ntap_scratch_leave))) = NULL

#define NTAP_MOVE_TO_SCRATCH(place)                                                                \
	do {                                                                                       \
		scratch = ntap_scratch_take(&(u32){ 0 });                                          \
		if (!scratch)                                                                      \
			return ntap_fault(place);                                                  \
		frame = scratch->words;                                                            \
	} while (0)
