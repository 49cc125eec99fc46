#include "runtime/analysis/noise.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NORMAL_QUANTILE 3.29 /* for 0.1%, on both sides together */
#define MOST_CORRELATION 0.8

struct batches *batches_new(struct arena *arena, size_t rows)
{
	return NEW(arena, struct batches, .series = rows + 1, .size = 1,
		   .sums_ns = arena_alloc(arena, MOST_BATCHES * (rows + 1) * sizeof(uint64_t)));
}

static void merge_neighbours(struct batches *batches)
{
	size_t series = batches->series;
	uint64_t *sums_ns = batches->sums_ns;

	for (size_t batch = 0; batch < LEAST_BATCHES; batch++)
		for (size_t i = 0; i < series; i++)
			sums_ns[batch * series + i] = sums_ns[2 * batch * series + i] +
						      sums_ns[(2 * batch + 1) * series + i];
	memset(sums_ns + LEAST_BATCHES * series, 0, LEAST_BATCHES * series * sizeof(uint64_t));
	batches->full = LEAST_BATCHES;
	batches->size *= 2;
}

void batches_add(struct batches *batches, uint64_t total_ns, const uint64_t *rows_ns)
{
	uint64_t *sums_ns = batches->sums_ns + batches->full * batches->series;

	for (size_t row = 0; row < batches->series - 1; row++)
		sums_ns[row] += rows_ns[row] == REPORT_NO_SAMPLE ? 0 : rows_ns[row];
	sums_ns[batches->series - 1] += total_ns;
	if (++batches->filled < batches->size)
		return;
	batches->filled = 0;
	if (++batches->full == MOST_BATCHES)
		merge_neighbours(batches);
}

/* The batch that is being filled goes with the one before: it may hold the run's one stall. */
static double mean_of_batch(const struct batches *batches, size_t batch, size_t row)
{
	const uint64_t *sum_ns = &batches->sums_ns[batch * batches->series + row];

	if (batch + 1 < batches->full)
		return (double)*sum_ns / (double)batches->size;
	return (double)(*sum_ns + sum_ns[batches->series]) /
	       (double)(batches->size + batches->filled);
}

static int compare_means(const void *first, const void *second)
{
	double a = *(const double *)first, b = *(const double *)second;

	return (a > b) - (a < b);
}

struct uncertainty batches_uncertainty(const struct batches *batches, size_t row)
{
	if (!batches || batches->full < LEAST_BATCHES)
		return (struct uncertainty){ 0 };

	double count = (double)batches->full, mean = 0, squares = 0, products = 0, previous = 0;
	double means[MOST_BATCHES];

	for (size_t batch = 0; batch < batches->full; batch++) {
		means[batch] = mean_of_batch(batches, batch, row);
		mean += means[batch] / count;
	}
	for (size_t batch = 0; batch < batches->full; batch++) {
		double deviation = means[batch] - mean;

		squares += deviation * deviation;
		products += deviation * previous;
		previous = deviation;
	}

	/* If even batches resemble their neighbours, they are worth fewer independent ones. */
	double correlation =
		squares > 0 ? fmin(products / squares + 1 / count, MOST_CORRELATION) : 0;
	double worth = correlation > 0 ? (1 - correlation) / (1 + correlation) : 1;

	qsort(means, batches->full, sizeof(*means), compare_means);
	return (struct uncertainty){ squares / (count - 1) / (count * worth), count - 1, mean,
				     means[batches->full / 4] };
}

/* Welch's test, with Student's quantile from its expansion about the normal one. */
static double welch_margin(struct uncertainty a, struct uncertainty b)
{
	double variance = a.variance + b.variance, z = NORMAL_QUANTILE;

	if (a.freedom == 0 || b.freedom == 0)
		return NAN;
	if (variance == 0)
		return 0;

	double freedom =
		variance * variance /
		(a.variance * a.variance / a.freedom + b.variance * b.variance / b.freedom);
	double quantile = z + (pow(z, 3) + z) / (4 * freedom) +
			  (5 * pow(z, 5) + 16 * pow(z, 3) + 3 * z) / (96 * freedom * freedom);

	return quantile * sqrt(variance);
}

/* Neither a stall nor a calm start or end may hide that a run was slower most of the time. */
double noise_between(struct uncertainty a, struct uncertainty b)
{
	struct uncertainty faster = a.mean < b.mean ? a : b, slower = a.mean < b.mean ? b : a;
	double both = welch_margin(a, b), calm = welch_margin(faster, faster);

	return calm < both && slower.lower_quartile > faster.mean + calm ? calm : both;
}
