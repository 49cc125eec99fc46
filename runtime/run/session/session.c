#include "runtime/run/session/session.h"

#include <errno.h>
#include <malloc.h>
#include <unistd.h>

#include "runtime/base/clock.h"
#include "runtime/run/session/intake.h"
#include "runtime/run/session/loop.h"
#include "runtime/run/session/provenance.h"
#include "runtime/run/session/reports.h"
#include "runtime/run/session/unreturned.h"
#include "runtime/run/vm/derivation.h"
#include "runtime/run/vm/summary.h"
#include "runtime/system/kernel/access.h"

enum {
	TRIES_AFTER_A_FAILURE = 2
};

/* FILE is followed by FILE.1, FILE.2 and so on. One that cannot be opened loses no output. */
static void switch_file(void *context)
{
	struct session *session = context;
	struct destination next, *results = &session->results;
	struct error error;
	struct stat status;

	if (!results->is_open || fstat(results->descriptor, &status) != 0 ||
	    !S_ISREG(status.st_mode) || fflush(session->output.file) != 0)
		return;

	const char *path = arena_printf(session->lasting_arena, "%s.%u",
					session->settings.output_path, ++session->later_files);

	if (!destination_open(&next, path, CONTENT_RESULTS, &error)) {
		notice("warning: switch_file() keeps to %s: %s", results->path, error.cause);
		return;
	}
	if (!destination_finish(results, &error))
		output_fail(&session->output, -1, error.cause);
	*results = next;
	destination_begin(results);
}

static bool open_output(struct session *session, struct error *error)
{
	const char *path = session->settings.output_path;

	if (!destination_open(&session->results, path, CONTENT_RESULTS, error))
		return false;
	session->output.switch_file = switch_file;
	session->output.context = session;
	session->output.file = path ? destination_stream(&session->results) : stdout;
	return session->output.file || fail(error, "cannot write %s: %s", path, strerror(errno));
}

/* A run that has failed with nothing to show leaves the file as it found it. */
static bool close_output(struct session *session, bool ok, struct error *error)
{
	struct error ignored;

	if (!session->results.path)
		return ok;
	if (session->output.file)
		fclose(session->output.file);
	if (!ok && !session->results.has_begun)
		destination_abandon(&session->results);
	if (ok && session->write_error != EPIPE)
		return destination_finish(&session->results, error);
	destination_finish(&session->results, &ignored);
	return ok;
}

/* Nobody is there to start it again. A recording in one file can have only one set of probes. */
static bool is_left_on(const struct session_settings *settings)
{
	return settings->watch.condition ||
	       (address_is_set(&settings->listen) && !settings->load.workload.pid &&
		!settings->limit_ns && !settings->is_top && !settings->load.is_recording);
}

static bool make_plan(struct session *session, struct error *error)
{
	if (!check_privileges(error))
		return false;
	session->settings.load.is_unattended = is_left_on(&session->settings) &&
					       session->settings.load.way != WAY_UPROBE &&
					       !session->settings.load.workload.pid;
	if (is_left_on(&session->settings))
		session->lookout = lookout_new(session->manifest, &session->settings.load);
	session->ring_search =
		ring_search_new(session->manifest, session->vm, &session->settings.load);
	session->settings.load.ring_files = ring_search_look(session->ring_search, session->arena);
	session->plan =
		plan_make(session->arena, session->manifest, &session->settings.load, error);
	return session->plan != NULL;
}

static bool attach(struct session *session, const struct bundle *bundle, struct error *error)
{
	session->probes = probes_attach(bundle, session->plan, &session->settings.load, error);
	if (!session->probes)
		return false;
	if (session->lookout)
		lookout_follow(session->lookout, session->plan, session->probes);

	struct object *object = session->probes->object;

	vm_follow_plan(session->vm, session->plan);
	session->collecting = (struct collector_settings){
		&session->settings.load, session->settings.flight_timeout_ns,
		.is_watched = session->top || session->exporter, session->inquiry,
		.sums_losses =
			session->settings.load.is_recording && !session->settings.watch.condition
	};
	session->collector = collector_new(object, session->manifest, session->plan,
					   &session->collecting, error);
	session->losses = losses_new(session->arena, session->plan, session->probes,
				     &session->output, session->lookout);
	session->rings =
		rings_new(session->ring_search, session->manifest, session->plan, session->probes);
	symbols_foresee(session->output.symbols, session->manifest);
	return session->collector && globals_share(session->globals, object, error) &&
	       intake_open(session, error) && symbols_watch(session->output.symbols, object, error);
}

