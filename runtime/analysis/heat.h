/*
 * What a heat map is drawn from: a group's flights by when they began and how long they took. Its
 * memory does not grow with their number: when they no longer fit, each column covers twice the
 * time.
 */
#pragma once

#include "runtime/analysis/view.h"

enum {
	HEAT_COLUMNS = 128,
	HEAT_ROWS_AN_OCTAVE = 8,
	HEAT_ROWS = 64 * HEAT_ROWS_AN_OCTAVE + 1,
};

/* A number for each column. Read it with heat_at(). */
struct series {
	uint64_t ring[HEAT_COLUMNS];
};

struct heat {
	struct arena *arena;
	unsigned int column_bits;   /* a column covers 2 to this many nanoseconds */
	uint64_t first_ns, last_ns; /* flights began between these, since their recording did */
	uint64_t counted, apart;
	uint64_t earliest_unix_ns, latest_unix_ns; /* their recordings began between these */

	/* By the total's row; NULL where there are none. Those `apart` enter no statistic. */
	struct series *counted_by_total[HEAT_ROWS], *apart_by_total[HEAT_ROWS];

	struct series *flights; /* all that are counted */
	LIST(struct series *) stage_sums_ns;
	LIST(struct series *) all;
};

struct heat *heat_new(struct arena *arena, size_t stages);

/* One that is not counted is set apart if it was kept for being slow, and otherwise ignored. */
void heat_add(struct heat *heat, const struct journey *journey, bool is_counted);

/* Columns are numbered from the first flight's. These need a flight to have been added. */
size_t heat_columns(const struct heat *heat);
uint64_t heat_column_start_ns(const struct heat *heat, size_t column);

/* 0 past the last column, and for a series that is NULL. */
uint64_t heat_at(const struct heat *heat, const struct series *series, size_t column);

/* The least total that falls in the row. */
double heat_row_floor_ns(size_t row);
