/* What became of every flight of a profile: those that are in no figure too. */
#include "runtime/report/figures.h"
#include "runtime/report/onward.h"
#include "runtime/report/trouble.h"
#include "runtime/report/units.h"
#include "runtime/views/html/sections.h"

enum {
	WAITING_BYTES = 10 * KB,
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
				       hang_age(html->arena, profile, stage->oldest_ns)));
	}
}

static void put_counts(struct html *html, const struct report_profile *profile)
{
	const struct report_counts *counts = &profile->counts;

	html_put(html, "<article><h4>%s of %s</h4><table class='accounts'>",
		 html_short(html, profile->flights_word), html_short(html, profile->pipeline));
	put_entry(html, ENTRY_PLAIN, counts->started, "started");
	if (counts->carried_in)
		put_entry(html, ENTRY_PLAIN, counts->carried_in, "carried in");
	put_entry(html, ENTRY_PLAIN, counts->completed, "completed");
	put_entry(html, ENTRY_WITHIN, failed_count(profile), "failed");
	put_entry(html, ENTRY_WITHIN, counts->revived, "revived: ended after timing out");
	put_entry(html, ENTRY_WITHIN, counts->filtered, "filtered out");
	put_entry(html, ENTRY_WITHIN, counts->aborted, "aborted");
	put_entry(html, ENTRY_WITHIN, counts->clamped, "clamped: a mark was out of order");
	put_entry(html, ENTRY_WITHIN, counts->untimed, "untimed: began at the probe");
	put_entry(html, ENTRY_LOSS, incomplete_count(counts), "incomplete");
	put_entry(html, ENTRY_WITHIN, counts->missed_mark, "missed a mark");
	put_entry(html, ENTRY_WITHIN, counts->restarted, "restarted");
	put_entry(html, ENTRY_WITHIN, counts->timed_out, "timed out");
	put_entry(html, ENTRY_LOSS, counts->dropped, "dropped");
	put_entry(html, ENTRY_PLAIN, counts->in_flight, "in flight at the end");
	put_entry(html, ENTRY_WITHIN, counts->found, "found: ntap saw no start");
	if (counts->overdue)
		put_entry(html, ENTRY_LOSS, counts->overdue, "overdue: timed out, with no end yet");
	put_waiting(html, profile);
	if (counts->unsampled)
		put_entry(html, ENTRY_PLAIN, counts->unsampled,
			  "more were passed over by --sample");
	html_put(html, "</table></article>\n");
}

/* `own` is the pipeline that was joined with it, and `prefix` that of its stages. */
static void put_join(struct html *html, const struct report_join *join, const char *own,
		     const char *prefix)
{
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
		put_entry(html, ENTRY_WITHIN, unmatched->count,
			  arena_printf(
				  html->arena, "of %s %s",
				  html_short(html, unmatched->is_other_end ? join->pipeline : own),
				  unmatched->reason));
	html_put(html,
		 "</table><p class='aside'>The figures keep all of %s. One with no partner has its "
		 "remote time in the stage <b>%sunjoined</b>.</p></article>\n",
		 html_short(html, own), prefix);
}

static void put_onward(struct html *html, const struct report_onward *onward)
{
	html_put(html, "<article><h4>On through %s</h4><table class='accounts'>",
		 html_short(html, onward->pipeline));
	put_entry(html, ENTRY_PLAIN, onward->followed, "followed on");
	EACH (server, onward->servers)
		put_entry(html, ENTRY_WITHIN, server->count,
			  onward_server_words(html->arena, server));
	put_entry(html, ENTRY_LOSS, onward->unfollowed,
		  "not followed: the gateway made no flight at their address");
	put_entry(html, ENTRY_LOSS, onward->unclaimed, "of the gateway's own served none of them");
	html_put(html, "</table></article>\n");
	if (onward->join)
		put_join(html, onward->join, onward->pipeline, ONWARD_PREFIX);
}

void html_accounts(struct html *html, const struct report_profile *profile)
{
	put_counts(html, profile);
	if (profile->join)
		put_join(html, profile->join, profile->pipeline, "");
	if (profile->join && profile->join->onward)
		put_onward(html, profile->join->onward);
}
