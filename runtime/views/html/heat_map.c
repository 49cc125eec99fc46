/* A group over time: a heat map of its totals, and below it the stages that moved most. */
#include <math.h>

#include "runtime/base/clock.h"
#include "runtime/report/units.h"
#include "runtime/views/html/curve.h"
#include "runtime/views/html/route.h"
#include "runtime/views/html/sections.h"

enum {
	LEAST_COLUMNS = 16,
	LEAST_ROWS = 3 * HEAT_ROWS_AN_OCTAVE, /* so that two round times are among them */
	MOST_LINES = 56,
	SHADES = 6,
	MOST_TICKS = 6,
	MOST_WALL_TICKS = 5,
	MOST_LONG_WALL_TICKS = 3,
	MOST_STAGE_STRIPS = 3,
	STRIP_HEIGHT = 30,
};

/* A *line* of the map is one or more of the rows of totals. Line 0 is at the top. */
struct map {
	const struct heat *heat;
	size_t columns, lines;
	size_t low_row, rows_a_line;
	size_t levels;
	uint64_t least_counts[SHADES + 1]; /* of each level, and then one more than any cell has */
};

static uint64_t cell(const struct map *map, struct series *const *rows, size_t line, size_t column)
{
	size_t first = map->low_row + (map->lines - 1 - line) * map->rows_a_line;
	uint64_t count = 0;

	for (size_t row = first; row < first + map->rows_a_line && row < HEAT_ROWS; row++)
		count += heat_at(map->heat, rows[row], column);
	return count;
}

static void choose_lines(struct map *map)
{
	size_t low = HEAT_ROWS, high = 0;

	for (size_t row = 0; row < HEAT_ROWS; row++) {
		if (map->heat->counted_by_total[row] || map->heat->apart_by_total[row]) {
			low = row < low ? row : low;
			high = row;
		}
	}

	size_t used = high - low + 1;
	size_t margin = used + 4 < LEAST_ROWS ? (LEAST_ROWS - used + 1) / 2 : 2;
	size_t rows = used + 2 * margin;

	map->low_row = low > margin ? low - margin : 0;
	map->rows_a_line = (rows + MOST_LINES - 1) / MOST_LINES;
	map->lines = (rows + map->rows_a_line - 1) / map->rows_a_line;
}

/* Levels rise by a factor, or the few slow flights would vanish beside the many. */
static void choose_levels(struct map *map)
{
	uint64_t peak = 0;

	for (size_t line = 0; line < map->lines; line++) {
		for (size_t column = 0; column < map->columns; column++) {
			uint64_t count = cell(map, map->heat->counted_by_total, line, column);

			peak = count > peak ? count : peak;
		}
	}
	for (uint64_t least = 1; least <= peak && map->levels < SHADES;) {
		map->least_counts[map->levels++] = least;
		least = (uint64_t)fmax((double)least + 1,
				       round(pow((double)peak, (double)map->levels / SHADES)));
	}
	map->least_counts[map->levels] = peak + 1;
}

static struct map map_of(const struct heat *heat)
{
	size_t columns = heat_columns(heat);
	struct map map = { heat, .columns = columns > LEAST_COLUMNS ? columns : LEAST_COLUMNS };

	choose_lines(&map);
	choose_levels(&map);
	return map;
}

static size_t shade_of(const struct map *map, size_t level)
{
	return map->levels > 1 ? level * (SHADES - 1) / (map->levels - 1) : SHADES - 1;
}

static bool is_of_level(const struct map *map, size_t level, size_t line, size_t column)
{
	uint64_t count = cell(map, map->heat->counted_by_total, line, column);

	return count >= map->least_counts[level] && count < map->least_counts[level + 1];
}

