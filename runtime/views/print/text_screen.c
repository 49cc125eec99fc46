/*
 * The report on one screen. It is made of sections, which are lists of items, and an item is left
 * out, brief or usual. Items are grown in the order of their worth, each only if all still fits.
 */
#include "runtime/base/text.h"
#include "runtime/report/explanation.h"
#include "runtime/report/figures.h"
#include "runtime/report/neighbours.h"
#include "runtime/report/trouble.h"
#include "runtime/report/units.h"
#include "runtime/views/print/forms.h"
#include "runtime/views/print/text_parts.h"

enum {
	REST_LINES = 2,
	GAP_LINES = 2,	 /* above the accounts, and above the rest */
	TITLE_LINES = 2, /* of an interval, with the gap above it */
	NEIGHBOUR_SENTENCES = 2,
	SURE_ITEMS = 3, /* of each section, which come before any table */
};

/* In the order in which they are printed. */
enum section {
	FINDINGS,
	HANGS,
	FAILURES,
	UNEXPLAINED,
	NEIGHBOURS,
	RECORDINGS,
	ACCOUNTS,
	GROUPS,
	WARNINGS,
};

enum {
	SECTIONS = WARNINGS + 1
};

struct item {
	enum detail detail;
	size_t lines;
};

struct ranked_group {
	const struct report_profile *profile;
	const struct report_group *group;
	size_t place; /* in the report, which settles ties */
};

typedef LIST(const struct report_profile *) profile_list;

struct screen {
	struct page page;
	const struct report *report;
	profile_list hung, failing;
	profile_list accounted;		    /* the idle come last */
	LIST(struct ranked_group *) groups; /* most time first */
	const char *unexplained;	    /* or NULL */
	name_list neighbours, warnings;

	size_t lines_left;
	size_t shown[SECTIONS]; /* always the first of their section */
	struct item items[SECTIONS][REPORT_SCREEN_LINES];
};

static size_t count_of(const struct screen *screen, enum section section)
{
	const size_t counts[SECTIONS] = {
		[FINDINGS] = screen->report->findings.count,
		[HANGS] = screen->hung.count,
		[FAILURES] = screen->failing.count,
		[UNEXPLAINED] = screen->unexplained != NULL,
		[NEIGHBOURS] = screen->neighbours.count,
		[RECORDINGS] = screen->report->recordings.count,
		[ACCOUNTS] = screen->accounted.count,
		[GROUPS] = screen->groups.count,
		[WARNINGS] = screen->warnings.count,
	};

	return counts[section];
}

static bool repeats_advice(const struct screen *screen, size_t index)
{
	const struct ranked_group *own = screen->groups.items[index];
	const char *advice = blame_advice(blame_of_group(own->profile, own->group));

	for (size_t i = 0; advice && i < index; i++) {
		const struct ranked_group *other = screen->groups.items[i];

		if (same(blame_advice(blame_of_group(other->profile, other->group)) ?: "", advice))
			return true;
	}
	return false;
}

static void print_item(const struct screen *screen, struct page *page, enum section section,
		       size_t index, enum detail detail)
{
	const struct report *report = screen->report;

	switch (section) {
	case FINDINGS:
		print_finding(page, report, index, detail);
		break;
	case HANGS:
		print_hang_in_short(page, screen->hung.items[index], detail);
		break;
	case FAILURES:
		page_paragraph(page, 0, 2, TONE_ALARM,
			       failure_alarm(page->arena, screen->failing.items[index]));
		break;
	case UNEXPLAINED:
		page_paragraph(page, 0, 2, TONE_PLAIN, screen->unexplained);
		break;
	case NEIGHBOURS:
		page_paragraph(page, 0, 0, TONE_PLAIN, screen->neighbours.items[index]);
		break;
	case RECORDINGS:
		print_recording(page, report->recordings.items[index], detail);
		break;
	case ACCOUNTS:
		print_account_in_short(page, report, screen->accounted.items[index]);
		break;
	case GROUPS:
		print_group_in_short(page, screen->groups.items[index]->profile,
				     screen->groups.items[index]->group,
				     (struct group_look){ detail, report->profiles.count > 1,
							  !repeats_advice(screen, index) });
		break;
	case WARNINGS:
		print_warning(page, screen->warnings.items[index], detail);
		break;
	}
}

/* Returns whether the item now has that much detail. */
static bool grow(struct screen *screen, enum section section, size_t index, enum detail detail)
{
	struct page trial = { .arena = screen->page.arena, .style = screen->page.style };

	if (index >= count_of(screen, section) || index > screen->shown[section] ||
	    index >= REPORT_SCREEN_LINES)
		return false;

	struct item *item = &screen->items[section][index];

	if (item->lines && item->detail >= detail)
		return true;
	print_item(screen, &trial, section, index, detail);
	if (trial.lines > item->lines + screen->lines_left)
		return false;
	screen->lines_left = screen->lines_left + item->lines - trial.lines;
	screen->shown[section] += index == screen->shown[section];
	*item = (struct item){ detail, trial.lines };
	return true;
}

static void grow_all(struct screen *screen, enum section section, enum detail detail)
{
	for (size_t index = 0; index <= screen->shown[section]; index++)
		grow(screen, section, index, detail);
}

