/* What a page says first, in words. */
#include "runtime/base/clock.h"
#include "runtime/report/figures.h"
#include "runtime/report/tail.h"
#include "runtime/report/units.h"
#include "runtime/views/html/sections.h"

enum {
	NOTABLE_TIMES = 3 /* the median, for a tail to be the headline */
};

#define STALL_NS (100 * NS_PER_MS)

void html_blame(struct html *html, struct subject subject, bool has_headline)
{
	sentence_list sentences = blame_sentences(html->arena, subject.profile, subject.group);
	const char *caveat = blame_caveat(html->arena, subject.profile, subject.group);

	EACH (sentence, sentences)
		if (sentence_index || !has_headline)
			html_put(html, "%s%s <b>%s</b> %s", sentence_index ? " " : "",
				 sentence->opening, html_short(html, sentence->name),
				 sentence->rest);
	if (caveat)
		html_put(html, " %s", caveat);
}

static void put_advice(struct html *html, const struct report_profile *profile, struct blame blame)
{
	const char *advice = blame_advice(blame);

	if (advice)
		html_put(html, "<p><b>" BLAME_ADVICE_OPENING "</b> %s</p>\n", advice);
	else if (blame.stage->is_remote && !profile->join)
		html_put(
			html,
			"<p>To split that time, record the other end too, and join the two.</p>\n");
}

static void put_blame(struct html *html, const struct breakdown *slow)
{
	if (!slow->blame.stage) {
		html_put(html, ", about as long as the median. ");
		return;
	}
	html_put(html, ", and lose most time in <b>%s</b> (+",
		 html_short(html, slow->blame.stage->name));
	html_time(html, slow->blame.stage_ns);
	html_put(html, "%s%s). ", slow->blame.part ? ", mostly in " : "",
		 slow->blame.part ? html_short(html, slow->blame.part->name) : "");
}

static void put_few(struct html *html, const struct breakdown *few, const char *things)
{
	html_put(html, "%s took ", units_things(html->arena, few->count, html_short(html, things)));
	html_time(html, few->from_ns);
	html_put(html, " or more");
	if (few->blame.stage)
		html_put(html, ", losing most in <b>%s</b>",
			 html_short(html, few->blame.stage->name));
	html_put(html, ". ");
}

void html_tail_sentences(struct html *html, struct subject subject, const char *whose)
{
	struct tail tail = tail_of(html->arena, subject.profile, subject.group);
	const char *flights = subject.profile->flights_word;

	if (!tail.median) {
		html_put(html, "The recording has no sums for a tail.");
		return;
	}
	if (tail.slowest_percent) {
		html_put(html, "%s slowest 1%% take ", whose);
		html_time(html, tail.slowest_percent->total_ns);
		put_blame(html, tail.slowest_percent);
	} else {
		html_put(html, "There are too few %s for a slowest 1%% (it takes %zu). ",
			 html_short(html, flights), (size_t)TAIL_LEAST_FLIGHTS);
	}
	if (tail.slow)
		put_few(html, tail.slow, flights);
	else if (tail.outliers)
		put_few(html, tail.outliers, "outliers");
}

static void put_tile(struct html *html, const char *name, const char *value)
{
	html_put(html, "<div><dt>%s</dt><dd>%s</dd></div>", html_short(html, name), value);
}

static void put_time_tile(struct html *html, const char *name, uint64_t ns)
{
	html_put(html, "<div><dt>%s</dt><dd>", name);
	html_time(html, ns);
	html_put(html, "</dd></div>");
}

void html_tiles(struct html *html, struct subject subject)
{
	const struct report_profile *profile = subject.profile;
	const struct report_group *group = subject.group;
	struct arena *arena = html->arena;

	html_put(html, "<dl class='tiles'>");
	put_time_tile(html, "mean", histogram_mean_ns(&group->total));
	put_time_tile(html, "p50", histogram_percentile_ns(&group->total, 500));
	put_time_tile(html, "p99", histogram_percentile_ns(&group->total, 990));
	put_tile(html, profile->flights_word, units_count(arena, group->total.count));
	if (profile->counts_failures)
		put_tile(html, "failed", units_count(arena, group->failed));
	if (profile->active_ns) {
		put_tile(html, profile->rate_word,
			 units_amount(arena, per_second(profile, succeeded_count(group))));
		if (profile->has_bytes)
			put_tile(html, "bandwidth",
				 units_bandwidth(arena, per_second(profile, group->bytes)));
		put_tile(html, "mean depth", units_amount(arena, mean_depth(profile, group)));
	}
	html_put(html, "</dl>\n");
	if (profile->sample > 1)
		html_put(html,
			 "<p class='aside'>Counts, rates and depths are of a 1-in-%s sample, not "
			 "scaled up.</p>\n",
			 units_count(arena, profile->sample));
}

/* Slow flights of one group that stand far from its median. */
struct notable_tail {
	const struct report_group *group;
	const struct breakdown *slow; /* NULL if no group has any */
	uint64_t median_ns;
	bool is_percent;
	double added_ns; /* to all of them */
};

static double added_ns(const struct breakdown *slow, const struct breakdown *median)
{
	return slow ? (double)slow->count * (double)less(slow->total_ns, median->total_ns) : 0;
}

