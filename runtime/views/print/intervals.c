#include "runtime/views/print/intervals.h"

#include "runtime/base/clock.h"
#include "runtime/base/names.h"
#include "runtime/report/explanation.h"
#include "runtime/report/figures.h"
#include "runtime/report/group.h"
#include "runtime/report/trouble.h"
#include "runtime/report/units.h"
#include "runtime/views/print/text_parts.h"

enum cell {
	SECONDS,
	CLOCK,
	COUNT,
	RATE,
	MEAN,
	P99,
	LONGEST,
	CELLS,
};

struct interval_table {
	struct arena *arena;
	FILE *out;
	struct report_style style;
	uint64_t began_unix_ns;
	int places;	    /* of a second */
	name_list warnings; /* that have been printed */
};

struct interval_table *interval_table_new(struct arena *arena, FILE *out, struct report_style style,
					  uint64_t began_unix_ns, uint64_t interval_ns)
{
	return NEW(arena, struct interval_table, arena, out, style, began_unix_ns,
		   .places = interval_ns % (NS_PER_SECOND / 10) ? 3 : 1);
}

static void print_cells(struct page *page, const struct interval_table *table, enum tone tone,
			const char *const cells[CELLS], const char *last)
{
	const size_t widths[CELLS] = { 5 + table->places, 11 + table->places, 11, 11, 9, 9, 9 };
	size_t end = 0;

	page_begin_line(page, 0, 2 * PAGE_INDENT);
	for (size_t i = 0; i < CELLS; i++)
		page_put_right(page, tone, end += widths[i], cells[i] ?: "-");
	page_tab(page, end + PAGE_GAP);
	page_words(page, tone, last);
	page_end_line(page);
}

static void print_headings(struct page *page, const struct interval_table *table,
			   const struct report *report)
{
	const struct report_profile *first = report->profiles.items[0];

	EACH (recording, report->recordings)
		print_recording(page, recording, DETAIL_FULL);
	if (first->sample > 1)
		page_paragraph(page, 0, 0, TONE_PLAIN,
			       arena_printf(page->arena,
					    "Counts and rates are of a 1-in-%s sample.",
					    units_count(page->arena, first->sample)));
	page_end_line(page);
	print_cells(page, table, TONE_FAINT,
		    (const char *[CELLS]){ "second", "clock", first->flights_word, first->rate_word,
					   "mean", "p99", "max" },
		    "most time in");
}

static void print_row(struct page *page, const struct interval_table *table,
		      const struct report *report, const struct report_profile *profile)
{
	struct arena *arena = page->arena;
	struct report_group *all = group_new(arena, report_rows(profile));
	double offset_ns = (double)(int64_t)(report->start_unix_ns - table->began_unix_ns);
	const char *cells[CELLS] = {
		units_decimal(arena, offset_ns > 0 ? offset_ns / NS_PER_SECOND : 0, table->places),
		units_time_of_day(arena, report->start_unix_ns, table->places),
	};
	struct text last = { 0 };

	EACH (group, profile->groups)
		group_merge(arena, all, group, report_rows(profile));
	cells[COUNT] = units_count(arena, all->total.count);
	if (profile->active_ns)
		cells[RATE] = units_amount(arena, per_second(profile, succeeded_count(all)));
	if (all->total.count) {
		cells[MEAN] = units_time(arena, histogram_mean_ns(&all->total));
		cells[P99] = units_time(arena, histogram_percentile_ns(&all->total, 990));
		cells[LONGEST] = units_time(arena, all->total.max_ns);
	}

	struct blame blame = blame_of_group(profile, all);

	if (report->profiles.count > 1)
		text_printf(&last, "%s: ", profile->pipeline);
	text_printf(&last, "%s", blame.stage ? blame.stage->name : "-");
	if (blame.stage && report->profiles.count == 1)
		text_printf(&last, " (%s)",
			    units_percent(arena, blame.stage_ns, all->total.sum_ns));
	print_cells(page, table, TONE_PLAIN, cells, text_finish(&last, arena));
}

static void print_trouble(struct page *page, struct interval_table *table,
			  const struct report *report)
{
	struct arena *arena = page->arena;
	name_list alarms = report_alarms(arena, report), warnings = report_warnings(arena, report);

	EACH (finding, report->findings)
		page_paragraph(page, PAGE_INDENT, 2, TONE_HOT,
			       arena_printf(arena, "%s: %s", finding->profile->pipeline,
					    finding_in_brief(arena, finding)));
	EACH (alarm, alarms)
		page_paragraph(page, PAGE_INDENT, 2, TONE_ALARM, alarm);
	EACH (warning, warnings) {
		if (has_name(table->warnings, warning))
			continue;
		PUSH(table->arena, table->warnings, arena_strdup(table->arena, warning));
		print_warning(page, warning, DETAIL_FULL);
	}
}

void interval_table_add(struct interval_table *table, struct arena *arena,
			const struct report *report)
{
	struct page page = { .out = table->out, .arena = arena, .style = table->style };

	if (report->interval == 1 && report->profiles.count)
		print_headings(&page, table, report);
	EACH (profile, report->profiles)
		print_row(&page, table, report, profile);
	print_trouble(&page, table, report);
	fflush(table->out);
}
