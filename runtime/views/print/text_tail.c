/* A group's tail: the slow flights beside the median, stage by stage, and what makes them slow. */
#include "runtime/base/text.h"
#include "runtime/report/explanation.h"
#include "runtime/report/tail.h"
#include "runtime/report/units.h"
#include "runtime/views/print/text_parts.h"

/* A breakdown, or one flight. */
struct column {
	const char *heading;
	uint64_t total_ns;
	const uint64_t *rows_ns;
	const struct report_stage *blamed;
};

typedef LIST(struct column *) column_list;

static void add_breakdown(struct arena *arena, column_list *columns, const char *heading,
			  const struct breakdown *mean)
{
	if (mean)
		PUSH(arena, *columns,
		     NEW(arena, struct column, heading, mean->total_ns, mean->rows_ns,
			 mean->blame.stage));
}

static column_list columns_of(struct arena *arena, const struct report_group *group,
			      const struct tail *tail)
{
	column_list columns = { 0 };

	add_breakdown(arena, &columns, "median", tail->median);
	add_breakdown(arena, &columns, "slowest 1%", tail->slowest_percent);
	add_breakdown(arena, &columns, tail->slow ? "slow" : "outliers",
		      tail->slow ?: tail->outliers);
	EACH (flight, group->slowest)
		PUSH(arena, columns,
		     NEW(arena, struct column, arena_printf(arena, "#%zu", flight_index + 1),
			 flight->total_ns, flight->rows_ns, NULL));
	return columns;
}

static size_t column_width(const struct column *column)
{
	size_t heading = strlen(column->heading) + PAGE_GAP;

	return heading > UNITS_TIME_COLUMNS + 1 ? heading : UNITS_TIME_COLUMNS + 1;
}

static void print_headings(struct page *page, column_list columns, size_t end)
{
	page_begin_line(page, PAGE_INDENT, PAGE_INDENT);
	page_put(page, TONE_FAINT, "tail");
	EACH (column, columns)
		page_put_right(page, TONE_FAINT, end += column_width(column), column->heading);
	page_end_line(page);
}

static void print_row(struct page *page, const struct report_profile *profile, column_list columns,
		      size_t row, size_t end)
{
	const struct report_stage *stage =
		row < profile->stages.count ? profile->stages.items[row] : NULL;
	bool is_known = false;

	EACH (column, columns)
		is_known |= column->rows_ns[row] != REPORT_NO_SAMPLE;
	if (!is_known)
		return;
	page_begin_line(page, PAGE_INDENT, PAGE_INDENT);
	page_put(page, TONE_PLAIN, row_label(page->arena, profile, row));
	EACH (column, columns) {
		uint64_t ns = column->rows_ns[row];

		page_put_right(page, stage && stage == column->blamed ? TONE_HOT : TONE_PLAIN,
			       end += column_width(column),
			       ns == REPORT_NO_SAMPLE ? "-" : units_time(page->arena, ns));
	}
	page_end_line(page);
}

static void print_totals(struct page *page, column_list columns, size_t end)
{
	page_begin_line(page, PAGE_INDENT, PAGE_INDENT);
	page_put(page, TONE_STRONG, "total");
	EACH (column, columns)
		page_put_right(page, TONE_STRONG, end += column_width(column),
			       units_time(page->arena, column->total_ns));
	page_end_line(page);
}

void print_shared_fields(struct page *page, field_lists flights, report_field_list said)
{
	name_list shared = fields_in_common(page->arena, flights, said);

	if (!shared.count)
		return;
	page_begin_line(page, PAGE_INDENT, 2 * PAGE_INDENT);
	page_phrase(page, TONE_PLAIN, "All %zu have", flights.count);
	EACH (field, shared)
		page_phrase(page, TONE_PLAIN, "%s", field);
	page_end_line(page);
}

static void print_slowest(struct page *page, const struct report_group *group)
{
	field_lists all = fields_of_slowest(page->arena, group);

	EACH (flight, group->slowest) {
		name_list fields = fields_of_its_own(page->arena, all, flight_index);

		page_begin_line(page, PAGE_INDENT, PAGE_INDENT + strlen("#1 "));
		page_phrase(page, TONE_FAINT, "#%zu", flight_index + 1);
		page_phrase(page, TONE_PLAIN, "began %s",
			    units_wall_time(page->arena, flight->start_unix_ns));
		if (flight->is_failed)
			page_phrase(page, TONE_ALARM, "(failed)");
		if (flight->is_aborted)
			page_phrase(page, TONE_ALARM, "(aborted)");
		if (flight->is_clamped)
			page_phrase(page, TONE_ALARM, "(clamped)");
		EACH (field, fields)
			page_phrase(page, TONE_PLAIN, "%s", field);
		page_end_line(page);
		print_delays(page, PAGE_INDENT + strlen("#1 "), flight->delays, DETAIL_FULL);
	}
	print_shared_fields(page, all, group->by);
}

