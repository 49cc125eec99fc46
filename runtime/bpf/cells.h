/*
 * A statistic's *cell*: the words that <<< adds to, shared by BPF and the runtime. A zeroed cell is
 * empty, and two cells merge without loss. This file is part of the bundle format.
 */
#pragma once

#include "runtime/bpf/abi.h"

enum ntap_cell_word {
	NTAP_CELL_COUNT,
	NTAP_CELL_SUM,
	NTAP_CELL_SUM_WRAPS, /* the true sum is this times 2^64, plus the signed sum */
	NTAP_CELL_INVERTED_MIN,
	NTAP_CELL_MAX,
	NTAP_CELL_SQUARES,
	NTAP_CELL_SQUARES_HIGH,
	NTAP_CELL_HEAD_WORDS, /* the buckets of its histograms follow */
};

/* Only the parts that a script asks for are kept up. The count always is. */
enum ntap_cell_part {
	NTAP_PART_SUM = 1 << 0,
	NTAP_PART_MIN = 1 << 1,
	NTAP_PART_MAX = 1 << 2,
	NTAP_PART_SQUARES = 1 << 3,
	NTAP_PART_WRITERS = 1 << 4, /* in a word after the buckets; see variance.h */
};

enum {
	NTAP_LOG_ZERO = 64,
	NTAP_LOG_BUCKETS = 2 * NTAP_LOG_ZERO,
	NTAP_FINE_ZERO = (64 - NTAP_OCTAVE_BITS) << NTAP_OCTAVE_BITS,
	NTAP_FINE_BUCKETS = 2 * NTAP_FINE_ZERO,
};

/* An event with this format prints a histogram: its global, its number, and then its buckets. */
#define NTAP_CHART 0xfffffffeU

/* A banked scalar's two words lie in the cache line after its live one. */
#define NTAP_BANK_WORD(word, bank) ((word) + 8 + (bank))

/* Maps signed order to unsigned order, and back. Extremes are stored so, the least as 0. */
NTAP_INLINE u64 ntap_rank(u64 value)
{
	return value ^ 1ULL << 63;
}

NTAP_INLINE u64 ntap_magnitude(s64 value)
{
	return ((u64)value ^ value >> 63) - (value >> 63);
}

/* Halves the search for the highest bit. The empty assembly keeps it free of branches. */
#define NTAP_LOG2_STEP(rest, log, bits)                                                            \
	do {                                                                                       \
		u64 step = (1ULL << (bits)) - 1 - (rest);                                          \
		__asm__("" : "+r"(step));                                                          \
		step = (step >> 63) * (bits);                                                      \
		(rest) >>= step;                                                                   \
		(log) += step;                                                                     \
	} while (0)

/* How many bits a number of at most 2^63 has. */
NTAP_INLINE u64 ntap_bit_length(u64 rest)
{
	u64 log = 0;

	NTAP_LOG2_STEP(rest, log, 32);
	NTAP_LOG2_STEP(rest, log, 16);
	NTAP_LOG2_STEP(rest, log, 8);
	NTAP_LOG2_STEP(rest, log, 4);
	NTAP_LOG2_STEP(rest, log, 2);
	NTAP_LOG2_STEP(rest, log, 1);
	return log + rest;
}

/* Negative values mirror the positive ones around the bucket of 0. */
NTAP_INLINE u64 ntap_mirrored(u64 zero, u64 distance, s64 value)
{
	return zero + ((distance ^ value >> 63) - (value >> 63));
}

NTAP_INLINE u64 ntap_log_bucket(s64 value)
{
	return ntap_mirrored(NTAP_LOG_ZERO, ntap_bit_length(ntap_magnitude(value)), value);
}

/* As in buckets.h, but for any number. */
NTAP_INLINE u64 ntap_fine_bucket(s64 value)
{
	u64 magnitude = ntap_magnitude(value);
	u64 shift = ntap_bit_length(magnitude >> (NTAP_OCTAVE_BITS + 1));

	return ntap_mirrored(NTAP_FINE_ZERO, (shift << NTAP_OCTAVE_BITS) + (magnitude >> shift),
			     value);
}

/* The first bucket takes what is too low, and the last what is too high. */
NTAP_INLINE u64 ntap_linear_bucket(s64 value, s64 low, u64 step, u64 buckets)
{
	u64 steps = ((u64)value - low) / step;

	return value < low ? 0 : steps < buckets - 2 ? steps + 1 : buckets - 1;
}
