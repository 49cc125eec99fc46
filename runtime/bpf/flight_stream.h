/*
 * Sends completed flights to the runtime: for a recording, or because a cause may have delayed
 * them.
 *
 * Each area of scratch space has a *lane* for each pipeline: the last flight that was sent from
 * there, of which the runtime keeps a copy. A lane holds the stamps, the numbers, and then the
 * strings from the shortest to the longest, and is sent only as far as it has changed. So a long
 * name that stays the same crosses the ring once a lane, not once a flight.
 *
 * Sending wakes no one until the ring is a sixteenth full; the runtime also looks on its own.
 */
#pragma once

#include "runtime/bpf/stages.h"

struct {
	int (*type)[BPF_RINGBUF];
	int (*max_entries)[1]; /* the loader sets it */
} ntap_flight_ring SEC(".maps");

NTAP_TABLE(ntap_ring_state, sizeof(struct ntap_ring_state));

NTAP_INLINE bool ntap_is_recording(void)
{
	return ntap_config.recorded_sample;
}

#ifndef NTAP_HAS_CAUSES
#define NTAP_HAS_CAUSES false
#endif

/* The flags that send a flight to be examined; or 0, as for all flights while all is well. */
NTAP_INLINE u32 ntap_suspicion(const volatile struct ntap_ending *ending, u32 bank)
{
	if (__builtin_expect(ending->stamps[0] > NTAP_ONCE(ntap_state.troubled_ns) &&
				     !NTAP_ONCE(ntap_state.is_troubled),
			     1))
		return 0;
	if (ending->total_ns < NTAP_LEAST_DELAY_NS && !(ending->flags & FLIGHT_FAILED))
		return 0;
	return FLIGHT_SUSPECT | (bank & 1) * FLIGHT_IN_BANK_1;
}

/* Returns NULL for a flight that is neither sampled, slow nor suspect. */
NTAP_INLINE struct ntap_lane *ntap_lane_begin(void *lanes, u32 area, bool is_picked, u32 why,
					      const volatile struct ntap_ending *ending,
					      const struct ntap_shape *shape)
{
	u64 slow_ns = ntap_config.slower_than_ns;

	if (is_picked)
		why |= FLIGHT_SAMPLED;
	if (ntap_is_recording() && slow_ns && ending->total_ns >= slow_ns)
		why |= FLIGHT_SLOW;

	struct ntap_lane *lane = why ? ntap_element(lanes, area) : NULL;

	if (!lane)
		return NULL;
	lane->area = area;
	lane->pipeline = shape->pipeline;
	lane->flags = why | ending->flags;
	lane->profiles = ending->profiles;
	NTAP_UNROLL
	for (u32 mark = 0; mark < shape->marks; mark++)
		lane->words[mark] = ending->stamps[mark];
	return lane;
}

#define ntap_lane_string(lane, word, string, count)                                                \
	do {                                                                                       \
		if (!ntap_strings_differ((lane)->words + (word), string, count))                   \
			break;                                                                     \
		ntap_copy((lane)->words + (word), count, string, count);                           \
		if (NTAP_ONCE((lane)->changed_words) < (word) + (count))                           \
			NTAP_ONCE((lane)->changed_words) = (word) + (count);                       \
	} while (0)

/* If the ring is full, the strings that changed go with the lane's next flight. */
NTAP_INLINE void ntap_lane_send(struct ntap_lane *lane, u32 pipeline, u64 least_words,
				u64 all_words)
{
	struct ntap_ring_state *state = ntap_element(&ntap_ring_state, 0);
	u64 words = NTAP_ONCE(lane->changed_words), how = BPF_RB_NO_WAKEUP;
	u64 room = ntap_is_recording() ? NTAP_RING_BYTES : NTAP_SUSPECT_RING_BYTES;

	if (!state)
		return;
	if (!NTAP_ONCE(state->has_woken) &&
	    bpf_ringbuf_query(&ntap_flight_ring, BPF_RB_AVAIL_DATA) >= room / 16) {
		NTAP_ONCE(state->has_woken) = true; /* a race costs one more wake-up */
		how = BPF_RB_FORCE_WAKEUP;
	}
	words = words < least_words ? least_words : words;

	/* The verifier must see the bound on the very register that is passed. */
	asm volatile("if %0 <= %1 goto +1; %0 = %1" : "+r"(words) : "i"(all_words));
	if (bpf_ringbuf_output(&ntap_flight_ring, lane, sizeof(*lane) + words * 8, how) == 0) {
		lane->changed_words = 0;
		return;
	}
	if (lane->flags & (FLIGHT_SAMPLED | FLIGHT_SLOW))
		__sync_fetch_and_add(&state->lost[pipeline], 1);
	if (lane->flags & FLIGHT_SUSPECT)
		__sync_fetch_and_add(&state->lost_suspects, 1);
}
