/* The statistics module: every figure that ntap prints about times comes from here. */
#pragma once

#include <stdint.h>

#include "runtime/bpf/buckets.h"

/* A zeroed one is empty. */
struct histogram {
	uint64_t count, sum_ns;
	uint64_t min_ns, max_ns; /* meaningless while count is 0 */
	uint64_t buckets[NTAP_BUCKETS];
};

void histogram_add(struct histogram *histogram, uint64_t ns);
void histogram_merge(struct histogram *into, const struct histogram *from);

/* These two need a count above 0. The mean is rounded to the nearest nanosecond. */
uint64_t histogram_mean_ns(const struct histogram *histogram);

/* The mean over that many flights, of which those with no sample count as 0. */
uint64_t histogram_mean_over_ns(const struct histogram *histogram, uint64_t flights);

/* The time at rank ceil(count * per_mille / 1000), within 2%, and never outside min and max. */
uint64_t histogram_percentile_ns(const struct histogram *histogram, unsigned int per_mille);
