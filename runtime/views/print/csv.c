/*
 * The report as one table. Its header is printed once, before later intervals have shown their
 * groups and losses, so the columns depend on no data: what varies is a list of NAME=VALUE in a
 * cell. Programs may count columns, so a new one goes at the end.
 */
#include <inttypes.h>

#include "runtime/base/escape.h"
#include "runtime/base/text.h"
#include "runtime/report/explanation.h"
#include "runtime/report/figures.h"
#include "runtime/report/tail.h"
#include "runtime/report/units.h"
#include "runtime/views/print/forms.h"

/* What one line is about. */
struct row {
	const struct report *report;
	size_t profile_index;
	const struct report_profile *profile;
	uint64_t unexplained_ns;
	const struct report_group *group; /* NULL if the profile has none */
	const struct report_stage *stage; /* NULL for the total, and for a part */
	const char *part;		  /* STAGE.PART, or NULL */
	size_t index;			  /* among the profile's rows, unless it is the total */
	const struct histogram *times;
	struct tail tail;
};

struct writer {
	FILE *out;
	struct arena *arena;
	bool is_header;
	bool needs_comma;
};

static void put(struct writer *csv, const char *column, const char *value)
{
	const char *text = csv->is_header ? column : value;

	fprintf(csv->out, "%s%s", csv->needs_comma ? "," : "",
		escape_csv(csv->arena, text ? text : ""));
	csv->needs_comma = true;
}

static void put_figures(struct writer *csv, figure_list figures, bool are_known)
{
	EACH (figure, figures)
		put(csv, figure->name, are_known ? figure->value : NULL);
}

static void begin_pair(struct text *pairs, const char *name)
{
	text_printf(pairs, "%s%s=", pairs->length ? " " : "", name);
}

static void add_pair(struct text *pairs, const char *name, uint64_t value)
{
	begin_pair(pairs, name);
	text_printf(pairs, "%" PRIu64, value);
}

static void put_by(struct writer *csv, report_field_list fields)
{
	struct text pairs = { 0 };

	EACH (field, fields) {
		begin_pair(&pairs, field->name);
		if (field->is_known && field->text)
			text_printf(&pairs, "%s", escape_value(csv->arena, field->text));
		else if (field->is_known)
			text_printf(&pairs, "%" PRId64, field->number);
	}
	put(csv, "by", text_finish(&pairs, csv->arena));
}

static void put_by_names(struct writer *csv, report_field_list fields)
{
	struct text pairs = { 0 };

	EACH (field, fields) {
		if (!field->meaning)
			continue;
		begin_pair(&pairs, field->name);
		text_printf(&pairs, "%s", escape_value(csv->arena, field->meaning));
	}
	put(csv, "by_names", text_finish(&pairs, csv->arena));
}

static void put_waiting(struct writer *csv, const struct report_profile *profile)
{
	struct text counts = { 0 }, ages = { 0 };

	EACH (stage, profile->stages) {
		if (!stage->waiting)
			continue;
		add_pair(&counts, stage->name, stage->waiting);
		add_pair(&ages, stage->name, stage->oldest_ns);
	}
	put(csv, "waiting", text_finish(&counts, csv->arena));
	put(csv, "oldest_ns", text_finish(&ages, csv->arena));
}

static void put_losses(struct writer *csv, const struct report *report)
{
	struct text pairs = { 0 };

	EACH (loss, report->losses)
		add_pair(&pairs, loss->kind, loss->count);
	put(csv, "losses", text_finish(&pairs, csv->arena));
}

static bool is_total(const struct row *row)
{
	return row->group && !row->stage && !row->part;
}

static const char *number(struct writer *csv, bool is_known, uint64_t value)
{
	return is_known ? arena_printf(csv->arena, "%" PRIu64, value) : NULL;
}

static const char *own_time(struct writer *csv, const struct row *row, uint64_t total_ns,
			    const uint64_t *rows_ns)
{
	uint64_t ns = is_total(row) ? total_ns : rows_ns[row->index];

	return number(csv, ns != REPORT_NO_SAMPLE, ns);
}

