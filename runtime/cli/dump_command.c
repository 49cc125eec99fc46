/* ntap dump: a row for each flight, or for each pair of them, for other programs to read; or a
 * timeline. */
#include "runtime/analysis/doubts.h"
#include "runtime/base/escape.h"
#include "runtime/cli/commands.h"
#include "runtime/cli/reading.h"
#include "runtime/report/fields.h"
#include "runtime/report/units.h"
#include "runtime/views/print/table.h"
#include "runtime/views/timeline/timeline.h"

static const char *const first_columns[] = {
	"pipeline", "other_pipeline", "match",	  "sampled",	   "slow",     "aborted",
	"clamped",  "overlapped",     "start_ns", "start_unix_ns", "total_ns",
};

static const char *const cause_columns[] = { "cause", "lost_ns", "evidence", "causes" };

struct dump {
	struct scope scope;
	row_list rows;
	struct table *table;
	struct timeline *timeline; /* in place of the table */
	struct airborne *airborne;
	uint64_t stalls; /* flights that have no row, as they started before --from */
};

static name_list columns_of(struct arena *arena, const struct dump *dump)
{
	const struct view *view = dump->scope.view;
	name_list columns = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(first_columns); i++)
		PUSH(arena, columns, first_columns[i]);
	EACH (field, view->fields)
		PUSH(arena, columns, field->name);
	EACH (row, dump->rows) {
		char *name = arena_printf(arena, "%s_ns", row_name(arena, view->layout, row));

		/* A dot would need quotes in SQL. */
		for (char *dot; (dot = strchr(name, '.'));)
			*dot = '_';
		PUSH(arena, columns, name);
	}

	/* These come last, where they move no other. */
	PUSH(arena, columns, "failed");
	EACH (field, view->fields)
		if (field->names.count)
			PUSH(arena, columns, arena_printf(arena, "%s_name", field->name));
	for (size_t i = 0; i < ARRAY_SIZE(cause_columns); i++)
		PUSH(arena, columns, cause_columns[i]);
	return columns;
}

static void table_flag_if(struct table *table, bool is_known, bool flag)
{
	if (is_known)
		table_flag(table, flag);
	else
		table_literal(table, NULL);
}

static int64_t number_to_show(const struct manifest_field *field, int64_t number)
{
	return field->may_be_key && is_kernel_address(field->unit, number) ? NTAP_UNKNOWN : number;
}

/* The longest has plain cells of its own, which are easier to select by. */
static void print_causes(struct table *table, delay_list delays)
{
	const struct report_delay *longest = delays.count ? delays.items[0] : NULL;

	table_text(table, longest ? longest->cause : NULL);
	table_number(table, longest ? (int64_t)longest->lost_ns : NTAP_UNKNOWN);
	table_text(table, longest ? longest->evidence : NULL);
	table_delays(table, delays);
}

static bool print_row(const struct dump *dump, const struct journey *journey)
{
	const struct pairing *pairing = journey->pairing;
	const struct view *view = dump->scope.view;
	struct table *table = dump->table;

	table_text(table, pairing->end->shape->name);
	table_text(table, pairing->other_end ? pairing->other_end->shape->name : "");
	table_text(table,
		   fate_name(partner_would_skew(pairing) ? FATE_NOT_SAMPLED : pairing->fate));
	table_flag(table, journey->is_sampled);
	table_flag_if(table, pairing->end->source->recording->slower_than_ns, journey->is_slow);
	table_flag(table, journey->is_aborted);
	table_flag(table, journey->is_clamped);
	table_flag_if(table, pairing->partner, journey->is_overlapped);
	table_number(table, (int64_t)journey->start_ns);
	table_number(table, (int64_t)journey->start_unix_ns);
	table_number(table, (int64_t)journey->total_ns);
	EACH (field, view->fields) {
		if (field->width)
			table_text(table, journey->fields[field_index].text);
		else
			table_number(table,
				     number_to_show(field, journey->fields[field_index].number));
	}
	EACH (row, dump->rows)
		table_number(table, journey->rows_ns[row] == REPORT_NO_SAMPLE
					    ? NTAP_UNKNOWN
					    : (int64_t)journey->rows_ns[row]);
	table_flag_if(table, pairing->end->shape->counts_failures, journey->is_failed);
	EACH (field, view->fields)
		if (field->names.count)
			table_text(table, view_meaning(view, journey, field_index) ?: "");
	print_causes(table, journey->delays);
	return table_end_row(table);
}

