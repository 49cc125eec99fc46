#include "runtime/report/histogram.h"

#include <assert.h>

void histogram_add(struct histogram *histogram, uint64_t ns)
{
	if (!histogram->count || ns < histogram->min_ns)
		histogram->min_ns = ns;
	if (!histogram->count || ns > histogram->max_ns)
		histogram->max_ns = ns;
	histogram->count++;
	histogram->sum_ns += ns;
	histogram->buckets[ntap_bucket(ns)]++;
}

void histogram_merge(struct histogram *into, const struct histogram *from)
{
	if (!from->count)
		return;
	if (!into->count || from->min_ns < into->min_ns)
		into->min_ns = from->min_ns;
	if (!into->count || from->max_ns > into->max_ns)
		into->max_ns = from->max_ns;
	into->count += from->count;
	into->sum_ns += from->sum_ns;
	for (unsigned int bucket = 0; bucket < NTAP_BUCKETS; bucket++)
		into->buckets[bucket] += from->buckets[bucket];
}

uint64_t histogram_mean_over_ns(const struct histogram *histogram, uint64_t flights)
{
	assert(flights);

	/* Adding half the count before dividing could overflow. */
	uint64_t rest = histogram->sum_ns % flights;

	return histogram->sum_ns / flights + (rest >= flights - rest);
}

uint64_t histogram_mean_ns(const struct histogram *histogram)
{
	return histogram_mean_over_ns(histogram, histogram->count);
}

static uint64_t middle_ns(const struct histogram *histogram, unsigned int bucket)
{
	uint64_t ns = (ntap_bucket_floor(bucket) + ntap_bucket_floor(bucket + 1)) / 2;

	if (ns < histogram->min_ns)
		return histogram->min_ns;
	return ns < histogram->max_ns ? ns : histogram->max_ns;
}

uint64_t histogram_percentile_ns(const struct histogram *histogram, unsigned int per_mille)
{
	assert(histogram->count);

	uint64_t count = histogram->count, seen = 0;
	uint64_t rank = count / 1000 * per_mille + (count % 1000 * per_mille + 999) / 1000;

	/* The two ends are known exactly. */
	if (rank <= 1)
		return histogram->min_ns;
	if (rank >= count)
		return histogram->max_ns;
	for (unsigned int bucket = 0; bucket < NTAP_BUCKETS; bucket++) {
		seen += histogram->buckets[bucket];
		if (seen >= rank)
			return middle_ns(histogram, bucket);
	}
	return histogram->max_ns;
}
