/* What a kernel probe sends to the runtime: the arguments of a print, or word to stop. */
#pragma once

#include "runtime/bpf/hit.h"

struct {
	int (*type)[BPF_RINGBUF];
	int (*max_entries)[NTAP_EVENT_BYTES];
} ntap_events SEC(".maps");

/* NULL if the ring is full, which is counted; the handler goes on. */
NTAP_INLINE struct ntap_event *ntap_event_begin(u32 format, u32 words, u32 place)
{
	struct ntap_event *event =
		bpf_ringbuf_reserve(&ntap_events, sizeof(*event) + words * 8UL, 0);

	if (!event) {
		ntap_fault(place);
		return NULL;
	}
	event->format = format;
	event->place = place;
	return event;
}

NTAP_INLINE void ntap_event_send(struct ntap_event *event)
{
	bpf_ringbuf_submit(event, 0);
}

NTAP_SHARED int ntap_count_failure(long failure, u64 place)
{
	return failure && place < NTAP_MAX_PLACES ? ntap_fault(place) : 0;
}

/* For loops. With a reservation and its branch in each turn, Linux 6.1 finds too many paths. */
NTAP_INLINE void ntap_event_copy(u64 *staged, u32 format, u32 words, u32 place)
{
	struct ntap_event *event = (struct ntap_event *)staged;

	event->format = format;
	event->place = place;
	ntap_count_failure(bpf_ringbuf_output(&ntap_events, event, sizeof(*event) + words * 8UL, 0),
			   place);
}

/* After telling of an episode: the flights that are in the air now go to the runtime as they end.
 */
NTAP_INLINE void ntap_note_trouble(void)
{
	NTAP_ONCE(ntap_state.troubled_ns) = bpf_ktime_get_ns();
}

/* If the ring is full the runtime is awake already, and sees the flag. */
NTAP_INLINE void ntap_exit(void)
{
	struct ntap_event wake_up = { .format = NTAP_WAKE_UP };

	NTAP_ONCE(ntap_state.armed) = false;
	bpf_ringbuf_output(&ntap_events, &wake_up, sizeof(wake_up), 0);
}

/* A fault that ends the run. */
#define NTAP_REQUIRE(success, place)                                                               \
	do {                                                                                       \
		if (__builtin_expect(!(success), 0)) {                                             \
			if (ntap_throw(hit, place))                                                \
				ntap_exit();                                                       \
			goto failed;                                                               \
		}                                                                                  \
	} while (0)
