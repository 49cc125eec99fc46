/*
 * Carries the values of @entry from a function's entry to its return.
 *
 * A call is known by its thread and its frame, so recursion and threads keep their values apart,
 * and a call that never returns misleads no other. Tail calls share a frame: there the earlier
 * record moves aside, to a level that the later one names, and comes back when that call has
 * returned.
 */
#pragma once

#include "runtime/bpf/call_key.h"
#include "runtime/bpf/values.h"

/* A record is the level of the one that it covers, or 0, and then the values. */
NTAP_MAP(ntap_calls, BPF_HASH, sizeof(struct ntap_call_key), 8 * NTAP_CALL_WORDS, 1, 0);

enum {
	NTAP_CALL_LEVELS = 64
};

NTAP_INLINE struct ntap_call_key ntap_call_key(long handler, long frame)
{
	return (struct ntap_call_key){ frame, (u32)bpf_get_current_pid_tgid(), handler, 0 };
}

/* A system call has frame 0: those of a thread never nest, so an earlier record is a stale one. */
NTAP_INLINE bool ntap_call_remember(long handler, long frame, u64 *record)
{
	struct ntap_call_key key = ntap_call_key(handler, frame), aside = key;

	record[0] = 0;
	if (!bpf_map_update_elem(&ntap_calls, &key, record, frame ? BPF_NOEXIST : BPF_ANY))
		return true;

	const u64 *covered = bpf_map_lookup_elem(&ntap_calls, &key);

	if (!covered)
		return false;
	record[0] = aside.level = covered[0] % NTAP_CALL_LEVELS + 1;
	return !bpf_map_update_elem(&ntap_calls, &aside, covered, BPF_ANY) &&
	       !bpf_map_update_elem(&ntap_calls, &key, record, BPF_ANY);
}

/* Fails for a call that began before the probes were armed. */
NTAP_INLINE bool ntap_call_recall(long handler, long frame, u64 *record)
{
	struct ntap_call_key key = ntap_call_key(handler, frame), aside = key;
	const u64 *found = bpf_map_lookup_elem(&ntap_calls, &key);

	if (!found)
		return false;
	ntap_copy_words(record, found, NTAP_CALL_WORDS);
	aside.level = record[0];

	const u64 *covered = record[0] ? bpf_map_lookup_elem(&ntap_calls, &aside) : NULL;

	if (covered)
		bpf_map_update_elem(&ntap_calls, &key, covered, BPF_ANY);
	bpf_map_delete_elem(&ntap_calls, covered ? &aside : &key);
	return true;
}

/* A function's fentry and fexit programs get the same context, which lies in the call's own frame.
 */
NTAP_INLINE long ntap_trampoline_frame(void *context)
{
	long frame = (long)context;

	asm volatile("%0 = -%0; %0 = -%0" : "+r"(frame));
	return frame;
}
