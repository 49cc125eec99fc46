/* The names of kernel addresses, which the kernel can give to a probe at once. */
#pragma once

#include "runtime/bpf/stack_abi.h"
#include "runtime/bpf/values.h"

static long (*const bpf_snprintf)(char *to, u32 size, const char *format, const u64 *values,
				  u32 values_size) = (void *)165;

struct ntap_name {
	char bytes[NTAP_STRING_BYTES];
};

/* One byte at a time. Loaded ahead, they would take the stack that a handler needs. */
NTAP_INLINE bool ntap_same_bytes(const volatile char *a, const char *b, int count)
{
	long difference = 0;

	NTAP_EACH_WORD(i, count)
	difference = ntap_opaque(difference | (u8)(a[i] ^ b[i]));
	return !difference;
}

#define ntap_name_starts(name, prefix) ntap_same_bytes((name)->bytes, prefix, sizeof(prefix) - 1)

/* Where the byte first stands, or else where the name ends. */
NTAP_SHARED int ntap_name_search(const struct ntap_name *name, int byte)
{
	if (!name)
		return 0;
#pragma nounroll
	for (int i = 0; i < NTAP_STRING_BYTES - 1; i++)
		if (!name->bytes[i] || name->bytes[i] == byte)
			return i;
	return NTAP_STRING_BYTES - 1;
}

/* The verifier knows nothing of a shared function's result, so the bound is made anew. */
NTAP_INLINE char *ntap_name_find(struct ntap_name *name, char byte, u32 further)
{
	return &name->bytes[ntap_opaque(ntap_name_search(name, byte) + further) &
			    (NTAP_STRING_BYTES - 1)];
}

/* Fails if the kernel's buffers are all taken, by the programs that this one has interrupted. */
NTAP_INLINE bool ntap_name_format(struct ntap_name *name, const char *format, u64 address)
{
	return bpf_snprintf(name->bytes, sizeof(name->bytes), format, &address, sizeof(address)) >
	       0;
}

/*
 * `to` is cleared, and both have a whole string's room. The kernel writes "NAME [MODULE]", only the
 * name for its own symbols, and only the address for no symbol.
 */
NTAP_INLINE bool ntap_kernel_symbol(u64 *to, u64 *spare, enum ntap_frame_style style, u64 address)
{
	struct ntap_name *name = (struct ntap_name *)spare;
	const char *result = name->bytes;

	if (!ntap_name_format(name, style == NTAP_AS_DATA ? "%pS" : "%ps", address))
		return false;

	bool is_known = !ntap_name_starts(name, "0x");
	char *space = ntap_name_find(name, ' ', 0);

	if (style == NTAP_AS_NAME) {
		*space = '\0';
	} else if (style == NTAP_AS_DATA) {
		if (is_known && !*space && !ntap_name_format(name, "%pS [kernel]", address))
			return false;
	} else if (*space) {
		*ntap_name_find(name, ']', 0) = '\0';
		result = ntap_name_find(name, '[', 1);
	} else {
		result = is_known ? "kernel" : NTAP_UNKNOWN_MODULE;
	}
	return bpf_probe_read_kernel_str(to, NTAP_STRING_BYTES, (long)result) > 0;
}
