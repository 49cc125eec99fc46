/*
 * The buckets of a histogram of nanoseconds, shared by BPF and the runtime.
 *
 * Times below 64 have a bucket each. Above that each octave has 32, so the middle of a bucket is
 * within 1.6% of any time in it. The last bucket takes all from about 18 minutes up.
 */
#pragma once

enum {
	NTAP_OCTAVE_BITS = 5,
	NTAP_TIME_BITS = 40,
	NTAP_BUCKETS = (NTAP_TIME_BITS - NTAP_OCTAVE_BITS + 1) << NTAP_OCTAVE_BITS,

	/* A band is four buckets, so eight make an octave. */
	NTAP_BAND_BITS = 2,
	NTAP_BANDS = NTAP_BUCKETS >> NTAP_BAND_BITS,
};

/* Halves the search for the highest bit. The empty assembly keeps it free of branches to guess. */
#define NTAP_LOG2_STEP(rest, log, bits)                                                            \
	do {                                                                                       \
		unsigned long long step = (1ULL << (bits)) - 1 - (rest);                           \
		__asm__("" : "+r"(step));                                                          \
		step = (step >> 63) * (bits);                                                      \
		(rest) >>= step;                                                                   \
		(log) += step;                                                                     \
	} while (0)

static inline __attribute__((always_inline)) unsigned int ntap_bucket(unsigned long long ns)
{
	if (ns >> NTAP_TIME_BITS)
		return NTAP_BUCKETS - 1;

	unsigned long long rest = ns >> NTAP_OCTAVE_BITS, shift = 0;

	NTAP_LOG2_STEP(rest, shift, 32);
	NTAP_LOG2_STEP(rest, shift, 16);
	NTAP_LOG2_STEP(rest, shift, 8);
	NTAP_LOG2_STEP(rest, shift, 4);
	NTAP_LOG2_STEP(rest, shift, 2);
	shift += rest >> 1;
	return (unsigned int)((shift << NTAP_OCTAVE_BITS) + (ns >> shift));
}

static inline __attribute__((always_inline)) unsigned int ntap_band(unsigned int bucket)
{
	return bucket >> NTAP_BAND_BITS;
}

/* The least time that falls in the bucket. */
static inline unsigned long long ntap_bucket_floor(unsigned int bucket)
{
	unsigned int octave = bucket >> NTAP_OCTAVE_BITS;
	unsigned int shift = octave ? octave - 1 : 0;

	return (unsigned long long)(bucket - (shift << NTAP_OCTAVE_BITS)) << shift;
}
