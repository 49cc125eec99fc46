#include "runtime/run/session/loop.h"

#include "runtime/base/clock.h"
#include "runtime/base/escape.h"
#include "runtime/run/session/intake.h"
#include "runtime/run/session/reports.h"

#define DRAIN_PERIOD_NS (10 * NS_PER_SECOND)
#define RING_LOOK_PERIOD_NS NS_PER_SECOND
#define COMMAND_RING_LOOK_PERIOD_NS (NS_PER_SECOND / 10)
#define EARLY_DRAIN_PAUSE_NS (NS_PER_SECOND / 2)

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

static int64_t earlier(int64_t a_ns, int64_t b_ns)
{
	return a_ns < b_ns ? a_ns : b_ns;
}

static int64_t next_alarm_ns(const struct session *session)
{
	int64_t due_ns = earlier(earlier(session->limit.due_ns, session->stream.due_ns),
				 earlier(session->period.due_ns, session->drain.due_ns));

	due_ns = earlier(due_ns, earlier(session->survey_ns, session->look.due_ns));
	due_ns = earlier(due_ns, session->ring_look.due_ns);
	for (size_t i = 0; i < session->manifest->triggers.count; i++)
		due_ns = earlier(due_ns, session->timers[i].due_ns);
	return due_ns;
}

/* 0 if the whole run is one period. */
static int64_t period_ns(const struct session *session)
{
	if (session->settings.load.is_recording)
		return RECORDING_PERIOD_NS;
	return session->settings.interval_ns ?: session->top ? TOP_PERIOD_NS : 0;
}

/* What a derived field tells of, such as a container, may not last long. */
static int64_t drain_period_ns(const struct manifest *manifest)
{
	EACH (pipeline, manifest->pipelines)
		EACH (field, pipeline->fields)
			if (field->is_derived)
				return NS_PER_SECOND;
	return DRAIN_PERIOD_NS;
}

/* -T counts from the first arming, or from the start of a wait for it. */
static void start_lasting_alarms(struct session *session, int64_t now_ns)
{
	if (!session->limit.due_ns) {
		outlets_limit(session->settings.limit_ns);
		session->limit = alarm_every(session->settings.limit_ns, now_ns);
	}
	session->look = alarm_every(session->lookout ? LOOKOUT_PERIOD_NS : 0, now_ns);
}

/* Returns whether it has just found news. */
static bool look_out(struct session *session, int64_t now_ns)
{
	if (!alarm_rings(&session->look, now_ns) || session->news)
		return false;

	struct arena *arena = arena_new();
	const char *news = lookout_look(session->lookout, arena);

	if (news)
		session->news = escape_unprintable(session->arena,
						   arena_strdup(session->arena, news), false);
	arena_free(arena);

	/* This reaps the child that detached the last run's probes. */
	if (!session->settings.load.workload.command)
		command_has_ended(&session->command);
	return session->news != NULL;
}

void loop_await_news(struct session *session)
{
	int asking = exporter_descriptor(session->exporter);

	start_lasting_alarms(session, monotonic_ns());
	while (!session->news &&
	       waiter_sleep(&session->waiter, &asking, 1,
			    earlier(session->look.due_ns, session->limit.due_ns))) {
		int64_t now_ns = monotonic_ns();

		if (alarm_rings(&session->limit, now_ns) ||
		    (session->settings.load.workload.command &&
		     command_has_ended(&session->command)))
			return;
		if (waiter_was_asked_to_save(&session->waiter))
			watch_save_now(session->watch);
		if (exporter_is_asking(session->exporter))
			reports_answer_exporter(session, now_ns);
		look_out(session, now_ns);
	}
	session->runs_again = session->news != NULL;
}

void loop_arm(struct session *session)
{
	const struct session_settings *settings = &session->settings;
	bool has_flights = session->manifest->pipelines.count;
	int64_t drain_ns = earlier(settings->flight_timeout_ns, drain_period_ns(session->manifest));
	int64_t now_ns = monotonic_ns();

	session->start_ns[SPAN_PERIOD] = session->start_ns[SPAN_RUN] = now_ns;
	for (size_t i = 0; session->probes && i < session->probes->count; i++)
		probe_take_misses(&session->probes->each[i]);
	if (session->probes)
		inquiry_alert(session->inquiry, session->probes->object->state);
	set_armed(session, true);
	start_lasting_alarms(session, now_ns);
	session->period = alarm_every(has_flights ? period_ns(session) : 0, now_ns);
	session->stream =
		alarm_every(session->settings.load.is_recording ? STREAM_PERIOD_NS : 0, now_ns);
	session->drain = alarm_every(has_flights ? drain_ns : 0, now_ns);
	session->ring_look =
		alarm_every(!session->rings		      ? 0
			    : settings->load.workload.command ? COMMAND_RING_LOOK_PERIOD_NS
							      : RING_LOOK_PERIOD_NS,
			    now_ns);
	session->survey_ns = has_flights ? now_ns : INT64_MAX;
	session->timers = arena_alloc(session->arena,
				      session->manifest->triggers.count * sizeof(struct alarm));
	EACH (trigger, session->manifest->triggers)
		session->timers[trigger_index] = alarm_for_trigger(trigger, now_ns);
}