/* Before the command is forked, which must not get at top's terminal. */
static bool open_live_views(struct session *session, struct error *error)
{
	const struct session_settings *settings = &session->settings;
	bool listens = address_is_set(&settings->listen);

	if ((settings->is_top || listens) && !session->manifest->profiles.count) {
		fail(error, "%s shows a script's profiles, and this script has none",
		     settings->is_top ? "top" : "--listen");
		return with_help(error, "declare a pipeline, and add 'profile PIPELINE'");
	}
	if (listens && !(session->exporter = exporter_new(
				 session->manifest, settings->listen, settings->load.max_groups,
				 loss_kinds(session->lasting_arena), error)))
		return false;
	return !settings->is_top || (session->top = top_new(session->manifest->script, error));
}

static bool set_up_run(struct session *session, struct error *error)
{
	session->arena = arena_new();
	session->output.symbols = symbols_new();
	session->globals =
		globals_new(session->arena, session->manifest, session->settings.inputs, error);
	return session->globals != NULL;
}

/* Detaching can take a while, so it comes after the report. */
static void take_down_run(struct session *session)
{
	rings_free(session->rings);
	ring_search_free(session->ring_search);
	session->settings.load.ring_files = (ring_file_list){ 0 };
	lookout_free(session->lookout);
	symbols_free(session->output.symbols);
	events_close(&session->events);
	stream_free(session->flights);
	collector_free(session->collector);
	inquiry_free(session->inquiry);
	vm_free(session->vm);
	globals_close(session->globals);
	probes_free(session->probes);
	arena_free(session->arena);
	session->output.symbols = NULL;
	*session = (struct session){
		.lasting_arena = session->lasting_arena,
		.manifest = session->manifest,
		.settings = session->settings,
		.results = session->results,
		.later_files = session->later_files,
		.output = session->output,
		.command = session->command,
		.waiter = session->waiter,
		.runs = session->runs,
		.tries_left = session->tries_left,
		.watch = session->watch,
		.exporter = session->exporter,
		.limit = session->limit,
		.periods = session->periods,
	};
}

static bool prepare(struct session *session, struct error *error)
{
	struct session_settings *settings = &session->settings;
	pid_t watched = settings->load.workload.pid;

	if (!outlets_start(error))
		return false;
	outlets_limit(settings->limit_ns); /* for a start that is held up; arming begins it anew */
	if (is_standard(settings->recording_path))
		outlets_reserve_output(); /* before the script prints, or a command is forked */
	if (!manifest_is_native(session->manifest, error) ||
	    (settings->load.is_recording && !recorder_check(session->manifest, error)))
		return false;
	if (settings->ignores_causes)
		manifest_drop_causes(session->manifest);
	if (!set_up_run(session, error) || !open_live_views(session, error))
		return false;
	if (settings->load.workload.command) {
		bool is_diverted = settings->format != REPORT_TEXT && !settings->output_path;

		if (!command_fork(&session->command, settings->load.workload.command, is_diverted,
				  error))
			return false;
		settings->load.workload.pid = session->command.pid;
	}
	return waiter_open(&session->waiter, watched, settings->watch.condition, error) &&
	       open_output(session, error) &&
	       (!settings->watch.condition ||
		(session->watch = watch_new(session->manifest, settings, error)));
}

static void announce(const struct session *session)
{
	const struct session_settings *settings = &session->settings;
	name_list names = { 0 };

	EACH (message, session->plan->notices)
		notice("%s", message);
	EACH (pipeline, session->manifest->pipelines)
		if (session->plan->unit_runs[pipeline->unit] &&
		    !is_only_awaited(session->manifest, pipeline->unit))
			PUSH(session->arena, names, pipeline->name);
	exporter_announce(session->exporter);
	if (top_has_screen(session->top))
		return;
	if (session->manifest->profiles.count)
		notice("%s %s%s", settings->load.is_recording ? "recording" : "profiling",
		       join_names(session->arena, names, ", ", " and "),
		       settings->load.workload.command || settings->limit_ns
			       ? ""
			       : "; Ctrl-C ends the run");
	else if (settings->load.verbosity)
		notice("the probes are attached");
}

static void run_triggers(struct session *session, enum trigger_kind kind)
{
	EACH (trigger, session->manifest->triggers)
		if (trigger->kind == kind && has_failed(session) == (kind == TRIGGER_ERROR) &&
		    (kind != TRIGGER_BEGIN || !vm_wants_exit(session->vm)))
			vm_run(session->vm, trigger->function);
}

static bool start_watching(struct session *session, struct error *error)
{
	return watch_begin(session->watch,
			   describe_run(session->arena, session->manifest, session->plan,
					session->probes, &session->settings),
			   inquiry_episodes(session->inquiry), session->flights, error);
}

static bool start_recording(struct session *session, struct error *error)
{
	if (session->watch)
		return start_watching(session, error);
	session->recorder = recorder_new(session->manifest, session->plan, session->probes,
					 session->flights, &session->settings, error);
	return session->recorder != NULL;
}

