/* What comes before any verdict: flights that hang, and flights that failed. */
#include "runtime/report/fields.h"
#include "runtime/report/trouble.h"
#include "runtime/report/units.h"
#include "runtime/views/html/sections.h"

enum {
	STUCK_BYTES = 20 * KB
};

static void put_stuck(struct html *html, const struct report_profile *profile)
{
	struct arena *arena = html->arena;
	field_lists all = fields_of_stuck(arena, profile);

	html_put(html,
		 "<p>Stuck means in flight for %s or more. No figure below includes them.</p>\n",
		 units_time(arena, REPORT_STUCK_NS));
	html_fields(html, "All of these have",
		    fields_in_common(arena, all, (report_field_list){ 0 }));

	struct ration ration = html_ration(html, profile->stuck.count, STUCK_BYTES);

	while (ration_next(&ration)) {
		const struct report_stuck *stuck = profile->stuck.items[ration.shown];

		html_put(html, "<p class='stuck'>%s old, and in <b>%s</b> for %s</p>",
			 hang_age(arena, profile, stuck->age_ns), html_short(html, stuck->stage),
			 units_time(arena, stuck->in_stage_ns));
		html_fields(html, "", fields_of_its_own(arena, all, ration.shown));
		html_delays(html, stuck->delays);
	}
	if (ration.shown < profile->stuck_count)
		html_put(html, "<p class='left-out'>Only the oldest %zu are shown.</p>",
			 ration.shown);
}

static void begin_alarm(struct html *html, const struct report_profile *profile,
			const char *headline)
{
	html_put(html, "<section class='verdict alarm'><p class='about'>%s</p>\n<h1>%s",
		 html_short(html, profile->pipeline), html_short(html, headline));
}

static void put_hang(struct html *html, const struct report_profile *profile)
{
	name_list notes = hang_notes(html->arena, profile);

	begin_alarm(html, profile, hang_headline(html->arena, profile));
	if (hang_stage(profile))
		html_put(html, "; the oldest waits in <mark>%s</mark>",
			 html_short(html, hang_stage(profile)));
	html_put(html, "</h1>\n");
	EACH (note, notes)
		html_put(html, "<p>%s</p>\n", note);
	if (profile->stuck.count)
		put_stuck(html, profile);
	html_put(html, "</section>\n");
}

static void put_failures(struct html *html, const struct report_profile *profile)
{
	name_list reasons = failure_reasons(html->arena, profile);

	begin_alarm(html, profile, failure_headline(html->arena, profile));
	html_put(html, "</h1>\n");
	if (reasons.count)
		html_put(html, "<p class='lead'>%s.</p>\n",
			 join_names(html->arena, reasons, ", ", " and "));
	html_put(html, "<p>Failures count in the times below, but in no rate.</p></section>\n");
}

bool html_alarms(struct html *html, const struct report *report, size_t bytes)
{
	LIST(const struct report_profile *) troubled = { 0 };

	EACH (profile, report->profiles)
		if (speaks_of_hang(report, profile_index))
			PUSH(html->arena, troubled, profile);

	size_t hangs = troubled.count;

	EACH (profile, report->profiles)
		if (speaks_of_failures(report, profile_index))
			PUSH(html->arena, troubled, profile);

	struct ration ration = html_ration(html, troubled.count, bytes);

	while (ration_next(&ration))
		(ration.shown < hangs ? put_hang : put_failures)(html,
								 troubled.items[ration.shown]);
	ration_confess(&ration, "hangs and failures; --format json has them all");
	return troubled.count;
}