static const char *mean_time(struct writer *csv, const struct row *row,
			     const struct breakdown *mean)
{
	return mean ? own_time(csv, row, mean->total_ns, mean->rows_ns) : NULL;
}

static void put_breakdown(struct writer *csv, const struct row *row, const char *name,
			  const struct breakdown *mean)
{
	struct arena *arena = csv->arena;

	put(csv, arena_printf(arena, "%s_ns", name), mean_time(csv, row, mean));
	put(csv, arena_printf(arena, "%s_count", name),
	    mean ? number(csv, true, mean->count) : NULL);
	put(csv, arena_printf(arena, "%s_stage", name),
	    mean && mean->blame.stage ? mean->blame.stage->name : NULL);
}

static void put_tail(struct writer *csv, const struct row *row)
{
	const struct report_flight *slowest =
		row->group && row->group->slowest.count ? row->group->slowest.items[0] : NULL;

	put(csv, "median_flight_ns", mean_time(csv, row, row->tail.median));
	put_breakdown(csv, row, "slowest_percent", row->tail.slowest_percent);
	put_breakdown(csv, row, "outliers", row->tail.outliers);
	put_breakdown(csv, row, "slow", row->tail.slow);
	put(csv, "slowest_flight_ns",
	    slowest ? own_time(csv, row, slowest->total_ns, slowest->rows_ns) : NULL);
	put(csv, "slowest_flight_unix_ns",
	    slowest ? number(csv, true, slowest->start_unix_ns) : NULL);
}

static void put_onward(struct writer *csv, const struct report_onward *onward)
{
	const struct report_join *join = onward ? onward->join : NULL;

	put(csv, "followed", number(csv, onward, onward ? onward->followed : 0));
	put(csv, "unfollowed", number(csv, onward, onward ? onward->unfollowed : 0));
	put(csv, "matched_onward", number(csv, join, join ? join->matched : 0));
}

static void put_join(struct writer *csv, const struct report_join *join)
{
	static const struct report_join none;
	const struct report_join *shown = join ?: &none;
	struct text own = { 0 }, others = { 0 };

	EACH (unmatched, shown->unmatched)
		if (unmatched->count)
			add_pair(unmatched->is_other_end ? &others : &own, unmatched->kind,
				 unmatched->count);
	put(csv, "joined_with", shown->pipeline);
	put(csv, "matched", number(csv, join, shown->matched));
	put(csv, "overlapped", number(csv, join, shown->overlapped));
	put(csv, "unmatched", text_finish(&own, csv->arena));
	put(csv, "unmatched_other_end", text_finish(&others, csv->arena));
}

static void put_failures(struct writer *csv, const struct row *row)
{
	const struct report_profile *profile = row->profile;
	struct text reasons = { 0 };

	EACH (failure, profile->failures)
		if (profile->counts_failures)
			add_pair(&reasons, units_value(csv->arena, failure->why), failure->count);
	put(csv, "failed",
	    row->group ? figure_of_failed(csv->arena, profile, row->group->failed) : NULL);
	put(csv, "profile_failed", figure_of_failed(csv->arena, profile, failed_count(profile)));
	put(csv, "failures", text_finish(&reasons, csv->arena));
}

static void add_text_pair(struct writer *csv, struct text *pairs, const char *name,
			  const char *value)
{
	begin_pair(pairs, name);
	text_printf(pairs, "%s", escape_value(csv->arena, value));
}

/* Each cell lists the profile's findings in the same order. */
static void put_findings(struct writer *csv, const struct row *row)
{
	struct text lost = { 0 }, counts = { 0 }, waiting = { 0 }, stages = { 0 }, evidence = { 0 };
	struct arena *arena = csv->arena;

	EACH (finding, row->report->findings) {
		if (finding->profile != row->profile)
			continue;
		add_pair(&lost, finding->cause, finding->lost_ns);
		add_pair(&counts, finding->cause, finding->count);
		add_pair(&waiting, finding->cause, finding->waiting_ns);
		add_text_pair(csv, &stages, finding->cause, finding->stage);
		add_text_pair(csv, &evidence, finding->cause, finding_evidence(arena, finding));
	}
	put(csv, "findings_lost_ns", text_finish(&lost, arena));
	put(csv, "findings_count", text_finish(&counts, arena));
	put(csv, "findings_waiting_ns", text_finish(&waiting, arena));
	put(csv, "findings_stage", text_finish(&stages, arena));
	put(csv, "findings_evidence", text_finish(&evidence, arena));
	put(csv, "unexplained_ns", number(csv, true, row->unexplained_ns));
}

