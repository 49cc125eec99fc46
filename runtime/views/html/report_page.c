/* A report's page: the findings and verdicts, then each profile's groups, what was lost, and the
 * recordings. */
#include <assert.h>

#include "runtime/report/group.h"
#include "runtime/report/tail.h"
#include "runtime/report/trouble.h"
#include "runtime/report/units.h"
#include "runtime/views/html/html.h"
#include "runtime/views/html/route.h"
#include "runtime/views/html/sections.h"

/* What each section may take. */
enum {
	INCIDENTS_BYTES = 10 * KB,
	FINDINGS_BYTES = 60 * KB,
	ALARMS_BYTES = 100 * KB,
	VERDICTS_BYTES = 100 * KB,
	WARNINGS_BYTES = 40 * KB,
	NEIGHBOURS_BYTES = 40 * KB,
	PROFILES_BYTES = 1330 * KB,
	ACCOUNTS_BYTES = 80 * KB,
	RECORDINGS_BYTES = 120 * KB,
	FRAME_BYTES = 100 * KB, /* is more than all else can */

	LEAST_PROFILE_BYTES = 500 * KB,
	OVERVIEW_PARTS = 4, /* a profile's table of groups may take this part of its room */
	OPEN_GROUPS = 2,
};

static_assert(INCIDENTS_BYTES + FINDINGS_BYTES + ALARMS_BYTES + VERDICTS_BYTES + WARNINGS_BYTES +
			      NEIGHBOURS_BYTES + PROFILES_BYTES + ACCOUNTS_BYTES +
			      RECORDINGS_BYTES + FRAME_BYTES <
		      HTML_MOST_BYTES,
	      "a page could be too large");

/* A profile that has flights. */
struct chapter {

	struct subject all;
	LIST(const struct report_group *) groups; /* those that matter most come first */
	const struct grouping *grouping;	  /* NULL if its flights were not recorded */
	bool is_exact;
};

typedef LIST(struct chapter *) chapter_list;

static int compare_groups(const void *first, const void *second)
{
	const struct report_group *a = *(const struct report_group *const *)first;
	const struct report_group *b = *(const struct report_group *const *)second;

	return a->is_other - b->is_other ?: compare_weights(group_weight(b), group_weight(a));
}

static const struct report_group *group_with_most_time(const struct chapter *chapter)
{
	const struct report_group *most = chapter->groups.items[0];

	EACH (group, chapter->groups)
		if (!group->is_other && group->total.sum_ns > most->total.sum_ns)
			most = group;
	return most;
}

static chapter_list chapters_of(struct arena *arena, const struct summary *summary)
{
	chapter_list chapters = { 0 };

	EACH (profile, summary->report->profiles) {
		struct report_group *all = group_new(arena, report_rows(profile));
		struct chapter *chapter =
			NEW(arena, struct chapter, { profile, all },
			    .grouping = summary_grouping(summary, profile), summary->is_exact);

		EACH (group, profile->groups) {
			if (!group->total.count)
				continue;
			group_merge(arena, all, group, report_rows(profile));
			PUSH(arena, chapter->groups, group);
		}
		if (!all->total.count)
			continue;
		qsort(chapter->groups.items, chapter->groups.count, sizeof(struct report_group *),
		      compare_groups);
		PUSH(arena, chapters, chapter);
	}
	return chapters;
}

static const char *pipelines_of(struct html *html, const struct report_profile *profile)
{
	const char *own = html_short(html, profile->pipeline);

	return profile->join ? arena_printf(html->arena, "%s, joined with %s", own,
					    html_short(html, profile->join->pipeline))
			     : own;
}

static void put_incidents(struct html *html, const struct report *report)
{
	LIST(const struct report_recording *) saved = { 0 };

	EACH (recording, report->recordings)
		if (incident_of(recording))
			PUSH(html->arena, saved, recording);

	struct ration ration = html_ration(html, saved.count, INCIDENTS_BYTES);

	while (ration_next(&ration))
		html_put(html, "<p class='incident'><code>%s</code>: %s</p>\n",
			 html_short(html, saved.items[ration.shown]->path),
			 incident_sentence(html->arena, saved.items[ration.shown]));
	ration_confess(&ration, "incidents");
}

static void put_no_verdict(struct html *html, const struct report *report, const char *heading)
{
	const struct report_profile *waiting = first_that_waits(report);

	html_put(html, "<section class='verdict'><%s>Nothing was measured", heading);
	if (waiting)
		html_put(html, ": %s", waiting_clause(html->arena, waiting));
	html_put(
		html,
		"</%s>\n<p>No flight entered the figures. <a href='#lost'>The counts</a> say where "
		"they went.</p></section>\n",
		heading);
}