/* A few speak for the slowest 1% if they have most of its time, or if they stalled. */
static struct notable_tail notable_tail_of(struct arena *arena, struct subject subject)
{
	struct tail tail = tail_of(arena, subject.profile, subject.group);
	const struct breakdown *few = tail.outliers, *slow = tail.slowest_percent;

	if (!tail.median || !slow)
		return (struct notable_tail){ 0 };
	if (few && (few->total_ns >= STALL_NS ||
		    2 * added_ns(few, tail.median) > added_ns(slow, tail.median)))
		slow = few;
	if (!slow->blame.stage || slow->total_ns / NOTABLE_TIMES < tail.median->total_ns)
		return (struct notable_tail){ 0 };
	return (struct notable_tail){ subject.group, slow, tail.median->total_ns, slow != few,
				      added_ns(slow, tail.median) };
}

static struct notable_tail costliest_tail(struct arena *arena, const struct report_profile *profile)
{
	struct notable_tail costliest = { 0 };

	EACH (group, profile->groups) {
		struct notable_tail tail =
			notable_tail_of(arena, (struct subject){ profile, group });

		if (!group->is_other && tail.added_ns > costliest.added_ns)
			costliest = tail;
	}
	return costliest;
}

static void put_tail_headline(struct html *html, const struct report_profile *profile,
			      struct notable_tail tail, const char *heading)
{
	html_put(html, "<%s>%s took ", heading,
		 tail.is_percent ? "The slowest 1%"
				 : units_things(html->arena, tail.slow->count,
						html_short(html, profile->flights_word)));
	html_time(html, tail.slow->total_ns);
	html_put(html, ", and lost most in <mark>%s</mark></%s>\n<p class='lead'>The median",
		 html_short(html, tail.slow->blame.stage->name), heading);
	if (profile->groups.count > 1)
		html_put(html, " of their group, <code>%s</code>,",
			 html_short(html, group_label(html->arena, profile, tail.group)));
	html_put(html, " is ");
	html_time(html, tail.median_ns);
	html_put(html, ".</p>\n");
	if (*tail.slow->blame.stage->meaning)
		html_put(html, "<p><b>%s:</b> %s</p>\n",
			 html_short(html, tail.slow->blame.stage->name),
			 tail.slow->blame.stage->meaning);
	put_advice(html, profile, tail.slow->blame);
}

static void put_mean_headline(struct html *html, struct subject all, const char *heading)
{
	const struct histogram *total = &all.group->total;
	struct blame blame = blame_of_group(all.profile, all.group);

	if (!blame.stage) {
		html_put(html, "<%s>No stage took any time</%s>\n", heading, heading);
		return;
	}
	html_put(html, "<%s><mark>%s</mark> takes %s of the time</%s>\n", heading,
		 html_short(html, blame.stage->name),
		 units_percent(html->arena, blame.stage_ns, total->sum_ns), heading);
	if (*blame.stage->meaning)
		html_put(html, "<p class='lead'>%s</p>\n", blame.stage->meaning);
	html_put(html, "<p>On average, %s spend ", html_short(html, all.profile->flights_word));
	html_time(html, histogram_mean_over_ns(&all.group->stages[blame.row], total->count));
	html_put(html, " of their ");
	html_time(html, histogram_mean_ns(total));
	html_put(html, " there%s.",
		 all.profile->stages.count > 1 ? ", more than in any other stage" : "");
	html_blame(html, all, true);
	html_put(html, "</p>\n");
	put_advice(html, all.profile, blame);
}

static void put_headline(struct html *html, struct subject all, const char *heading)
{
	struct notable_tail tail = costliest_tail(html->arena, all.profile);

	if (!tail.slow) {
		put_mean_headline(html, all, heading);
		return;
	}
	put_tail_headline(html, all.profile, tail, heading);
	html_put(html, "<p>");
	html_blame(html, all, false);
	html_put(html, "</p>\n");
}

static void put_coverage(struct html *html, const struct report_profile *profile)
{
	const struct report_counts *counts = &profile->counts;

	if (counts->filtered)
		html_put(
			html,
			"<p class='aside'>The figures leave out %s of the %s that completed (%s): <a href='#lost'>filtered out</a>.</p>\n",
			units_count(html->arena, counts->filtered),
			units_things(html->arena, counts->completed,
				     html_short(html, profile->flights_word)),
			units_percent(html->arena, counts->filtered, counts->completed ?: 1));
}

void html_verdict(struct html *html, struct subject all, const struct report_group *main,
		  const char *heading)
{
	put_headline(html, all, heading);
	/* The tail of a mixture is only its slowest kind, so one group speaks for the profile. */
	html_put(html, "<p>");
	if (all.profile->groups.count > 1)
		html_put(html, "The group with the most time is <code>%s</code>. ",
			 html_short(html, group_label(html->arena, all.profile, main)));
	html_tail_sentences(html, (struct subject){ all.profile, main },
			    all.profile->groups.count > 1 ? "Its" : "The");
	html_put(html, "</p>\n");
	html_tiles(html, all);
	put_coverage(html, all.profile);
}
