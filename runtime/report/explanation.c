#include "runtime/report/explanation.h"

#include "runtime/base/names.h"
#include "runtime/base/text.h"
#include "runtime/report/trouble.h"
#include "runtime/report/units.h"

uint64_t profile_time_ns(const struct report_profile *profile)
{
	uint64_t sum_ns = 0;

	EACH (group, profile->groups)
		sum_ns += group->total.sum_ns;
	return sum_ns;
}

uint64_t unexplained_ns(const struct report *report, const struct report_profile *profile)
{
	uint64_t left_ns = profile_time_ns(profile);

	EACH (finding, report->findings)
		if (finding->profile == profile)
			left_ns -= finding->lost_ns < left_ns ? finding->lost_ns : left_ns;
	return left_ns;
}

size_t profile_of_finding(const struct report *report, const struct report_finding *finding)
{
	size_t index = 0;

	while (index < report->profiles.count && report->profiles.items[index] != finding->profile)
		index++;
	return index;
}

/* " (op=read size=4K)", or nothing. */
static const char *shared_fields(struct arena *arena, const struct report_finding *finding)
{
	name_list fields = { 0 };

	EACH (field, finding->shared)
		PUSH(arena, fields, units_field(arena, field));
	return fields.count ? arena_printf(arena, " (%s)", join_names(arena, fields, " ", " "))
			    : "";
}

const char *finding_headline(struct arena *arena, const struct report_finding *finding)
{
	const char *word = finding->profile->flights_word, *fields = shared_fields(arena, finding);
	const char *have = finding->waiting == 1 ? "has" : "have";
	uint64_t all_ns = profile_time_ns(finding->profile);
	struct text line = { 0 };

	if (!finding->count)
		return arena_printf(arena, "%s%s, still stuck, %s lost %s so far to %s",
				    units_things(arena, finding->waiting, word), fields, have,
				    units_time(arena, finding->waiting_ns), finding->words);
	text_printf(&line, "%s%s lost %s", units_things(arena, finding->count, word), fields,
		    units_time(arena, finding->lost_ns));
	if (all_ns)
		text_printf(&line, ", %s of all time,",
			    units_percent(arena, finding->lost_ns, all_ns));
	text_printf(&line, " to %s", finding->words);
	if (finding->failed)
		text_printf(&line, ", and %s failed", units_count(arena, finding->failed));
	if (finding->waiting)
		text_printf(&line, "; %s more, still stuck, %s lost %s so far",
			    units_count(arena, finding->waiting), have,
			    units_time(arena, finding->waiting_ns));
	return text_finish(&line, arena);
}

const char *finding_in_brief(struct arena *arena, const struct report_finding *finding)
{
	const char *evidence = finding->evidence.count ? finding->evidence.items[0]->text : "";
	uint64_t all_ns = profile_time_ns(finding->profile);
	struct text line = { 0 };

	text_printf(&line, "%s lost %s",
		    units_things(arena, finding->count + finding->waiting,
				 finding->profile->flights_word),
		    units_time(arena, finding_ns(finding)));
	if (finding->waiting)
		text_printf(&line, " so far");
	else if (all_ns)
		text_printf(&line, " (%s)", units_percent(arena, finding->lost_ns, all_ns));
	text_printf(&line, " to %s%s%s", finding->words, *evidence ? ": " : "", evidence);
	if (finding->evidence.count > 1)
		text_printf(&line, ", among others");
	return text_finish(&line, arena);
}

const char *finding_place(struct arena *arena, const struct report_finding *finding)
{
	if (finding->count + finding->waiting == 1)
		return arena_printf(arena, "It waited in %s.", finding->stage);
	return arena_printf(arena, "They waited in %s; the worst lost %s.", finding->stage,
			    units_time(arena, finding->worst_ns));
}

static void add_the_rest(struct arena *arena, name_list *pieces,
			 const struct report_finding *finding)
{
	uint64_t rest = finding->evidence.count - pieces->count + finding->more_evidence;

	if (rest)
		PUSH(arena, *pieces,
		     arena_printf(arena, "and %s%s more", finding->more_evidence ? "at least " : "",
				  units_count(arena, rest)));
}

const char *finding_evidence(struct arena *arena, const struct report_finding *finding)
{
	name_list texts = { 0 };

	EACH (piece, finding->evidence)
		PUSH(arena, texts, piece->text);
	add_the_rest(arena, &texts, finding);
	return join_names(arena, texts, "; ", "; ");
}

name_list evidence_phrases(struct arena *arena, const struct report_finding *finding, size_t most)
{
	name_list phrases = { 0 };

	/* The figures of an only piece are the finding's. */
	if (finding->evidence.count == 1 && !finding->more_evidence) {
		PUSH(arena, phrases, finding->evidence.items[0]->text);
		return phrases;
	}
	EACH (piece, finding->evidence)
		if (piece_index < most)
			PUSH(arena, phrases,
			     arena_printf(arena, "%s (%s, %s)", piece->text,
					  units_things(arena, piece->count,
						       finding->profile->flights_word),
					  units_time(arena, piece->lost_ns)));
	add_the_rest(arena, &phrases, finding);
	return phrases;
}

static bool has_finding(const struct report *report, const struct report_profile *profile)
{
	EACH (finding, report->findings)
		if (finding->profile == profile)
			return true;
	return false;
}

static const char *no_findings_sentence(struct arena *arena, const struct report *report)
{
	name_list causes = { 0 };

	EACH (profile, report->profiles)
		if (profile->groups.count || has_hang(profile))
			EACH (cause, profile->causes)
				add_name(arena, &causes, cause);
	if (!causes.count)
		return NULL;
	return arena_printf(arena, "No findings, so all time is unexplained. ntap looked for %s.",
			    join_names(arena, causes, ", ", " and "));
}

const char *unexplained_sentence(struct arena *arena, const struct report *report)
{
	name_list shares = { 0 };

	if (!report->findings.count)
		return no_findings_sentence(arena, report);
	EACH (profile, report->profiles) {
		uint64_t all_ns = profile_time_ns(profile),
			 left_ns = unexplained_ns(report, profile);

		if (all_ns && (profile->causes.count || has_finding(report, profile)))
			add_name(arena, &shares,
				 arena_printf(arena, "%s of the time of %s (%s)",
					      units_percent(arena, left_ns, all_ns),
					      profile->pipeline, units_time(arena, left_ns)));
	}
	if (!shares.count)
		return NULL;
	return arena_printf(arena, "Normal or unexplained: %s.",
			    join_names(arena, shares, ", ", " and "));
}

const char *delay_clause(struct arena *arena, const struct report_delay *delay)
{
	return arena_printf(arena, "lost %s in %s to %s%s%s", units_time(arena, delay->lost_ns),
			    delay->stage, delay->words, *delay->evidence ? ": " : "",
			    delay->evidence);
}
