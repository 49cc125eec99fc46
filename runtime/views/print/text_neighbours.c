/* Who waited behind whom, in the full report. */
#include "runtime/report/neighbours.h"
#include "runtime/views/print/text_parts.h"

static void print_row(struct page *page, const char *const *row, const size_t *widths,
		      enum tone tone)
{
	size_t column = PAGE_INDENT;

	page_begin_line(page, PAGE_INDENT, PAGE_INDENT);
	for (size_t i = 0; i < NEIGHBOUR_COLUMNS; column += widths[i++] + PAGE_GAP) {
		if (i >= NEIGHBOUR_NAME_COLUMNS) {
			page_tab(page, column);
			page_put_right(page, tone, column + widths[i], row[i]);
		} else if (*row[i]) {
			page_tab(page, column);
			page_put(page, tone, row[i]);
		}
	}
	page_end_line(page);
}

static void print_table(struct page *page, const struct report_resource *resource)
{
	neighbour_rows rows = neighbours_table(page->arena, resource);
	size_t widths[NEIGHBOUR_COLUMNS] = { 0 };

	EACH (row, rows)
		for (size_t i = 0; i < NEIGHBOUR_COLUMNS; i++)
			widths[i] = page_widen(page, widths[i], row[i]);
	page_end_line(page);
	page_paragraph(page, 0, 0, TONE_STRONG, neighbours_caption(page->arena, resource));
	EACH (row, rows)
		print_row(page, row, widths, row_index ? TONE_PLAIN : TONE_FAINT);
}

void print_neighbours(struct page *page, const struct report *report)
{
	name_list sentences = neighbours_sentences(page->arena, report, SIZE_MAX);

	if (!sentences.count)
		return;
	page_end_line(page);
	page_title(page, NULL, "who waited behind whom");
	EACH (sentence, sentences)
		page_paragraph(page, 0, 0, TONE_PLAIN, sentence);
	EACH (resource, report->resources)
		print_table(page, resource);
}
