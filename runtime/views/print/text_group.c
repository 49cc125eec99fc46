/* One group in the text report: its rates, its table of stages, and where its time went. */
#include <math.h>

#include "runtime/base/text.h"
#include "runtime/report/blame.h"
#include "runtime/report/figures.h"
#include "runtime/report/units.h"
#include "runtime/views/print/text_parts.h"

enum {
	TIME_COLUMNS = UNITS_TIME_COLUMNS + 1,
	MAX_BAR_COLUMNS = 20,
	BRIEF_STAGES = 3,
};

static const char *const headings[] = { "mean", "p50", "p99", "p99.9", "max" };

static bool is_partial(const struct report_group *group, const struct histogram *stage)
{
	return stage->count && stage->count < group->total.count;
}

const char *row_label(struct arena *arena, const struct report_profile *profile, size_t row)
{
	if (row < profile->stages.count)
		return profile->stages.items[row]->name;
	return arena_printf(arena, "%*s%s", PAGE_INDENT, "", part_at(profile, row)->name);
}

/* How many of the group's stages have more time, or as much and come earlier. */
static size_t rank_of(const struct report_profile *profile, const struct report_group *group,
		      size_t stage)
{
	size_t rank = 0;

	for (size_t other = 0; other < profile->stages.count; other++)
		rank += (ORDER(group->stages[other].sum_ns, group->stages[stage].sum_ns)
				 ?: ORDER(stage, other)) > 0;
	return rank;
}

/* Only so many stages have rows: the largest, with their parts. */
static stage_row_list rows_of(struct arena *arena, const struct report_profile *profile,
			      const struct report_group *group, size_t most_stages)
{
	const struct report_stage *slowest = blame_of_group(profile, group).stage;
	row_list order = rows_in_order(arena, profile);
	stage_row_list rows = { 0 };

	EACH (index, order) {
		const struct histogram *times = &group->stages[index];
		bool is_part = part_at(profile, index);
		bool is_hot = !is_part && profile->stages.items[index] == slowest;
		struct stage_row row = {
			.label = arena_printf(arena, "%s%s", row_label(arena, profile, index),
					      is_partial(group, times) ? "*" : ""),
			.times = times,
			.label_tone = is_hot ? TONE_HOT : TONE_PLAIN,
			.ink_tone = is_hot    ? TONE_HOT
				    : is_part ? TONE_FAINT
					      : TONE_DATA,
		};

		if (times->count &&
		    rank_of(profile, group, stage_of_row(profile, index)) < most_stages)
			PUSH(arena, rows, arena_copy(arena, &row, sizeof(row)));
	}
	PUSH(arena, rows,
	     NEW(arena, struct stage_row, "total", &group->total, TONE_STRONG, TONE_STRONG));
	return rows;
}

/* The same for all of a profile's groups, so that their columns line up. */
static size_t label_columns(const struct page *page, const struct report_profile *profile)
{
	size_t width = strlen("total");

	for (size_t row = 0; row < report_rows(profile); row++)
		width = page_widen(page, width, row_label(page->arena, profile, row));
	return width + strlen("*");
}

static void print_heading(struct page *page, const struct report_profile *profile,
			  const struct report_group *group)
{
	if (group->is_other)
		page_phrase(page, TONE_STRONG, "other (the groups that matter least)");
	else if (!group->by.count)
		page_phrase(page, TONE_STRONG, "all %s", profile->flights_word);
	EACH (field, group->by)
		page_phrase(page, TONE_STRONG, "%s", units_field(page->arena, field));
	page_put(page, TONE_PLAIN, ":");
}

static void print_rates(struct page *page, const struct report_profile *profile,
			const struct report_group *group)
{
	struct arena *arena = page->arena;

	page_phrase(page, TONE_PLAIN, "%s,",
		    units_things(arena, group->total.count, profile->flights_word));
	if (group->failed)
		page_phrase(page, TONE_ALARM, "%s failed (%s),", units_count(arena, group->failed),
			    units_percent(arena, group->failed, group->total.count ?: 1));
	if (!profile->active_ns) {
		page_phrase(page, TONE_PLAIN, "rate unknown");
		return;
	}
	page_phrase(page, TONE_PLAIN, "%s %s,",
		    units_amount(arena, per_second(profile, succeeded_count(group))),
		    profile->rate_word);
	if (profile->has_bytes)
		page_phrase(page, TONE_PLAIN, "%s,",
			    units_bandwidth(arena, per_second(profile, group->bytes)));
	page_phrase(page, TONE_PLAIN, "mean queue depth %s",
		    units_amount(arena, mean_depth(profile, group)));
}

