/* User backtraces and addresses. They mean something only with their process, and their time. */
#pragma once

#include "runtime/bpf/stacks.h"

/* Holds nothing. It tells the runtime to follow what processes map. */
NTAP_MAP(ntap_user_stacks, BPF_ARRAY, sizeof(u32), sizeof(u32), 1, 0);

enum {
	BPF_USER_STACK = 1 << 8
};

/*
 * The start time tells apart processes that have had one number, and the count of execs the
 * programs that one has run. The arguments are those members' offsets in a task.
 */
NTAP_INLINE void ntap_walk_begin_user(struct ntap_walk *walk, u64 wanted, long leader_offset,
				      long start_offset, long execs_offset)
{
	long task = bpf_get_current_task(), leader, start_ns, execs;

	ntap_read(&leader, false, task + leader_offset, sizeof(leader));
	ntap_read(&start_ns, false, leader + start_offset, sizeof(start_ns));
	ntap_read(&execs, false, task + execs_offset, sizeof(execs));
	ntap_walk_begin(walk, wanted);
	walk->stack.is_user = true;
	walk->stack.pid = ntap_pid_and_tid() >> 32;
	walk->stack.first_ns = walk->stack.last_ns = bpf_ktime_get_ns();
	walk->hash = ntap_hash(ntap_hash(walk->hash, start_ns), execs << 32 | walk->stack.pid);
}

/* Some kernels end a walk with a null address. */
NTAP_SHARED int ntap_keep_user_frame(struct ntap_walk *walk, u32 index)
{
	return walk && *ntap_walk_frame(walk, index) &&
	       ntap_walk_keep(walk, *ntap_walk_frame(walk, index));
}

NTAP_SHARED int ntap_keep_user_frames(struct ntap_walk *walk, u32 first)
{
	if (!walk)
		return 0;
#pragma nounroll
	for (u32 i = 0; i < NTAP_STACK_FRAMES; i++) {
		u64 index = ntap_opaque(first + i);

		if (index > walk->stack.walked || !ntap_keep_user_frame(walk, index))
			break;
	}
	return 0;
}

/*
 * From Linux 6.12 the walk adds the caller itself, if the function begins in the usual way. That
 * is so if it has the caller once more than the frame pointers do, which a recursion repeats.
 */
NTAP_SHARED int ntap_walk_has_caller(struct ntap_walk *walk, u64 caller, long frame_pointer)
{
	if (!walk)
		return false;
#pragma nounroll
	for (u32 index = 2; index <= NTAP_WALK_FRAMES; index++) {
		struct {
			long next;
			u64 caller;
		} frame;

		if (*ntap_walk_frame(walk, index) != caller)
			return false;
		if (bpf_probe_read_user(&frame, sizeof(frame), frame_pointer) ||
		    frame.caller != caller)
			return true;
		frame_pointer = frame.next;
	}
	return true;
}

/* At its first instruction a function has no frame yet, so the walk goes past its caller. */
NTAP_INLINE bool ntap_walk_add_caller(struct ntap_walk *walk, void *registers)
{
#ifdef NTAP_ARM64
	long caller = ntap_context_word(registers, 30), frame = ntap_context_word(registers, 29);
#else
	long caller, frame = ntap_context_word(registers, 4);

	if (!ntap_read(&caller, true, ntap_context_word(registers, 19), sizeof(caller)))
		return false;
#endif
	if (!walk->stack.walked || ntap_walk_has_caller(walk, caller, frame))
		return false;
	walk->stack.frames[0] = walk->stack.frames[1];
	walk->stack.frames[1] = caller;
	return true;
}

NTAP_INLINE bool ntap_walk_user(struct ntap_walk *walk, const struct ntap_hit *hit)
{
	if (!ntap_walk_take(walk, hit, BPF_USER_STACK))
		return false;

	bool has_grown =
		hit->site == NTAP_AT_USER_ENTRY && ntap_walk_add_caller(walk, hit->context);

	ntap_keep_user_frames(walk, has_grown ? 0 : 1);
	return true;
}

/* `to` is cleared. The walk has only begun, and so stands for its process. */
NTAP_INLINE bool ntap_user_list(u64 *to, struct ntap_walk *walk, u8 style)
{
	ntap_token_head(to, NTAP_TOKEN_USER_LIST, style, walk->hash);
	return ntap_walk_store(walk);
}
