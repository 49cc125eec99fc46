/* What became of a profile's flights, and of its join. */
#include "runtime/base/text.h"
#include "runtime/report/figures.h"
#include "runtime/report/onward.h"
#include "runtime/report/trouble.h"
#include "runtime/report/units.h"
#include "runtime/views/print/text_parts.h"

#define SHORT_OF_HITS "These may be short: the kernel skipped probes."

/* The counts that are usually 0, on a line of their own if any is not. */
static void print_rare_counts(struct page *page, const struct report_profile *profile)
{
	const struct report_counts *counts = &profile->counts;
	const struct {
		uint64_t count;
		const char *what;
	} rare[] = {
		{ counts->filtered, "filtered out" },
		{ counts->aborted, "aborted" },
		{ counts->clamped, "clamped" },
		{ counts->untimed, "untimed" },
		{ counts->missed_mark, "missed a mark" },
		{ counts->restarted, "restarted" },
		{ counts->timed_out, "timed out" },
		{ counts->revived, "ended after timing out (revived)" },
	};
	size_t left = 0;

	for (size_t i = 0; i < ARRAY_SIZE(rare); i++)
		left += rare[i].count != 0;
	if (!left)
		return;
	page_begin_line(page, 0, PAGE_INDENT);
	page_put(page, TONE_PLAIN, "Among them:");
	for (size_t i = 0; i < ARRAY_SIZE(rare); i++)
		if (rare[i].count)
			page_phrase(page, TONE_PLAIN, "%s %s%s",
				    units_count(page->arena, rare[i].count), rare[i].what,
				    --left ? "," : ".");
	page_end_line(page);
}

static void print_completed(struct page *page, const struct report_profile *profile)
{
	uint64_t failed = failed_count(profile);

	page_phrase(page, TONE_PLAIN, "%s completed",
		    units_count(page->arena, profile->counts.completed));
	if (profile->counts_failures)
		page_phrase(page, failed ? TONE_ALARM : TONE_PLAIN, "(%s failed),",
			    units_count(page->arena, failed));
	else
		page_phrase(page, TONE_PLAIN, "(failures not counted),");
}

static void print_unfinished(struct page *page, const struct report_profile *profile)
{
	const struct report_counts *counts = &profile->counts;
	struct arena *arena = page->arena;
	struct text phrase = { 0 };

	text_printf(&phrase, "%s in flight", units_count(arena, counts->in_flight));
	if (counts->overdue)
		text_printf(&phrase, " and %s overdue", units_count(arena, counts->overdue));
	if (profile->stuck_count)
		text_printf(&phrase, " (%s stuck)", units_count(arena, profile->stuck_count));
	page_phrase(page, has_hang(profile) ? TONE_ALARM : TONE_PLAIN, "%s.",
		    text_finish(&phrase, arena));
}

static void print_counts(struct page *page, const struct report *report,
			 const struct report_profile *profile)
{
	const struct report_counts *counts = &profile->counts;
	uint64_t incomplete = incomplete_count(counts);
	struct arena *arena = page->arena;

	page_begin_line(page, 0, PAGE_INDENT);
	page_phrase(page, TONE_PLAIN, "%s started in %s%s",
		    units_things(arena, counts->started, profile->flights_word),
		    units_time(arena, report->duration_ns), counts->carried_in ? "," : ":");
	if (counts->carried_in)
		page_phrase(page, TONE_PLAIN,
			    "%s carried in:", units_count(arena, counts->carried_in));
	print_completed(page, profile);
	page_phrase(page, incomplete ? TONE_ALARM : TONE_PLAIN, "%s incomplete,",
		    units_count(arena, incomplete));
	page_phrase(page, counts->dropped ? TONE_ALARM : TONE_PLAIN, "%s dropped,",
		    units_count(arena, counts->dropped));
	print_unfinished(page, profile);
	if (report_has_loss(report, "missed_hits"))
		page_phrase(page, TONE_ALARM, SHORT_OF_HITS);
	page_end_line(page);
	print_rare_counts(page, profile);
}

