/* A comparison's page: each run's verdict, then its notes and groups, and the recordings. */
#include <assert.h>

#include "runtime/html/html.h"
#include "runtime/html/sections.h"
#include "runtime/report/units.h"

/* What each section may take. */
enum {
	VERDICTS_BYTES = 150 * KB,
	CONTRASTS_BYTES = 1500 * KB,
	RECORDINGS_BYTES = 200 * KB,
	FRAME_BYTES = 100 * KB, /* is more than all else can */

	LEAST_CONTRAST_BYTES = 300 * KB,
	NOTES_BYTES = 30 * KB,
	RUN_BYTES = RECORDINGS_BYTES / 2 - 10 * KB,
	OPEN_GROUPS = 2,
};

static_assert(VERDICTS_BYTES + CONTRASTS_BYTES + RECORDINGS_BYTES + FRAME_BYTES < HTML_MOST_BYTES,
	      "a page could be too large");

#define LEAST_COUNTERWEIGHT 0.25 /* of what the verdict's stage adds or saves */

static void put_effect(struct html *html, const struct change *stage)
{
	html_put(html, "%s ", stage->kind == CHANGE_SLOWER ? "adds" : "saves");
	html_time(html, whole_ns(stage->added_ns));
}

static void put_headline(struct html *html, const struct contrast *contrast)
{
	const struct change *stage = contrast->stage;
	const struct change *total = contrast->group ? contrast->group->total : NULL;

	if (!contrast->groups.count) {
		html_put(html, "Nothing to compare");
	} else if (contrast->is_uncertain) {
		html_put(html, "Too few to tell");
	} else if (contrast->unproven) {
		html_put(html, "Too uneven to tell");
	} else if (!total) {
		html_put(html, "No difference beyond noise");
	} else {
		html_put(html, "%s",
			 total->kind == CHANGE_SLOWER	? "Slower"
			 : total->kind == CHANGE_FASTER ? "Faster"
							: "The total is within noise");
		if (stage) {
			html_put(html, ": <mark>%s</mark> ", html_short(html, stage->name));
			put_effect(html, stage);
		}
	}
}

static const char *meaning_of(const struct contrast *contrast)
{
	if (contrast->stage)
		EACH (stage, contrast->group->profile->stages)
			if (same(stage->name, contrast->stage->name))
				return stage->meaning;
	return "";
}

/* Time that only moved from one stage to another is easily misread as gained or lost. */
static void put_counterweight(struct html *html, const struct contrast *contrast)
{
	const struct group_change *group = contrast->group;
	bool has_slowed = contrast->stage->kind == CHANGE_SLOWER;
	const struct change *other = group->stages.items[has_slowed ? group->stages.count - 1 : 0];

	if (other->kind == (has_slowed ? CHANGE_FASTER : CHANGE_SLOWER) &&
	    -other->added_ns / contrast->stage->added_ns > LEAST_COUNTERWEIGHT) {
		html_put(html, "<p>Against that, <b>%s</b> ", html_short(html, other->name));
		put_effect(html, other);
		html_put(html, ".</p>\n");
	}
}

static void put_verdict(struct html *html, const struct comparison *comparison, size_t nth)
{
	const struct contrast *contrast = comparison->contrasts.items[nth];

	html_put(html, "<section class='verdict'><p class='about'>%s</p>\n<h1>",
		 html_short(html, contrast->name));
	put_headline(html, contrast);
	html_put(html, "</h1>\n<p class='lead'>%s</p>\n", contrast_verdict(html->arena, contrast));
	if (*meaning_of(contrast))
		html_put(html, "<p><b>%s:</b> %s</p>\n", html_short(html, contrast->stage->name),
			 meaning_of(contrast));
	if (contrast->stage)
		put_counterweight(html, contrast);
	if (contrast->failed)
		html_put(html, "<p class='warning'><b>Failed:</b> %s.</p>\n",
			 contrast_failure(html->arena, contrast, comparison->fail_above));
	if (contrast->remarks.count)
		html_put(html, "<p>Before you trust this, read <a href='#run%zu'>%s</a>.</p>\n",
			 nth + 1, units_things(html->arena, contrast->remarks.count, "cautions"));
	html_put(html, "</section>\n");
}