static void share_out_lines(struct screen *screen)
{
	static const enum section needed[] = { HANGS,	 FAILURES,   WARNINGS,	  ACCOUNTS,
					       FINDINGS, NEIGHBOURS, UNEXPLAINED, RECORDINGS };

	grow(screen, FINDINGS, 0, DETAIL_USUAL);
	for (size_t index = 0; index < SURE_ITEMS; index++)
		for (size_t i = 0; i < ARRAY_SIZE(needed); i++)
			grow(screen, needed[i], index, DETAIL_BRIEF);
	grow(screen, GROUPS, 0, DETAIL_BRIEF);
	for (size_t i = 0; i < ARRAY_SIZE(needed); i++)
		grow_all(screen, needed[i], DETAIL_BRIEF);

	grow(screen, HANGS, 0, DETAIL_USUAL);
	grow(screen, FINDINGS, 1, DETAIL_USUAL);
	grow_all(screen, WARNINGS, DETAIL_USUAL);
	grow_all(screen, FINDINGS, DETAIL_USUAL);
	grow_all(screen, HANGS, DETAIL_USUAL);
	for (size_t index = 0; index <= screen->shown[GROUPS]; index++)
		if (!grow(screen, GROUPS, index, DETAIL_USUAL))
			grow(screen, GROUPS, index, DETAIL_BRIEF);
}

static const char *groups_left_out(const struct screen *screen)
{
	const struct ranked_group *next = screen->groups.items[screen->shown[GROUPS]];
	size_t count = screen->groups.count - screen->shown[GROUPS];
	struct arena *arena = screen->page.arena;

	return arena_printf(arena, "%s (%s%s of the time of %s)",
			    units_things(arena, count, "groups"),
			    count > 1 ? "the largest has " : "",
			    units_percent(arena, next->group->total.sum_ns,
					  profile_time_ns(next->profile) ?: 1),
			    next->profile->pipeline);
}

static void print_the_rest(struct screen *screen)
{
	static const char *const things[SECTIONS] = {
		[FINDINGS] = "findings",     [HANGS] = "hangs",	      [FAILURES] = "failure counts",
		[RECORDINGS] = "recordings", [ACCOUNTS] = "profiles", [WARNINGS] = "warnings",
	};
	struct arena *arena = screen->page.arena;
	name_list rest = { 0 };

	for (enum section section = FINDINGS; section <= WARNINGS; section++)
		if (things[section] && screen->shown[section] < count_of(screen, section))
			PUSH(arena, rest,
			     units_things(arena, count_of(screen, section) - screen->shown[section],
					  things[section]));
	if (screen->neighbours.count)
		PUSH(arena, rest, "a table of the neighbours");
	if (screen->shown[GROUPS] < screen->groups.count)
		PUSH(arena, rest, groups_left_out(screen));
	else if (screen->groups.count)
		PUSH(arena, rest, "the histograms and the slowest in detail");
	if (rest.count || screen->warnings.count)
		page_end_line(&screen->page);
	if (rest.count)
		page_paragraph(&screen->page, 0, REST_LINES, TONE_FAINT,
			       arena_printf(arena, "--full adds %s.",
					    join_names(arena, rest, ", ", " and ")));
}

static int compare_groups(const void *first, const void *second)
{
	const struct ranked_group *a = *(struct ranked_group *const *)first;
	const struct ranked_group *b = *(struct ranked_group *const *)second;

	return ORDER(b->group->total.sum_ns, a->group->total.sum_ns) ?: ORDER(a->place, b->place);
}

static bool is_idle(const struct report_profile *profile)
{
	return !profile->counts.started && !profile->counts.carried_in && !has_hang(profile);
}

static void gather(struct screen *screen)
{
	const struct report *report = screen->report;
	struct arena *arena = screen->page.arena;

	EACH (profile, report->profiles) {
		if (speaks_of_hang(report, profile_index))
			PUSH(arena, screen->hung, profile);
		if (speaks_of_failures(report, profile_index))
			PUSH(arena, screen->failing, profile);
		if (!is_idle(profile))
			PUSH(arena, screen->accounted, profile);
		EACH (group, profile->groups)
			PUSH(arena, screen->groups,
			     NEW(arena, struct ranked_group, profile, group, screen->groups.count));
	}
	EACH (profile, report->profiles)
		if (is_idle(profile))
			PUSH(arena, screen->accounted, profile);
	SORT(screen->groups, compare_groups);
	screen->unexplained = unexplained_sentence(arena, report);
	screen->neighbours = neighbours_sentences(arena, report, NEIGHBOUR_SENTENCES);
	screen->warnings = report_warnings(arena, report);
}

void report_print_screen(FILE *out, struct arena *arena, const struct report *report,
			 struct report_style style)
{
	struct screen *screen =
		NEW(arena, struct screen, .page = { .out = out, .arena = arena, .style = style },
		    .report = report,
		    .lines_left = REPORT_SCREEN_LINES - REST_LINES - GAP_LINES -
				  (report->interval ? TITLE_LINES : 0));
	struct page *page = &screen->page;

	gather(screen);
	share_out_lines(screen);
	if (report->interval > 1)
		page_end_line(page);
	if (report->interval)
		page_title(page, NULL, interval_title(arena, report));

	size_t top = page->lines;

	for (enum section section = FINDINGS; section <= WARNINGS; section++) {
		if (section == RECORDINGS && page->lines > top)
			page_end_line(page);
		if (section == WARNINGS)
			print_the_rest(screen);
		for (size_t index = 0; index < screen->shown[section]; index++)
			print_item(screen, page, section, index,
				   screen->items[section][index].detail);
	}
}
