/* --counters in the text report: what a group's stages used, beside the time that they took. */
#include "runtime/report/units.h"
#include "runtime/views/print/text_parts.h"

enum {
	USE_COLUMNS = 9
};

static const char *const headings[NTAP_COUNTED] = {
	[NTAP_CPU_NS] = "on CPU", [NTAP_SWITCHES] = "switches",	  [NTAP_PAGE_FAULTS] = "faults",
	[NTAP_CYCLES] = "cycles", [NTAP_INSTRUCTIONS] = "instr.", [NTAP_CACHE_MISSES] = "misses",
};

static const char *mean_of(struct arena *arena, const struct ntap_tallies *use, size_t counted)
{
	struct ntap_tally tally = use->of[counted];

	if (!tally.count)
		return "unknown";
	if (counted == NTAP_CPU_NS)
		return units_time(arena, tally.sum / tally.count);
	return units_amount(arena, (double)tally.sum / (double)tally.count);
}

static void print_row(struct page *page, const char *label, const struct ntap_tallies *use,
		      uint64_t flights, size_t left)
{
	page_begin_line(page, PAGE_INDENT, PAGE_INDENT);
	page_put(page, TONE_PLAIN, label);
	for (size_t i = 0; i < NTAP_COUNTED; i++)
		page_put_right(page, use->of[i].count ? TONE_PLAIN : TONE_FAINT,
			       left + (i + 1) * USE_COLUMNS, mean_of(page->arena, use, i));
	if (use->of[NTAP_CPU_NS].count < flights)
		page_phrase(page, TONE_FAINT, "of %s",
			    units_percent(page->arena, use->of[NTAP_CPU_NS].count, flights));
	page_end_line(page);
}

void print_use(struct page *page, const struct report_profile *profile,
	       const struct report_group *group, size_t left)
{
	row_list order = rows_in_order(page->arena, profile);
	size_t printed = 0;

	if (!profile->has_counters)
		return;
	page_begin_line(page, PAGE_INDENT, PAGE_INDENT);
	page_put(page, TONE_FAINT, "mean use");
	for (size_t i = 0; i < NTAP_COUNTED; i++)
		page_put_right(page, TONE_FAINT, left + (i + 1) * USE_COLUMNS, headings[i]);
	page_end_line(page);
	EACH (row, order) {
		if (!group->use[row].of[NTAP_CPU_NS].count)
			continue;
		print_row(page, row_label(page->arena, profile, row), &group->use[row],
			  group->stages[row].count, left);
		printed++;
	}
	if (!printed)
		page_paragraph(page, PAGE_INDENT, 1, TONE_PLAIN,
			       "Unknown: no stage began and ended in one thread.");
}
