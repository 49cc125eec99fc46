/* What held flights up: a report's findings, and the delays of one flight. */
#include "runtime/base/text.h"
#include "runtime/report/explanation.h"
#include "runtime/views/print/text_parts.h"

enum {
	BODY = sizeof("1. ") - 1,
	EVIDENCE_START = BODY + sizeof("Evidence: ") - 1,
	PIECES_ON_SCREEN = 2,
};

static void print_evidence(struct page *page, const struct report_finding *finding,
			   enum detail detail)
{
	name_list phrases = evidence_phrases(page->arena, finding,
					     detail == DETAIL_FULL ? SIZE_MAX : PIECES_ON_SCREEN);

	EACH (phrase, phrases) {
		if (!*phrase)
			continue;
		page_begin_line(page, phrase_index ? EVIDENCE_START : BODY,
				EVIDENCE_START + PAGE_INDENT);
		page_limit(page, lines_for(detail, 2));
		if (!phrase_index)
			page_put(page, TONE_STRONG, "Evidence:");
		page_words(page, TONE_PLAIN, phrase);
		page_end_line(page);
	}
}

void print_finding(struct page *page, const struct report *report, size_t index, enum detail detail)
{
	const struct report_finding *finding = report->findings.items[index];
	struct arena *arena = page->arena;

	page_begin_line(page, 0, BODY);
	page_limit(page, lines_for(detail, 3));
	page_phrase(page, TONE_HOT, "%zu.", index + 1);
	if (report->profiles.count > 1)
		page_phrase(page, TONE_STRONG, "%s:", finding->profile->pipeline);
	page_words(page, TONE_HOT, arena_printf(arena, "%s.", finding_headline(arena, finding)));
	if (detail != DETAIL_BRIEF)
		page_phrase(page, TONE_PLAIN, "%s", finding_place(arena, finding));
	page_end_line(page);
	if (detail == DETAIL_BRIEF)
		return;
	print_evidence(page, finding, detail);
	if (!finding->advice || !*finding->advice)
		return;
	page_begin_line(page, BODY, BODY + PAGE_INDENT);
	page_limit(page, lines_for(detail, 4));
	page_put(page, TONE_STRONG, "What to try:");
	page_words(page, TONE_PLAIN, finding->advice);
	page_end_line(page);
}

void print_delays(struct page *page, size_t indent, delay_list delays, enum detail detail)
{
	EACH (delay, delays)
		if (detail == DETAIL_FULL || !delay_index)
			page_paragraph(page, indent, lines_for(detail, 2), TONE_HOT,
				       delay_clause(page->arena, delay));
}
