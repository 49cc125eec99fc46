/*
 * How far a mean can be trusted. Neighbouring flights share their queues and their bad moments, so
 * the spread of single times says too little. That of the means of long batches says more.
 */
#pragma once

#include "runtime/report/report.h"

enum {
	MOST_BATCHES = 20, /* then neighbours are merged */
	LEAST_BATCHES = MOST_BATCHES / 2,
};

/* Sums over equal stretches of a group's flights, for each row and then for the total. */
struct batches {
	size_t series, full;
	uint64_t size, filled;
	uint64_t *sums_ns;
};

struct batches *batches_new(struct arena *arena, size_t rows);
void batches_add(struct batches *batches, uint64_t total_ns, const uint64_t *rows_ns);

struct uncertainty {
	double variance;	     /* of the mean over all flights, with or without that row */
	double freedom;		     /* 0 if there are too few flights to tell */
	double mean, lower_quartile; /* of the batches' means */
};

/* Takes NULL for no flights. The total is the row after the last. */
struct uncertainty batches_uncertainty(const struct batches *batches, size_t row);

/* Chance makes two means differ by more about once in a thousand times. NAN if it is unknown. */
double noise_between(struct uncertainty a, struct uncertainty b);
