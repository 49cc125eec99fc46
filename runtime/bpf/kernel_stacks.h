/*
 * Kernel backtraces. The frames of the tracing machinery are dropped here, not in the runtime, so
 * that stack(1) is the caller, and one call chain is one key however it was probed.
 */
#pragma once

#include "runtime/bpf/stacks.h"

enum ntap_frame_kind {
	NTAP_FRAME_PLAIN,
	NTAP_FRAME_ENTRY, /* within a function's first bytes, where hooks are called from */
	NTAP_FRAME_MACHINERY,
	NTAP_FRAME_TRAMPOLINE,
};

enum {
	NTAP_ENTRY_BYTES = 16,
	NTAP_KIND_BITS = 2,
	NTAP_KNOWN_FRAMES = 1 << 15,
};

/* Looking a name up is slow. Each word has an address above its kind, so no write is ever torn. */
NTAP_MAP(ntap_frame_kinds, BPF_ARRAY, sizeof(u32), sizeof(u64), NTAP_KNOWN_FRAMES, 0);

/* "bpf_prog_TAG_NAME", and not a function like bpf_prog_load. */
NTAP_INLINE bool ntap_names_a_program(const struct ntap_name *name)
{
	const char *tag = name->bytes + sizeof("bpf_prog_") - 1;

	if (!ntap_name_starts(name, "bpf_prog_"))
		return false;
	for (int i = 0; i < 16; i++)
		if ((u8)(tag[i] - '0') > 9 && (u8)(tag[i] - 'a') > 5)
			return false;
	return true;
}

/* Code that has no name was made at run time. */
NTAP_INLINE enum ntap_frame_kind ntap_kind_of_name(struct ntap_name *name)
{
	if (ntap_name_starts(name, "0x") ||
	    (ntap_name_starts(name, "bpf_trampoline_") &&
	     (u8)(name->bytes[sizeof("bpf_trampoline_") - 1] - '0') <= 9))
		return NTAP_FRAME_TRAMPOLINE;
	if (ntap_names_a_program(name) || ntap_name_starts(name, "bpf_get_stack") ||
	    ntap_name_starts(name, "bpf_trace_run") || ntap_name_starts(name, "__bpf_trace_") ||
	    ntap_name_starts(name, "__traceiter_") || ntap_name_starts(name, "__bpf_prog_run") ||
	    ntap_name_starts(name, "___bpf_prog_run") ||
	    ntap_name_starts(name, "arch_rethook_trampoline") ||
	    ntap_name_starts(name, "__kretprobe_trampoline") ||
	    ntap_name_starts(name, "kretprobe_trampoline"))
		return NTAP_FRAME_MACHINERY;
	return *ntap_name_find(name, '+', sizeof("+0xf") - 1) == '/' ? NTAP_FRAME_ENTRY
								     : NTAP_FRAME_PLAIN;
}

NTAP_INLINE enum ntap_frame_kind ntap_kind_of_frame(struct ntap_name *spare, u64 address)
{
	u64 *slot = ntap_element(&ntap_frame_kinds, ntap_hash(0, address) % NTAP_KNOWN_FRAMES);
	u64 known = slot ? NTAP_ONCE(*slot) ^ address << NTAP_KIND_BITS : 0;

	if (known <= NTAP_FRAME_TRAMPOLINE)
		return known;
	if (!ntap_name_format(spare, "%pS", address))
		return NTAP_FRAME_PLAIN;

	enum ntap_frame_kind kind = ntap_kind_of_name(spare);

	NTAP_ONCE(*slot) = address << NTAP_KIND_BITS | kind;
	return kind;
}

/*
 * A function with an fexit probe calls a trampoline, which calls the rest of it, so it would show
 * twice. Returns whether more frames are wanted.
 */
NTAP_SHARED int ntap_sift_kernel_frame(struct ntap_walk *walk, u32 index)
{
	if (!walk)
		return false;

	u64 address = *ntap_walk_frame(walk, index);
	enum ntap_frame_kind kind = ntap_kind_of_frame(&walk->name, address);
	bool follows_trampoline = walk->last_kind == NTAP_FRAME_TRAMPOLINE;

	walk->last_kind = kind;
	if (kind >= NTAP_FRAME_MACHINERY ||
	    (kind == NTAP_FRAME_ENTRY && follows_trampoline && walk->stack.count))
		return true;
	if (index == 1 && walk->stack.count && address - walk->stack.frames[0] < NTAP_ENTRY_BYTES)
		return true; /* the kprobe's own */
	return ntap_walk_keep(walk, address);
}

NTAP_SHARED int ntap_sift_kernel_frames(struct ntap_walk *walk)
{
	if (!walk)
		return 0;
#pragma nounroll
	for (u32 index = 1; index <= NTAP_WALK_FRAMES; index++)
		if (ntap_opaque(index) > walk->stack.walked || !ntap_sift_kernel_frame(walk, index))
			break;
	return 0;
}

static u64 (*const bpf_get_func_ip)(void *context) = (void *)173;

/* Each way to hook a function has another address in it, and a kretprobe has none. */
NTAP_INLINE bool ntap_walk_kernel(struct ntap_walk *walk, const struct ntap_hit *hit, u64 wanted)
{
	ntap_walk_begin(walk, wanted);
	if (!ntap_walk_take(walk, hit, 0))
		return false;
	if (hit->site == NTAP_AT_KERNEL_FUNCTION)
		ntap_walk_keep(walk, bpf_get_func_ip(hit->context));
	ntap_sift_kernel_frames(walk);
	return true;
}
