#include "runtime/session/session.h"

#include <errno.h>
#include <unistd.h>

#include "runtime/base/clock.h"
#include "runtime/kernel/access.h"
#include "runtime/profile/stream.h"
#include "runtime/session/alarm.h"
#include "runtime/session/command.h"
#include "runtime/session/drain.h"
#include "runtime/session/events.h"
#include "runtime/session/losses.h"
#include "runtime/session/recorder.h"
#include "runtime/session/unreturned.h"
#include "runtime/session/waiter.h"
#include "runtime/vm/summary.h"
#include "runtime/vm/vm.h"

#define DRAIN_PERIOD_NS (10 * NS_PER_SECOND)

struct session {
	struct arena *arena;
	const struct manifest *manifest;
	struct run_options options;
	struct output output;
	struct globals *globals;
	struct vm *vm;
	struct command command;
	struct waiter waiter;

	/* These stay empty for a script with no kernel probe, which so needs no privileges. */
	struct plan *plan;
	struct probes *probes;
	struct collector *collector;
	struct events events;

	/* NULL unless it is recording. */
	struct recorder *recorder;
	struct loss_tally *losses;

	struct alarm *timers; /* one for each trigger */
	struct alarm interval, drain, limit, stream;
	unsigned int reports;
	int64_t report_start_ns;
	int write_error;
};

static bool open_output(struct session *session, struct error *error)
{
	const char *path = session->options.output_path;

	session->output.file = path ? fopen(path, "we") : stdout;
	return session->output.file || fail(error, "cannot write %s: %s", path, strerror(errno));
}

static void flush_output(struct session *session)
{
	if ((fflush(session->output.file) != 0 || ferror(session->output.file)) &&
	    !session->write_error)
		session->write_error = errno ?: EIO;
}

static bool attach(struct session *session, const struct bundle *bundle, struct error *error)
{
	if (!check_privileges(error))
		return false;
	session->plan = plan_make(session->arena, session->manifest, &session->options, error);
	if (!session->plan)
		return false;
	session->probes = probes_attach(bundle, session->plan, &session->options, error);
	if (!session->probes)
		return false;

	struct object *object = session->probes->object;

	session->collector =
		collector_new(object, session->manifest, session->plan, &session->options, error);
	symbols_foresee(session->output.symbols, session->manifest);
	return session->collector && globals_share(session->globals, object, error) &&
	       events_open(&session->events, object, &session->output, error) &&
	       symbols_watch(session->output.symbols, object, error);
}

static bool prepare(struct session *session, const struct bundle *bundle, struct error *error)
{
	struct run_options *options = &session->options;
	pid_t watched = options->target_pid;

	if (!manifest_is_native(session->manifest, error) ||
	    !recorder_check(session->manifest, options, error))
		return false;
	session->globals = globals_new(session->arena, session->manifest, options, error);
	if (!session->globals)
		return false;
	if (options->command) {
		bool is_diverted = options->format != REPORT_TEXT && !options->output_path;

		if (!command_fork(&session->command, options->command, is_diverted, error))
			return false;
		options->target_pid = session->command.pid;
	}
	session->vm =
		vm_new(session->manifest, session->globals, &session->output, options->target_pid);

	/* The output is opened last, so that a run that cannot start spares an earlier result. */
	return waiter_open(&session->waiter, watched, error) &&
	       (!session->manifest->units.count || attach(session, bundle, error)) &&
	       open_output(session, error);
}

static bool has_failed(const struct session *session)
{
	return session->output.error.cause[0];
}

static bool script_has_ended(const struct session *session)
{
	return vm_wants_exit(session->vm) || has_failed(session) || session->write_error;
}

static void announce(const struct session *session)
{
	const struct run_options *options = &session->options;
	name_list names = { 0 };

	EACH (message, session->plan->notices)
		notice("%s", message);
	EACH (pipeline, session->manifest->pipelines)
		if (session->plan->unit_runs[pipeline->unit])
			PUSH(session->arena, names, pipeline->name);
	if (session->manifest->profiles.count)
		notice("%s %s%s", session->recorder ? "recording" : "profiling",
		       join_names(session->arena, names, ", ", " and "),
		       options->command || options->limit_ns ? "" : "; Ctrl-C ends the run");
	else if (options->verbosity)
		notice("the probes are attached");
}

static void set_armed(struct session *session, bool is_armed)
{
	if (session->probes)
		__atomic_store_n(&session->probes->object->state->armed, is_armed,
				 __ATOMIC_SEQ_CST);
}