static const char *bar(const struct page *page, double share, size_t columns)
{
	static const char *const tips[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	size_t eighths = (size_t)lround(fmin(share, 1) * (double)columns * 8);
	struct text bar = { 0 };

	if (page->style.unicode) {
		for (size_t i = 0; i < eighths / 8; i++)
			text_printf(&bar, "█");
		text_printf(&bar, "%s", tips[eighths % 8]);
	} else {
		text_repeat(&bar, '#', (eighths + 4) / 8);
	}
	return text_finish(&bar, page->arena);
}

static size_t end_of_time_column(size_t left, size_t index)
{
	return left + (index + 1) * TIME_COLUMNS;
}

static size_t end_of_share_column(size_t left)
{
	return left + ARRAY_SIZE(headings) * TIME_COLUMNS + PAGE_GAP + UNITS_PERCENT_COLUMNS;
}

static void print_share(struct page *page, const struct stage_row *row, uint64_t total_ns,
			size_t left)
{
	size_t end = end_of_share_column(left), room = PAGE_COLUMNS - end - 1;
	double share = (double)row->times->sum_ns / (double)total_ns;

	page_put_right(page, row->label_tone, end,
		       units_percent(page->arena, row->times->sum_ns, total_ns));
	page_tab(page, end + 1);
	page_put(page, row->ink_tone,
		 bar(page, share, room < MAX_BAR_COLUMNS ? room : MAX_BAR_COLUMNS));
}

static void print_times(struct page *page, const struct stage_row *row, size_t left)
{
	const uint64_t times_ns[ARRAY_SIZE(headings)] = {
		histogram_mean_ns(row->times),
		histogram_percentile_ns(row->times, 500),
		histogram_percentile_ns(row->times, 990),
		histogram_percentile_ns(row->times, 999),
		row->times->max_ns,
	};

	for (size_t i = 0; i < ARRAY_SIZE(times_ns); i++)
		page_put_right(page, row->label_tone, end_of_time_column(left, i),
			       units_time(page->arena, times_ns[i]));
}

static void print_table(struct page *page, const struct report_group *group, stage_row_list rows,
			size_t left, const char *corner)
{
	page_begin_line(page, PAGE_INDENT, PAGE_INDENT);
	page_put(page, TONE_FAINT, corner);
	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		page_put_right(page, TONE_FAINT, end_of_time_column(left, i), headings[i]);
	page_put_right(page, TONE_FAINT, end_of_share_column(left), "share");
	page_end_line(page);
	EACH (row, rows) {
		page_begin_line(page, PAGE_INDENT, PAGE_INDENT);
		page_put(page, row->label_tone, row->label);
		print_times(page, row, left);
		if (row->times != &group->total && group->total.sum_ns)
			print_share(page, row, group->total.sum_ns, left);
		page_end_line(page);
	}
}

static void print_footnotes(struct page *page, const struct report_profile *profile,
			    const struct report_group *group)
{
	struct arena *arena = page->arena;
	row_list order = rows_in_order(arena, profile);

	EACH (row, order) {
		const struct histogram *times = &group->stages[row];

		if (!is_partial(group, times))
			continue;
		page_begin_line(page, PAGE_INDENT, 2 * PAGE_INDENT);
		page_words(page, TONE_PLAIN,
			   arena_printf(
				   arena, "* %s: its times are over the %s of %s (%s) that had it.",
				   row_name(arena, profile, row), units_count(arena, times->count),
				   units_things(arena, group->total.count, profile->flights_word),
				   units_percent(arena, times->count, group->total.count)));
		page_end_line(page);
	}
}

static void print_verdict(struct page *page, const struct report_profile *profile,
			  const struct report_group *group, enum detail detail)
{
	sentence_list sentences = blame_sentences(page->arena, profile, group);
	const char *caveat = blame_caveat(page->arena, profile, group);

	if (sentences.count && detail == DETAIL_FULL)
		page_end_line(page);
	EACH (sentence, sentences) {
		page_begin_line(page, PAGE_INDENT, 2 * PAGE_INDENT);
		page_limit(page, lines_for(detail, detail == DETAIL_BRIEF ? 1 : 2));
		page_put(page, TONE_PLAIN, sentence->opening);
		page_phrase(page, sentence_index ? TONE_PLAIN : TONE_HOT, "%s", sentence->name);
		page_words(page, TONE_PLAIN, sentence->rest);
		page_end_line(page);
	}
	if (caveat)
		page_paragraph(page, PAGE_INDENT, lines_for(detail, 3), TONE_PLAIN, caveat);
}

static void print_advice(struct page *page, const struct report_profile *profile,
			 const struct report_group *group, enum detail detail)
{
	const char *advice = blame_advice(blame_of_group(profile, group));

	if (advice)
		page_paragraph(page, PAGE_INDENT, lines_for(detail, 4), TONE_PLAIN,
			       arena_printf(page->arena, BLAME_ADVICE_OPENING " %s", advice));
}

void report_print_group(struct page *page, const struct report_profile *profile,
			const struct report_group *group)
{
	stage_row_list rows = rows_of(page->arena, profile, group, SIZE_MAX);
	size_t left = PAGE_INDENT + label_columns(page, profile);

	page_end_line(page);
	page_begin_line(page, 0, PAGE_INDENT);
	print_heading(page, profile, group);
	print_rates(page, profile, group);
	page_end_line(page);
	if (!group->total.count) { /* it has only slow flights that were not sampled */
		report_print_tail(page, profile, group, left);
		return;
	}

	page_end_line(page);
	print_table(page, group, rows, left, "stage");
	print_footnotes(page, profile, group);
	print_use(page, profile, group, left);

	page_end_line(page);
	report_print_chart(page, profile, rows, left);
	print_verdict(page, profile, group, DETAIL_FULL);
	print_advice(page, profile, group, DETAIL_FULL);
	report_print_tail(page, profile, group, left);
}

static void print_footnote_in_short(struct page *page, const struct report_profile *profile,
				    const struct report_group *group, stage_row_list rows)
{
	name_list shares = { 0 };

	EACH (row, rows)
		if (is_partial(group, row->times))
			PUSH(page->arena, shares,
			     units_percent(page->arena, row->times->count, group->total.count));
	if (shares.count)
		page_paragraph(page, PAGE_INDENT, 2, TONE_PLAIN,
			       arena_printf(page->arena, "* Over the %s that had it: %s of them.",
					    profile->flights_word,
					    join_names(page->arena, shares, ", ", " and ")));
}

void print_group_in_short(struct page *page, const struct report_profile *profile,
			  const struct report_group *group, struct group_look look)
{
	stage_row_list all = rows_of(page->arena, profile, group, SIZE_MAX);
	stage_row_list rows = look.detail == DETAIL_BRIEF
				      ? rows_of(page->arena, profile, group, BRIEF_STAGES)
				      : all;

	page_end_line(page);
	page_begin_line(page, 0, PAGE_INDENT);
	page_limit(page, 3);
	if (look.names_pipeline)
		page_phrase(page, TONE_STRONG, "%s", profile->pipeline);
	print_heading(page, profile, group);
	print_rates(page, profile, group);
	page_end_line(page);
	if (group->total.count) {
		print_table(page, group, rows, PAGE_INDENT + label_columns(page, profile),
			    rows.count < all.count
				    ? arena_printf(page->arena, "top %d", BRIEF_STAGES)
				    : "stage");
		print_footnote_in_short(page, profile, group, rows);
		print_use(page, profile, group, PAGE_INDENT + label_columns(page, profile));
		print_verdict(page, profile, group, look.detail);
	}
	if (look.gives_advice)
		print_advice(page, profile, group, look.detail);
	print_tail_in_short(page, profile, group, look.detail);
}
