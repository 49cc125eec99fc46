/* A comparison's page: each run's verdict, then its notes and groups, and the recordings. */
#include <assert.h>

#include "runtime/compare/sentences.h"
#include "runtime/report/units.h"
#include "runtime/views/html/html.h"
#include "runtime/views/html/sections.h"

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
	html_put(html, "%s ", stage->kind == CHANGE_WORSE ? "adds" : "saves");
	html_time(html, whole_ns(stage->added_ns));
}

static void put_mean_headline(struct html *html, const struct finding *mean)
{
	html_put(html, "%s",
		 mean->group->total->kind == CHANGE_NOISE ? "The total is within noise"
		 : mean->is_worse			  ? "Slower"
							  : "Faster");
	if (mean->stage) {
		html_put(html, ": <mark>%s</mark> ", html_short(html, mean->stage->name));
		put_effect(html, mean->stage);
	}
}

static void put_headline(struct html *html, const struct finding *finding)
{
	switch (finding->kind) {
	case FOUND_STOPPED:
		html_put(html, "Nothing completed");
		break;
	case FOUND_HANGS:
		html_put(html, "%s hangs", finding->is_worse ? "More" : "Fewer");
		break;
	case FOUND_FAILURES:
		html_put(html, "%s failures", finding->is_worse ? "More" : "Fewer");
		break;
	case FOUND_MEAN:
		put_mean_headline(html, finding);
		break;
	case FOUND_TAIL:
		html_put(html, "A %s tail", finding->is_worse ? "slower" : "faster");
		if (finding->group->tail.stage)
			html_put(html, ", in <mark>%s</mark>",
				 html_short(html, finding->group->tail.stage));
		break;
	case FOUND_UNEVEN:
		html_put(html, "Too uneven to tell");
		break;
	case FOUND_TOO_FEW:
		html_put(html, "Too few to tell");
		break;
	case FOUND_NOTHING_SHARED:
		html_put(html, "Nothing to compare");
		break;
	case FOUND_NO_CHANGE:
		html_put(html, "No difference beyond noise");
		break;
	}
}

static void put_meaning(struct html *html, const struct finding *mean)
{
	EACH (stage, mean->group->profile->stages)
		if (same(stage->name, mean->stage->name) && *stage->meaning)
			html_put(html, "<p><b>%s:</b> %s</p>\n", html_short(html, stage->name),
				 stage->meaning);
}

/* Time that only moved from one stage to another is easily misread as gained or lost. */
static void put_counterweight(struct html *html, const struct finding *mean)
{
	const struct group_change *group = mean->group;
	bool has_slowed = mean->is_worse;
	const struct change *other = group->stages.items[has_slowed ? group->stages.count - 1 : 0];

	if (other->kind == (has_slowed ? CHANGE_BETTER : CHANGE_WORSE) &&
	    -other->added_ns / mean->stage->added_ns > LEAST_COUNTERWEIGHT) {
		html_put(html, "<p>Against that, <b>%s</b> ", html_short(html, other->name));
		put_effect(html, other);
		html_put(html, ".</p>\n");
	}
}

static void put_causes(struct html *html, const struct contrast *contrast)
{
	struct ration ration = html_ration(html, contrast->causes.count, NOTES_BYTES);

	while (ration_next(&ration)) {
		const struct cause_change *change = contrast->causes.items[ration.shown];

		html_put(html, "<p class='%s'><b>%s</b> %s</p>\n",
			 change->fate == CAUSE_NEW ? "cause warning" : "cause",
			 cause_opening(change), cause_sentence(html->arena, change));
	}
	ration_confess(&ration, "causes");
}

static void put_verdict(struct html *html, const struct comparison *comparison, size_t nth)
{
	const struct contrast *contrast = comparison->contrasts.items[nth];
	const struct finding *mean = finding_of(contrast, FOUND_MEAN);

	html_put(html, "<section class='verdict'><p class='about'>%s</p>\n<h1>",
		 html_short(html, contrast->name));
	put_headline(html, contrast->findings.items[0]);
	html_put(html, "</h1>\n<p class='lead'>%s</p>\n", contrast_verdict(html->arena, contrast));
	put_causes(html, contrast);
	if (mean && mean->stage) {
		put_meaning(html, mean);
		put_counterweight(html, mean);
	}
	if (contrast->breach)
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

static void put_facts(struct html *html, const char *opening, fact_list facts)
{
	static const char *const endings[] = {
		[CHANGE_NOISE] = "That is within noise.",
		[CHANGE_WORSE] = "That is worse.",
		[CHANGE_BETTER] = "That is better.",
		[CHANGE_UNCERTAIN] = "That cannot be judged.",
	};

	EACH (fact, facts)
		html_put(html, "<p class='%s'>%s%s. %s</p>\n",
			 fact->kind == CHANGE_WORSE ? "fact warning" : "fact", opening, fact->words,
			 endings[fact->kind]);
}

static void put_troubles(struct html *html, const struct contrast *contrast)
{
	struct ration ration = html_ration(html, contrast->profiles.count, NOTES_BYTES);

	while (ration_next(&ration)) {
		const struct profile_change *profile = contrast->profiles.items[ration.shown];

		put_facts(html,
			  arena_printf(html->arena,
				       "%s: ", html_short(html, profile->whole->profile->pipeline)),
			  facts_of_profile(html->arena, profile));
	}
	ration_confess(&ration, "profiles");
}

static void put_group(struct html *html, const struct contrast *contrast,
		      const struct group_change *group, bool is_open)
{
	struct arena *arena = html->arena;

	html_put(html, "<details class='group'%s><summary><code>%s</code> ", is_open ? " open" : "",
		 html_short(html, change_label(arena, group)));
	html_change_kind(html, group->total->kind);
	html_put(html, " <small>%s, %s, in %s</small></summary>\n",
		 units_time_change(arena, group->total->added_ns),
		 units_ratio(arena, mean_ratio(group->total)),
		 html_short(html, group->profile->pipeline));
	put_facts(html, "", facts_of_group(arena, group));
	html_group_change(html, group, blamed_in(contrast, group));
	html_put(html, "</details>\n");
}

/* The group that the verdict names comes first, so it is never the one left out. */
static void put_groups(struct html *html, const struct contrast *contrast, size_t bytes)
{
	const struct group_change *named = contrast->findings.items[0]->group;
	group_change_list all = timed_groups(html->arena, contrast), groups = { 0 };

	EACH (group, all)
		if (group == named)
			PUSH(html->arena, groups, group);
	EACH (group, all)
		if (group != named)
			PUSH(html->arena, groups, group);

	struct ration ration = html_ration(html, groups.count, bytes);

	while (ration_next(&ration))
		put_group(html, contrast, groups.items[ration.shown], ration.shown < OPEN_GROUPS);
	ration_confess(&ration, "groups; --format text has more, and csv all");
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
		put_troubles(html, contrast);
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
