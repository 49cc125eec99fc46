/* The report in full: findings, each profile's accounting, trouble and groups, and warnings. */
#include "runtime/base/text.h"
#include "runtime/report/explanation.h"
#include "runtime/report/trouble.h"
#include "runtime/report/units.h"
#include "runtime/views/print/forms.h"
#include "runtime/views/print/text_parts.h"

const char *interval_title(struct arena *arena, const struct report *report)
{
	return arena_printf(arena, "interval %u, from %s", report->interval,
			    units_time_of_day(arena, report->start_unix_ns, 0));
}

static void print_failures(struct page *page, const struct report_profile *profile)
{
	name_list reasons = failure_reasons(page->arena, profile);

	page_end_line(page);
	page_begin_line(page, 0, PAGE_INDENT);
	page_phrase(page, TONE_ALARM, "%s.", failure_headline(page->arena, profile));
	page_words(page, TONE_PLAIN, "Failures count in the times below, but in no rate.");
	page_end_line(page);
	EACH (reason, reasons) {
		page_begin_line(page, PAGE_INDENT, 2 * PAGE_INDENT);
		page_phrase(page, TONE_PLAIN, "%s", reason);
		page_end_line(page);
	}
}

void print_recording(struct page *page, const struct report_recording *recording,
		     enum detail detail)
{
	page_begin_line(page, 0, PAGE_INDENT);
	page_limit(page, lines_for(detail, 2));
	page_phrase(page, TONE_PLAIN, "From %s", recording->path);
	if (recording->machine && *recording->machine)
		page_phrase(page, TONE_PLAIN, "(recorded on %s)", recording->machine);
	if (recording->damage)
		page_phrase(page, TONE_ALARM, "(partial)");
	page_end_line(page);
	if (incident_of(recording))
		page_paragraph(page, PAGE_INDENT, lines_for(detail, 2), TONE_PLAIN,
			       incident_sentence(page->arena, recording));
}

static void print_profile(struct page *page, const struct report *report,
			  const struct report_profile *profile)
{
	struct arena *arena = page->arena;

	page_title(page, profile->pipeline,
		   report->interval ? arena_printf(arena, "(%s)", interval_title(arena, report))
				    : NULL);
	print_account(page, report, profile);
	if (has_hang(profile))
		report_print_in_flight(page, profile);
	if (failed_count(profile))
		print_failures(page, profile);
	EACH (group, profile->groups)
		report_print_group(page, profile, group);
	if (!has_hang(profile))
		report_print_in_flight(page, profile);
}

static void print_gap(struct page *page, const struct report *report)
{
	if (page->lines || report->interval > 1)
		page_end_line(page);
}

static void print_findings(struct page *page, const struct report *report)
{
	const char *unexplained = unexplained_sentence(page->arena, report);

	if (!report->findings.count && !unexplained)
		return;
	print_gap(page, report);
	if (report->interval)
		page_title(page, NULL, interval_title(page->arena, report));
	for (size_t index = 0; index < report->findings.count; index++)
		print_finding(page, report, index, DETAIL_FULL);
	if (unexplained)
		page_paragraph(page, 0, 0, TONE_PLAIN, unexplained);
}

/* A calm profile must not stand above the news that a later one hangs or fails. */
static void print_alarms(struct page *page, const struct report *report)
{
	name_list alarms = report_alarms(page->arena, report);

	if (report->profiles.count < 2 || !alarms.count)
		return;
	print_gap(page, report);
	EACH (alarm, alarms)
		page_paragraph(page, 0, 0, TONE_ALARM, alarm);
}

void print_warning(struct page *page, const char *warning, enum detail detail)
{
	page_begin_line(page, 0, PAGE_INDENT);
	page_limit(page, detail == DETAIL_BRIEF ? 1 : 0);
	page_put(page, TONE_ALARM, "warning:");
	page_words(page, TONE_PLAIN, warning);
	page_end_line(page);
}

void report_print_text(FILE *out, struct arena *arena, const struct report *report,
		       struct report_style style)
{
	struct page page = { .out = out, .arena = arena, .style = style };
	name_list warnings = report_warnings(arena, report);

	EACH (recording, report->recordings)
		print_recording(&page, recording, DETAIL_FULL);
	print_findings(&page, report);
	print_alarms(&page, report);
	EACH (profile, report->profiles) {
		print_gap(&page, report);
		print_profile(&page, report, profile);
	}
	print_neighbours(&page, report);
	if (report->profiles.count && warnings.count)
		page_end_line(&page);
	EACH (warning, warnings)
		print_warning(&page, warning, DETAIL_FULL);
}
