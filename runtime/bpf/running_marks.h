/* Marks that the loader finds. It says in the attachment's cookie where their arguments are. */
#pragma once

#include "runtime/bpf/hit.h"

NTAP_INLINE long ntap_mark_argument(void *context, u32 position)
{
	u64 word = bpf_get_attach_cookie(context) >> 8 * position & 0xff;
	long value = 0;

	bpf_probe_read_kernel(&value, sizeof(value), (long)context + 8 * (long)word);
	return value;
}
