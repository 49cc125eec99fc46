/*
 * What kernel and user backtraces have in common. A stack is walked into frame space, and stored
 * once, under a hash of 64 bits; the kernel's own stack maps use 32, and refuse what collides.
 */
#pragma once

#include "runtime/bpf/arrays.h"
#include "runtime/bpf/kernel_symbols.h"
#include "runtime/bpf/tokens.h"

static long (*const bpf_get_stack)(void *context, void *to, u32 size, u64 flags) = (void *)67;

NTAP_MAP(ntap_stacks, BPF_HASH, sizeof(u64), sizeof(struct ntap_stack), 1, 0);

/* The kernel puts its frames after a spare one, and those that are kept move down. */
struct ntap_walk {
	struct ntap_stack stack;
	u64 hash;
	u64 wanted; /* frames, at most */
	u64 last_kind;
	struct ntap_name name;
} __attribute__((may_alias));

_Static_assert(sizeof(struct ntap_walk) <= NTAP_WALK_WORDS * 8, "the compiler gives it this room");

NTAP_INLINE void ntap_walk_begin(struct ntap_walk *walk, u64 wanted)
{
	walk->stack.first_ns = walk->stack.last_ns = walk->stack.pid = 0;
	walk->stack.is_user = walk->stack.count = walk->stack.walked = walk->stack.unused = 0;
	walk->hash = NTAP_HASH_SEED;
	walk->wanted = wanted;
	walk->last_kind = 0;
}

NTAP_INLINE bool ntap_walk_take(struct ntap_walk *walk, const struct ntap_hit *hit, u64 flags)
{
	if (!hit->context)
		return false;

	long bytes = bpf_get_stack(hit->context, &walk->stack.frames[1],
				   NTAP_WALK_FRAMES * sizeof(u64), flags);

	walk->stack.walked = (u64)bytes / sizeof(u64);
	return bytes >= 0;
}

/* The optimiser would drop a mask that it can prove idle, but the verifier needs it. */
NTAP_INLINE u64 *ntap_walk_frame(struct ntap_walk *walk, u64 index)
{
	return &walk->stack.frames[ntap_opaque((long)index) & (NTAP_STACK_FRAMES - 1)];
}

/* Returns whether more are wanted. */
NTAP_INLINE bool ntap_walk_keep(struct ntap_walk *walk, u64 address)
{
	if (walk->stack.count == walk->wanted) {
		walk->stack.walked = 0;
		return false;
	}
	*ntap_walk_frame(walk, walk->stack.count++) = address;
	walk->hash = ntap_hash(walk->hash, address);
	return true;
}

/*
 * False if the map is full; the second lookup decides, as in arrays.h. It cannot be shared, since
 * Linux 6.1 takes no key from a shared function's argument.
 */
NTAP_INLINE bool ntap_walk_store(struct ntap_walk *walk)
{
	struct ntap_stack *stored = bpf_map_lookup_elem(&ntap_stacks, &walk->hash);

	if (!stored) {
		bpf_map_update_elem(&ntap_stacks, &walk->hash, &walk->stack, BPF_NOEXIST);
		return ntap_array_has(&ntap_stacks, &walk->hash);
	}
	if (stored->last_ns < walk->stack.last_ns)
		stored->last_ns = walk->stack.last_ns;
	return true;
}

/* `to` is cleared, and stays so for a stack with no frames. */
NTAP_INLINE bool ntap_backtrace(u64 *to, struct ntap_walk *walk, u8 style)
{
	if (!walk->stack.count)
		return true;
	ntap_stack_token(to, style, walk->hash);
	return ntap_walk_store(walk);
}

NTAP_INLINE bool ntap_walk_pick(long *address, struct ntap_walk *walk, u64 depth)
{
	*address = (long)*ntap_walk_frame(walk, depth);
	return depth < walk->stack.count;
}