static void print_basis_of_rates(struct page *page, const struct report *report,
				 const struct report_profile *profile)
{
	struct arena *arena = page->arena;
	const char *active = units_time(arena, profile->active_ns);
	bool has_rates = profile->groups.count && profile->active_ns;

	if (has_rates && !same(active, units_time(arena, report->duration_ns))) {
		page_begin_line(page, 0, PAGE_INDENT);
		page_phrase(page, TONE_PLAIN, "Rates and depths are over the %s", active);
		page_phrase(page, TONE_PLAIN, "in which %s were active.", profile->flights_word);
		page_end_line(page);
	}
	if (profile->sample > 1) {
		page_begin_line(page, 0, PAGE_INDENT);
		page_phrase(page, TONE_PLAIN, "Counts, rates and depths are of a 1-in-%s sample,",
			    units_count(arena, profile->sample));
		page_phrase(page, TONE_PLAIN, "not scaled up (%s passed over).",
			    units_count(arena, profile->counts.unsampled));
		page_end_line(page);
	}
}

static void print_detail(struct page *page, const char *sentence)
{
	page_begin_line(page, PAGE_INDENT, 2 * PAGE_INDENT);
	page_words(page, TONE_PLAIN, sentence);
	page_end_line(page);
}

/* `own` is the pipeline that was joined with it. */
static void print_join(struct page *page, const struct report_profile *profile,
		       const struct report_join *join, const char *own)
{
	struct arena *arena = page->arena;
	bool is_onward = join != profile->join, has_unjoined = false;

	page_begin_line(page, 0, PAGE_INDENT);
	page_phrase(page, TONE_PLAIN, "Joined %swith %s:", is_onward ? "beyond the gateway " : "",
		    join->pipeline);
	page_phrase(page, join->matched ? TONE_PLAIN : TONE_ALARM, "%s matched%s",
		    units_things(arena, join->matched, profile->flights_word),
		    join->overlapped ? "," : ".");
	if (join->overlapped)
		page_phrase(page, TONE_PLAIN, "%s of them overlapped.",
			    units_count(arena, join->overlapped));
	page_end_line(page);
	EACH (unmatched, join->unmatched) {
		if (!unmatched->count)
			continue;
		print_detail(page, arena_printf(arena, "%s of %s %s.",
						units_things(arena, unmatched->count,
							     profile->flights_word),
						unmatched->is_other_end ? join->pipeline : own,
						unmatched->reason));
		has_unjoined |= !unmatched->is_other_end;
	}
	if (has_unjoined)
		print_detail(
			page,
			arena_printf(
				arena,
				"The totals keep those of %s, with their remote time in %sunjoined.",
				own, is_onward ? ONWARD_PREFIX : ""));
}

static const char *server_sentence(struct arena *arena, const struct report_profile *profile,
				   const struct report_server *server)
{
	return arena_printf(arena, "%s %s.",
			    units_things(arena, server->count, profile->flights_word),
			    onward_server_words(arena, server));
}

static void print_onward(struct page *page, const struct report_profile *profile)
{
	const struct report_onward *onward = profile->join->onward;
	struct arena *arena = page->arena;

	page_begin_line(page, 0, PAGE_INDENT);
	page_words(page, TONE_PLAIN, onward_summary(arena, profile));
	page_end_line(page);
	EACH (server, onward->servers)
		print_detail(page, server_sentence(arena, profile, server));
	if (onward->unclaimed)
		print_detail(page, arena_printf(arena, "%s of %s served none of them.",
						units_things(arena, onward->unclaimed,
							     profile->flights_word),
						onward->pipeline));
	if (onward->join)
		print_join(page, profile, onward->join, onward->pipeline);
}

void print_account(struct page *page, const struct report *report,
		   const struct report_profile *profile)
{
	print_counts(page, report, profile);
	print_basis_of_rates(page, report, profile);
	if (profile->join)
		print_join(page, profile, profile->join, profile->pipeline);
	if (profile->join && profile->join->onward)
		print_onward(page, profile);
}

