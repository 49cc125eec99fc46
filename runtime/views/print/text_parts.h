/* The parts that the text report is put together from. */
#pragma once

#include "runtime/report/blame.h"
#include "runtime/report/fields.h"
#include "runtime/views/print/page.h"

/* The first two are for the report on one screen. */
enum detail {
	DETAIL_BRIEF,
	DETAIL_USUAL,
	DETAIL_FULL,
};

/* The page_limit() of a paragraph that usually gets so many lines. */
static inline size_t lines_for(enum detail detail, size_t usual)
{
	return detail == DETAIL_FULL ? 0 : detail == DETAIL_BRIEF && usual > 2 ? 2 : usual;
}

/* "interval 2, from 14:07:31" */
const char *interval_title(struct arena *arena, const struct report *report);

void print_finding(struct page *page, const struct report *report, size_t index,
		   enum detail detail);

/* Only the longest, unless it is in full. */
void print_delays(struct page *page, size_t indent, delay_list delays, enum detail detail);

/* Who waited behind whom: every sentence, and a table for each resource. */
void print_neighbours(struct page *page, const struct report *report);

void print_recording(struct page *page, const struct report_recording *recording,
		     enum detail detail);
void print_warning(struct page *page, const char *warning, enum detail detail);

void print_account(struct page *page, const struct report *report,
		   const struct report_profile *profile);
void print_account_in_short(struct page *page, const struct report *report,
			    const struct report_profile *profile);

/* A line of a group's table and of its chart: a stage that has a sample, or the total. */
struct stage_row {
	const char *label;
	const struct histogram *times;
	enum tone label_tone, ink_tone;
};

typedef LIST(struct stage_row *) stage_row_list;

/* A part's is indented. */
const char *row_label(struct arena *arena, const struct report_profile *profile, size_t row);

void report_print_group(struct page *page, const struct report_profile *profile,
			const struct report_group *group);

struct group_look {
	enum detail detail; /* a brief table has only the largest stages */
	bool names_pipeline, gives_advice;
};

void print_group_in_short(struct page *page, const struct report_profile *profile,
			  const struct report_group *group, struct group_look look);

/* A histogram for each row, right of the column `left`. A profile's groups share one axis. */
void report_print_chart(struct page *page, const struct report_profile *profile,
			stage_row_list rows, size_t left);

void report_print_tail(struct page *page, const struct report_profile *profile,
		       const struct report_group *group, size_t left);

void print_tail_in_short(struct page *page, const struct report_profile *profile,
			 const struct report_group *group, enum detail detail);

void report_print_in_flight(struct page *page, const struct report_profile *profile);
void print_hang_in_short(struct page *page, const struct report_profile *profile,
			 enum detail detail);

/* A line with the fields that all the flights have, but for those that are `said` already. */
void print_shared_fields(struct page *page, field_lists flights, report_field_list said);

/* With --counters, a table whose figures begin at `left`. */
void print_use(struct page *page, const struct report_profile *profile,
	       const struct report_group *group, size_t left);
