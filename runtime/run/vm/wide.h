/* Numbers of 128 bits, in two's complement. C has no such type on a 32-bit machine. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct wide {
	uint64_t low, high;
};

static inline struct wide wide_unsigned(uint64_t number)
{
	return (struct wide){ number, 0 };
}

static inline struct wide wide_signed(int64_t number)
{
	return (struct wide){ number, number < 0 ? UINT64_MAX : 0 };
}

static inline struct wide wide_add(struct wide a, struct wide b)
{
	return (struct wide){ a.low + b.low, a.high + b.high + (a.low + b.low < a.low) };
}

static inline struct wide wide_subtract(struct wide a, struct wide b)
{
	return (struct wide){ a.low - b.low, a.high - b.high - (a.low < b.low) };
}

static inline struct wide wide_product(uint64_t a, uint64_t b)
{
	uint64_t low = (a & UINT32_MAX) * (b & UINT32_MAX);
	uint64_t first = (a >> 32) * (b & UINT32_MAX) + (low >> 32);
	uint64_t second = (a & UINT32_MAX) * (b >> 32) + (first & UINT32_MAX);

	return (struct wide){ a * b, (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32) };
}

/* It wraps. */
static inline struct wide wide_multiply(struct wide a, struct wide b)
{
	return wide_add(wide_product(a.low, b.low),
			(struct wide){ 0, a.low * b.high + a.high * b.low });
}

/* Of an unsigned number, rounded down. */
static inline struct wide wide_divide(struct wide number, uint64_t divisor)
{
	struct wide quotient = { 0, number.high / divisor };
	uint64_t rest = number.high % divisor;

	if (!rest)
		return (struct wide){ number.low / divisor, quotient.high };
	for (int bit = 63; bit >= 0; bit--) {
		bool carries = rest >> 63;

		rest = rest << 1 | (number.low >> bit & 1);
		if (carries || rest >= divisor) {
			rest -= divisor;
			quotient.low |= 1ULL << bit;
		}
	}
	return quotient;
}

static inline struct wide wide_divide_up(struct wide number, uint64_t divisor)
{
	return wide_divide(wide_add(number, wide_unsigned(divisor - 1)), divisor);
}