/* Those that are not 0. */
static void print_other_fates(struct page *page, const struct report_profile *profile)
{
	const struct report_counts *counts = &profile->counts;
	const struct {
		uint64_t count;
		const char *what;
		enum tone tone;
	} fates[] = {
		{ failed_count(profile), "of them failed", TONE_ALARM },
		{ counts->filtered, "of them filtered out", TONE_PLAIN },
		{ incomplete_count(counts), "incomplete", TONE_ALARM },
		{ counts->dropped, "dropped", TONE_ALARM },
		{ counts->in_flight, "in flight", TONE_PLAIN },
		{ counts->overdue, "overdue", TONE_ALARM },
		{ profile->stuck_count, "stuck", TONE_ALARM },
	};

	for (size_t i = 0; i < ARRAY_SIZE(fates); i++) {
		if (!fates[i].count)
			continue;
		page_put(page, TONE_PLAIN, ",");
		page_phrase(page, fates[i].tone, "%s %s", units_count(page->arena, fates[i].count),
			    fates[i].what);
	}
}

static void print_join_in_short(struct page *page, const struct report_profile *profile)
{
	uint64_t single = 0;

	EACH (unmatched, profile->join->unmatched)
		single += unmatched->is_other_end ? 0 : unmatched->count;
	page_phrase(page, profile->join->matched ? TONE_PLAIN : TONE_ALARM,
		    "Joined with %s: %s matched%s", profile->join->pipeline,
		    units_things(page->arena, profile->join->matched, profile->flights_word),
		    single ? "," : ".");
	if (single)
		page_phrase(page, TONE_PLAIN, "%s not.", units_count(page->arena, single));
}

static void print_onward_in_short(struct page *page, const struct report_profile *profile)
{
	server_list servers = profile->join->onward->servers;

	page_begin_line(page, 0, PAGE_INDENT);
	page_limit(page, 3);
	page_words(page, TONE_PLAIN, onward_summary(page->arena, profile));
	if (servers.count && servers.items[0]->raced)
		page_words(page, TONE_PLAIN,
			   server_sentence(page->arena, profile, servers.items[0]));
	page_end_line(page);
}

void print_account_in_short(struct page *page, const struct report *report,
			    const struct report_profile *profile)
{
	const struct report_counts *counts = &profile->counts;
	struct arena *arena = page->arena;

	page_begin_line(page, 0, PAGE_INDENT);
	page_limit(page, 3);
	page_phrase(page, TONE_STRONG, "%s:", profile->pipeline);
	page_phrase(page, TONE_PLAIN, "%s started in %s,",
		    units_things(arena, counts->started, profile->flights_word),
		    units_time(arena, report->duration_ns));
	if (counts->carried_in)
		page_phrase(page, TONE_PLAIN, "%s carried in,",
			    units_count(arena, counts->carried_in));
	page_phrase(page, TONE_PLAIN, "%s completed", units_count(arena, counts->completed));
	if (!profile->counts_failures)
		page_phrase(page, TONE_PLAIN, "(failures not counted)");
	print_other_fates(page, profile);
	page_put(page, TONE_PLAIN, ".");
	if (report_has_loss(report, "missed_hits"))
		page_phrase(page, TONE_ALARM, SHORT_OF_HITS);
	if (profile->sample > 1)
		page_phrase(page, TONE_PLAIN, "Counts and rates are of a 1-in-%s sample.",
			    units_count(arena, profile->sample));
	if (profile->join)
		print_join_in_short(page, profile);
	if (profile->groups.count && profile->active_ns &&
	    profile->active_ns < report->duration_ns / 10 * 9)
		page_phrase(page, TONE_PLAIN, "Rates are over %s.",
			    units_time(arena, profile->active_ns));
	page_end_line(page);
	if (profile->join && profile->join->onward)
		print_onward_in_short(page, profile);
}
