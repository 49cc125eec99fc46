/* A comparison for people: each run's verdict first, and then its groups' stages by time added. */
#include "runtime/compare/sentences.h"
#include "runtime/report/units.h"
#include "runtime/views/print/forms.h"
#include "runtime/views/print/page.h"

enum {
	MOST_SMALL_GROUPS = 4 /* more tables that prove nothing would bury the rest */
};

static const struct {
	const char *heading;
	size_t width;
} columns[] = { { "added", 10 },    { "base mean", 11 }, { "mean", 9 }, { "ratio", 8 },
		{ "base p99", 10 }, { "p99", 9 },	 { "ratio", 8 } };

static void print_cells(struct page *page, enum tone tone, size_t end, const char *const *cells)
{
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		page_put_right(page, tone, end += columns[i].width,
			       cells ? cells[i] : columns[i].heading);
}

static const char *mean_of(struct arena *arena, const struct histogram *times)
{
	return times ? units_time(arena, histogram_mean_ns(times)) : "-";
}

static const char *p99_of(struct arena *arena, const struct histogram *times)
{
	return times ? units_time(arena, histogram_percentile_ns(times, 990)) : "-";
}

static void end_with_doubt(struct page *page, enum change_kind kind)
{
	if (!is_beyond_noise(kind))
		page_phrase(page, TONE_FAINT, "%s", kind == CHANGE_NOISE ? "noise" : "?");
	page_end_line(page);
}

static void print_facts(struct page *page, const char *opening, fact_list facts)
{
	EACH (fact, facts) {
		page_begin_line(page, opening ? 0 : PAGE_INDENT, 2 * PAGE_INDENT);
		if (opening)
			page_phrase(page, TONE_STRONG, "%s:", opening);
		page_words(page,
			   fact->kind == CHANGE_WORSE	? TONE_ALARM
			   : fact->kind == CHANGE_NOISE ? TONE_FAINT
							: TONE_PLAIN,
			   fact->words);
		end_with_doubt(page, fact->kind);
	}
}

static void print_change(struct page *page, const struct change *change, const char *label,
			 enum tone tone, size_t left)
{
	struct arena *arena = page->arena;
	const char *cells[ARRAY_SIZE(columns)] = {
		units_time_change(arena, change->added_ns),
		mean_of(arena, change->base),
		mean_of(arena, change->load),
		units_ratio(arena, mean_ratio(change)),
		p99_of(arena, change->base),
		p99_of(arena, change->load),
		units_ratio(arena, p99_ratio(change)),
	};

	page_begin_line(page, PAGE_INDENT, PAGE_INDENT);
	page_put(page, tone, label);
	print_cells(page, change->kind == CHANGE_NOISE ? TONE_FAINT : tone, left, cells);
	end_with_doubt(page, change->kind);
}

static const char *part_label(struct arena *arena, const struct change *stage,
			      const struct change *part)
{
	return arena_printf(arena, "  %s", part->name + strlen(stage->name) + 1);
}

static void print_group(struct page *page, const struct contrast *contrast,
			const struct group_change *group)
{
	struct arena *arena = page->arena;
	size_t width = strlen("stage");

	EACH (stage, group->stages) {
		width = page_widen(page, width, stage->name);
		EACH (part, stage->parts)
			width = page_widen(page, width, part_label(arena, stage, part));
	}
	page_end_line(page);
	page_begin_line(page, 0, PAGE_INDENT);
	if (group->load->by.count || group->load->is_other)
		page_phrase(page, TONE_STRONG, "%s", group->profile->pipeline);
	page_phrase(page, TONE_STRONG, "%s:", change_label(arena, group));
	page_phrase(page, TONE_PLAIN, "%s, against %s in the base",
		    units_things(arena, group->load->total.count, group->profile->flights_word),
		    units_count(arena, group->base->total.count));
	page_end_line(page);
	page_end_line(page);
	page_begin_line(page, PAGE_INDENT, PAGE_INDENT);
	page_put(page, TONE_FAINT, "stage");
	print_cells(page, TONE_FAINT, PAGE_INDENT + width, NULL);
	page_end_line(page);
	EACH (stage, group->stages) {
		print_change(page, stage, stage->name,
			     stage == blamed_in(contrast, group) ? TONE_HOT : TONE_PLAIN,
			     PAGE_INDENT + width);
		EACH (part, stage->parts)
			print_change(page, part, part_label(arena, stage, part), TONE_PLAIN,
				     PAGE_INDENT + width);
	}
	print_change(page, group->total, "total", TONE_STRONG, PAGE_INDENT + width);
	print_facts(page, NULL, facts_of_group(arena, group));
}

static bool is_small(const struct group_change *group)
{
	return !group->is_whole && group->total->kind == CHANGE_UNCERTAIN && !group->failed.load;
}

static void print_groups(struct page *page, const struct contrast *contrast)
{
	group_change_list groups = timed_groups(page->arena, contrast);
	size_t small = 0;

	EACH (group, groups)
		small += is_small(group);
	EACH (group, groups)
		if (small <= MOST_SMALL_GROUPS || !is_small(group))
			print_group(page, contrast, group);
	if (small <= MOST_SMALL_GROUPS)
		return;
	page_end_line(page);
	page_begin_line(page, 0, PAGE_INDENT);
	page_words(page, TONE_FAINT,
		   arena_printf(page->arena,
				"%zu groups are too small to judge, and count only in the whole. "
				"--format csv has them.",
				small));
	page_end_line(page);
}

static void print_sentence(struct page *page, enum tone tone, const char *opening,
			   const char *words)
{
	page_begin_line(page, 0, PAGE_INDENT);
	page_put(page, tone, opening);
	page_words(page, TONE_PLAIN, words);
	page_end_line(page);
}

static void print_cause(struct page *page, const struct cause_change *change)
{
	page_begin_line(page, PAGE_INDENT, 2 * PAGE_INDENT);
	page_put(page, change->fate == CAUSE_NEW ? TONE_ALARM : TONE_STRONG, cause_opening(change));
	page_words(page, TONE_PLAIN, cause_sentence(page->arena, change));
	page_end_line(page);
}

void comparison_print_text(FILE *out, struct arena *arena, const struct comparison *comparison,
			   struct report_style style)
{
	struct page page = { .out = out, .arena = arena, .style = style };

	EACH (contrast, comparison->contrasts) {
		print_sentence(&page, TONE_STRONG, arena_printf(arena, "%s:", contrast->name),
			       contrast_verdict(arena, contrast));
		EACH (change, contrast->causes)
			print_cause(&page, change);
	}
	EACH (contrast, comparison->contrasts) {
		page_end_line(&page);
		page_title(&page, contrast->name,
			   arena_printf(arena, "against %s", comparison->base_name));
		EACH (note, contrast->remarks)
			print_sentence(&page, TONE_ALARM, "note:", note->message);
		EACH (profile, contrast->profiles)
			print_facts(&page, profile->whole->profile->pipeline,
				    facts_of_profile(arena, profile));
		print_groups(&page, contrast);
	}
}
