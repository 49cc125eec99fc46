#include "runtime/analysis/timeline.h"

#include <math.h>

enum {
	LEAST_COLUMN_BITS = 10
};

static struct series *add_series(struct timeline *timeline)
{
	struct series *series = arena_alloc(timeline->arena, sizeof(*series));

	PUSH(timeline->arena, timeline->all, series);
	return series;
}

struct timeline *timeline_new(struct arena *arena, size_t stages)
{
	struct timeline *timeline =
		NEW(arena, struct timeline, arena, .column_bits = LEAST_COLUMN_BITS);

	timeline->flights = add_series(timeline);
	for (size_t i = 0; i < stages; i++)
		PUSH(arena, timeline->stage_sums_ns, add_series(timeline));
	return timeline;
}

static uint64_t column_of(const struct timeline *timeline, uint64_t ns)
{
	return ns >> timeline->column_bits;
}

static void merge_neighbours(struct timeline *timeline)
{
	uint64_t first = column_of(timeline, timeline->first_ns);

	EACH (series, timeline->all) {
		struct series merged = { 0 };

		for (uint64_t column = first; column < first + TIMELINE_COLUMNS; column++)
			merged.ring[column / 2 % TIMELINE_COLUMNS] +=
				series->ring[column % TIMELINE_COLUMNS];
		*series = merged;
	}
	timeline->column_bits++;
}

/* Flights come in the order of their ends, so the time grows at both sides. Hence the rings. */
static void cover(struct timeline *timeline, uint64_t ns)
{
	bool is_first = !timeline->counted && !timeline->apart;
	uint64_t first_ns = is_first || ns < timeline->first_ns ? ns : timeline->first_ns;
	uint64_t last_ns = ns > timeline->last_ns ? ns : timeline->last_ns;

	while (column_of(timeline, last_ns) - column_of(timeline, first_ns) >= TIMELINE_COLUMNS)
		merge_neighbours(timeline);
	timeline->first_ns = first_ns;
	timeline->last_ns = last_ns;
}

/* Machines' clocks cannot be compared, so each counts from its own beginning, as --from does. */
static uint64_t since_beginning_ns(const struct journey *journey)
{
	uint64_t beginning_ns = journey->pairing->end->source->recording->start_ns;

	return journey->start_ns > beginning_ns ? journey->start_ns - beginning_ns : 0;
}

static size_t row_of(uint64_t total_ns)
{
	return (size_t)(log2((double)(total_ns ?: 1)) * TIMELINE_ROWS_AN_OCTAVE);
}

double timeline_row_floor_ns(size_t row)
{
	return exp2((double)row / TIMELINE_ROWS_AN_OCTAVE);
}

void timeline_add(struct timeline *timeline, const struct journey *journey, bool is_counted)
{
	if (!is_counted && !journey->is_slow)
		return;

	uint64_t ns = since_beginning_ns(journey);
	struct series **rows = is_counted ? timeline->counted_by_total : timeline->apart_by_total;
	struct series **row = &rows[row_of(journey->total_ns)];

	cover(timeline, ns);

	size_t place = column_of(timeline, ns) % TIMELINE_COLUMNS;

	*row = *row ?: add_series(timeline);
	(*row)->ring[place]++;
	if (!is_counted) {
		timeline->apart++;
		return;
	}
	timeline->counted++;
	timeline->flights->ring[place]++;
	EACH (sums_ns, timeline->stage_sums_ns)
		if (journey->rows_ns[sums_ns_index] != REPORT_NO_SAMPLE)
			sums_ns->ring[place] += journey->rows_ns[sums_ns_index];
}

size_t timeline_columns(const struct timeline *timeline)
{
	return column_of(timeline, timeline->last_ns) - column_of(timeline, timeline->first_ns) + 1;
}

uint64_t timeline_column_start_ns(const struct timeline *timeline, size_t column)
{
	return (column_of(timeline, timeline->first_ns) + column) << timeline->column_bits;
}

uint64_t timeline_at(const struct timeline *timeline, const struct series *series, size_t column)
{
	if (!series || column >= timeline_columns(timeline))
		return 0;
	return series->ring[(column_of(timeline, timeline->first_ns) + column) % TIMELINE_COLUMNS];
}
