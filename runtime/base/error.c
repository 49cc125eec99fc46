#include "runtime/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "runtime/base/text.h"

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

/* How many bytes the control character here has, or 0. Those above 0x7f count only as UTF-8. */
static size_t control_bytes(const unsigned char *text)
{
	if (text[0] == 0xc2 && text[1] >= 0x80 && text[1] < 0xa0)
		return 2;
	return (text[0] < ' ' && text[0] != '\n' && text[0] != '\t') || text[0] == 0x7f;
}

/* Messages quote names from bundles and other files, which must not command the terminal. */
static void print_line(const char *head, const char *message)
{
	struct text line = { 0 };
	size_t hidden = 0;

	for (const unsigned char *byte = (const unsigned char *)message; *byte; byte++) {
		hidden = hidden > 1 ? hidden - 1 : control_bytes(byte);
		text_printf(&line, hidden ? "\\x%02x" : "%c", *byte);
	}
	fprintf(stderr, "%s: %s\n", head, text_string(&line));
	text_free(&line);
}

int error_report(const struct error *error)
{
	if (error->cause[0])
		notice("error: %s", error->cause);
	if (error->help[0])
		print_line("      = help", error->help);
	return error->is_usage ? 2 : 1;
}

void notice(const char *format, ...)
{
	struct text message = { 0 };
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(&message, format, arguments);
	va_end(arguments);
	print_line(program_invocation_short_name, text_string(&message));
	text_free(&message);
}
