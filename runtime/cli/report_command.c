/* ntap report: where the time of a run's flights went, across both its ends if both are given. */
#include "runtime/analysis/summary.h"
#include "runtime/base/escape.h"
#include "runtime/cli/commands.h"
#include "runtime/cli/reading.h"
#include "runtime/views/html/html.h"

static bool print(struct arena *arena, const struct run *run, const struct summary *summary,
		  const struct command_line *line, struct error *error)
{
	FILE *out = results_open(line->run.output_path, error);

	if (!out)
		return false;

	struct report_style style = report_style_for(out, line->run.format);

	style.is_full = line->run.is_full;
	if (line->wants_html)
		html_print_report(out, run, &line->query, summary);
	else
		report_print(out, summary->report, style);
	if (line->run.format != REPORT_TEXT || line->wants_html || line->run.output_path) {
		name_list warnings = report_warnings(arena, summary->report);

		EACH (warning, warnings)
			notice("warning: %s", escape_unprintable(arena, warning, false));
	}
	return results_close(out, line->run.output_path, error);
}

bool report_command(struct command_line *line, struct error *error)
{
	struct arena *arena = line->arena;
	struct run *run = reading_open_run(arena, line->run.inputs.arguments, &line->query, error);
	struct summary summary;
	bool ok = run && summarize(arena, run, &line->query, false, &summary, error) &&
		  print(arena, run, &summary, line, error);

	run_close(run);
	return ok;
}
