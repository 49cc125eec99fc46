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

#define NTAP_X2(n) n, n
#define NTAP_X8(n) NTAP_X2(n), NTAP_X2(n), NTAP_X2(n), NTAP_X2(n)
#define NTAP_X32(n) NTAP_X8(n), NTAP_X8(n), NTAP_X8(n), NTAP_X8(n)

/* BPF has no instruction that finds the highest bit. */
static const unsigned char ntap_highest_bit_of_byte[256] = {
	NTAP_X2(0),  NTAP_X2(1),  NTAP_X2(2),  NTAP_X2(2),  NTAP_X8(3),	 NTAP_X8(4),  NTAP_X8(4),
	NTAP_X32(5), NTAP_X32(6), NTAP_X32(6), NTAP_X32(7), NTAP_X32(7), NTAP_X32(7), NTAP_X32(7),
};

static inline __attribute__((always_inline)) unsigned long long ntap_bucket(unsigned long long ns)
{
	unsigned long long rest = ns >> NTAP_OCTAVE_BITS, shift = 0;

	if (rest >> 8) {
		shift = 8;
		if (__builtin_expect(rest >> 16 != 0, 0)) {
			if (ns >> NTAP_TIME_BITS)
				return NTAP_BUCKETS - 1;
			shift = rest >> 32 ? 32 : rest >> 24 ? 24 : 16;
			rest >>= shift - 8;
		}
		rest >>= 8;
	}

	/* The optimiser would drop the mask, which the verifier needs. */
	__asm__("" : "+r"(rest));
	shift += ntap_highest_bit_of_byte[rest & 0xff];
	return (shift << NTAP_OCTAVE_BITS) + (ns >> shift);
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
