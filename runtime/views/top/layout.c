/* What is above and below every page, and how much room is left for it. */
#include "runtime/views/top/layout.h"

#include <time.h>

#include "runtime/base/clock.h"
#include "runtime/report/explanation.h"
#include "runtime/report/figures.h"
#include "runtime/report/trouble.h"
#include "runtime/report/units.h"

/* The heights from which there is room for each extra. */
enum {
	LINES_FOR_TITLE = 3,
	LINES_FOR_WARNING = 5,
	LINES_FOR_KEYS = 7,
	LINES_FOR_OUTPUT = 10,
	LINES_FOR_MEANING = 14,
	LINES_FOR_EACH_SUMMARY = 6,
	LINES_FOR_EACH_ALARM = 5,
	LINES_FOR_EACH_FINDING = 8,
};

static const char *const order_names[] = {
	[ORDER_PATH] = "path",	 [ORDER_MEAN] = "mean", [ORDER_P99] = "p99",
	[ORDER_SHARE] = "share", [ORDER_RATE] = "rate", [ORDER_NAME] = "name",
};

static void put_times(struct frame *frame, const struct view *view, const struct snapshot *snapshot)
{
	const struct report *run = snapshot->of[SPAN_RUN];
	time_t now = (time_t)((run->start_unix_ns + run->duration_ns) / NS_PER_SECOND);
	struct tm local = { 0 };

	localtime_r(&now, &local);
	frame_phrase(frame, TONE_PLAIN, "%s %s", view->span == SPAN_RUN ? "whole run," : "last",
		     units_time(frame->arena, snapshot->of[view->span]->duration_ns));
	frame_phrase(frame, TONE_PLAIN, "at %02d:%02d:%02d", local.tm_hour, local.tm_min,
		     local.tm_sec);
}

/* What matters most comes first, since the end may not fit. */
static void add_title(struct frame *frame, const struct view *view, const struct snapshot *snapshot)
{
	frame_line(frame);
	frame_phrase(frame, TONE_STRONG, "ntap top");
	if (view->is_paused)
		frame_phrase(frame, TONE_HOT, "PAUSED");
	if (view->filter[0])
		frame_phrase(frame, TONE_HOT, "filter: %s", view->filter);
	if (snapshot)
		put_times(frame, view, snapshot);
	if (view->order != ORDER_PATH || view->is_reversed)
		frame_phrase(frame, TONE_HOT, "by %s%s", order_names[view->order],
			     view->is_reversed ? ", reversed" : "");
	if (view->is_brief)
		frame_phrase(frame, TONE_HOT, "brief");
	frame_phrase(frame, TONE_FAINT, "%s", view->script);
}

static void put_count(struct frame *frame, enum tone tone, uint64_t count, const char *what)
{
	frame_phrase(frame, count ? tone : TONE_FAINT, "%s %s", units_count(frame->arena, count),
		     what);
}

