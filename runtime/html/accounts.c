/* What became of every flight of a profile: those that are in no figure too. */
#include "runtime/html/sections.h"
#include "runtime/report/fields.h"
#include "runtime/report/figures.h"
#include "runtime/report/units.h"

enum {
	WAITING_BYTES = 10 * KB,
	STUCK_BYTES = 20 * KB,
};

enum entry {
	ENTRY_PLAIN,
	ENTRY_LOSS,   /* is flagged unless it is 0 */
	ENTRY_WITHIN, /* some of the entry above; left out if it is 0 */
};

static void put_entry(struct html *html, enum entry entry, uint64_t count, const char *what)
{
	if (entry == ENTRY_WITHIN && !count)
		return;
	html_put(html, "<tr class='%s'><td>",
		 entry == ENTRY_WITHIN		? "within"
		 : entry == ENTRY_LOSS && count ? "loss"
						: "");
	html_count(html, count);
	html_put(html, "</td><th>%s</th></tr>\n", what);
}

static void put_waiting(struct html *html, const struct report_profile *profile)
{
	struct ration ration = html_ration(html, profile->stages.count, WAITING_BYTES);

	while (ration_next(&ration)) {
		const struct report_stage *stage = profile->stages.items[ration.shown];

		put_entry(html, ENTRY_WITHIN, stage->waiting,
			  arena_printf(html->arena, "waiting in %s, the oldest %s old",
				       html_short(html, stage->name),
				       units_time(html->arena, stage->oldest_ns)));
	}
}

static void put_counts(struct html *html, const struct report_profile *profile)
{
	const struct report_counts *counts = &profile->counts;

	html_put(html, "<article><h4>%s of %s</h4><table class='accounts'>",
		 html_short(html, profile->flights_word), html_short(html, profile->pipeline));
	put_entry(html, ENTRY_PLAIN, counts->started, "started");
	put_entry(html, ENTRY_PLAIN, counts->completed, "completed");
	put_entry(html, ENTRY_WITHIN, counts->filtered,
		  profile->join ? "unmatched or filtered out" : "filtered out");
	put_entry(html, ENTRY_WITHIN, counts->aborted, "aborted");
	put_entry(html, ENTRY_WITHIN, counts->clamped, "clamped: a mark was out of order");
	put_entry(html, ENTRY_WITHIN, counts->untimed, "untimed: began at the probe");
	put_entry(html, ENTRY_LOSS, incomplete_count(counts), "incomplete");
	put_entry(html, ENTRY_WITHIN, counts->missed_mark, "missed a mark");
	put_entry(html, ENTRY_WITHIN, counts->restarted, "restarted");
	put_entry(html, ENTRY_WITHIN, counts->timed_out, "timed out");
	put_entry(html, ENTRY_LOSS, counts->dropped, "dropped");
	put_entry(html, ENTRY_PLAIN, counts->in_flight, "in flight at the end");
	put_waiting(html, profile);
	if (counts->unsampled)
		put_entry(html, ENTRY_PLAIN, counts->unsampled,
			  "more were passed over by --sample");
	html_put(html, "</table></article>\n");
}

static void put_join(struct html *html, const struct report_profile *profile)
{
	const struct report_join *join = profile->join;
	uint64_t singles = 0;

	html_put(html, "<article><h4>The join with %s</h4><table class='accounts'>",
		 html_short(html, join->pipeline));
	put_entry(html, ENTRY_PLAIN, join->matched, "matched");
	put_entry(html, ENTRY_WITHIN, join->overlapped,
		  "overlapped: took longer there than this end waited");
	EACH (unmatched, join->unmatched)
		singles += unmatched->count;
	put_entry(html, ENTRY_LOSS, singles, "unmatched");
	EACH (unmatched, join->unmatched)
		put_entry(
			html, ENTRY_WITHIN, unmatched->count,
			arena_printf(html->arena, "of %s %s",
				     html_short(html, unmatched->is_other_end ? join->pipeline
									      : profile->pipeline),
				     unmatched->reason));
	html_put(html, "</table></article>\n");
}

static void put_stuck(struct html *html, const struct report_profile *profile)
{
	struct arena *arena = html->arena;
	field_lists all = { 0 };

	EACH (stuck, profile->stuck)
		PUSH(arena, all, &stuck->fields);
	html_put(html, "<article class='stuck'><h4>Stuck: ");
	html_count(html, profile->stuck_count);
	html_put(html, " in flight for %s or more</h4>", units_time(arena, REPORT_STUCK_NS));
	html_fields(html, "All of these have",
		    fields_in_common(arena, all, (report_field_list){ 0 }));

	struct ration ration = html_ration(html, profile->stuck.count, STUCK_BYTES);

	while (ration_next(&ration)) {
		const struct report_stuck *stuck = profile->stuck.items[ration.shown];

		html_put(html, "<p>%s old, and in <b>%s</b> for %s</p>",
			 units_time(arena, stuck->age_ns), html_short(html, stuck->stage),
			 units_time(arena, stuck->in_stage_ns));
		html_fields(html, "", fields_of_its_own(arena, all, ration.shown));
	}
	if (ration.shown < profile->stuck_count)
		html_put(html, "<p class='left-out'>Only the oldest %zu are shown.</p>",
			 ration.shown);
	html_put(html, "</article>\n");
}

void html_accounts(struct html *html, const struct report_profile *profile)
{
	put_counts(html, profile);
	if (profile->join)
		put_join(html, profile);
	if (profile->stuck.count)
		put_stuck(html, profile);
}
