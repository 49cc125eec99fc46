/* The buckets and the statistics, against exact answers. Every test has a fixed seed. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "runtime/base/arena.h"
#include "runtime/report/histogram.h"

enum {
	MAX_SAMPLES = 20000
};

static uint64_t tiny(void)
{
	return (uint64_t)(drand48() * 200);
}

static uint64_t uniform(void)
{
	return (uint64_t)(drand48() * 5e6);
}

static uint64_t exponential(void)
{
	return (uint64_t)(-80000 * log(1 - drand48()));
}

static uint64_t every_octave(void)
{
	return (uint64_t)exp2(drand48() * NTAP_TIME_BITS);
}

static uint64_t rare_stalls(void)
{
	return drand48() < 0.005 ? 30000000000 + uniform() : 20000 + tiny();
}

/* The worst case: times at the edges of the widest buckets. */
static uint64_t octave_edges(void)
{
	return (1ULL << (6 + lrand48() % 33)) - (uint64_t)(lrand48() % 2);
}

static uint64_t (*const distributions[])(void) = {
	tiny, uniform, exponential, every_octave, rare_stalls, octave_edges,
};

static int ascending(const void *a, const void *b)
{
	uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;

	return (left > right) - (left < right);
}

static void check_against_sorting(uint64_t (*draw)(void), size_t count)
{
	static uint64_t times_ns[MAX_SAMPLES];
	struct histogram histogram = { 0 };
	uint64_t sum_ns = 0;

	for (size_t i = 0; i < count; i++) {
		times_ns[i] = draw();
		sum_ns += times_ns[i];
		histogram_add(&histogram, times_ns[i]);
	}
	qsort(times_ns, count, sizeof(times_ns[0]), ascending);
	assert_int_equal(histogram.count, count);
	assert_int_equal(histogram.sum_ns, sum_ns);
	assert_int_equal(histogram.min_ns, times_ns[0]);
	assert_int_equal(histogram.max_ns, times_ns[count - 1]);
	for (unsigned int per_mille = 1; per_mille <= 1000; per_mille++) {
		uint64_t exact_ns = times_ns[(count * per_mille + 999) / 1000 - 1];
		uint64_t ns = histogram_percentile_ns(&histogram, per_mille);

		assert_in_range(ns, exact_ns - exact_ns / 50, exact_ns + exact_ns / 50);
		assert_in_range(ns, histogram.min_ns, histogram.max_ns);
	}
}

static void percentiles_are_within_two_percent(void **state)
{
	static const size_t counts[] = { 1, 2, 3, 10, 999, 1000, 1001, MAX_SAMPLES };

	(void)state;
	srand48(1);
	for (size_t i = 0; i < ARRAY_SIZE(distributions); i++)
		for (size_t j = 0; j < ARRAY_SIZE(counts); j++)
			check_against_sorting(distributions[i], counts[j]);
}

static void a_constant_time_is_exact_at_every_percentile(void **state)
{
	struct histogram histogram = { 0 };

	(void)state;
	for (int i = 0; i < 100; i++)
		histogram_add(&histogram, 1000003);
	for (unsigned int per_mille = 0; per_mille <= 1000; per_mille++)
		assert_int_equal(histogram_percentile_ns(&histogram, per_mille), 1000003);
}

static void ranks_do_not_overflow(void **state)
{
	struct histogram histogram = { .count = 1ULL << 63, .min_ns = 1, .max_ns = 9 };

	(void)state;
	histogram.buckets[1] = histogram.buckets[9] = 1ULL << 62;
	assert_int_equal(histogram_percentile_ns(&histogram, 500), 1);
	assert_int_equal(histogram_percentile_ns(&histogram, 501), 9);
}

static uint64_t mean_of(uint64_t sum_ns, uint64_t count)
{
	return histogram_mean_ns(&(struct histogram){ .count = count, .sum_ns = sum_ns });
}

static void the_mean_is_rounded_to_the_nearest(void **state)
{
	(void)state;
	assert_int_equal(mean_of(10, 3), 3);
	assert_int_equal(mean_of(11, 3), 4);
	assert_int_equal(mean_of(3, 2), 2);
	assert_int_equal(mean_of(UINT64_MAX, 2), 1ULL << 63);
}

static void merging_equals_adding(void **state)
{
	(void)state;
	srand48(2);
	for (size_t round = 0; round < 200; round++) {
		struct histogram parts[4] = { 0 }, added = { 0 }, merged = { 0 };

		/* Early rounds leave some parts empty, and an empty one's ends mean nothing. */
		for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
			parts[i].max_ns = UINT64_MAX;
		for (size_t i = 0; i < round; i++) {
			uint64_t ns = distributions[round % ARRAY_SIZE(distributions)]();

			histogram_add(&added, ns);
			histogram_add(&parts[(size_t)lrand48() % ARRAY_SIZE(parts)], ns);
		}
		for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
			histogram_merge(&merged, &parts[i]);
		assert_memory_equal(&merged, &added, sizeof(added));
	}
}

static void floor_inverts_bucket(void **state)
{
	(void)state;
	for (unsigned int bucket = 0; bucket < NTAP_BUCKETS; bucket++) {
		assert_int_equal(ntap_bucket(ntap_bucket_floor(bucket)), bucket);
		if (bucket)
			assert_int_equal(ntap_bucket(ntap_bucket_floor(bucket) - 1), bucket - 1);
	}
}

static void longer_times_never_fall_in_earlier_buckets(void **state)
{
	(void)state;
	srand48(3);
	for (int i = 0; i < 100000; i++) {
		uint64_t ns = every_octave(), longer_ns = ns + every_octave();
		unsigned int bucket = ntap_bucket(ns);

		assert_in_range(ns, ntap_bucket_floor(bucket), ntap_bucket_floor(bucket + 1) - 1);
		assert_in_range(ntap_bucket(longer_ns), bucket, NTAP_BUCKETS - 1);
	}
	assert_int_equal(ntap_bucket(UINT64_MAX), NTAP_BUCKETS - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(percentiles_are_within_two_percent),
		cmocka_unit_test(a_constant_time_is_exact_at_every_percentile),
		cmocka_unit_test(ranks_do_not_overflow),
		cmocka_unit_test(the_mean_is_rounded_to_the_nearest),
		cmocka_unit_test(merging_equals_adding),
		cmocka_unit_test(floor_inverts_bucket),
		cmocka_unit_test(longer_times_never_fall_in_earlier_buckets),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
