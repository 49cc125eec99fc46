/* The parameters of a kernel function that come after its sixth, as a kprobe finds them. */
#pragma once

#include "runtime/bpf/hit.h"

/* The function has yet to move the stack pointer, at which x86 has the return address. */
NTAP_INLINE long ntap_read_far_argument(void *context, long stack, long position)
{
	long value = 0;
#ifdef NTAP_ARM64
	long address =
		position < 8 ? ntap_address(context) + 8 * position : stack + 8 * (position - 8);
#else
	long address = stack + 8 + 8 * (position - NTAP_NEAR_ARGUMENTS);

	(void)context;
#endif

	bpf_probe_read_kernel(&value, sizeof(value), address);
	return value;
}

/* In the kernel that runs, the parameter may have moved forward. */
#define ntap_far_argument(context, layout, stack_word)                                             \
	(ntap_layout(layout) < NTAP_NEAR_ARGUMENTS                                                 \
		 ? ntap_register_argument(context, layout)                                         \
		 : ntap_read_far_argument(context, ntap_context_register(context, stack_word),     \
					  ntap_layout(layout)))