/* Timers that ring together share a drain, and so see the same events. */
static bool run_timers(struct session *session, int64_t now_ns, struct error *error)
{
	bool has_drained = !session->probes;

	EACH (trigger, session->manifest->triggers) {
		if (!alarm_rings(&session->timers[trigger_index], now_ns) ||
		    script_has_ended(session))
			continue;
		if (trigger->drains && !has_drained && !intake_drain(session, error))
			return false;
		has_drained |= trigger->drains;
		vm_run(session->vm, trigger->function);
	}
	return true;
}

/* The first is at once, and the second as soon as what the first saw would be stuck. */
static void survey(struct session *session)
{
	bool is_first = session->survey_ns == session->start_ns[SPAN_RUN];
	bool is_second = !is_first && session->survey_ns <= monotonic_ns();

	rings_drop_orphans(session->rings, session->collector);
	collector_survey(session->collector, session->vm);
	if (is_first || is_second)
		session->survey_ns =
			is_first ? monotonic_ns() + (int64_t)REPORT_STUCK_NS : INT64_MAX;
}

static void hasten_drain(struct session *session, int64_t now_ns)
{
	int64_t due_ns = session->early_drain_ns + EARLY_DRAIN_PAUSE_NS;

	session->early_drain_ns = due_ns > now_ns ? due_ns : now_ns;
	session->drain.due_ns = earlier(session->drain.due_ns, session->early_drain_ns);
}

static bool run_reports(struct session *session, int64_t now_ns, struct error *error)
{
	bool period_ends = alarm_rings(&session->period, now_ns);
	bool is_asked = exporter_is_asking(session->exporter);

	if (collector_wants_drain(session->collector) && session->early_drain_ns <= now_ns)
		hasten_drain(session, now_ns);

	bool drains = alarm_rings(&session->drain, now_ns) || period_ends || is_asked;

	if (drains && !intake_drain(session, error))
		return false;
	if (drains || now_ns >= session->survey_ns)
		survey(session);
	if (is_asked)
		reports_answer_exporter(session, now_ns);
	return !period_ends || reports_end_period(session, now_ns, error);
}

/* Returns false if the run should end. */
static bool wait_for_work(struct session *session, bool has_backlog)
{
	const int descriptors[] = {
		events_descriptor(&session->events), symbols_descriptor(session->output.symbols),
		intake_descriptor(session),	     exporter_descriptor(session->exporter),
		top_descriptor(session->top),	     collector_descriptor(session->collector),
	};

	flush_output(session);
	if (script_has_ended(session) || probes_have_stopped(session) || !top_attend(session->top))
		return false;
	recorder_show_progress(session->recorder);

	bool goes_on = waiter_sleep(&session->waiter, descriptors, ARRAY_SIZE(descriptors),
				    has_backlog ? 0 : next_alarm_ns(session));

	recorder_hide_progress(session->recorder);
	return goes_on &&
	       !(session->settings.load.workload.command && command_has_ended(&session->command));
}

static bool serve(struct session *session, struct error *error)
{
	bool has_backlog = false;

	while (!session->runs_again && wait_for_work(session, has_backlog)) {
		symbols_catch_up(session->output.symbols);
		has_backlog = intake_read_some(session);
		if (waiter_was_asked_to_save(&session->waiter))
			watch_save_now(session->watch);

		int64_t now_ns = monotonic_ns();

		alarm_rings(&session->stream, now_ns); /* it is only there to wake the loop */
		if (alarm_rings(&session->ring_look, now_ns))
			rings_look(session->rings);
		if (!run_timers(session, now_ns, error))
			return false;
		if (alarm_rings(&session->limit, now_ns))
			return true;
		if (!run_reports(session, now_ns, error))
			return false;
		has_backlog |= watch_save_some(session->watch);

		/* A look that finds news is long, and an incident may have begun meanwhile. */
		if (look_out(session, now_ns) && !intake_drain(session, error))
			return false;
		session->runs_again = session->news && !watch_is_busy(session->watch) &&
				      !script_has_ended(session) && !probes_have_stopped(session);
	}
	return true;
}

bool loop_run(struct session *session, struct error *error)
{
	top_start(session->top);

	bool ok = serve(session, error);

	if (waiter_was_asked_to_save(&session->waiter)) /* together with the signal to stop */
		watch_save_now(session->watch);
	rings_stop(session->rings);
	rings_drop_orphans(session->rings, session->collector);
	if (!probes_have_stopped(session))
		collector_survey(session->collector, session->vm);
	set_armed(session, false);
	if (session->losses)
		losses_stop(session->losses);
	return ok;
}