/* A kernel probe disarms them all when it calls exit() or meets an error. */
static bool probes_have_stopped(const struct session *session)
{
	return session->probes &&
	       !__atomic_load_n(&session->probes->object->state->armed, __ATOMIC_SEQ_CST);
}

static void start(struct session *session)
{
	const struct run_options *options = &session->options;
	bool has_flights = session->manifest->pipelines.count;
	int64_t drain_ns = options->flight_timeout_ns < DRAIN_PERIOD_NS ? options->flight_timeout_ns
									: DRAIN_PERIOD_NS;
	int64_t interval_ns = session->recorder ? RECORDING_PERIOD_NS : options->interval_ns;
	int64_t now_ns = session->report_start_ns = monotonic_ns();

	for (size_t i = 0; session->probes && i < session->probes->count; i++)
		probe_take_misses(&session->probes->each[i]);
	set_armed(session, true);
	session->limit = alarm_every(options->limit_ns, now_ns);
	session->interval = alarm_every(has_flights ? interval_ns : 0, now_ns);
	session->stream = alarm_every(session->recorder ? STREAM_PERIOD_NS : 0, now_ns);
	session->drain = alarm_every(has_flights ? drain_ns : 0, now_ns);
	session->timers = arena_alloc(session->arena,
				      session->manifest->triggers.count * sizeof(struct alarm));
	EACH (trigger, session->manifest->triggers)
		session->timers[trigger_index] = alarm_for_trigger(trigger, now_ns);
	if (session->plan)
		announce(session);
	if (options->command)
		command_release(&session->command);
}

static void print_report(struct session *session, struct arena *arena, const struct report *report)
{
	const struct run_options *options = &session->options;
	FILE *out = session->output.file;

	if (report->profiles.count)
		report_print(out, report, report_style_for(out, options->format));
	flush_output(session);

	/* Whoever is watching must see the doubts, even if the report goes to a file or a program.
	 */
	if (!report->profiles.count || options->format != REPORT_TEXT || options->output_path) {
		name_list warnings = report_warnings(arena, report);

		EACH (warning, warnings)
			notice("warning: %s", warning);
	}
}

/* Prints or records what has been counted since the last time. */
static bool deliver_report(struct session *session, int64_t end_ns, struct error *error)
{
	struct arena *arena = arena_new();
	struct report report = {
		.interval = session->options.interval_ns ? ++session->reports : 0,
		.start_unix_ns =
			session->report_start_ns + session->probes->object->config.unix_offset_ns,
		.duration_ns = end_ns - session->report_start_ns,
	};

	collector_report(session->collector, arena, session->report_start_ns, &report);
	losses_take(session->plan, session->probes, &session->output, session->losses, arena,
		    &report);
	if (!session->recorder)
		print_report(session, arena, &report);

	bool ok = !session->recorder || recorder_save(session->recorder, arena, &report, error);

	session->report_start_ns = end_ns;
	arena_free(arena);
	return ok;
}

static int64_t earlier(int64_t a_ns, int64_t b_ns)
{
	return a_ns < b_ns ? a_ns : b_ns;
}

static int64_t next_alarm_ns(const struct session *session)
{
	int64_t due_ns = earlier(earlier(session->limit.due_ns, session->stream.due_ns),
				 earlier(session->interval.due_ns, session->drain.due_ns));

	for (size_t i = 0; i < session->manifest->triggers.count; i++)
		due_ns = earlier(due_ns, session->timers[i].due_ns);
	return due_ns;
}

static bool drain(struct session *session, struct error *error)
{
	return drain_bank(session->probes->object, session->collector, session->globals,
			  session->output.symbols, error);
}

/* Timers that ring together share a drain, and so see the same events. */
static bool run_timers(struct session *session, int64_t now_ns, struct error *error)
{
	bool has_drained = !session->probes;

	EACH (trigger, session->manifest->triggers) {
		if (!alarm_rings(&session->timers[trigger_index], now_ns) ||
		    script_has_ended(session))
			continue;
		if (trigger->drains && !has_drained && !drain(session, error))
			return false;
		has_drained |= trigger->drains;
		vm_run(session->vm, trigger->function);
	}
	return true;
}

