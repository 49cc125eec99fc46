#include "runtime/run/profile/ticks.h"

#include <stdbool.h>

#include "runtime/base/clock.h"

enum {
	TRIES = 3,
	LEAST_STEP_NS = NS_PER_MS, /* over less, a reading's own error would bend the line */
};

static uint64_t ticks_now(void)
{
	uint64_t ticks = 0;

#if defined(__x86_64__)
	__asm__ volatile("lfence" ::: "memory");
	ticks = __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
	__asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks)::"memory");
#endif
	return ticks;
}

/* The quickest try was not interrupted. */
static struct instant now(void)
{
	struct instant best = { 0 };
	uint64_t quickest = UINT64_MAX;

	for (int i = 0; i < TRIES; i++) {
		uint64_t before = ticks_now();
		int64_t ns = monotonic_ns();
		uint64_t taken = ticks_now() - before;

		if (taken < quickest) {
			quickest = taken;
			best = (struct instant){ before + taken / 2, ns };
		}
	}
	return best;
}

void tick_clock_start(struct tick_clock *clock)
{
	clock->first = clock->previous = now();
	nanosleep(&(struct timespec){ .tv_nsec = LEAST_STEP_NS }, NULL);
	clock->latest = now();
}

void tick_clock_read(struct tick_clock *clock)
{
	if (monotonic_ns() - clock->latest.ns < LEAST_STEP_NS)
		return;
	clock->previous = clock->latest;
	clock->latest = now();
}

/* Beyond the last two readings, the line goes on at the rate of the whole run. */
int64_t tick_clock_ns(const struct tick_clock *clock, uint64_t ticks)
{
	bool is_early = ticks < clock->previous.ticks;
	struct instant from =
		is_early || ticks > clock->latest.ticks ? clock->first : clock->previous;
	struct instant near = is_early ? clock->previous : clock->latest;
	double rate =
		(double)(clock->latest.ns - from.ns) / (double)(clock->latest.ticks - from.ticks);
	double ns = (double)near.ns + rate * (double)(int64_t)(ticks - near.ticks);

	return ns >= 1 && ns < (double)INT64_MAX ? (int64_t)ns : 0;
}
