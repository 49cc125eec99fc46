#include "runtime/analysis/heat.h"

#include <math.h>

enum {
	LEAST_COLUMN_BITS = 10
};

static struct series *add_series(struct heat *heat)
{
	struct series *series = arena_alloc(heat->arena, sizeof(*series));

	PUSH(heat->arena, heat->all, series);
	return series;
}

struct heat *heat_new(struct arena *arena, size_t stages)
{
	struct heat *heat = NEW(arena, struct heat, arena, .column_bits = LEAST_COLUMN_BITS);

	heat->flights = add_series(heat);
	for (size_t i = 0; i < stages; i++)
		PUSH(arena, heat->stage_sums_ns, add_series(heat));
	return heat;
}

static uint64_t column_of(const struct heat *heat, uint64_t ns)
{
	return ns >> heat->column_bits;
}

static void merge_neighbours(struct heat *heat)
{
	uint64_t first = column_of(heat, heat->first_ns);

	EACH (series, heat->all) {
		struct series merged = { 0 };

		for (uint64_t column = first; column < first + HEAT_COLUMNS; column++)
			merged.ring[column / 2 % HEAT_COLUMNS] +=
				series->ring[column % HEAT_COLUMNS];
		*series = merged;
	}
	heat->column_bits++;
}

/* Flights come in the order of their ends, so the time grows at both sides. Hence the rings. */
static void cover(struct heat *heat, uint64_t ns)
{
	bool is_first = !heat->counted && !heat->apart;
	uint64_t first_ns = is_first || ns < heat->first_ns ? ns : heat->first_ns;
	uint64_t last_ns = ns > heat->last_ns ? ns : heat->last_ns;

	while (column_of(heat, last_ns) - column_of(heat, first_ns) >= HEAT_COLUMNS)
		merge_neighbours(heat);
	heat->first_ns = first_ns;
	heat->last_ns = last_ns;
}

/* Machines' clocks cannot be compared, so each counts from its own beginning, as --from does. */
static uint64_t since_beginning_ns(const struct journey *journey)
{
	return less(journey->start_ns, journey->pairing->end->source->recording->start_ns);
}

static void note_beginning(struct heat *heat, const struct recording *recording)
{
	uint64_t unix_ns = (uint64_t)recording->start_ns + recording->unix_offset_ns;

	if (!heat->latest_unix_ns || unix_ns < heat->earliest_unix_ns)
		heat->earliest_unix_ns = unix_ns;
	if (unix_ns > heat->latest_unix_ns)
		heat->latest_unix_ns = unix_ns;
}

static size_t row_of(uint64_t total_ns)
{
	return (size_t)(log2((double)(total_ns ?: 1)) * HEAT_ROWS_AN_OCTAVE);
}

double heat_row_floor_ns(size_t row)
{
	return exp2((double)row / HEAT_ROWS_AN_OCTAVE);
}

void heat_add(struct heat *heat, const struct journey *journey, bool is_counted)
{
	if (!is_counted && !journey->is_slow)
		return;

	uint64_t ns = since_beginning_ns(journey);
	struct series **rows = is_counted ? heat->counted_by_total : heat->apart_by_total;
	struct series **row = &rows[row_of(journey->total_ns)];

	cover(heat, ns);
	note_beginning(heat, journey->pairing->end->source->recording);

	size_t place = column_of(heat, ns) % HEAT_COLUMNS;

	*row = *row ?: add_series(heat);
	(*row)->ring[place]++;
	if (!is_counted) {
		heat->apart++;
		return;
	}
	heat->counted++;
	heat->flights->ring[place]++;
	EACH (sums_ns, heat->stage_sums_ns)
		if (journey->rows_ns[sums_ns_index] != REPORT_NO_SAMPLE)
			sums_ns->ring[place] += journey->rows_ns[sums_ns_index];
}

size_t heat_columns(const struct heat *heat)
{
	return column_of(heat, heat->last_ns) - column_of(heat, heat->first_ns) + 1;
}

uint64_t heat_column_start_ns(const struct heat *heat, size_t column)
{
	return (column_of(heat, heat->first_ns) + column) << heat->column_bits;
}

uint64_t heat_at(const struct heat *heat, const struct series *series, size_t column)
{
	if (!series || column >= heat_columns(heat))
		return 0;
	return series->ring[(column_of(heat, heat->first_ns) + column) % HEAT_COLUMNS];
}