static void print_blame(struct page *page, const struct breakdown *slow, const char *ending)
{
	page_phrase(page, TONE_HOT, "%s", slow->blame.stage->name);
	page_phrase(page, TONE_PLAIN, "(+%s%s%s)%s", units_time(page->arena, slow->blame.stage_ns),
		    slow->blame.part ? ", mostly in " : "",
		    slow->blame.part ? slow->blame.part->name : "", ending);
}

static void print_verdict(struct page *page, const struct report_profile *profile,
			  const struct tail *tail, enum detail detail)
{
	struct arena *arena = page->arena;
	const struct breakdown *percent = tail->slowest_percent,
			       *few = tail->slow ?: tail->outliers;
	bool has_blame = percent && percent->blame.stage;

	page_begin_line(page, PAGE_INDENT, 2 * PAGE_INDENT);
	page_limit(page, lines_for(detail, 3));
	if (has_blame) {
		page_words(page, TONE_PLAIN,
			   "Against the median, the slowest 1% lose most time in");
		print_blame(page, percent, few ? ";" : ".");
	} else if (percent) {
		page_phrase(page, TONE_PLAIN, "The slowest 1%% take about as long as the median%s",
			    few ? ";" : ".");
	} else {
		page_phrase(page, TONE_PLAIN, "Too few %s for a slowest 1%% (it takes %d);",
			    profile->flights_word, TAIL_LEAST_FLIGHTS);
	}
	if (few) {
		page_phrase(page, TONE_PLAIN, "%s took %s or more%s",
			    units_things(arena, few->count,
					 tail->slow ? profile->flights_word : "outliers"),
			    units_time(arena, few->from_ns), few->blame.stage ? "," : ".");
		if (few->blame.stage) {
			page_words(page, TONE_PLAIN, "losing most in");
			print_blame(page, few, ".");
		}
	}
	page_end_line(page);
}

static void print_too_few(struct page *page, const struct report_profile *profile,
			  const struct report_group *group)
{
	const struct report_flight *slowest = group->slowest.count ? group->slowest.items[0] : NULL;

	page_begin_line(page, PAGE_INDENT, 2 * PAGE_INDENT);
	page_phrase(page, TONE_PLAIN, "Too few %s for a tail (it takes %d)%s",
		    profile->flights_word, TAIL_LEAST_FLIGHTS, slowest ? ";" : ".");
	if (slowest)
		page_phrase(page, TONE_PLAIN, "the slowest began %s%s.",
			    units_wall_time(page->arena, slowest->start_unix_ns),
			    slowest->is_failed ? ", and failed" : "");
	page_end_line(page);
	if (slowest)
		print_delays(page, 2 * PAGE_INDENT, slowest->delays, DETAIL_FULL);
}

void report_print_tail(struct page *page, const struct report_profile *profile,
		       const struct report_group *group, size_t left)
{
	struct tail tail = tail_of(page->arena, profile, group);
	column_list columns = columns_of(page->arena, group, &tail);
	row_list rows = rows_in_order(page->arena, profile);

	if (!group->sums_by_total_ns)
		return;
	if (!tail.slowest_percent && !tail.slow) {
		print_too_few(page, profile, group);
		return;
	}
	page_end_line(page);
	print_headings(page, columns, left);
	EACH (row, rows)
		print_row(page, profile, columns, row, left);
	print_totals(page, columns, left);
	print_slowest(page, group);
	page_end_line(page);
	print_verdict(page, profile, &tail, DETAIL_FULL);
}

void print_tail_in_short(struct page *page, const struct report_profile *profile,
			 const struct report_group *group, enum detail detail)
{
	struct arena *arena = page->arena;
	struct tail tail = tail_of(arena, profile, group);
	const struct report_flight *slowest = group->slowest.count ? group->slowest.items[0] : NULL;

	if (tail.slowest_percent || tail.slow)
		print_verdict(page, profile, &tail, detail);
	if (detail != DETAIL_BRIEF && slowest && slowest->delays.count)
		page_paragraph(page, PAGE_INDENT, 2, TONE_PLAIN,
			       arena_printf(arena, "The slowest began at %s, and %s",
					    units_time_of_day(arena, slowest->start_unix_ns, 3),
					    delay_clause(arena, slowest->delays.items[0])));
}