static void put_verdicts(struct html *html, const struct report *report, chapter_list chapters)
{
	html_findings(html, report, FINDINGS_BYTES);

	const char *heading =
		html_alarms(html, report, ALARMS_BYTES) || report->findings.count ? "h2" : "h1";

	html_unexplained(html, report);

	struct ration ration = html_ration(html, chapters.count, VERDICTS_BYTES);

	while (ration_next(&ration)) {
		const struct chapter *chapter = chapters.items[ration.shown];

		html_put(html, "<section class='verdict'><p class='about'>%s</p>\n",
			 pipelines_of(html, chapter->all.profile));
		html_verdict(html, chapter->all, group_with_most_time(chapter), heading);
		html_put(html, "</section>\n");
	}
	ration_confess(&ration, "verdicts");
	if (!chapters.count)
		put_no_verdict(html, report, heading);
}

static void put_warnings(struct html *html, const struct report *report)
{
	name_list warnings = report_warnings(html->arena, report);
	struct ration ration = html_ration(html, warnings.count, WARNINGS_BYTES);

	while (ration_next(&ration))
		html_put(html, "<p class='warning'><b>Warning:</b> %s</p>\n",
			 warnings.items[ration.shown]);
	ration_confess(&ration, "warnings");
}

static const char *label_of(struct html *html, struct subject subject)
{
	if (subject.group->is_other)
		return "other (the groups that matter least)";
	return html_short(html, group_label(html->arena, subject.profile, subject.group));
}

static void put_path(struct html *html, struct subject subject, const char *whose)
{
	struct route route = mean_route(html->arena, subject.profile, subject.group);

	html_put(html, "<h3>%s, to scale</h3>\n", whose);
	html_lanes(html, &route);
}

static void put_group_name(struct html *html, struct subject subject)
{
	html_put(html, "<code>%s</code>", label_of(html, subject));
	if (!subject.group->failed)
		return;
	html_put(html, " <b class='failed'>");
	html_count(html, subject.group->failed);
	html_put(html, " failed</b>");
}

static void put_overview_row(struct html *html, struct subject subject)
{
	const struct histogram *total = &subject.group->total;
	struct route route = mean_route(html->arena, subject.profile, subject.group);
	const struct breakdown *slow =
		tail_of(html->arena, subject.profile, subject.group).slowest_percent;

	html_put(html, "<tr><th>");
	put_group_name(html, subject);
	html_put(html, "</th><td>");
	html_count(html, total->count);
	html_put(html, "</td><td>");
	html_time(html, route.total_ns);
	html_put(html, "</td><td>");
	html_time(html, histogram_percentile_ns(total, 990));
	html_put(html, "</td><td class='word'>%s</td><td class='chart'>",
		 slow && slow->blame.stage ? html_short(html, slow->blame.stage->name) : "-");
	html_stack(html, &route, route.total_ns);
	html_put(html, "</td></tr>\n");
}

static void put_overview(struct html *html, const struct chapter *chapter, size_t bytes)
{
	const struct report_profile *profile = chapter->all.profile;

	html_put(
		html,
		"<h3>The groups, by their share of all time%s</h3>\n<table class='figures groups' "
		"style='--columns:4'><thead><tr><th>group</th><th>%s</th><th>mean</th><th>p99</th>"
		"<th class='word'>the tail is in</th><th class='chart'>shares of the mean</th></tr>"
		"</thead>\n<tbody>",
		failed_count(profile) ? ", those with failures first" : "",
		html_short(html, profile->flights_word));

	struct ration ration = html_ration(html, chapter->groups.count, bytes);

	while (ration_next(&ration))
		put_overview_row(html,
				 (struct subject){ profile, chapter->groups.items[ration.shown] });
	html_put(html, "</tbody></table>\n");
	ration_confess(&ration, "groups; --format json has them all");
}

/* The kernel's `other` need not hold the same groups as that of the recorded flights. */
static const struct heat *heat_of(const struct chapter *chapter, const struct report_group *group)
{
	if (!chapter->grouping || (chapter->is_exact && group->is_other))
		return NULL;

	const struct batched_group *batched = grouping_find(chapter->grouping, group);

	return batched ? batched->heat : NULL;
}

static void put_details(struct html *html, const struct chapter *chapter, struct subject subject)
{

	html_stages(html, subject);
	html_heat_map(html, subject, heat_of(chapter, subject.group));
	html_tail(html, subject);
	html_slowest(html, subject);
}

