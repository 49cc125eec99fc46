/*
 * Whether flights of one kind take longer when more of other hosts' are ahead of them. Being behind
 * others is no harm in itself: a drive may serve them all at once.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A crowd is 0, 1, 2 to 3, 4 to 7 and so on, of other hosts' flights. */
enum {
	CROWDS = 12
};

unsigned int crowd_of(uint64_t ahead);

/* Of the logarithms of some times, so that a few stalls count for little. */
struct log_sums {
	double count, sum, squares;
};

/* How long one host's flights of one kind stay at one resource. A zeroed one is empty. */
struct habit {
	struct log_sums all, by_crowd[CROWDS];
};

void log_sums_add(struct log_sums *sums, uint64_t ns);

/* The geometric mean; 0 of none. */
double typical_ns(const struct log_sums *sums);

/* The sum of some habits' judgements. Times are typical ones, multiplied by their counts. */
struct slowdown {
	uint64_t slowed;
	double slowed_ns, quiet_ns; /* what those took, and what they would have */
	double lost_ns[CROWDS];	    /* the difference */
	double judged_ns, unjudged_ns;
};

void slowdown_add(struct slowdown *slowdown, const struct habit *habit);
