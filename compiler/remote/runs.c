#include "compiler/remote/runs.h"

#include <stdio.h>
#include <termios.h>
#include <unistd.h>

#include "compiler/remote/incidents.h"
#include "runtime/base/escape.h"
#include "runtime/base/outlets.h"

#define RUNNER_SAYS "ntaprun: "

enum {
	STATUS_USAGE = 2,
	STATUS_SIGNALLED = 128,
	MAX_MESSAGE_BYTES = 64 * 1024,
};

static const char *runner_line(const struct far_run *run)
{
	struct arena *arena = run->machine.ssh.arena;
	struct text line = { 0 };

	text_printf(&line, "%s", escape(arena, run->machine.runner, AS_SHELL));
	EACH (word, run->words)
		text_printf(&line, " %s", escape(arena, word, AS_SHELL));
	return text_finish(&line, arena);
}

/* ssh passes no signals on. The end of the input stands for one, and a lost connection gives it
 * too. */
static bool start(struct far_run *run, const struct destination *results, struct error *error)
{
	struct machine *machine = &run->machine;
	const char *script = arena_printf(machine->ssh.arena,
					  "exec 3<&0\n"
					  "%s=1 %s </dev/null 3<&- %s &\n"
					  "runner=$!\n"
					  "{ %s kill $holder $runner; } >/dev/null 2>&1 &\n"
					  "wait $runner 2>/dev/null; status=$?\n"
					  "kill $! 2>/dev/null; exit $status\n",
					  OUTLETS_RELAYED, runner_line(run),
					  results->path ? "4>&1 >&2" : "", incident_listener);

	run->errand.kind = ERRAND_UNATTENDED;
	run->has_started =
		ssh_start(&machine->ssh, &run->errand, machine_privileged(machine, script), error);
	return run->has_started;
}

/* The runner names the pipelines once they are armed. Where it wrote is of no use here. */
static void show_notice(struct far_run *run, const char *line)
{
	const char *words = line + strlen(RUNNER_SAYS);

	run->is_armed |= begins_with(words, "recording ");
	if (incidents_hear(run, words) &&
	    (!begins_with(words, "wrote ") || !strstr(words, run->machine.recording)))
		notice("%s: %s", run->machine.ssh.host, words);
}

/* The runner's own lines get the machine's name. The rest is a command's, and passes at once. */
static void relay_messages(struct far_run *run)
{
	struct text *text = &run->errand.messages.text, rest = { 0 };
	bool may_wait = run->errand.messages.descriptor >= 0 && text->length < MAX_MESSAGE_BYTES;

	for (size_t at = 0, length; at < text->length; at += length) {
		char *line = text->bytes + at, *newline = memchr(line, '\n', text->length - at);
		const char *own = strstr(line, RUNNER_SAYS);

		length = newline ? (size_t)(newline + 1 - line) : text->length - at;
		if (own > line && own < line + length) {
			length = own - line;
			fwrite(line, 1, length, stderr);
		} else if (own == line && newline) {
			*newline = '\0';
			show_notice(run, line);
		} else if (may_wait && !newline &&
			   (own == line || begins_with(RUNNER_SAYS, line))) {
			text_add(&rest, line, length);
		} else {
			fwrite(line, 1, length, stderr);
		}
	}
	text_free(text);
	*text = rest;
}

static void stop_all(far_run_list runs)
{
	EACH (run, runs) {
		if (run->errand.pid)
			errand_end_input(&run->errand);
		run->was_stopped = true;
	}
}

static bool others_are_armed(far_run_list runs)
{
	EACH (run, runs)
		if (run_index && !run->is_armed)
			return false;
	return true;
}

static bool any_is_running(far_run_list runs)
{
	EACH (run, runs)
		if (run->errand.pid)
			return true;
	return false;
}

static void take_news(far_run_list runs, struct destination *results)
{
	EACH (run, runs) {
		if (!run->errand.pid)
			continue;
		errand_deliver(&run->errand, results);
		relay_messages(run);
		if (!errand_has_ended(&run->errand))
			continue;
		run->status = errand_finish(&run->errand);
		if (run->was_stopped && run->status == STATUS_SIGNALLED + SIGTERM)
			run->status = 0;
		stop_all(runs);
	}
	if (results->failure)
		stop_all(runs);
}

static bool serve(struct arena *arena, far_run_list runs, struct destination *results,
		  struct error *error)
{
	struct far_run *first = runs.items[0];
	struct interrupts *signals = first->machine.ssh.interrupts;
	errand_list errands = { 0 };
	int interrupts = 0;

	EACH (run, runs) {
		PUSH(arena, errands, &run->errand);
		if (run != first && !start(run, results, error))
			return false;
	}
	for (;;) {
		if (!first->has_started && !first->was_stopped && others_are_armed(runs) &&
		    !start(first, results, error))
			return false;
		if (!any_is_running(runs))
			return true;

		int64_t interrupted_ns = signals->last_ns;

		errands_listen(errands, signals);
		take_news(runs, results);
		incidents_relay(runs);
		EACH (run, runs)
			incidents_fetch(run);
		if (signals->last_ns != interrupted_ns && ++interrupts)
			stop_all(runs);
		if (interrupts > 1)
			return fail_interrupted(error);
	}
}

static bool has_succeeded(const struct far_run *run, struct error *error)
{
	const char *host = run->machine.ssh.host;

	if (run->status == STATUS_SSH_FAILED)
		return fail(error, "the connection to %s was lost", host);
	if (run->status > STATUS_SIGNALLED)
		return fail(error, "the runner on %s was ended by a signal: %s", host,
			    strsignal(run->status - STATUS_SIGNALLED));
	if (run->status > STATUS_USAGE)
		return fail(error, "%s cannot run %s", host, run->machine.runner);
	error->is_usage = run->status == STATUS_USAGE;
	return !run->status;
}

bool runs_attend(struct arena *arena, far_run_list runs, struct destination *results,
		 struct error *error)
{
	bool ok = serve(arena, runs, results, error);

	EACH (run, runs) {
		if (run->errand.pid)
			run->status = STATUS_SSH_FAILED;
		errand_finish(&run->errand);
		ok = ok && has_succeeded(run, error);
	}
	return ok &&
	       (runs.items[0]->has_started || fail(error, "the run ended before it began on %s",
						   runs.items[0]->machine.ssh.host));
}

/* Ctrl-C goes through as a key, and the end of the connection as a hang-up. */
bool run_on_terminal(struct far_run *run, struct error *error)
{
	struct ssh *ssh = &run->machine.ssh;
	const char *script = arena_printf(ssh->arena, "exec %s", runner_line(run));
	struct termios modes;
	bool ok = true, has_modes = tcgetattr(STDIN_FILENO, &modes) == 0;

	outlets_keep_terminal_modes();
	run->errand.kind = ERRAND_TERMINAL;
	if (!ssh_start(ssh, &run->errand, machine_privileged(&run->machine, script), error))
		return false;
	while (ok && !errand_has_ended(&run->errand)) {
		ok = errand_listen(&run->errand, ssh->interrupts) || fail_interrupted(error);
		relay_messages(run);
		if (outlets_have_given_up()) {
			ok = fail(error,
				  "the terminal was not read in time, so the report is lost");
			errand_finish(&ssh->connection); /* it is what writes there */
		}
	}
	run->status = errand_finish(&run->errand);
	if (!ok && has_modes)
		tcsetattr(STDIN_FILENO, TCSANOW, &modes);
	return ok && has_succeeded(run, error);
}
