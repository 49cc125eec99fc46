#include "runtime/run/session/reports.h"

#include "runtime/base/clock.h"
#include "runtime/report/trouble.h"
#include "runtime/run/session/intake.h"

static void print_report(struct session *session, struct arena *arena, const struct report *report)
{
	const struct session_settings *settings = &session->settings;
	FILE *out = session->output.file;
	struct report_style style = report_style_for(out, settings->format);

	style.is_full = settings->is_full;
	if (report->profiles.count)
		report_print(out, report, style);
	flush_output(session);

	/* Whoever is watching must see what is wrong, even if the report goes elsewhere. */
	if (!report->profiles.count || settings->format != REPORT_TEXT || settings->output_path) {
		name_list alarms = report_alarms(arena, report);
		name_list warnings = report_warnings(arena, report);

		EACH (alarm, alarms)
			notice("%s", alarm);
		EACH (warning, warnings)
			notice("warning: %s", warning);
	}
}

static struct report *make_report(struct session *session, enum time_span span, struct arena *arena,
				  int64_t end_ns)
{
	bool is_numbered = span == SPAN_PERIOD && (session->settings.interval_ns || session->top);
	int64_t start_ns = session->start_ns[span];
	struct report *report =
		NEW(arena, struct report, .interval = is_numbered ? ++session->periods : 0,
		    .start_unix_ns = start_ns + session->probes->object->config.unix_offset_ns,
		    .duration_ns = end_ns - start_ns);

	collector_report(session->collector, span, arena, start_ns, report);

	/* A recording's losses are since its start. */
	losses_report(session->losses, session->recorder ? SPAN_RUN : span, arena, report);
	intake_report_losses(session, session->recorder ? SPAN_RUN : span, arena, report);
	rings_report_losses(session->rings, session->recorder ? SPAN_RUN : span, arena, report);
	findings_choose(arena, report);
	if (span == SPAN_PERIOD)
		session->start_ns[span] = end_ns;
	return report;
}

bool reports_end_period(struct session *session, int64_t end_ns, struct error *error)
{
	struct arena *arena = arena_new();
	struct report *report = make_report(session, SPAN_PERIOD, arena, end_ns);
	bool ok = true;

	if (session->top) {
		top_update(session->top, arena, report,
			   make_report(session, SPAN_RUN, arena, end_ns));
		return true;
	}
	if (session->recorder)
		ok = recorder_save(session->recorder, arena, report, error);
	else if (session->watch)
		watch_add_report(session->watch, report);
	else
		print_report(session, arena, report);
	arena_free(arena);
	return ok;
}

bool reports_end_run(struct session *session, int64_t end_ns, struct error *error)
{
	if (!session->top)
		return reports_end_period(session, end_ns, error);

	struct arena *arena = arena_new();

	print_report(session, arena, make_report(session, SPAN_RUN, arena, end_ns));
	arena_free(arena);
	return true;
}

static struct report *make_metrics(struct session *session, struct arena *arena, int64_t now_ns)
{
	struct report *report = session->probes ? make_report(session, SPAN_RUN, arena, now_ns)
						: NEW(arena, struct report,
						      .start_unix_ns = clock_ns(CLOCK_REALTIME));

	recorder_add_losses(session->recorder, arena, report);
	watch_report(session->watch, report);
	return report;
}

void reports_hand_over(struct session *session, int64_t end_ns)
{
	struct arena *arena = arena_new();

	if (session->exporter)
		exporter_hand_over(session->exporter, make_metrics(session, arena, end_ns));
	arena_free(arena);
}

void reports_answer_exporter(struct session *session, int64_t now_ns)
{
	struct arena *arena = arena_new();

	exporter_answer(session->exporter, arena, make_metrics(session, arena, now_ns));
}
