#include "runtime/base/number.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/clock.h"

bool parse_integer(const char *text, int64_t *value)
{
	static const char suffixes[] = "KMG";
	const char *digits = text + (*text == '-' || *text == '+');
	char *end;

	if (!isdigit((unsigned char)*digits))
		return false;
	errno = 0;
	if (strncasecmp(text, "0x", 2) == 0)
		*value = (int64_t)strtoull(text, &end,
					   16); /* a kernel address has its top bit set */
	else
		*value = strtoll(text, &end, strncasecmp(digits, "0x", 2) == 0 ? 16 : 10);
	if (errno)
		return false;
	if (!*end)
		return true;

	const char *suffix = strchr(suffixes, toupper((unsigned char)*end));

	return suffix && !end[1] &&
	       !__builtin_mul_overflow(*value, 1LL << 10 * (suffix - suffixes + 1), value);
}

bool parse_seconds(const char *text, int64_t *ns)
{
	char *end;
	double seconds = strtod(text, &end);

	if (end == text || *end || !(seconds >= 1e-9 && seconds <= 10 * 365 * 86400.0))
		return false;
	*ns = (int64_t)(seconds * NS_PER_SECOND + 0.5);
	return true;
}