/* Each run of cells is a stroke as thick as a line. */
static void put_level(struct html *html, const struct map *map, size_t level)
{
	html_put(html, "<path class='cells shade%zu' d='", shade_of(map, level));
	for (size_t line = 0; line < map->lines; line++) {
		for (size_t column = 0, run = 0; column <= map->columns; column++) {
			if (is_of_level(map, level, line, column)) {
				run++;
			} else if (run) {
				html_put(html, "M%zu %zu.5h%zu", column - run, line, run);
				run = 0;
			}
		}
	}
	html_put(html, "'/>\n");
}

static void put_dots(struct html *html, const struct map *map)
{
	html_put(html, "<path class='dots' d='");
	for (size_t line = 0; line < map->lines; line++)
		for (size_t column = 0; column < map->columns; column++)
			if (cell(map, map->heat->apart_by_total, line, column))
				html_put(html, "M%zu.5 %zu.5h0", column, line);
	html_put(html, "'/>\n");
}

/* 1, 2, 5, 10, 20... */
static double round_number(unsigned int nth)
{
	static const double leads[] = { 1, 2, 5 };
	unsigned int decade = nth / ARRAY_SIZE(leads);

	return leads[nth % ARRAY_SIZE(leads)] * exp10(decade);
}

static void put_latency_ticks(struct html *html, const struct map *map)
{
	double low_ns = heat_row_floor_ns(map->low_row);
	double high_ns = heat_row_floor_ns(map->low_row + map->lines * map->rows_a_line);
	double decades = log10(high_ns / low_ns);
	unsigned int step = decades < 3 ? 1 : decades < 10 ? 3 : 6;

	for (unsigned int nth = 0; round_number(nth) <= high_ns; nth += step)
		if (round_number(nth) >= low_ns)
			html_put(html,
				 "<div class='level' style='bottom:%g%%'><span>%s</span></div>",
				 percent_of(log10(round_number(nth) / low_ns), decades),
				 round_time(html->arena, round_number(nth)));
}

static uint64_t column_ns(const struct map *map)
{
	return 1ULL << map->heat->column_bits;
}

static void put_time_ticks(struct html *html, const struct map *map)
{
	double from_ns = (double)heat_column_start_ns(map->heat, 0);
	double span_ns = (double)column_ns(map) * (double)map->columns;
	unsigned int nth = 0;

	while (round_number(nth) * MOST_TICKS < span_ns)
		nth++;

	double step_ns = round_number(nth), first_ns = ceil(from_ns / step_ns) * step_ns;
	int places = (int)fmax(0, 9 - floor(log10(step_ns)));

	html_put(html, "<div class='ticks'>");
	for (int tick = 0; tick <= MOST_TICKS && first_ns + tick * step_ns <= from_ns + span_ns;
	     tick++)
		html_put(html, "<span style='left:%g%%'>%s s</span>",
			 percent_of(first_ns + tick * step_ns - from_ns, span_ns),
			 units_decimal(html->arena, (first_ns + tick * step_ns) / 1e9, places));
	html_put(html, "</div>\n");
}

/* Each host counts from its own beginning, so one clock serves only if they began together. */
static bool has_wall_time(const struct map *map)
{
	return map->heat->latest_unix_ns - map->heat->earliest_unix_ns <= column_ns(map);
}

/* From 10 s on, the steps are those of a clock. */
static uint64_t wall_step_ns(uint64_t span_ns)
{
	static const unsigned int seconds[] = { 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600 };
	uint64_t ticks = span_ns < NS_PER_SECOND / 2 ? MOST_LONG_WALL_TICKS : MOST_WALL_TICKS;
	uint64_t least_ns = span_ns / ticks, step_ns = NS_PER_SECOND;

	for (unsigned int nth = 0; round_number(nth) < 1e10; nth++)
		if (round_number(nth) >= (double)least_ns)
			return (uint64_t)llround(round_number(nth));
	for (size_t i = 0; i < ARRAY_SIZE(seconds) && step_ns < least_ns; i++)
		step_ns = seconds[i] * NS_PER_SECOND;
	return (least_ns + step_ns - 1) / step_ns * step_ns;
}

