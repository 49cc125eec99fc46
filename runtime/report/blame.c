#include "runtime/report/blame.h"

#include "runtime/base/text.h"
#include "runtime/report/units.h"

struct blame blame_by(const struct report_profile *profile, row_time *ns_of, const void *subject)
{
	struct blame blame = { 0 };

	EACH (stage, profile->stages) {
		uint64_t ns = ns_of(subject, stage_index);

		if (ns > blame.stage_ns)
			blame = (struct blame){ stage, .row = stage_index, .stage_ns = ns };
	}
	EACH (part, profile->parts) {
		uint64_t ns = ns_of(subject, profile->stages.count + part_index);

		if (blame.stage && part->stage == blame.row && ns > blame.stage_ns / 2 &&
		    ns > blame.part_ns) {
			blame.part = part;
			blame.part_ns = ns;
		}
	}
	return blame;
}

static uint64_t summed_ns(const void *times, size_t row)
{
	return ((const struct histogram *)times)[row].sum_ns;
}

struct blame blame_of_group(const struct report_profile *profile, const struct report_group *group)
{
	return blame_by(profile, summed_ns, group->stages);
}

static uint64_t known_ns(const void *rows_ns, size_t row)
{
	uint64_t ns = ((const uint64_t *)rows_ns)[row];

	return ns == REPORT_NO_SAMPLE ? 0 : ns;
}

struct blame blame_of_flight(const struct report_profile *profile, const uint64_t *rows_ns)
{
	return blame_by(profile, known_ns, rows_ns);
}

const char *blame_advice(struct blame blame)
{
	if (blame.part && blame.part->advice && *blame.part->advice)
		return blame.part->advice;
	if (blame.stage && blame.stage->advice && *blame.stage->advice)
		return blame.stage->advice;
	return NULL;
}

/* Its name has underscores at the end if a pipeline has a stage of that name. */
bool is_unjoined(const struct report_profile *profile, const struct report_stage *stage)
{
	const char *name = stage->is_onward ? ONWARD_PREFIX "unjoined" : "unjoined";

	return profile->join && stage->is_remote && strncmp(stage->name, name, strlen(name)) == 0;
}

const struct report_join *join_of(const struct report_profile *profile,
				  const struct report_stage *stage)
{
	const struct report_join *join = profile->join;

	return !stage->is_onward ? join : join && join->onward ? join->onward->join : NULL;
}

/* Whether a join gave it remote time: it is the network, `unjoined` or the other end's. */
static bool is_away(const struct report_stage *stage)
{
	return stage->is_remote || stage->is_other_end || stage->is_onward;
}

static uint64_t away_ns(const struct report_profile *profile, const uint64_t *rows_ns)
{
	uint64_t sum_ns = 0;

	EACH (stage, profile->stages)
		sum_ns += is_away(stage) ? known_ns(rows_ns, stage_index) : 0;
	return sum_ns;
}

struct excess {
	const struct report_profile *profile;
	const uint64_t *slow_ns, *usual_ns;
};

static uint64_t beyond(uint64_t ns, uint64_t usual_ns)
{
	return ns > usual_ns ? ns - usual_ns : 0;
}

static uint64_t excess_ns(const void *subject, size_t row)
{
	const struct excess *excess = subject;
	const struct report_profile *profile = excess->profile;
	uint64_t ns = beyond(known_ns(excess->slow_ns, row), known_ns(excess->usual_ns, row));

	if (part_at(profile, row) || !is_unjoined(profile, profile->stages.items[row]))
		return ns;

	/* It stands for stages that usual flights have, so it adds no more than they all do. */
	uint64_t most_ns =
		beyond(away_ns(profile, excess->slow_ns), away_ns(profile, excess->usual_ns));

	return ns < most_ns ? ns : most_ns;
}

struct blame blame_of_excess(const struct report_profile *profile, const uint64_t *slow_ns,
			     const uint64_t *usual_ns)
{
	return blame_by(profile, excess_ns, &(struct excess){ profile, slow_ns, usual_ns });
}

static struct sentence *sentence(struct arena *arena, const char *opening, const char *name,
				 const char *share, const char *meaning)
{
	return NEW(arena, struct sentence, opening, name,
		   arena_printf(arena, "(%s)%s%s", share, *meaning ? ": " : ".", meaning));
}

sentence_list blame_sentences(struct arena *arena, const struct report_profile *profile,
			      const struct report_group *group)
{
	struct blame blame = blame_of_group(profile, group);
	sentence_list sentences = { 0 };

	if (blame.stage)
		PUSH(arena, sentences,
		     sentence(arena, "Most time is in", blame.stage->name,
			      units_percent(arena, blame.stage_ns, group->total.sum_ns),
			      blame.stage->meaning));
	if (blame.part)
		PUSH(arena, sentences,
		     sentence(arena, "Most of that is in", blame.part->name,
			      units_percent(arena, blame.part_ns, blame.stage_ns),
			      blame.part->meaning));
	return sentences;
}

const char *blame_caveat(struct arena *arena, const struct report_profile *profile,
			 const struct report_group *group)
{
	uint64_t *split_ns = arena_alloc(arena, report_rows(profile) * sizeof(*split_ns));
	const struct histogram *unjoined = NULL;
	const struct report_join *join = NULL;
	struct text caveat = { 0 };

	EACH (stage, profile->stages) {
		const struct histogram *times = &group->stages[stage_index];

		if (!is_unjoined(profile, stage)) {
			split_ns[stage_index] = is_away(stage) ? times->sum_ns : 0;
		} else if (!unjoined || times->sum_ns > unjoined->sum_ns) {
			unjoined = times;
			join = join_of(profile, stage);
		}
	}
	if (!unjoined || !join || unjoined->sum_ns <= group->total.sum_ns / 100)
		return NULL;

	struct blame split = blame_of_flight(profile, split_ns);

	text_printf(&caveat,
		    "%s of the time is that of %s with no partner, and cannot be split between the "
		    "network and %s.",
		    units_percent(arena, unjoined->sum_ns, group->total.sum_ns),
		    units_things(arena, unjoined->count, profile->flights_word), join->pipeline);
	if (split.stage)
		text_printf(&caveat, " Of the remote time that can, most is in %s (%s).",
			    split.stage->name,
			    units_percent(arena, split.stage_ns, away_ns(profile, split_ns)));
	return text_finish(&caveat, arena);
}