static bool trace(struct session *session, struct error *error)
{
	if ((session->settings.load.is_recording && !start_recording(session, error)) ||
	    !exporter_start(session->exporter, error))
		return false;
	loop_arm(session);
	if (!rings_start(session->rings, error))
		return false;
	if (session->plan)
		announce(session);
	if (!session->settings.load.workload.command)
		destination_begin(&session->results); /* nothing can stop the start any more */
	else if (!session->runs)
		command_release(&session->command);
	session->runs++;

	bool ok = loop_run(session, error);
	int64_t end_ns = monotonic_ns();

	if (command_was_not_run(&session->command) && !session->results.has_begun)
		destination_abandon(
			&session->results); /* rather than report nothing over a report */
	if (!session->runs_again)
		exporter_stop(session->exporter);
	top_stop(session->top);
	if (!ok || !session->probes)
		return ok;
	while (intake_read_some(session))
		continue;
	if (!intake_drain(session, error))
		return false;
	while (intake_read_some(session))
		continue;
	if (!reports_end_run(session, end_ns, error) ||
	    !recorder_finish(session->recorder, !command_could_not_start(&session->command), error))
		return false;
	watch_end(session->watch);
	if (session->runs_again)
		reports_hand_over(session, end_ns);
	warn_of_unreturned_calls(session->probes, session->manifest);
	return true;
}

static bool run_script(struct session *session, struct error *error)
{
	run_triggers(session, TRIGGER_BEGIN);
	flush_output(session);
	if (!script_has_ended(session) && !trace(session, error))
		return false;
	top_stop(session->top);
	run_triggers(session, TRIGGER_END);
	run_triggers(session, TRIGGER_ERROR);
	if (!has_failed(session))
		summary_print(session->globals, &session->output);
	flush_output(session);
	if (has_failed(session)) {
		*error = session->output.error;
		return false;
	}

	if (session->settings.load.is_recording && !session->runs)
		return fail(error, "nothing was recorded: the script ended as it began");

	/* A reader that has had enough, such as head, is no failure. */
	if (session->write_error && session->write_error != EPIPE)
		return fail(error, "cannot write %s: %s",
			    session->settings.output_path ?: "to standard output",
			    strerror(session->write_error));
	return true;
}

/* `error` has why there is no plan, and stays so if the session ends with nothing ever traced. */
static bool await_plan(struct session *session, struct error *error)
{
	bool holds_command = session->settings.load.workload.command && !session->runs;

	if (!session->lookout || holds_command || !lookout_has_hope(session->lookout) ||
	    !exporter_start(session->exporter, error))
		return false;
	exporter_announce(session->exporter);
	notice("waiting: %s", error->cause);
	loop_await_news(session);
	if (!session->runs_again && !session->runs && session->settings.limit_ns)
		return false;
	*error = (struct error){ 0 };
	return true;
}

/* What was to be picked up may have gone between the plan and the attaching. */
static bool try_again(struct session *session, struct error *error)
{
	if (!session->tries_left--)
		return false;
	notice("warning: %s; trying again", error->cause);
	*error = (struct error){ 0 };
	session->runs_again = true;
	return true;
}

static bool run(struct session *session, const struct bundle *bundle, struct error *error)
{
	intake_prepare(session);
	session->vm = vm_new(session->manifest, session->globals, &session->output,
			     session->settings.load.workload.pid);
	vm_take_supply(session->vm, session->settings.load.supply);
	if (!derivations_begin(session->vm, error))
		return false;
	if (!session->manifest->units.count)
		return run_script(session, error);
	if (!make_plan(session, error))
		return await_plan(session, error);
	if (!attach(session, bundle, error))
		return try_again(session, error);
	return run_script(session, error);
}

static bool run_until_the_end(struct session *session, const struct bundle *bundle,
			      struct error *error)
{
	while (run(session, bundle, error)) {
		if (!session->runs_again || session->write_error || outlets_have_given_up())
			return watch_finish(session->watch, error) &&
			       command_succeeded(&session->command, error);
		if (session->news) {
			notice("picking up %s", session->news);
			session->tries_left = TRIES_AFTER_A_FAILURE;
		}
		take_down_run(session);
		malloc_trim(0);
		if (!set_up_run(session, error))
			break;
	}
	return false;
}

bool session_run(const struct bundle *bundle, const struct session_settings *settings,
		 struct error *error)
{
	struct session session = {
		.lasting_arena = arena_new(),
		.manifest = bundle->manifest,
		.settings = *settings,
		.output = { .manifest = bundle->manifest },
	};
	bool ok = supply_check(settings->load.supply, error) && prepare(&session, error) &&
		  run_until_the_end(&session, bundle, error);

	ok = close_output(&session, ok, error);

	/* The waiter is closed before the probes are detached, so that a second Ctrl-C works. */
	recorder_free(session.recorder);
	watch_free(session.watch);
	exporter_free(session.exporter);
	top_stop(session.top);
	command_stop(&session.command);
	top_free(session.top);
	waiter_close(&session.waiter);
	text_free(&session.output.line);
	take_down_run(&session);
	arena_free(session.lasting_arena);
	return ok;
}