/* These come before the rates, since the end of the line may not fit. */
static void put_trouble(struct frame *frame, const struct report_profile *run)
{
	const struct {
		uint64_t count;
		const char *what;
	} kinds[] = {
		{ run->stuck_count, "stuck" },
		{ run->counts.overdue, "overdue" },
		{ failed_count(run), "failed" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (kinds[i].count)
			put_count(frame, TONE_ALARM, kinds[i].count, kinds[i].what);
}

/* Failures and losses are those of the whole run, so that one cannot pass while nobody looks. */
static void add_summary(struct frame *frame, const struct report *report,
			const struct report_profile *profile, const struct report_profile *run)
{
	struct arena *arena = frame->arena;
	uint64_t flights = 0, bytes = 0;

	EACH (group, profile->groups) {
		flights += succeeded_count(group);
		bytes += group->bytes;
	}
	frame_line(frame);
	frame_put(frame, TONE_STRONG, 0, profile->pipeline);
	put_trouble(frame, run);
	if (profile->sample > 1)
		frame_phrase(frame, TONE_HOT, "1 in %s sampled",
			     units_count(arena, profile->sample));
	frame_phrase(frame, TONE_PLAIN, "%s %s", units_amount(arena, per_second(profile, flights)),
		     profile->rate_word);
	if (profile->has_bytes)
		frame_phrase(frame, TONE_PLAIN, "%s",
			     units_bandwidth(arena, per_second(profile, bytes)));
	if (profile->active_ns < report->duration_ns / 100 * 99)
		frame_phrase(frame, TONE_PLAIN, "in %s active",
			     units_time(arena, profile->active_ns));
	if (profile->counts.filtered)
		put_count(frame, TONE_PLAIN, profile->counts.filtered, "filtered out");
	put_count(frame, TONE_PLAIN, run->counts.in_flight, "in flight");
	put_count(frame, TONE_ALARM, incomplete_count(&run->counts), "incomplete");
	put_count(frame, TONE_ALARM, run->counts.dropped, "dropped");
	if (run->counts_failures && !failed_count(run))
		put_count(frame, TONE_PLAIN, 0, "failed");
}

/* If there is no room for all, the pipelines that have seen nothing give way. */
static void add_summaries(struct frame *frame, const struct view *view,
			  const struct snapshot *snapshot, size_t room)
{
	const struct report *run = snapshot->of[SPAN_RUN];
	bool has_room = run->profiles.count <= room;

	EACH (profile, snapshot->of[view->span]->profiles) {
		const struct report_profile *whole = run->profiles.items[profile_index];

		if (room &&
		    (has_room || whole->counts.started || unfinished_count(&whole->counts))) {
			add_summary(frame, snapshot->of[view->span], profile, whole);
			room--;
		}
	}
}

/* A line each. The page of messages has them all, and in full. */
static void add_alarms(struct frame *frame, name_list alarms, size_t room)
{
	for (size_t i = 0; i < alarms.count && i < room; i++) {
		frame_line(frame);
		frame_put(frame, TONE_ALARM, 0, alarms.items[i]);
	}
}

static void add_finding(struct frame *frame, const struct report *report,
			const struct report_finding *finding, bool is_past)
{
	frame_line(frame);
	frame_put(frame, is_past ? TONE_PLAIN : TONE_HOT, 0,
		  arena_printf(frame->arena, "%s%s%s%s", is_past ? "earlier: " : "",
			       report->profiles.count > 1 ? finding->profile->pipeline : "",
			       report->profiles.count > 1 ? ": " : "",
			       finding_in_brief(frame->arena, finding)));
}

/* Those of the time shown, and then the run's others, so that none passes while nobody looks. */
static void add_findings(struct frame *frame, const struct view *view,
			 const struct snapshot *snapshot, size_t room)
{
	const struct report *shown = snapshot->of[view->span], *run = snapshot->of[SPAN_RUN];
	size_t before = frame->lines.count;

	EACH (finding, shown->findings)
		if (frame->lines.count - before < room)
			add_finding(frame, shown, finding, false);
	EACH (finding, run->findings)
		if (frame->lines.count - before < room &&
		    !has_like_finding(shown, profile_of_finding(run, finding), finding))
			add_finding(frame, run, finding, true);
}

static void add_first_warning(struct frame *frame, name_list warnings)
{
	const char *label = warnings.count == 1 ? "warning (m):"
						: arena_printf(frame->arena,
							       "%zu warnings (m):", warnings.count);

	frame_line(frame);
	frame_put(frame, TONE_ALARM, 0, label);
	frame_put(frame, TONE_PLAIN, strlen(label) + 1, warnings.items[0]);
}

static void add_keys(struct frame *frame, const struct view *view)
{
	static const char *const table[] = { "q quit",	    "? help",	"Enter histogram",
					     "s sort",	    "/ filter", "p pause",
					     "w whole run", "b brief",	"t history",
					     "m messages",  NULL };
	static const char *const histogram[] = { "Esc back", "q quit",	    "Up/Down other row",
						 "p pause",  "w whole run", NULL };
	static const char *const text[] = { "Esc back", "q quit", "Up/Down scroll", NULL };
	const char *const *keys = view->page == SHOWING_TABLE	    ? table
				  : view->page == SHOWING_HISTOGRAM ? histogram
								    : text;

	frame_line(frame);
	if (view->is_typing) {
		frame_put(frame, TONE_HOT, 0,
			  arena_printf(frame->arena, "filter: %s_", view->filter));
		frame_phrase(frame, TONE_FAINT, "Enter keeps it, Esc clears it");
		return;
	}
	for (; *keys; keys++)
		frame_phrase(frame, TONE_FAINT, "%s", *keys);
}

static void add_meaning(struct frame *frame, const struct entry *entry)
{
	const char *meaning = entry_meaning(entry);

	frame_line(frame);
	frame_put(frame, TONE_DATA, 0, *meaning ? meaning : entry_title(frame->arena, entry));
}

static struct frame footer_of(const struct frame *frame, const struct view *view,
			      entry_list entries, name_list warnings, name_list output)
{
	struct frame footer = frame_like(frame, 0);

	if (frame->height >= LINES_FOR_MEANING && view->page == SHOWING_TABLE && entries.count)
		add_meaning(&footer, entries.items[chosen_place(view, entries)]);
	if (frame->height >= LINES_FOR_OUTPUT && view->page != SHOWING_MESSAGES && output.count) {
		frame_line(&footer);
		frame_put(&footer, TONE_FAINT, 0, "output (m):");
		frame_put(&footer, TONE_PLAIN, strlen("output (m): "),
			  output.items[output.count - 1]);
	}
	if (frame->height >= LINES_FOR_WARNING && view->page != SHOWING_MESSAGES && warnings.count)
		add_first_warning(&footer, warnings);
	if (frame->height >= LINES_FOR_KEYS || view->is_typing)
		add_keys(&footer, view);
	footer.height = footer.lines.count;
	return footer;
}

static const char *why_empty(struct arena *arena, const struct snapshot *snapshot)
{
	if (snapshot && snapshot->groups.count)
		return "Nothing matches the filter. Esc clears it.";

	const struct report_profile *waiting =
		snapshot ? first_that_waits(snapshot->of[SPAN_RUN]) : NULL;

	if (!waiting)
		return "Nothing has been measured yet.";
	return arena_printf(arena, "Nothing has been measured yet: %s.",
			    waiting_clause(arena, waiting));
}

static void add_entries(struct frame *frame, struct view *view, const struct snapshot *snapshot,
			entry_list entries)
{
	if (!snapshot || !entries.count) {
		frame_line(frame);
		frame_words(frame, TONE_PLAIN, 0, why_empty(frame->arena, snapshot));
	} else if (view->page == SHOWING_HISTOGRAM) {
		layout_distribution(frame, entries.items[chosen_place(view, entries)]);
	} else {
		layout_table(frame, view, entries, snapshot->of[SPAN_RUN]->profiles.count > 1);
	}
}

void layout_screen(struct frame *frame, struct view *view, const struct snapshot *snapshot,
		   name_list output)
{
	entry_list entries = entries_of(frame->arena, view, snapshot);
	name_list warnings = snapshot ? snapshot->warnings : (name_list){ 0 };
	name_list alarms = snapshot ? snapshot->alarms : (name_list){ 0 };
	struct frame footer = footer_of(frame, view, entries, warnings, output);

	if (frame->height >= LINES_FOR_TITLE)
		add_title(frame, view, snapshot);
	if (snapshot && view->page == SHOWING_TABLE)
		add_findings(frame, view, snapshot, frame->height / LINES_FOR_EACH_FINDING);
	if (view->page != SHOWING_MESSAGES)
		add_alarms(frame, alarms, frame->height / LINES_FOR_EACH_ALARM);
	if (snapshot && view->page == SHOWING_TABLE)
		add_summaries(frame, view, snapshot, frame->height / LINES_FOR_EACH_SUMMARY);
	if (frame->height >= LINES_FOR_MEANING)
		frame_line(frame);

	struct frame body = frame_like(frame, frame->height - frame->lines.count - footer.height);

	if (view->page == SHOWING_HELP)
		layout_help(&body);
	else if (view->page == SHOWING_MESSAGES)
		layout_messages(&body, snapshot, output);
	else
		add_entries(&body, view, snapshot, entries);

	size_t hidden = body.lines.count > body.height ? body.lines.count - body.height : 0;

	view->text_scroll = view->text_scroll < hidden ? view->text_scroll : hidden;
	view->page_lines = body.height > 1 ? body.height - 1 : 1;
	frame_add(frame, &body, view->text_scroll);
	frame_add(frame, &footer, 0);
}

void layout_plain(struct frame *frame, struct view *view, const struct snapshot *snapshot)
{
	add_title(frame, view, snapshot);
	add_findings(frame, view, snapshot, SIZE_MAX);
	layout_alarms(frame, snapshot->alarms);
	add_summaries(frame, view, snapshot, SIZE_MAX);
	add_entries(frame, view, snapshot, entries_of(frame->arena, view, snapshot));
	layout_warnings(frame, snapshot->warnings);
	frame_line(frame);
}
