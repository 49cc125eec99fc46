#include "runtime/views/print/print.h"

#include <stdlib.h>
#include <unistd.h>

#include "runtime/base/text.h"
#include "runtime/views/print/forms.h"

/* A variable that is set but empty counts as not set. */
static const char *variable(const char *name, const char *otherwise)
{
	const char *value = getenv(name);

	return value && *value ? value : otherwise;
}

/* Goes by the name: a static ntaprun often runs where the locale itself is not installed. */
static bool locale_is_utf8(void)
{
	const char *name = variable("LC_ALL", variable("LC_CTYPE", variable("LANG", "C")));

	return strcasestr(name, "UTF-8") || strcasestr(name, "utf8");
}

static bool takes_colour(FILE *out)
{
	return isatty(fileno(out)) && !variable("NO_COLOR", NULL) &&
	       !same(variable("TERM", ""), "dumb");
}

struct report_style report_style_for(FILE *out, enum report_format format)
{
	return (struct report_style){
		.format = format,
		.colour = format == REPORT_TEXT && takes_colour(out),
		.unicode = locale_is_utf8(),
	};
}

void report_print(FILE *out, const struct report *report, struct report_style style)
{
	struct arena *arena = arena_new();

	switch (style.format) {
	case REPORT_TEXT:
		(style.is_full ? report_print_text : report_print_screen)(out, arena, report,
									  style);
		break;
	case REPORT_JSON:
		report_print_json(out, arena, report);
		break;
	case REPORT_CSV:
		report_print_csv(out, arena, report);
		break;
	}
	/* Whoever reads intervals through a pipe wants each when it ends. */
	fflush(out);
	arena_free(arena);
}
