#include "runtime/analysis/quantity.h"

#include <math.h>
#include <stdlib.h>

#include "runtime/base/number.h"

static const struct {
	const char *name;
	int64_t factor;
	enum quantity_kind kind;
} units[] = {
	{ "B", 1, QUANTITY_SIZE },	     { "KiB", 1 << 10, QUANTITY_SIZE },
	{ "MiB", 1 << 20, QUANTITY_SIZE },   { "GiB", 1 << 30, QUANTITY_SIZE },
	{ "k", 1 << 10, QUANTITY_MULTIPLE }, { "K", 1 << 10, QUANTITY_MULTIPLE },
	{ "m", 1 << 20, QUANTITY_SIZE }, /* of anything but bytes, it could be milli */
	{ "M", 1 << 20, QUANTITY_MULTIPLE }, { "g", 1 << 30, QUANTITY_MULTIPLE },
	{ "G", 1 << 30, QUANTITY_MULTIPLE },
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

	*kind = QUANTITY_TIME;
	if (parse_duration(text, 0, value))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		*kind = units[i].kind;
		if (same(unit, units[i].name))
			return scale(text, units[i].factor, value);
	}
	*kind = strpbrk(text, "kKmMgG") ? QUANTITY_MULTIPLE : QUANTITY_PLAIN;
	return parse_integer(text, value);
}

/* A time of day is the first one from `earliest` on. */
static bool parse_wall_time(const char *text, time_t earliest, time_t *seconds, int64_t *ns)
{
	struct tm local = { 0 };
	const char *rest = strptime(text, "%F %T", &local) ?: strptime(text, "%FT%T", &local);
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
	return rest && !*rest && *seconds >= 0 &&
	       !__builtin_mul_overflow(*seconds + 2LL, NS_PER_SECOND, &(int64_t){ 0 });
}

bool parse_moment(const char *text, const struct recording *recording, uint64_t last_ns,
		  int64_t *stamp_ns)
{
	uint64_t began_ns = recording->start_ns, length_ns = last_ns - began_ns;

	/* The day that has the recording in its middle, or else the recording's first. */
	uint64_t day_ns = began_ns + recording->unix_offset_ns -
			  (length_ns < NS_PER_DAY ? (NS_PER_DAY - length_ns) / 2 : 0);
	time_t seconds;
	int64_t ns;

	if (parse_duration(text, NS_PER_SECOND, &ns)) {
		*stamp_ns = (int64_t)(began_ns + ns);
		return true;
	}
	if (!parse_wall_time(text, (int64_t)day_ns / NS_PER_SECOND, &seconds, &ns))
		return false;
	*stamp_ns = (int64_t)((uint64_t)(ns + seconds * NS_PER_SECOND) - recording->unix_offset_ns);
	return true;
}
