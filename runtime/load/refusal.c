#include "runtime/load/refusal.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <stdlib.h>

#include "runtime/kernel/access.h"

/* libbpf's callback takes no context. */
static struct {
	bool is_verbose;
	long failed_site;
} heard;

static int hear(enum libbpf_print_level level, const char *format, va_list arguments)
{
	char message[512];

	if (level != LIBBPF_WARN)
		return 0;
	vsnprintf(message, sizeof(message), format, arguments);

	const char *program = strstr(message, "prog 'site_");

	if (program)
		heard.failed_site = strtol(strchr(program, '_') + 1, NULL, 10);
	if (heard.is_verbose)
		fputs(message, stderr);
	return 0;
}

void refusal_listen(bool is_verbose)
{
	heard.is_verbose = is_verbose;
	heard.failed_site = -1;
	libbpf_set_print(hear);
}

/* The log ends with the reason, and then a line of statistics. */
static const char *last_reason(const char *log, int *length)
{
	const char *reason = "";

	*length = 0;
	for (const char *line = log, *end; *line; line = end + (*end != '\0')) {
		end = strchrnul(line, '\n');
		if (end > line && strncmp(line, "processed ", strlen("processed ")) != 0) {
			reason = line;
			*length = end - line < 200 ? (int)(end - line) : 200;
		}
	}
	return reason;
}

void refusal_explain(const struct manifest *manifest, int error_number, const char *verifier_log,
		     struct error *error)
{
	int length;
	const char *reason = last_reason(verifier_log, &length);

	if (heard.is_verbose)
		fputs(verifier_log, stderr);
	if (!check_lockdown(error))
		return;
	if (heard.failed_site >= 0 && (size_t)heard.failed_site < manifest->sites.count) {
		const char *site = manifest->sites.items[heard.failed_site]->name;

		if (!length) {
			fail(error, "this kernel cannot probe %s: %s", site,
			     strerror(error_number));
		} else if (error_number == E2BIG || error_number == ENOSPC) {
			fail(error, "the handlers of %s are too complex for the kernel's verifier",
			     site);
			with_help(error,
				  "use fewer loops and branches there, or move work to a timer");
		} else {
			fail(error, "the kernel's verifier refused the handlers of %s: %.*s", site,
			     length, reason);
			with_help(error, "simplify them; -vv shows the verifier's log");
		}
	} else if (error_number == EPERM || error_number == EACCES) {
		fail(error, "no permission to load BPF programs");
		with_help(error,
			  "run it as root on the machine itself, or in a privileged container");
	} else if (error_number == ENOMEM || error_number == E2BIG) {
		fail(error, "there is not enough memory for the script's tables");
		with_help(error, "lower --max-flights, --max-groups, or the sizes of its arrays");
	} else {
		fail(error, "cannot load the script into the kernel: %s", strerror(error_number));
		with_help(error, "ntap needs a kernel with BPF, 5.15 or later; -vv shows more");
	}
}
