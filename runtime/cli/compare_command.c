/* ntap compare: which stages of other runs are slower than a base run's, and by how much. */
#include <unistd.h>

#include "runtime/analysis/folding.h"
#include "runtime/base/escape.h"
#include "runtime/cli/commands.h"
#include "runtime/cli/reading.h"
#include "runtime/compare/sentences.h"
#include "runtime/views/html/html.h"

static bool open_run(struct arena *arena, const char *name, const struct query *query,
		     struct compared_run *compared, struct error *error)
{
	name_list paths = { 0 };

	/* One file may have a comma in its name. */
	if (access(name, F_OK) != 0)
		paths = split_names(arena, name, ",");
	if (!paths.count)
		PUSH(arena, paths, name);
	compared->name = name;
	compared->run = reading_open_run(arena, paths, query, error);
	return compared->run != NULL;
}

/* CSV has no place for them. */
static void notice_words(struct arena *arena, const struct contrast *contrast)
{
	const char *name = escape_unprintable(arena, contrast->name, false);

	notice("%s: %s", name, escape_unprintable(arena, contrast_verdict(arena, contrast), false));
	EACH (change, contrast->causes)
		notice("%s: %s %s", name, cause_opening(change),
		       escape_unprintable(arena, cause_sentence(arena, change), false));
	EACH (note, contrast->remarks)
		notice("note: %s: %s", name, escape_unprintable(arena, note->message, false));
}

static bool print(struct arena *arena, const struct compared_run *runs,
		  const struct comparison *comparison, const struct command_line *line,
		  struct error *error)
{
	FILE *out = results_open(line->run.output_path, error);

	if (!out)
		return false;
	if (line->wants_html)
		html_print_comparison(out, runs, &line->query, comparison);
	else
		comparison_print(out, arena, comparison, report_style_for(out, line->run.format));
	if (line->run.format == REPORT_CSV)
		EACH (contrast, comparison->contrasts)
			notice_words(arena, contrast);
	return results_close(out, line->run.output_path, error);
}

static bool passes(struct arena *arena, const struct comparison *comparison, struct error *error)
{
	bool ok = true;

	EACH (contrast, comparison->contrasts) {
		if (contrast->breach) {
			notice("%s", escape_unprintable(arena,
							contrast_failure(arena, contrast,
									 comparison->fail_above),
							false));
			ok = false;
		}
		if (finding_of(contrast, FOUND_TOO_FEW) && comparison->fail_above)
			notice("warning: %s is too short for --fail-above to judge its times",
			       escape_unprintable(arena, contrast->name, false));
		if (contrast->groups.count || contrast->breach)
			continue;
		if (finding_of(contrast, FOUND_STOPPED))
			ok = fail(error, "%s completed nothing to compare", contrast->name);
		else
			ok = fail(error, "%s and %s have no group in common", comparison->base_name,
				  contrast->name) ||
			     with_help(error, "--by '' compares all their flights as one group");
	}
	return ok;
}

bool compare_command(struct command_line *line, struct error *error)
{
	struct arena *arena = line->arena;
	name_list names = line->run.inputs.arguments;

	if (names.count < 2)
		return fail_usage(error, "compare takes a base run and at least one more") ||
		       with_help(error,
				 "a run is HOST.ntr, or HOST.ntr,TARGET.ntr for both its ends");

	struct compared_run *runs = arena_alloc(arena, names.count * sizeof(*runs));
	struct comparison comparison = { names.items[0], .fail_above = line->fail_above };
	bool ok = true;

	EACH (name, names)
		ok = ok && open_run(arena, name, &line->query, &runs[name_index], error);
	for (size_t i = 0; ok && i < names.count; i++) {
		for (size_t other = 0; other < names.count; other++)
			fold_what_it_lacks(arena, runs[i].run, runs[other].run);
		ok = summarize_compared(arena, &runs[i], &line->query, error);
		if (ok && i)
			PUSH(arena, comparison.contrasts,
			     contrast_runs(arena, runs, &runs[i], line->fail_above));
	}
	ok = ok && print(arena, runs, &comparison, line, error) &&
	     passes(arena, &comparison, error);
	for (size_t i = 0; i < names.count; i++)
		run_close(runs[i].run);
	return ok;
}