static uint64_t first_unix_ns(const struct map *map)
{
	return map->heat->earliest_unix_ns + heat_column_start_ns(map->heat, 0);
}

static void put_wall_ticks(struct html *html, const struct map *map)
{
	uint64_t span_ns = column_ns(map) * map->columns, step_ns = wall_step_ns(span_ns);
	uint64_t from_ns = first_unix_ns(map), at_ns = (step_ns - from_ns % step_ns) % step_ns;
	int places = (int)fmax(0, 9 - floor(log10((double)step_ns)));

	/* On a phone, a label nearer to the edge than this would stick out of the page. */
	uint64_t last_ns = span_ns - span_ns / 50 * (uint64_t)(places + 1);

	html_put(html, "<div class='ticks wall'>");
	for (int tick = 0; tick <= MOST_WALL_TICKS && at_ns <= last_ns; tick++, at_ns += step_ns)
		html_put(html, "<span style='left:%g%%'>%s</span>",
			 percent_of((double)at_ns, (double)span_ns),
			 units_time_of_day(html->arena, from_ns + at_ns, places));
	html_put(html, "</div>\n");
}

static void put_key(struct html *html, const struct map *map, const char *flights)
{
	html_put(html, "<ul class='key shades'>");
	for (size_t level = 0; level < map->levels; level++) {
		uint64_t least = map->least_counts[level], most = map->least_counts[level + 1] - 1;

		html_put(html, "<li><i class='shade%zu'></i>%s%s%s</li>", shade_of(map, level),
			 units_count(html->arena, least), most > least ? "–" : "",
			 most > least ? units_count(html->arena, most) : "");
	}
	if (map->levels)
		html_put(html, "<li>%s in a cell</li>", flights);
	if (map->heat->apart) {
		html_put(html, "<li class='apart'><i></i>");
		html_count(html, map->heat->apart);
		html_put(html, " kept only for being slow, and in no shade</li>");
	}
	html_put(html, "</ul>\n");
}

/* A value for each column: a stage's time in its mean flight, or the rate. */
struct strip {
	size_t stage;
	double values[HEAT_COLUMNS];
	double peak, swing;
};

static struct strip *strip_of(struct arena *arena, const struct map *map, size_t stage)
{
	const struct heat *heat = map->heat;
	struct strip *strip = NEW(arena, struct strip, .stage = stage);
	double least = INFINITY;

	for (size_t column = 0; column < map->columns; column++) {
		double flights = (double)heat_at(heat, heat->flights, column);

		if (flights == 0)
			continue;
		strip->values[column] =
			stage == NOWHERE
				? flights * 1e9 / (double)column_ns(map)
				: (double)heat_at(heat, heat->stage_sums_ns.items[stage], column) /
					  flights;
		strip->peak = fmax(strip->peak, strip->values[column]);
		least = fmin(least, strip->values[column]);
	}
	strip->swing = strip->peak - least;
	return strip;
}

static int compare_strips(const void *first, const void *second)
{
	const struct strip *a = *(struct strip *const *)first, *b = *(struct strip *const *)second;

	return (a->swing < b->swing) - (a->swing > b->swing)
		       ?: (a->stage > b->stage) - (a->stage < b->stage);
}

static void put_strip(struct html *html, const struct map *map, const struct strip *strip,
		      double full)
{
	html_put(html,
		 "<svg viewBox='0 0 %zu %zu' preserveAspectRatio='none' aria-hidden='true'>"
		 "<path class='area' d='M0 %zu",
		 map->columns, (size_t)STRIP_HEIGHT, (size_t)STRIP_HEIGHT);
	for (size_t column = 0; column < map->columns; column++)
		html_put(html, "V%gh1",
			 STRIP_HEIGHT - round(percent_of(strip->values[column], full)) *
						STRIP_HEIGHT / 100);
	html_put(html, "V%zu'/></svg></div>\n", (size_t)STRIP_HEIGHT);
}