static void put_group(struct html *html, const struct chapter *chapter, size_t nth)
{
	struct subject subject = { chapter->all.profile, chapter->groups.items[nth] };

	html_put(html, "<details class='group'%s><summary>", nth < OPEN_GROUPS ? " open" : "");
	put_group_name(html, subject);
	html_put(html, " <small>%s of all time</small></summary>\n<p>",
		 units_percent(html->arena, subject.group->total.sum_ns,
			       chapter->all.group->total.sum_ns ?: 1));
	html_blame(html, subject, false);
	html_put(html, "</p>\n");
	html_tiles(html, subject);
	put_path(html, subject, "Its mean path");
	put_details(html, chapter, subject);
	html_put(html, "</details>\n");
}

static void put_groups(struct html *html, const struct chapter *chapter, size_t most_length)
{
	put_overview(html, chapter, html_room(html, most_length) / OVERVIEW_PARTS);

	struct ration ration =
		html_ration(html, chapter->groups.count, html_room(html, most_length));

	while (ration_next(&ration))
		put_group(html, chapter, ration.shown);
	ration_confess(&ration, "groups in detail; --where picks out any of them");
}

static void put_chapter(struct html *html, const struct chapter *chapter, size_t bytes)
{
	struct subject first = { chapter->all.profile, chapter->groups.items[0] };
	struct route route = mean_route(html->arena, first.profile, chapter->all.group);
	size_t most_length = html->text.length + bytes;

	html_put(html, "<section><h2>%s", pipelines_of(html, first.profile));
	if (chapter->groups.count == 1 && first.group->by.count)
		html_put(html, " <code>%s</code>", label_of(html, first));
	html_put(html, "</h2>\n");
	html_number_stages(html, first.profile, chapter->all.group);
	put_path(html, chapter->all,
		 chapter->groups.count == 1 ? "The mean path" : "The mean path of all groups");
	html_glossary(html, &route);
	if (chapter->groups.count == 1)
		put_details(html, chapter, first);
	else
		put_groups(html, chapter, most_length);
	html_put(html, "</section>\n");
}

static void put_chapters(struct html *html, chapter_list chapters)
{
	struct ration ration = html_ration(html, chapters.count, PROFILES_BYTES);

	while (ration_next(&ration))
		put_chapter(html, chapters.items[ration.shown],
			    ration_share(&ration, LEAST_PROFILE_BYTES));
	ration_confess(&ration, "profiles; --format json has them all");
}

static void put_lost(struct html *html, const struct report *report)
{
	html_put(html, "<section id='lost'><h2>What was lost</h2>\n<div class='cards'>");

	struct ration ration = html_ration(html, report->profiles.count, ACCOUNTS_BYTES);

	while (ration_next(&ration))
		html_accounts(html, report->profiles.items[ration.shown]);
	html_put(html, "</div>\n");
	ration_confess(&ration, "profiles' counts");
	html_put(html, "<p class='aside'>%s</p></section>\n",
		 report->losses.count ? "The warnings at the top name further losses."
				      : "No other loss was reported.");
}

void html_print_report(FILE *out, const struct run *run, const struct query *query,
		       const struct summary *summary)
{
	struct arena *arena = arena_new();
	chapter_list chapters = chapters_of(arena, summary);
	name_list paths = { 0 };

	EACH (source, run->sources)
		PUSH(arena, paths, source->path);

	const char *files = join_names(arena, paths, ", ", " and ");
	struct html html = html_begin(arena, arena_printf(arena, "ntap report: %s", files));

	html_put(&html,
		 "<header><p><b>ntap report</b> %s of %s</p><nav><a href='#lost'>What was lost</a> "
		 "<a href='#recorded'>How it was recorded</a></nav></header>\n",
		 units_time(arena, summary->report->duration_ns), html_short(&html, files));
	put_incidents(&html, summary->report);
	put_verdicts(&html, summary->report, chapters);
	html_query(&html, query);
	put_warnings(&html, summary->report);
	html_neighbours(&html, summary->report, NEIGHBOURS_BYTES);
	put_chapters(&html, chapters);
	put_lost(&html, summary->report);
	html_put(&html, "<section id='recorded'><h2>Where and how it was recorded</h2>\n");
	html_recordings(&html, run, RECORDINGS_BYTES);
	html_put(&html, "<p class='aside'>The figures are %s.</p></section>\n",
		 summary->is_exact
			 ? "the kernel's own sums of every flight, kept in the file or not"
			 : "of the flights that the files keep one by one");
	html_end(&html, out);
	arena_free(arena);
}
