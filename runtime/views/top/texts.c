/* The pages that are only words. */
#include "runtime/report/explanation.h"
#include "runtime/views/top/layout.h"

enum {
	KEY_COLUMNS = 12
};

void layout_alarms(struct frame *frame, name_list alarms)
{
	EACH (alarm, alarms) {
		frame_line(frame);
		frame_words(frame, TONE_ALARM, 0, alarm);
	}
}

void layout_warnings(struct frame *frame, name_list warnings)
{
	EACH (warning, warnings) {
		frame_line(frame);
		frame_put(frame, TONE_ALARM, 0, "warning:");
		frame_words(frame, TONE_PLAIN, PAGE_INDENT, warning);
	}
}

static void add_detail(struct frame *frame, const char *label, const char *words)
{
	if (!words || !*words)
		return;
	frame_line(frame);
	frame_put(frame, TONE_STRONG, PAGE_INDENT, label);
	frame_words(frame, TONE_PLAIN, 2 * PAGE_INDENT, words);
}

static void add_finding(struct frame *frame, const struct report_finding *finding)
{
	struct arena *arena = frame->arena;

	frame_line(frame);
	frame_words(frame, TONE_HOT, PAGE_INDENT,
		    arena_printf(arena, "%s: %s.", finding->profile->pipeline,
				 finding_headline(arena, finding)));
	frame_words(frame, TONE_PLAIN, PAGE_INDENT, finding_place(arena, finding));
	add_detail(frame, "Evidence:", finding_evidence(arena, finding));
	add_detail(frame, "What to try:", finding->advice);
}

void layout_messages(struct frame *frame, const struct snapshot *snapshot, name_list output)
{
	if (snapshot) {
		EACH (finding, snapshot->findings)
			add_finding(frame, finding);
		layout_alarms(frame, snapshot->alarms);
		layout_warnings(frame, snapshot->warnings);
	}
	if (!frame->lines.count) {
		frame_line(frame);
		frame_words(frame, TONE_PLAIN, 0, "There are no warnings.");
	}
	if (!output.count)
		return;
	frame_line(frame);
	frame_line(frame);
	frame_words(frame, TONE_STRONG, 0, "Output, newest first. It is printed when top ends.");
	for (size_t i = output.count; i--;) {
		frame_line(frame);
		frame_put(frame, TONE_PLAIN, 0, output.items[i]);
	}
}

void layout_help(struct frame *frame)
{
	static const char *const lines[][2] = {
		{ "Up Down", "choose a row; also k, j, PgUp, PgDn, Home and End" },
		{ "Enter", "open or close the chosen row's histogram" },
		{ "s", "sort by path, mean, p99, share, rate or name; r reverses" },
		{ "/", "filter by words in the names, such as: read 4K" },
		{ "p", "pause the screen; the measuring goes on" },
		{ "w", "show the whole run, or the last interval" },
		{ "b", "brief: only each group's stage with the most time" },
		{ "t", "history of the mean, the p99 or the rate" },
		{ "m", "messages: findings, warnings, and what the script or -c printed" },
		{ "Esc", "go back, or clear the filter" },
		{ "q", "quit, and print the report of the whole run" },
		{ "", "" },
		{ "share", "of the group's time; an indented part is within its stage" },
		{ "depth", "how many are in the stage at once, on average" },
		{ "history", "a column for each interval, from 0, on each row's own scale" },
		{ "failed", "are in the times, but in no rate" },
		{ "stuck", "have waited for a second or more; overdue, past --timeout" },
		{ "incomplete", "went unmeasured since the start, as did those dropped" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		frame_line(frame);
		frame_put(frame, TONE_STRONG, 0, lines[i][0]);
		frame_words(frame, TONE_PLAIN, KEY_COLUMNS, lines[i][1]);
	}
}