static void put_delays(struct writer *csv, const struct row *row)
{
	struct text slowest = { 0 }, stuck = { 0 };

	if (row->group && row->group->slowest.count)
		EACH (delay, row->group->slowest.items[0]->delays)
			add_pair(&slowest, delay->cause, delay->lost_ns);
	if (row->profile->stuck.count)
		EACH (delay, row->profile->stuck.items[0]->delays)
			add_pair(&stuck, delay->cause, delay->lost_ns);
	put(csv, "slowest_flight_causes", text_finish(&slowest, csv->arena));
	put(csv, "oldest_stuck_causes", text_finish(&stuck, csv->arena));
}

static bool is_partial(const struct report *report)
{
	EACH (recording, report->recordings)
		if (recording->damage)
			return true;
	return false;
}

static void put_row(struct writer *csv, struct row row)
{
	static const struct report_group no_group;
	const struct report_group *group = row.group ? row.group : &no_group;
	const struct histogram *times = row.times ? row.times : &no_group.total;
	struct arena *arena = csv->arena;

	csv->needs_comma = false;
	put(csv, "profile", arena_printf(arena, "%zu", row.profile_index));
	put(csv, "pipeline", row.profile->pipeline);
	put_by(csv, group->by);
	put(csv, "stage", row.stage ? row.stage->name : is_total(&row) ? "total" : NULL);
	put(csv, "remote", !row.stage ? NULL : row.stage->is_remote ? "true" : "false");
	put_figures(csv, figures_of_times(arena, times), row.group);
	put_figures(csv, figures_of_group(arena, row.profile, group), row.group);
	put_figures(csv, figures_of_profile(arena, row.profile), true);
	put_waiting(csv, row.profile);
	put_figures(csv, figures_of_report(arena, row.report), true);
	put_losses(csv, row.report);
	put(csv, "part", row.part);
	put_tail(csv, &row);
	put_join(csv, row.profile->join);
	put(csv, "partial", is_partial(row.report) ? "true" : "false");
	put_failures(csv, &row);
	put_figures(csv, figures_of_hangs(arena, row.profile), true);
	put_by_names(csv, group->by);
	put_findings(csv, &row);
	put_delays(csv, &row);
	put_onward(csv, row.profile->join ? row.profile->join->onward : NULL);
	fputc('\n', csv->out);
}

static void put_group(struct writer *csv, struct row row)
{
	row_list order = rows_in_order(csv->arena, row.profile);

	row.tail = tail_of(csv->arena, row.profile, row.group);
	EACH (index, order) {
		bool is_part = part_at(row.profile, index);

		row.index = index;
		row.stage = is_part ? NULL : row.profile->stages.items[index];
		row.part = is_part ? row_name(csv->arena, row.profile, index) : NULL;
		row.times = &row.group->stages[index];
		put_row(csv, row);
	}
	row.stage = NULL;
	row.part = NULL;
	row.times = &row.group->total;
	put_row(csv, row);
}

void report_print_csv(FILE *out, struct arena *arena, const struct report *report)
{
	static const struct report_profile no_profile;
	struct writer header = { .out = out, .arena = arena, .is_header = true };
	struct writer csv = { .out = out, .arena = arena };

	if (report->interval <= 1)
		put_row(&header, (struct row){ .report = report, .profile = &no_profile });
	EACH (profile, report->profiles) {
		struct row row = { .report = report,
				   .profile_index = profile_index,
				   .profile = profile,
				   .unexplained_ns = unexplained_ns(report, profile) };

		if (!profile->groups.count)
			put_row(&csv, row);
		EACH (group, profile->groups) {
			row.group = group;
			put_group(&csv, row);
		}
	}
}
