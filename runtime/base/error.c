#include "runtime/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

static void set_cause(struct error *error, bool is_usage, const char *format, va_list arguments)
{
	/* Built aside, since an argument may be the cause that it replaces. */
	struct error fresh = { .is_usage = is_usage };

	vsnprintf(fresh.cause, sizeof(fresh.cause), format, arguments);
	*error = fresh;
}

bool fail(struct error *error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	set_cause(error, false, format, arguments);
	va_end(arguments);
	return false;
}

bool fail_usage(struct error *error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	set_cause(error, true, format, arguments);
	va_end(arguments);
	return false;
}

bool with_help(struct error *error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(error->help, sizeof(error->help), format, arguments);
	va_end(arguments);
	return false;
}

int error_report(const struct error *error)
{
	if (error->cause[0])
		notice("error: %s", error->cause);
	if (error->help[0])
		fprintf(stderr, "      = help: %s\n", error->help);
	return error->is_usage ? 2 : 1;
}

void notice(const char *format, ...)
{
	va_list arguments;

	fprintf(stderr, "%s: ", program_invocation_short_name);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
}
