#include "runtime/run/vm/statistic.h"

#include "runtime/bpf/moments.h"

#define EMPTY "the statistic is empty; test @count() first"

static void merge_heads(uint64_t *cell, const uint64_t *other)
{
	struct wide sum = wide_add(sum_of(cell), sum_of(other));
	struct wide squares = wide_add(squares_of(cell), squares_of(other));

	cell[NTAP_CELL_COUNT] += other[NTAP_CELL_COUNT];
	cell[NTAP_CELL_SUM] = sum.low;
	cell[NTAP_CELL_SUM_WRAPS] = wide_subtract(sum, wide_signed((int64_t)sum.low)).high;
	cell[NTAP_CELL_SQUARES] = squares.low;
	cell[NTAP_CELL_SQUARES_HIGH] = squares.high;
	for (int word = NTAP_CELL_INVERTED_MIN; word <= NTAP_CELL_MAX; word++)
		if (other[word] > cell[word])
			cell[word] = other[word];
}

void cell_merge(const struct manifest_global *shape, uint64_t *cell, const uint64_t *other)
{
	merge_heads(cell, other);
	for (int64_t word = NTAP_CELL_HEAD_WORDS; word < shape->cell_words; word++)
		cell[word] += other[word];
}

static uint64_t bucket_of(const struct manifest_histogram *histogram, int64_t value)
{
	switch (histogram->kind) {
	case HISTOGRAM_LOG:
		return ntap_log_bucket(value);
	case HISTOGRAM_LINEAR:
		return ntap_linear_bucket(value, histogram->low, histogram->step,
					  histogram->buckets);
	case HISTOGRAM_FINE:
		return ntap_fine_bucket(value);
	}
	return 0;
}

void cell_add(const struct manifest_global *shape, uint64_t *cell, int64_t value)
{
	struct wide square = wide_multiply(wide_signed(value), wide_signed(value));
	const uint64_t one[NTAP_CELL_HEAD_WORDS] = {
		[NTAP_CELL_COUNT] = 1,
		[NTAP_CELL_SUM] = value,
		[NTAP_CELL_INVERTED_MIN] = ~ntap_rank(value),
		[NTAP_CELL_MAX] = ntap_rank(value),
		[NTAP_CELL_SQUARES] = square.low,
		[NTAP_CELL_SQUARES_HIGH] = square.high,
	};

	merge_heads(cell, one);
	EACH (histogram, shape->histograms)
		cell[histogram->word + bucket_of(histogram, value)]++;
}

const char *cell_extract(const uint64_t *cell, enum extractor extractor, int64_t *figure)
{
	if (extractor == EXTRACT_COUNT || extractor == EXTRACT_SUM)
		*figure = (int64_t)cell[extractor == EXTRACT_SUM ? NTAP_CELL_SUM : NTAP_CELL_COUNT];
	else if (!cell[NTAP_CELL_COUNT])
		return EMPTY;
	else if (extractor == EXTRACT_MIN || extractor == EXTRACT_MAX)
		*figure = extractor == EXTRACT_MIN ? min_of(cell) : max_of(cell);
	else if (extractor == EXTRACT_AVERAGE)
		*figure = mean_of(cell);
	else if ((*figure = variance_of(cell)) < 0)
		return "the variance does not fit in 64 bits; divide the values before <<<";
	return NULL;
}

/* Those of the outermost buckets are cut to what a value can be. */
static int64_t middle_of(int64_t bucket)
{
	unsigned int distance = ntap_magnitude(bucket - NTAP_FINE_ZERO);
	uint64_t floor = ntap_bucket_floor(distance);
	uint64_t middle = floor + (ntap_bucket_floor(distance + 1) - 1 - floor) / 2;

	if (middle > INT64_MAX)
		return bucket < NTAP_FINE_ZERO ? INT64_MIN : INT64_MAX;
	return bucket < NTAP_FINE_ZERO ? -(int64_t)middle : (int64_t)middle;
}

/* By nearest rank. The first and the last are the extremes, which are known exactly. */
const char *cell_percentile(const uint64_t *cell, const struct manifest_histogram *fine,
			    int64_t part, int64_t whole, int64_t *figure)
{
	uint64_t count = cell[NTAP_CELL_COUNT];
	int64_t bucket = 0;

	if (part < 0 || whole < 1 || part > whole)
		return "a percentile must be from 0 to 100, or to its third argument";
	if (!count)
		return EMPTY;

	uint64_t rank = wide_divide_up(wide_product(count, part), whole).low;

	for (uint64_t seen = cell[fine->word]; seen < rank && bucket + 1 < fine->buckets;)
		seen += cell[fine->word + ++bucket];

	int64_t middle = middle_of(bucket);

	if (rank <= 1 || middle < min_of(cell))
		*figure = min_of(cell);
	else
		*figure = rank == count || middle > max_of(cell) ? max_of(cell) : middle;
	return NULL;
}