/* A timeline draws a stall that began before its time; a table keeps to the flights that start in
 * it. */
static bool print_pairing(void *context, const struct pairing *pairing)
{
	struct dump *dump = context;
	uint64_t start_ns = pairing->flight->stamps_ns[0];
	bool is_held = scope_holds(&dump->scope, start_ns);

	airborne_add(dump->airborne, pairing);
	if (!is_held &&
	    !scope_is_entered_by(&dump->scope, start_ns,
				 end_landing_ns(pairing->end, pairing->flight) - start_ns))
		return true;

	const struct journey *journey = view_journey(dump->scope.view, pairing);

	if (!scope_admits(&dump->scope, journey))
		return true;
	if (dump->timeline)
		return timeline_add(dump->timeline, journey);
	dump->stalls += !is_held;
	return !is_held || print_row(dump, journey);
}

static bool dump_end(struct arena *arena, struct dump *dump, struct error *error)
{
	const struct end *end = dump->scope.end;

	dump->airborne = airborne_new(arena, &dump->scope);
	dump->stalls = 0;
	if (!join_end(arena, end, print_pairing, dump, error))
		return false;
	if (airborne_finish(dump->airborne)->stuck_count || dump->stalls)
		notice("warning: %s of %s were stalled in this time, and only those that started in it "
		       "and ended are sure to be here. 'ntap report' with the same times shows the stall.",
		       escape_unprintable(arena, end->shape->flights_word, false),
		       escape_unprintable(arena, end->source->path, false));
	return true;
}

static void warn_of_the_rest(struct arena *arena, const struct run *run, const struct view *view)
{
	struct report_join join = { 0 };
	struct report report = { 0 };
	uint64_t single = 0;

	account_for_inner_ends(arena, view, &join);
	EACH (unmatched, join.unmatched)
		single += unmatched->count;
	if (single)
		notice("%s of the other end had no partner, and got no row. Dump its recording alone to see all.",
		       escape_unprintable(arena,
					  units_things(arena, single, view->layout->flights_word),
					  false));
	doubt_inner_ends(arena, view, &report);
	account_for_sources(arena, run, true, &report);

	name_list warnings = report_warnings(arena, &report);

	EACH (warning, warnings)
		notice("warning: %s", escape_unprintable(arena, warning, false));
}

static bool dump_run(struct arena *arena, const struct run *run, const struct command_line *line,
		     struct error *error)
{
	struct view *view = view_new(arena, run->leads);
	struct dump dump = { .rows = rows_in_order(arena, view->layout) };

	if (!scope_of_view(arena, &line->query, view, (view_list){ &view, 1 }, &dump.scope,
			   error) ||
	    !query_check_times(arena, &line->query, run->leads, error))
		return false;
	if (line->wants_trace) {
		dump.timeline = timeline_new(arena, run,
					     line->query.has_by ? &line->query.by : NULL, error);
		if (!dump.timeline)
			return false;
	}

	FILE *out = results_open(line->run.output_path, error);
	bool ok = true;

	if (!out)
		return false;
	if (dump.timeline)
		timeline_begin(dump.timeline, out);
	else
		dump.table = table_new(arena, out, line->run.format, columns_of(arena, &dump));
	EACH (end, run->leads)
		ok = ok && scope_of_end(&line->query, end, &dump.scope, error) &&
		     dump_end(arena, &dump, error);
	if (ok && dump.timeline)
		timeline_end(dump.timeline);
	if (ok)
		warn_of_the_rest(arena, run, view);
	return results_close(out, line->run.output_path, error) && ok;
}

bool dump_command(struct command_line *line, struct error *error)
{
	struct arena *arena = line->arena;
	struct run *run = reading_open_run(arena, line->run.inputs.arguments, &line->query, error);
	bool ok = run && dump_run(arena, run, line, error);

	run_close(run);
	return ok;
}
