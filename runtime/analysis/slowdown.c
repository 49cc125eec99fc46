#include "runtime/analysis/slowdown.h"

#include <math.h>

#define SLOWER_BY 1.5

enum {
	LEAST_FLIGHTS = 8,
	SURE_ERRORS = 5, /* standard ones: there are many crowds, kinds and hosts to accuse */
	LIKELY_ERRORS = 2,
};

unsigned int crowd_of(uint64_t ahead)
{
	unsigned int bits = ahead ? 64 - __builtin_clzll(ahead) : 0;

	return bits < CROWDS ? bits : CROWDS - 1;
}

void log_sums_add(struct log_sums *sums, uint64_t ns)
{
	double logarithm = log((double)(ns ?: 1));

	sums->count++;
	sums->sum += logarithm;
	sums->squares += logarithm * logarithm;
}

static double mean_of(const struct log_sums *sums)
{
	return sums->sum / sums->count;
}

double typical_ns(const struct log_sums *sums)
{
	return sums->count ? exp(mean_of(sums)) : 0;
}

static double variance_of(const struct log_sums *sums)
{
	return fmax(0, sums->squares - sums->sum * mean_of(sums)) / (sums->count - 1);
}

/* Of the difference of their means. A few flights may agree by chance, so none is trusted to. */
static double standard_error(const struct log_sums *a, const struct log_sums *b)
{
	double pooled =
		(variance_of(a) * a->count + variance_of(b) * b->count) / (a->count + b->count);

	return sqrt(fmax(variance_of(a), pooled) / a->count +
		    fmax(variance_of(b), pooled) / b->count);
}

enum judgement {
	UNJUDGED,
	NO_SLOWER,
	SLOWER,
};

static enum judgement judge(const struct habit *habit, unsigned int crowd, unsigned int quiet)
{
	const struct log_sums *these = &habit->by_crowd[crowd], *those = &habit->by_crowd[quiet];

	if (!crowd)
		return NO_SLOWER;

	/* Neighbouring crowds may differ by one flight in many. */
	if (these->count < LEAST_FLIGHTS || (quiet && crowd < quiet + 2))
		return UNJUDGED;

	double rise = mean_of(these) - mean_of(those), error = standard_error(these, those);

	if (rise >= log(SLOWER_BY) && rise > SURE_ERRORS * error)
		return SLOWER;
	return rise + LIKELY_ERRORS * error < log(SLOWER_BY) ? NO_SLOWER : UNJUDGED;
}

void slowdown_add(struct slowdown *slowdown, const struct habit *habit)
{
	unsigned int quiet = 0;
	bool is_harmless = false; /* a larger crowd was */

	while (quiet < CROWDS - 1 && habit->by_crowd[quiet].count < LEAST_FLIGHTS)
		quiet++;
	for (unsigned int crowd = CROWDS; crowd-- > 0;) {
		const struct log_sums *these = &habit->by_crowd[crowd];
		enum judgement judgement = judge(habit, crowd, quiet);
		double took_ns = these->count * typical_ns(these),
		       quiet_ns = these->count * typical_ns(&habit->by_crowd[quiet]);

		is_harmless |= judgement == NO_SLOWER;
		if (judgement == UNJUDGED && !is_harmless)
			slowdown->unjudged_ns += took_ns;
		else
			slowdown->judged_ns += took_ns;
		if (judgement != SLOWER)
			continue;
		slowdown->slowed += (uint64_t)these->count;
		slowdown->slowed_ns += took_ns;
		slowdown->quiet_ns += quiet_ns;
		slowdown->lost_ns[crowd] += took_ns - quiet_ns;
	}
}
