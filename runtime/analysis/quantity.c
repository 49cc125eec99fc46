#include "runtime/analysis/quantity.h"

#include <math.h>
#include <stdlib.h>

#include "runtime/base/clock.h"
#include "runtime/base/number.h"

enum {
	HALF_A_DAY_SECONDS = 12 * 3600
};

static const struct {
	const char *name;
	int64_t factor;
	enum quantity_kind kind;
} units[] = {
	{ "ns", 1, QUANTITY_TIME },
	{ "us", 1000, QUANTITY_TIME },
	{ "ms", NS_PER_MS, QUANTITY_TIME },
	{ "s", NS_PER_SECOND, QUANTITY_TIME },
	{ "min", 60 * NS_PER_SECOND, QUANTITY_TIME },
	{ "B", 1, QUANTITY_SIZE },
	{ "k", 1 << 10, QUANTITY_SIZE },
	{ "K", 1 << 10, QUANTITY_SIZE },
	{ "KiB", 1 << 10, QUANTITY_SIZE },
	{ "M", 1 << 20, QUANTITY_SIZE },
	{ "MiB", 1 << 20, QUANTITY_SIZE },
	{ "G", 1 << 30, QUANTITY_SIZE },
	{ "GiB", 1 << 30, QUANTITY_SIZE },
};

/* Digits, perhaps with a point among them, times the factor. Returns what follows, or NULL. */
static const char *scale(const char *text, int64_t factor, int64_t *value)
{
	const char *rest = text + strspn(text, "0123456789.");
	char *end;
	double product = strtod(text, &end) * (double)factor;

	if (rest == text || end != rest || product >= 0x1p62)
		return NULL;
	*value = llround(product);
	return rest;
}

bool parse_quantity(const char *text, int64_t *value, enum quantity_kind *kind)
{
	const char *unit = text + strspn(text, "0123456789.");

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		*kind = units[i].kind;
		if (same(unit, units[i].name))
			return scale(text, units[i].factor, value);
	}
	*kind = QUANTITY_PLAIN;
	return parse_integer(text, value);
}

/* A time of day is the first one from half a day before the recording began. */
static bool parse_wall_time(const char *text, time_t began, time_t *seconds, int64_t *ns)
{
	struct tm local = { 0 };
	const char *rest = strptime(text, "%F %T", &local) ?: strptime(text, "%FT%T", &local);
	time_t earliest = began - HALF_A_DAY_SECONDS;
	bool has_date = rest;

	if (!has_date && localtime_r(&earliest, &local))
		rest = strptime(text, "%T", &local);
	*ns = 0;
	if (rest && *rest == '.')
		rest = scale(rest, NS_PER_SECOND, ns);
	local.tm_isdst = -1;
	*seconds = mktime(&local);
	if (!has_date && *seconds < earliest) {
		local.tm_mday++;
		local.tm_isdst = -1;
		*seconds = mktime(&local);
	}
	return rest && !*rest && *seconds >= 0 && *seconds < INT64_MAX / NS_PER_SECOND - 1;
}

bool parse_moment(const char *text, const struct recording *recording, uint64_t *stamp_ns)
{
	uint64_t began_ns = (uint64_t)recording->start_ns + (uint64_t)recording->unix_offset_ns;
	const char *rest;
	enum quantity_kind kind;
	time_t seconds;
	int64_t ns;

	if (((rest = scale(text, NS_PER_SECOND, &ns)) && !*rest) ||
	    (parse_quantity(text, &ns, &kind) && kind == QUANTITY_TIME)) {
		*stamp_ns = (uint64_t)recording->start_ns + (uint64_t)ns;
		return true;
	}
	if (!parse_wall_time(text, (time_t)(began_ns / NS_PER_SECOND), &seconds, &ns))
		return false;
	ns += seconds * NS_PER_SECOND;
	*stamp_ns = ns > recording->unix_offset_ns
			    ? (uint64_t)ns - (uint64_t)recording->unix_offset_ns
			    : 0;
	return true;
}
