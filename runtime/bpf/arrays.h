/* A script's arrays, where kernel probes use them. */
#pragma once

#include "runtime/bpf/values.h"

static const u64 ntap_zeroes[NTAP_VALUE_WORDS];

/*
 * Finds the element, adding it if need be; NULL if the array is full. Writing in place spares the
 * bucket lock that an update takes. An insertion may lose a race with another CPU's, or find the
 * bucket locked by the program that it interrupted, so the second lookup decides.
 */
NTAP_INLINE u64 *ntap_array_place(void *array, const u64 *key)
{
	u64 *element = bpf_map_lookup_elem(array, key);

	if (element)
		return element;
	bpf_map_update_elem(array, key, ntap_zeroes, BPF_NOEXIST);
	return bpf_map_lookup_elem(array, key);
}

/* The verifier wants to know the map at each call, so the choice is made around them. */
#define ntap_bank_place(number, bank, key)                                                         \
	((bank) ? ntap_array_place(&bank1_##number, key) : ntap_array_place(&bank0_##number, key))

/* An element that is absent reads as 0 or "". */
NTAP_INLINE const u64 *ntap_array_value(void *array, const u64 *key)
{
	const u64 *element = bpf_map_lookup_elem(array, key);

	return element ? element : ntap_zeroes;
}

NTAP_INLINE bool ntap_array_has(void *array, const u64 *key)
{
	long found = (long)bpf_map_lookup_elem(array, key);

	/* The optimiser would test `x || key in array` by ORing x into the pointer, which is
	 * refused. */
	asm volatile("if %0 == 0 goto +1; %0 = 1" : "+r"(found));
	return found;
}
