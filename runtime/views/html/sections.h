/* The sections that pages are put together from. */
#pragma once

#include "runtime/compare/comparison.h"
#include "runtime/views/html/markup.h"

/* A group that has flights, or the sum of a profile's groups. */
struct subject {
	const struct report_profile *profile;
	const struct report_group *group;
};

/* The first is the page's headline. */
void html_findings(struct html *html, const struct report *report, size_t bytes);
void html_unexplained(struct html *html, const struct report *report);
void html_neighbours(struct html *html, const struct report *report, size_t bytes);
void html_delays(struct html *html, delay_list delays);

/* A headline for each pipeline that hangs or fails. Returns whether there was one. */
bool html_alarms(struct html *html, const struct report *report, size_t bytes);

/*
 * Where a profile's time goes. `all` is the sum of its groups, and `main` the greatest of them.
 * `heading` is the element: "h1", or "h2" below a finding or an alarm.
 */
void html_verdict(struct html *html, struct subject all, const struct report_group *main,
		  const char *heading);

/* A sentence or two each. A headline has named the stage already. `whose` is "The" or "Its". */
void html_blame(struct html *html, struct subject subject, bool has_headline);
void html_tail_sentences(struct html *html, struct subject subject, const char *whose);

/* Count, rates and times, as tiles. */
void html_tiles(struct html *html, struct subject subject);

void html_stages(struct html *html, struct subject subject);

/* `heat` is NULL if none of its flights was recorded. */
void html_heat_map(struct html *html, struct subject subject, const struct heat *heat);

void html_tail(struct html *html, struct subject subject);
void html_slowest(struct html *html, struct subject subject);

/* What became of every flight, and of the join. */
void html_accounts(struct html *html, const struct report_profile *profile);

/* What the command line asked, if anything; and where and how a run's files were recorded. */
void html_query(struct html *html, const struct query *query);
void html_recordings(struct html *html, const struct run *run, size_t bytes);

/* To the second. The page travels, so it says which time zone its wall times are in. */
const char *html_moment(struct arena *arena, uint64_t unix_ns);

/* One group of a comparison. `blamed` is the stage that the verdict names, or NULL. */
void html_group_change(struct html *html, const struct group_change *group,
		       const struct change *blamed);

/* A mark and a word, so that no colour has to be told from another. */
void html_change_kind(struct html *html, enum change_kind kind);
