/*
 * Blanks: instructions that the loader rewrites, so that one bundle serves many kernels and yet
 * runs as if it had been compiled for this one. This is part of the bundle format.
 *
 * A layout's blank is `r = r; r ^= NTAP_BLANK(kind, layout)`, which no compiler would write.
 */
#pragma once

#include "runtime/bpf/abi.h"

enum {
	NTAP_NEAR_ARGUMENTS = 6 /* that a blank can load from a kprobe's registers */
};

enum ntap_blank {
	NTAP_BLANK_VALUE,	 /* r = the layout's value */
	NTAP_BLANK_ADD,		 /* r += that */
	NTAP_BLANK_ADD_WORD,	 /* r += the offset of the word that holds the member */
	NTAP_BLANK_CUT,		 /* r = the member, out of that word */
	NTAP_BLANK_CUT_SIGNED,	 /* likewise */
	NTAP_BLANK_LISTED,	 /* r = the parameter, out of the list at r */
	NTAP_BLANK_IN_REGISTERS, /* likewise, out of the registers at r */
	NTAP_BLANK_ENABLED, /* r = whether a handler runs; it counts from the first of the site */
};

#define NTAP_BLANK(kind, layout) (0x6e740000 + (kind) * NTAP_MAX_LAYOUTS + (layout))

_Static_assert(NTAP_MAX_HANDLERS <= NTAP_MAX_LAYOUTS, "a handler's number takes a layout's place");

/* The blank of a direct read is `r0 = NTAP_DIRECT_READ_TAG; r0 = 0; r0 = 0`. */
#define NTAP_DIRECT_READ_TAG 0x6e746170

/* A pointer's layout has no width. */
NTAP_INLINE u32 ntap_member_bytes(u32 layout_bytes)
{
	return layout_bytes ?: sizeof(u64);
}

/* The bytes before a member in its word. A load of an aligned word cannot stray off its page. */
NTAP_INLINE u32 ntap_bytes_before(u64 offset, u32 bytes)
{
	return offset % 8 + bytes <= 8 ? offset % 8 : 0;
}
