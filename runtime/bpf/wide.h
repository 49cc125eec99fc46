/* Numbers of 128 bits, in two's complement. Neither BPF nor a 32-bit machine has such a type. */
#pragma once

#include "runtime/bpf/abi.h"

struct wide {
	u64 low, high;
};

NTAP_INLINE struct wide wide_unsigned(u64 number)
{
	return (struct wide){ number, 0 };
}

NTAP_INLINE struct wide wide_signed(s64 number)
{
	return (struct wide){ number, number >> 63 };
}

NTAP_INLINE struct wide wide_add(struct wide a, struct wide b)
{
	return (struct wide){ a.low + b.low, a.high + b.high + (a.low + b.low < a.low) };
}

NTAP_INLINE struct wide wide_subtract(struct wide a, struct wide b)
{
	return (struct wide){ a.low - b.low, a.high - b.high - (a.low < b.low) };
}

NTAP_INLINE struct wide wide_product(u64 a, u64 b)
{
	u64 low = (u64)(u32)a * (u64)(u32)b;
	u64 first = (a >> 32) * (u64)(u32)b + (low >> 32);
	u64 second = (u64)(u32)a * (b >> 32) + (u64)(u32)first;

	return (struct wide){ a * b, (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32) };
}

/* It wraps. */
NTAP_INLINE struct wide wide_multiply(struct wide a, struct wide b)
{
	return wide_add(wide_product(a.low, b.low),
			(struct wide){ 0, a.low * b.high + a.high * b.low });
}

/* A verifier then walks the loop once, and not for each path that leads to it. */
#ifdef __bpf__
#define WIDE_APART __attribute__((noinline))
#else
#define WIDE_APART static inline
#endif

/* The high word is less than the divisor. The quotient takes the place of the low one. */
WIDE_APART int wide_divide_by_bits(struct wide *number, u64 divisor)
{
	for (int step = 0; number && step < 64; step++) {
		u64 rest = number->high << 1 | number->low >> 63;

		/* The borrow is worked out, since a verifier would follow both sides of a branch.
		 */
		u64 borrow = (~rest & divisor) | (~(rest ^ divisor) & (rest - divisor));
		u64 fits = (number->high | ~borrow) >> 63;

		__asm__("" : "+r"(fits));
		*number = (struct wide){ number->low << 1 | fits, rest - (divisor & -fits) };
	}
	return 0;
}

/* Of an unsigned number, rounded down. */
NTAP_INLINE struct wide wide_divide(struct wide number, u64 divisor)
{
	struct wide rest = { number.low, number.high % divisor };

	if (rest.high)
		wide_divide_by_bits(&rest, divisor);
	else
		rest.low /= divisor;
	return (struct wide){ rest.low, number.high / divisor };
}

NTAP_INLINE struct wide wide_divide_up(struct wide number, u64 divisor)
{
	return wide_divide(wide_add(number, wide_unsigned(divisor - 1)), divisor);
}
