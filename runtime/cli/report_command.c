/* ntap report: where the time of a run's flights went, across both its ends if both are given. */
#include "runtime/analysis/summary.h"
#include "runtime/base/escape.h"
#include "runtime/base/names.h"
#include "runtime/cli/commands.h"
#include "runtime/cli/reading.h"
#include "runtime/report/units.h"
#include "runtime/views/html/html.h"
#include "runtime/views/print/intervals.h"

enum {
	MOST_INTERVALS = 10000
};

struct reporting {
	const struct command_line *line;
	const struct run *run;
	FILE *out; /* NULL until there is something to print */
	struct interval_table *table;
	name_list noticed; /* the warnings on standard error */
};

static void notice_warnings(struct reporting *reporting, struct arena *arena,
			    const struct report *report)
{
	struct arena *lasting = reporting->line->arena;
	name_list warnings = report_warnings(arena, report);

	EACH (warning, warnings) {
		if (has_name(reporting->noticed, warning))
			continue;
		PUSH(lasting, reporting->noticed, arena_strdup(lasting, warning));
		notice("warning: %s", escape_unprintable(arena, warning, false));
	}
}

static void print_row(struct reporting *reporting, struct arena *arena, const struct report *report,
		      struct report_style style)
{
	const struct recording *recording = reporting->run->leads.items[0]->source->recording;

	if (!reporting->table)
		reporting->table = interval_table_new(reporting->line->arena, reporting->out, style,
						      (uint64_t)recording->start_ns +
							      recording->unix_offset_ns,
						      reporting->line->query.interval_ns);
	interval_table_add(reporting->table, arena, report);
}

static bool print(struct reporting *reporting, struct arena *arena, const struct summary *summary,
		  struct error *error)
{
	const struct command_line *line = reporting->line;

	reporting->out = reporting->out ?: results_open(line->run.output_path, error);
	if (!reporting->out)
		return false;

	struct report_style style = report_style_for(reporting->out, line->run.format);

	style.is_full = line->run.is_full;
	if (line->wants_html)
		html_print_report(reporting->out, reporting->run, &line->query, summary);
	else if (summary->report->interval && style.format == REPORT_TEXT && !style.is_full)
		print_row(reporting, arena, summary->report, style);
	else
		report_print(reporting->out, summary->report, style);
	if (line->run.format != REPORT_TEXT || line->wants_html || line->run.output_path)
		notice_warnings(reporting, arena, summary->report);
	return true;
}

static bool report_on(struct reporting *reporting, unsigned int interval, struct error *error)
{
	struct arena *arena = arena_new();
	struct query query = reporting->line->query;
	struct summary summary;

	query.interval = interval;

	bool ok = summarize(arena, reporting->run, &query, false, &summary, error);

	if (ok && interval) {
		summary.report->interval = interval;
		EACH (profile, summary.report->profiles)
			profile->active_ns = summary.report->duration_ns;
	}
	ok = ok && print(reporting, arena, &summary, error);
	arena_free(arena);
	return ok;
}

static bool report_on_intervals(struct reporting *reporting, struct error *error)
{
	const struct query *query = &reporting->line->query;
	struct arena *arena = reporting->line->arena;
	uint64_t count;

	if (!query_check_times(arena, query, reporting->run->leads, error) ||
	    !query_count_intervals(query, reporting->run->leads, &count, error))
		return false;
	if (count > MOST_INTERVALS)
		return fail_usage(error, "--interval makes %s intervals, and the limit is %s",
				  units_count(arena, count), units_count(arena, MOST_INTERVALS)) ||
		       with_help(error, "lengthen it, or choose a part with --from and --to");
	for (unsigned int interval = 1;
	     interval <= count && !(reporting->out && ferror(reporting->out)); interval++)
		if (!report_on(reporting, interval, error))
			return false;
	return true;
}

bool report_command(struct command_line *line, struct error *error)
{
	struct run *run =
		reading_open_run(line->arena, line->run.inputs.arguments, &line->query, error);
	struct reporting reporting = { line, .run = run };
	bool ok = run && (line->query.interval_ns ? report_on_intervals(&reporting, error)
						  : report_on(&reporting, 0, error));

	if (reporting.out && !results_close(reporting.out, line->run.output_path, error))
		ok = false;
	run_close(run);
	return ok;
}
