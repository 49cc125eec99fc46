/* What only 32-bit ARM needs. */
#pragma once

#include "runtime/bpf/hit.h"

enum {
	NTAP_ARM_ARGUMENT_REGISTERS = 4,
	NTAP_ARM_SP = 13,
};

/*
 * ARM's JIT has no atomic operations. The kernel refuses a program that the JIT cannot take, unless
 * it calls a function of its own: then it falls back on its interpreter, which has them.
 */
NTAP_CALLED void ntap_stay_interpreted(void)
{
	asm volatile("");
}

/* A kretprobe is not given the stack pointer, but its sixteen registers were pushed there. */
NTAP_INLINE long ntap_arm_returned_frame(void *context)
{
	return ntap_address(context) + 16L * sizeof(u32);
}

/* A parameter or the result, which takes one word or two, in registers or on the stack. */
NTAP_INLINE long ntap_arm_argument(void *context, u32 layout)
{
	const volatile struct ntap_layout *place = &ntap_config.layouts[layout];
	long word = place->value, address = ntap_address(context), value = 0;
	u64 bytes = place->bytes;

	if (word >= NTAP_ARM_ARGUMENT_REGISTERS)
		address = ntap_context_register(context, NTAP_ARM_SP) -
			  4 * NTAP_ARM_ARGUMENT_REGISTERS;
	if (word >= 0)
		bpf_probe_read_kernel(&value, bytes > 4 ? 8 : 4, address + 4 * word);
	return (long)((u64)value << (place->left & 63)) >> (place->left & 63);
}
