/* What a reader must know before trusting a report, and how to mend it. */
#include <inttypes.h>
#include <math.h>

#include "runtime/base/text.h"
#include "runtime/report/trouble.h"
#include "runtime/report/units.h"

/* A sampled share is far from 1 in N if it is off by this factor, and chance is no excuse. */
#define SKEW_FACTOR 1.25
#define SKEW_CHANCE 1e-6

struct doubts {
	struct arena *arena;
	const struct report_profile *profile;
	name_list warnings;
};

static void doubt(struct doubts *doubts, const char *format, ...) PRINTF_LIKE(2, 3);

static void doubt(struct doubts *doubts, const char *format, ...)
{
	struct text text = { 0 };
	va_list arguments;

	text_printf(&text, "%s: ", doubts->profile->pipeline);
	va_start(arguments, format);
	text_vprintf(&text, format, arguments);
	va_end(arguments);

	const char *warning = text_finish(&text, doubts->arena);

	/* Profiles of one pipeline share most of their doubts. */
	EACH (earlier, doubts->warnings)
		if (same(earlier, warning))
			return;
	PUSH(doubts->arena, doubts->warnings, warning);
}

static const char *flights(const struct doubts *doubts, uint64_t count)
{
	return units_things(doubts->arena, count, doubts->profile->flights_word);
}

/* Says nothing if `count` is 0. */
static void doubt_flights(struct doubts *doubts, uint64_t count, const char *what)
{
	if (count)
		doubt(doubts, "%s %s", flights(doubts, count), what);
}

/* Returns whether it had to explain why there was not one flight. */
static bool check_empty_run(struct doubts *doubts, const struct report *report)
{
	const struct report_profile *profile = doubts->profile, *waiting = first_that_waits(report);
	const struct report_counts *counts = &profile->counts;

	if (counts->completed && counts->filtered == counts->completed)
		doubt(doubts,
		      "%s completed, and all were filtered out. Check the profile's filter "
		      "and the -G values.",
		      flights(doubts, counts->filtered));
	if (counts->started || counts->carried_in || unfinished_count(counts))
		return false;
	if (counts->unsampled)
		doubt(doubts,
		      "%s came by, and --sample %" PRIu64
		      " passed over all. Lower --sample, or leave it out.",
		      flights(doubts, counts->unsampled), profile->sample);
	else if (waiting)
		doubt(doubts, "no %s were seen, while %s.", profile->flights_word,
		      waiting_clause(doubts->arena, waiting));
	else if (report_has_loss(report, "early_flights"))
		doubt(doubts, "no %s started while ntap ran.", profile->flights_word);
	else if (report->recordings.count)
		doubt(doubts, "no %s started in this time.", profile->flights_word);
	else
		doubt(doubts,
		      "no %s were seen. Run the workload while ntap runs, for example with "
		      "-c COMMAND or a longer -T%s.",
		      profile->flights_word, profile->sample > 1 ? ", or lower --sample" : "");
	return true;
}

static void check_left_out(struct doubts *doubts)
{
	const struct report_counts *counts = &doubts->profile->counts;

	doubt_flights(doubts, counts->dropped,
		      "found no room and went unmeasured (dropped). Raise --max-flights N "
		      "(default 65536).");
	doubt_flights(doubts, counts->missed_mark,
		      "missed a required mark and went unmeasured (incomplete). If that path "
		      "is normal, make the stage optional.");
	doubt_flights(doubts, counts->restarted,
		      "started again before finishing and went unmeasured (incomplete). Check "
		      "that the pipeline's key is unique and that its last mark is always "
		      "reached.");
}

/* Of the flights that timed out, the overdue may yet be measured, and the revived have been. */
static void check_hangs(struct doubts *doubts)
{
	const struct report_counts *counts = &doubts->profile->counts;
	uint64_t kept = counts->overdue + counts->revived;

	doubt_flights(doubts, counts->overdue, HANG_OVERDUE);
	doubt_flights(doubts, counts->timed_out > kept ? counts->timed_out - kept : 0,
		      "timed out and went unmeasured (incomplete), so the slowest times may "
		      "be missing. Raise --timeout SECONDS (default 300).");
}

