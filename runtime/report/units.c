#include "runtime/report/units.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

#include "runtime/base/escape.h"
#include "runtime/base/text.h"

const char *units_decimal(struct arena *arena, double value, int places)
{
	/* printf would take the decimal point from the locale. */
	const char *digits =
		arena_printf(arena, "%0*.0f", places + 1, round(value * exp10(places)));
	int whole = (int)strlen(digits) - places;

	return places ? arena_printf(arena, "%.*s.%s", whole, digits, digits + whole) : digits;
}

static const char *with_commas(struct arena *arena, const char *digits)
{
	struct text text = { 0 };

	for (size_t left = strlen(digits); left--; digits++)
		text_printf(&text, "%c%s", *digits, left && left % 3 == 0 ? "," : "");
	return text_finish(&text, arena);
}

const char *units_count(struct arena *arena, uint64_t count)
{
	return with_commas(arena, arena_printf(arena, "%" PRIu64, count));
}

const char *units_things(struct arena *arena, uint64_t count, const char *plural)
{
	int length = (int)strlen(plural);

	/* The singular of "queries" or "batches" is not ours to guess. */
	if (count == 1 && length > 2 && plural[length - 1] == 's' && plural[length - 2] != 'e')
		length--;
	return arena_printf(arena, "%s %.*s", units_count(arena, count), length, plural);
}

/* From here up, three significant digits round to the next power of ten. */
#define ROUNDS_TO_100 99.95
#define ROUNDS_TO_1000 999.5

const char *units_amount(struct arena *arena, double value)
{
	int places = 0;

	while (value > 0 && value * exp10(places) < ROUNDS_TO_100)
		places++;

	const char *digits = units_decimal(arena, value, places);

	return places ? digits : with_commas(arena, digits);
}

const char *units_time(struct arena *arena, uint64_t ns)
{
	static const char *const units[] = { "us", "ms", "s" };
	double value = (double)ns;

	if (ns < 1000)
		return arena_printf(arena, "%" PRIu64 " ns", ns);
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		value /= 1000;
		if (value < ROUNDS_TO_1000)
			return arena_printf(arena, "%s %s", units_amount(arena, value), units[i]);
	}
	/* In days, even the longest time fits UNITS_TIME_COLUMNS. */
	if (value >= 999999)
		return arena_printf(arena, "%.0f d", value / (24 * 60 * 60));
	return arena_printf(arena, "%.0f s", value);
}

uint64_t whole_ns(double ns)
{
	return (uint64_t)fmin(round(fabs(ns)), 0x1p63);
}

const char *units_time_change(struct arena *arena, double ns)
{
	return arena_printf(arena, "%s%s", ns <= -0.5 ? "-" : "+", units_time(arena, whole_ns(ns)));
}

const char *units_wall_time(struct arena *arena, uint64_t unix_ns)
{
	time_t seconds = (time_t)(unix_ns / 1000000000);
	struct tm local = { 0 };
	char text[64] = "";

	localtime_r(&seconds, &local);
	strftime(text, sizeof(text), "%F %T", &local);
	return arena_printf(arena, "%s.%06d", text, (int)(unix_ns % 1000000000 / 1000));
}

const char *units_time_of_day(struct arena *arena, uint64_t unix_ns, int places)
{
	time_t seconds = (time_t)(unix_ns / 1000000000);
	struct tm local = { 0 };

	localtime_r(&seconds, &local);
	return arena_printf(arena, "%02d:%02d:%02d%.*s", local.tm_hour, local.tm_min, local.tm_sec,
			    places ? places + 1 : 0,
			    arena_printf(arena, ".%09d", (int)(unix_ns % 1000000000)));
}

const char *units_ratio(struct arena *arena, double ratio)
{
	if (isnan(ratio))
		return "-";
	return arena_printf(arena, "%sx",
			    units_decimal(arena, ratio,
					  ratio < 10	? 2
					  : ratio < 100 ? 1
							: 0));
}

const char *units_bandwidth(struct arena *arena, double bytes_per_second)
{
	static const char *const units[] = { "B/s", "KiB/s", "MiB/s" };
	double value = bytes_per_second;
	size_t unit = 0;

	for (; value >= 1024 && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1024;
	return arena_printf(arena, "%s %s", units_amount(arena, value), units[unit]);
}

const char *units_percent(struct arena *arena, uint64_t part, uint64_t whole)
{
	double percent = 100 * (double)part / (double)whole;

	if (part == 0)
		return "0%";
	if (part >= whole)
		return "100%";
	if (percent < 0.05)
		return "<0.1%";
	if (percent >= ROUNDS_TO_100)
		return ">99.9%";
	return arena_printf(arena, "%s%%", units_decimal(arena, percent, 1));
}

static const char *exact_size(struct arena *arena, int64_t bytes)
{
	static const char *const units[] = { "", "K", "M", "G", "T" };
	size_t unit = 0;

	for (; bytes > 0 && bytes % 1024 == 0 && unit + 1 < ARRAY_SIZE(units); unit++)
		bytes /= 1024;
	return arena_printf(arena, "%" PRId64 "%s", bytes, units[unit]);
}

static const char *bare_value(struct arena *arena, const struct report_field *field)
{
	if (!field->is_known)
		return "?";
	if (field->text)
		return escape_value(arena, field->text);
	switch (field->unit) {
	case UNIT_BYTES:
		return exact_size(arena, field->number);
	case UNIT_HEX:
		return arena_printf(arena, "0x%" PRIx64, (uint64_t)field->number);
	case UNIT_NONE:
		break;
	}
	return arena_printf(arena, "%" PRId64, field->number);
}

/* The number stays, since several can have one name. */
const char *units_value(struct arena *arena, const struct report_field *field)
{
	if (!field->is_known || !field->meaning)
		return bare_value(arena, field);
	return arena_printf(arena, "%s(%s)", escape_value(arena, field->meaning),
			    bare_value(arena, field));
}

const char *units_field(struct arena *arena, const struct report_field *field)
{
	return arena_printf(arena, "%s=%s", field->name, units_value(arena, field));
}