/* Returns false if the run should end. */
static bool wait_for_work(struct session *session, bool has_backlog)
{
	flush_output(session);
	if (script_has_ended(session) || probes_have_stopped(session))
		return false;
	recorder_show_progress(session->recorder);

	bool goes_on = waiter_sleep(&session->waiter, events_descriptor(&session->events),
				    symbols_descriptor(session->output.symbols),
				    recorder_descriptor(session->recorder),
				    has_backlog ? 0 : next_alarm_ns(session));

	recorder_hide_progress(session->recorder);
	return goes_on && !(session->options.command && command_has_ended(&session->command));
}

static bool serve(struct session *session, struct error *error)
{
	bool has_backlog = false;

	while (wait_for_work(session, has_backlog)) {
		symbols_catch_up(session->output.symbols);
		has_backlog = events_print_some(&session->events);
		has_backlog |= recorder_read_some(session->recorder);

		int64_t now_ns = monotonic_ns();

		alarm_rings(&session->stream, now_ns); /* it is only there to wake the loop */
		if (!run_timers(session, now_ns, error))
			return false;
		if (alarm_rings(&session->limit, now_ns))
			return true;

		bool interval_ends = alarm_rings(&session->interval, now_ns);

		if ((alarm_rings(&session->drain, now_ns) || interval_ends) &&
		    !drain(session, error))
			return false;
		if (interval_ends && !deliver_report(session, now_ns, error))
			return false;
	}
	return true;
}

static void run_triggers(struct session *session, enum trigger_kind kind)
{
	EACH (trigger, session->manifest->triggers)
		if (trigger->kind == kind && has_failed(session) == (kind == TRIGGER_ERROR) &&
		    (kind != TRIGGER_BEGIN || !vm_wants_exit(session->vm)))
			vm_run(session->vm, trigger->function);
}

static bool start_recording(struct session *session, struct error *error)
{
	session->losses = arena_alloc(
		session->arena,
		sizeof(struct loss_tally) + session->probes->count * sizeof(struct tallied_misses));
	session->recorder = recorder_new(session->manifest, session->plan, session->probes,
					 &session->options, error);
	return session->recorder != NULL;
}

static bool trace(struct session *session, struct error *error)
{
	if (session->options.is_recording && !start_recording(session, error))
		return false;
	start(session);

	bool ok = serve(session, error);

	set_armed(session, false);
	if (!ok || !session->probes)
		return ok;

	int64_t end_ns = monotonic_ns();

	if (!drain(session, error))
		return false;
	while (events_print_some(&session->events) || recorder_read_some(session->recorder))
		continue;
	if (!deliver_report(session, end_ns, error) ||
	    !recorder_finish(session->recorder, !command_could_not_start(&session->command), error))
		return false;
	warn_of_unreturned_calls(session->probes, session->manifest);
	return true;
}

static bool run(struct session *session, struct error *error)
{
	run_triggers(session, TRIGGER_BEGIN);
	flush_output(session);
	if (!script_has_ended(session) && !trace(session, error))
		return false;
	run_triggers(session, TRIGGER_END);
	run_triggers(session, TRIGGER_ERROR);
	if (!has_failed(session))
		summary_print(session->globals, &session->output);
	flush_output(session);
	if (has_failed(session)) {
		*error = session->output.error;
		return false;
	}

	if (session->options.is_recording && !session->recorder)
		return fail(error, "nothing was recorded: the script ended as it began");

	/* A reader that has had enough, such as head, is no failure. */
	if (session->write_error && session->write_error != EPIPE)
		return fail(error, "cannot write %s: %s",
			    session->options.output_path ?: "to standard output",
			    strerror(session->write_error));
	return command_succeeded(&session->command, error);
}

bool session_run(const struct bundle *bundle, const struct run_options *options,
		 struct error *error)
{
	struct session session = {
		.arena = arena_new(),
		.manifest = bundle->manifest,
		.options = *options,
		.output = { .manifest = bundle->manifest, .symbols = symbols_new() },
	};
	bool ok = prepare(&session, bundle, error) && run(&session, error);

	/* Detaching can take a while, so it comes after the report, and a second Ctrl-C works. */
	recorder_free(session.recorder);
	command_stop(&session.command);
	waiter_close(&session.waiter);
	if (session.output.file && session.output.file != stdout)
		fclose(session.output.file);
	text_free(&session.output.line);
	symbols_free(session.output.symbols);
	events_close(&session.events);
	collector_free(session.collector);
	vm_free(session.vm);
	globals_close(session.globals);
	probes_free(session.probes);
	arena_free(session.arena);
	return ok;
}
