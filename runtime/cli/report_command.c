/* ntap report: where the time of a run's flights went, across both its ends if both are given. */
#include <sys/param.h>

#include "runtime/analysis/summary.h"
#include "runtime/base/escape.h"
#include "runtime/base/names.h"
#include "runtime/cli/commands.h"
#include "runtime/cli/reading.h"
#include "runtime/report/units.h"
#include "runtime/views/html/html.h"
#include "runtime/views/print/intervals.h"

enum {
	MOST_INTERVALS = 10000,

	/* Each reading of the files serves a batch of intervals, whose groups are all in memory. */
	FIRST_BATCH = 16,
	MOST_IN_BATCH = 128,
	GROUPS_IN_BATCH = 1024,
};

struct reporting {
	const struct command_line *line;
	const struct run *run;
	FILE *out; /* NULL until there is something to print */
	struct interval_table *table;
	name_list noticed;  /* the warnings on standard error */
	size_t most_groups; /* that an interval has had */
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

static bool report_on_all(struct reporting *reporting, struct error *error)
{
	const struct command_line *line = reporting->line;
	struct query query = line->query;
	struct summary summary;

	query.wants_neighbours = true;
	return summarize(line->arena, reporting->run, &query, false, &summary, error) &&
	       print(reporting, line->arena, &summary, error);
}

static size_t groups_in(const struct report *report)
{
	size_t count = 0;

	EACH (profile, report->profiles)
		count += profile->groups.count;
	return count;
}

static bool report_on_batch(struct reporting *reporting, size_t first, size_t count,
			    struct error *error)
{
	struct arena *arena = arena_new();
	struct summary summaries[MOST_IN_BATCH];
	struct query query = reporting->line->query;

	query.interval = (unsigned int)first;

	bool ok = summarize_intervals(arena, reporting->run, &query, summaries, count, error);

	for (size_t i = 0; ok && i < count; i++) {
		reporting->most_groups =
			MAX(reporting->most_groups, groups_in(summaries[i].report));
		ok = print(reporting, arena, &summaries[i], error);
	}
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
	for (size_t done = 0, batch = FIRST_BATCH; done < count;) {
		batch = MIN(batch, count - done);
		if (!report_on_batch(reporting, done + 1, batch, error))
			return false;
		if (ferror(reporting->out))
			break;
		done += batch;
		batch = MIN(MOST_IN_BATCH, GROUPS_IN_BATCH / (reporting->most_groups + 1) + 1);
	}
	return true;
}

bool report_command(struct command_line *line, struct error *error)
{
	struct run *run =
		reading_open_run(line->arena, line->run.inputs.arguments, &line->query, error);
	struct reporting reporting = { line, .run = run };
	bool ok = run && (line->query.interval_ns ? report_on_intervals(&reporting, error)
						  : report_on_all(&reporting, error));

	if (reporting.out && !results_close(reporting.out, line->run.output_path, error))
		ok = false;
	run_close(run);
	return ok;
}
