/* Turns the processor's counter, by which programs time their records, into the clock of marks. */
#pragma once

#include <stdint.h>

struct instant {
	uint64_t ticks;
	int64_t ns;
};

/*
 * The kernel steers its clock, so no fixed rate would do. Both are read together again and again,
 * and a time is taken from the line between the readings on either side of it.
 */
struct tick_clock {
	struct instant first, previous, latest;
};

void tick_clock_start(struct tick_clock *clock);
void tick_clock_read(struct tick_clock *clock);
int64_t tick_clock_ns(const struct tick_clock *clock, uint64_t ticks);
