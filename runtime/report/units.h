/* Numbers as people read them. None of it depends on the locale. */
#pragma once

#include "runtime/report/report.h"

enum {
	UNITS_TIME_COLUMNS = 8,
	UNITS_PERCENT_COLUMNS = 6,
};

/* 12.500, with that many places; not for a negative value. */
const char *units_decimal(struct arena *arena, double value, int places);

/* 1,234,567 */
const char *units_count(struct arena *arena, uint64_t count);

/* 1 flight, 2,000 flights */
const char *units_things(struct arena *arena, uint64_t count, const char *plural);

/* 0.0312, 3.12, 312, 31,250: at least three significant digits. */
const char *units_amount(struct arena *arena, double value);

/* 850 ns, 1.23 us, 20.1 ms */
const char *units_time(struct arena *arena, uint64_t ns);

/* The size of a time that was computed, without its sign. */
uint64_t whole_ns(double ns);

/* +1.23 us, -850 ns */
const char *units_time_change(struct arena *arena, double ns);

/* 2026-03-02 14:07:31.402118, in the local time zone. */
const char *units_wall_time(struct arena *arena, uint64_t unix_ns);

/* 14:07:31.402, likewise, with up to 9 places. */
const char *units_time_of_day(struct arena *arena, uint64_t unix_ns, int places);

/* 1.25x, 12.5x, 125x, or - for NAN. */
const char *units_ratio(struct arena *arena, double ratio);

/* 234 MiB/s */
const char *units_bandwidth(struct arena *arena, double bytes_per_second);

/* 12.5%. Only nothing is 0%, and only all is 100%. `whole` must be above 0. */
const char *units_percent(struct arena *arena, uint64_t part, uint64_t whole);

/* read, 4K, "a b", EIO(5) if it has a name, or ? if unknown. Different values never read the same.
 */
const char *units_value(struct arena *arena, const struct report_field *field);

/* NAME=VALUE */
const char *units_field(struct arena *arena, const struct report_field *field);