static void check_groups(struct doubts *doubts)
{
	EACH (group, doubts->profile->groups)
		if (group->is_other)
			doubt_flights(
				doubts, group->total.count,
				"went into the group 'other', which sums the groups that matter "
				"least, as there were too many. "
				"Raise --max-groups N (default 128), or group by fewer fields.");
}

/* A few of these are normal, as when a reply overtakes its request's last mark on another CPU. */
static void check_timing(struct doubts *doubts)
{
	const struct report_counts *counts = &doubts->profile->counts;
	uint64_t tolerated = counts->completed / 100;

	if (counts->clamped > tolerated)
		doubt_flights(doubts, counts->clamped,
			      "had a mark out of order (clamped): totals hold, but time may "
			      "have moved between neighbouring stages. Check the order of the "
			      "marks and the clock of each 'at'.");
	if (counts->untimed > tolerated)
		doubt_flights(doubts, counts->untimed,
			      "had no start time and began at the probe instead (untimed), so "
			      "the first stage and the total read short. Check what gives the "
			      "start its 'at'.");
}

static void check_join(struct doubts *doubts, const struct report_join *join, uint64_t tried)
{
	if (join && !join->matched && tried)
		doubt(doubts,
		      "no %s matched those of %s. Record both ends at the same time, with the same "
		      "--sample.",
		      doubts->profile->flights_word, join->pipeline);
	if (join && join->overlapped > join->matched / 100)
		doubt_flights(
			doubts, join->overlapped,
			"took longer at the other end than this end waited (overlapped): totals "
			"hold, but the network reads 0 and the other end's last stages read short.");
	if (join && join->onward)
		check_join(doubts, join->onward->join, join->onward->followed);
}

static double surprise(double observed, double expected)
{
	return observed > 0 ? observed * log(observed / expected) : 0;
}

static void check_sampling(struct doubts *doubts)
{
	const struct report_profile *profile = doubts->profile;

	if (profile->sample <= 1)
		return;

	uint64_t seen = profile->counts.started + profile->counts.unsampled;
	double taken = (double)profile->counts.started, passed = (double)profile->counts.unsampled;
	double due = (double)seen / (double)profile->sample;

	if (taken <= due * SKEW_FACTOR && taken >= due / SKEW_FACTOR)
		return;
	/* Chernoff's bound on the binomial tail, which holds for small counts too. */
	if (exp(-surprise(taken, due) - surprise(passed, (double)seen - due)) > SKEW_CHANCE)
		return;
	doubt(doubts,
	      "--sample %" PRIu64 " took %s of %s, far from 1 in %" PRIu64
	      ". A few identities probably repeat, so the sample may not be typical. "
	      "Lower --sample, or leave it out.",
	      profile->sample, units_count(doubts->arena, profile->counts.started),
	      flights(doubts, seen), profile->sample);
}

name_list report_warnings(struct arena *arena, const struct report *report)
{
	struct doubts doubts = { .arena = arena };

	EACH (recording, report->recordings)
		if (recording->damage)
			PUSH(arena, doubts.warnings,
			     arena_printf(arena,
					  "%s is partial: %s. Only what is intact is reported.",
					  recording->path, recording->damage));
	EACH (profile, report->profiles) {
		doubts.profile = profile;
		/* An idle interval is no cause for doubt. */
		if (report->interval == 0 && check_empty_run(&doubts, report))
			continue;
		check_hangs(&doubts);
		check_left_out(&doubts);
		check_groups(&doubts);
		check_timing(&doubts);
		check_sampling(&doubts);
		check_join(&doubts, profile->join, profile->counts.completed);
	}
	EACH (loss, report->losses)
		PUSH(arena, doubts.warnings, loss->message);
	return doubts.warnings;
}