/* The stages share one scale, so that the one behind a bad moment stands out. */
static void put_strips(struct html *html, const struct map *map, struct subject subject)
{
	const struct report_profile *profile = subject.profile;
	bool is_of_some = profile->sample > 1 || map->heat->counted < subject.group->total.count;
	struct arena *arena = html->arena;
	struct strip *rate = strip_of(arena, map, NOWHERE);
	LIST(struct strip *) strips = { 0 };
	double full_ns = 0;

	for (size_t stage = 0; stage < profile->stages.count; stage++) {
		struct strip *strip = strip_of(arena, map, stage);

		if (strip->peak > 0)
			PUSH(arena, strips, strip);
	}
	if (strips.count)
		qsort(strips.items, strips.count, sizeof(struct strip *), compare_strips);
	strips.count = strips.count < MOST_STAGE_STRIPS ? strips.count : MOST_STAGE_STRIPS;
	EACH (strip, strips)
		full_ns = fmax(full_ns, strip->peak);
	EACH (strip, strips) {

		html_put(html, "<div class='strip %s'><p>",
			 route_classes(arena, &(struct route){ .profile = profile }, strip->stage));
		html_row_label(html, profile, strip->stage);
		html_put(html, "<small>mean, up to %s</small></p>",
			 units_time(arena, whole_ns(strip->peak)));
		put_strip(html, map, strip, full_ns);
	}
	html_put(html,
		 "<div class='strip'><p><span class='name'>%s</span><small>up to %s%s</small></p>",
		 subject.group->failed ? "attempts a second, failed or not"
				       : html_short(html, profile->rate_word),
		 units_amount(arena, rate->peak),
		 is_of_some ? ", counting only those in the map" : "");
	put_strip(html, map, rate, rate->peak);
}

static void put_caption(struct html *html, const struct map *map, struct subject subject,
			const char *flights)
{
	uint64_t counted = map->heat->counted, all = subject.group->total.count;

	html_put(html, "<figcaption>Totals of ");
	html_count(html, counted);
	if (counted < all)
		html_put(html, " of the %s %s, which are those recorded one by one,",
			 units_count(html->arena, all), flights);
	else
		html_put(html, " %s", flights);
	html_put(html, " by when each began, in seconds since the recording did");
	if (has_wall_time(map))
		html_put(html, ", and by the clock from %s",
			 html_moment(html->arena, first_unix_ns(map)));
	html_put(html,
		 ". A column is %s.%s "
		 "<code>--from</code> and <code>--to</code> zoom in.</figcaption>",
		 units_time(html->arena, column_ns(map)),
		 counted ? " Below the map are the stages that moved most, on one scale." : "");
}

void html_heat_map(struct html *html, struct subject subject, const struct heat *heat)
{
	const char *flights = html_short(html, subject.profile->flights_word);

	html_put(html, "<h3>Over time</h3>\n");
	if (!heat || !(heat->counted || heat->apart)) {
		html_put(
			html,
			"<p>There is no heat map: this group's %s were not recorded one by one, or "
			"it is past <code>--max-groups</code>.</p>\n",
			flights);
		return;
	}

	struct map map = map_of(heat);

	html_put(html, "<figure class='heat'>");
	put_key(html, &map, flights);
	if (has_wall_time(&map))
		put_wall_ticks(html, &map);
	html_put(html, "<div class='map'>");
	put_latency_ticks(html, &map);
	html_put(html,
		 "<svg viewBox='0 0 %zu %zu' preserveAspectRatio='none' role='img' "
		 "aria-label='heat map of latency over time'>\n",
		 map.columns, map.lines);
	for (size_t level = 0; level < map.levels; level++)
		put_level(html, &map, level);
	if (heat->apart)
		put_dots(html, &map);
	html_put(html, "</svg></div>\n");
	put_time_ticks(html, &map);
	if (heat->counted)
		put_strips(html, &map, subject);
	put_caption(html, &map, subject, flights);
	html_put(html, "</figure>\n");
}