static void put_notes(struct html *html, const struct contrast *contrast)
{
	struct ration ration = html_ration(html, contrast->remarks.count, NOTES_BYTES);

	while (ration_next(&ration))
		html_put(html, "<p class='warning'>%s</p>\n",
			 contrast->remarks.items[ration.shown]->message);
	ration_confess(&ration, "cautions");
	if (!contrast->remarks.count)
		html_put(html, "<p class='aside'>The runs are alike in hooks, kernel, version, "
			       "sampling, mix, rate and depth.</p>\n");
}

static void put_group(struct html *html, const struct contrast *contrast,
		      const struct group_change *group, bool is_open)
{
	struct arena *arena = html->arena;

	html_put(html, "<details class='group'%s><summary><code>%s</code> ", is_open ? " open" : "",
		 html_short(html, group_label(arena, group->profile, group->load)));
	html_change_kind(html, group->total->kind);
	html_put(html, " <small>%s, %s, in %s</small></summary>\n",
		 units_time_change(arena, group->total->added_ns),
		 units_ratio(arena, mean_ratio(group->total)),
		 html_short(html, group->profile->pipeline));
	html_group_change(html, group, group == contrast->group ? contrast->stage : NULL);
	html_put(html, "</details>\n");
}

/* The group that the verdict names comes first, so it is never the one left out. */
static void put_groups(struct html *html, const struct contrast *contrast, size_t bytes)
{
	LIST(const struct group_change *) groups = { 0 };

	if (contrast->group)
		PUSH(html->arena, groups, contrast->group);
	EACH (group, contrast->groups)
		if (group != contrast->group)
			PUSH(html->arena, groups, group);

	struct ration ration = html_ration(html, groups.count, bytes);

	while (ration_next(&ration))
		put_group(html, contrast, groups.items[ration.shown], ration.shown < OPEN_GROUPS);
	ration_confess(&ration, "groups; --format text has them all");
}

static void put_contrasts(struct html *html, const struct comparison *comparison)
{
	struct ration ration = html_ration(html, comparison->contrasts.count, CONTRASTS_BYTES);

	while (ration_next(&ration)) {
		const struct contrast *contrast = comparison->contrasts.items[ration.shown];

		html_put(html, "<section id='run%zu'><h2>%s <small>against %s</small></h2>\n",
			 ration.shown + 1, html_short(html, contrast->name),
			 html_short(html, comparison->base_name));
		put_notes(html, contrast);
		put_groups(html, contrast, ration_share(&ration, LEAST_CONTRAST_BYTES));
		html_put(html, "</section>\n");
	}
	ration_confess(&ration, "runs; --format text has them all");
}

static void put_recordings(struct html *html, const struct compared_run *runs, size_t count)
{
	html_put(html, "<section id='recorded'><h2>Where and how they were recorded</h2>\n");

	struct ration ration = html_ration(html, count, RECORDINGS_BYTES);

	while (ration_next(&ration)) {
		html_put(html, "<h3>%s%s</h3>\n", ration.shown ? "" : "The base: ",
			 html_short(html, runs[ration.shown].name));
		html_recordings(html, runs[ration.shown].run, RUN_BYTES);
	}
	ration_confess(&ration, "runs");
	html_put(html, "</section>\n");
}

void html_print_comparison(FILE *out, const struct compared_run *runs, const struct query *query,
			   const struct comparison *comparison)
{
	struct arena *arena = arena_new();
	struct html html = html_begin(
		arena, arena_printf(arena, "ntap compare: against %s", comparison->base_name));

	html_put(&html,
		 "<header><p><b>ntap compare</b> against %s</p><nav><a href='#recorded'>How they "
		 "were recorded</a></nav></header>\n",
		 html_short(&html, comparison->base_name));

	struct ration ration = html_ration(&html, comparison->contrasts.count, VERDICTS_BYTES);

	while (ration_next(&ration))
		put_verdict(&html, comparison, ration.shown);
	ration_confess(&ration, "verdicts");
	html_query(&html, query);
	put_contrasts(&html, comparison);
	put_recordings(&html, runs, comparison->contrasts.count + 1);
	html_end(&html, out);
	arena_free(arena);
}
