#include "compiler/compile/places.h"

#include "compiler/compile/clang_plugin.h"
#include "runtime/base/text.h"

const char *pin_lines(struct arena *arena, const char *c)
{
	struct text out = { 0 };
	const char *pin = NULL;
	size_t number = 1;

	for (const char *line = c, *end; *line; line = end + (*end != '\0'), number++) {
		end = strchrnul(line, '\n');
		if (strncmp(line, "#line ", strlen("#line ")) == 0) {
			pin = line;
			continue;
		}
		if (pin && line[0] == '}') {
			text_printf(&out, "#line %zu \"" GENERATED_FILE "\"\n", number);
			pin = NULL;
		}
		if (pin)
			text_add(&out, pin, strcspn(pin, "\n") + 1);
		text_add(&out, line, end - line);
		text_add(&out, "\n", 1);
	}
	return text_finish(&out, arena);
}

/* "FILE:LINE: ", of the longest function; or nothing. */
static void add_longest_place(struct text *place, const char *log)
{
	const char *note = strstr(log, LONGEST_FUNCTION_NOTE);

	if (!note)
		return;
	note += strlen(LONGEST_FUNCTION_NOTE);
	text_printf(place, "%.*s: ", (int)strcspn(note, "\n"), note);
}

/* Of the first "FILE:LINE:COLUMN: error: " that is about a script. */
static bool add_error_place(struct text *place, const char *log)
{
	for (const char *mark = log; (mark = strstr(mark, ": error: ")); mark++) {
		const char *newline = memrchr(log, '\n', mark - log);
		const char *line = newline ? newline + 1 : log;
		const char *column = memrchr(line, ':', mark - line);

		if (column &&
		    !memmem(line, column - line, "runtime/bpf/", strlen("runtime/bpf/")) &&
		    strncmp(line, GENERATED_FILE ":", strlen(GENERATED_FILE ":")) != 0) {
			text_printf(place, "%.*s: ", (int)(column - line), line);
			return true;
		}
	}
	return false;
}

void explain_clang_log(const char *log, struct error *error)
{
	const char *complaint = strstr(log, "error: ") ?: strstr(log, "ERROR: ");
	bool overflows = strstr(log, "stack limit"), is_too_long = strstr(log, "out of insn range");
	struct text place = { 0 };

	if (!complaint)
		return;
	if (!add_error_place(&place, log) && (overflows || is_too_long))
		add_longest_place(&place, log);
	if (overflows) {
		fail(error,
		     "%sa kernel probe holds more values at once than BPF's 512-byte stack has room for",
		     text_string(&place));
		with_help(error, "use fewer variables, or split the handler into several probes");
	} else if (is_too_long) {
		fail(error,
		     "%sthis handler is too long: a BPF jump spans at most 32767 instructions",
		     text_string(&place));
		with_help(error, "do less with strings and arrays there, or move work to a timer");
	} else {
		complaint += strlen("error: ");
		fail(error, "%sthe generated C did not compile: %.*s", text_string(&place),
		     (int)strcspn(complaint, "\n"), complaint);
		with_help(error,
			  "this is a fault in ntap; -p3 shows the C, and -vv all that clang said");
	}
	text_free(&place);
}
