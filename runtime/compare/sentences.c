#include "runtime/compare/sentences.h"

#include <math.h>

#include "runtime/report/explanation.h"
#include "runtime/report/units.h"

const char *group_label(struct arena *arena, const struct report_profile *profile,
			const struct report_group *group)
{
	name_list fields = { 0 };

	EACH (field, group->by)
		PUSH(arena, fields, units_field(arena, field));
	return group->is_other ? "other"
	       : fields.count  ? join_names(arena, fields, " ", " ")
			       : profile->pipeline;
}

const char *change_label(struct arena *arena, const struct group_change *group)
{
	return group->is_whole ? arena_printf(arena, "%s as a whole", group->profile->pipeline)
			       : group_label(arena, group->profile, group->load);
}

static const char *flights(struct arena *arena, const struct group_change *group, uint64_t count)
{
	return units_things(arena, count, group->profile->flights_word);
}

static const char *in_brief(struct arena *arena, const struct change *change)
{
	const char *added = units_time_change(arena, change->added_ns);

	return isnan(mean_ratio(change)) ? added
					 : arena_printf(arena, "%s, %s", added,
							units_ratio(arena, mean_ratio(change)));
}

static const char *uneven_sentence(struct arena *arena, const struct group_change *group)
{
	size_t most = group->total->added_ns > 0 ? 0 : group->stages.count - 1;

	return arena_printf(arena,
			    "%s changed (%s), most in %s, too unevenly to tell from chance: "
			    "record for longer.",
			    change_label(arena, group), in_brief(arena, group->total),
			    group->stages.items[most]->name);
}

static const char *mean_sentence(struct arena *arena, const struct finding *finding)
{
	const struct group_change *group = finding->group;
	const struct change *stage = finding->stage;
	const char *label = change_label(arena, group);
	const char *total = arena_printf(arena, "%s (%s)", finding->is_worse ? "slower" : "faster",
					 in_brief(arena, group->total));
	const char *part = finding->part ? arena_printf(arena, ", mostly in %s.%s", stage->name,
							finding->part->name)
					 : "";

	if (!stage)
		return arena_printf(arena, "%s is %s, though no one stage clearly explains it.",
				    label, total);
	if (group->total->kind == CHANGE_NOISE)
		return arena_printf(arena, "The total of %s is within noise, but %s is not (%s).",
				    label, stage->name, in_brief(arena, stage));
	return arena_printf(arena, "%s is %s: %s %s most (%s%s).", label, total, stage->name,
			    finding->is_worse ? "adds" : "saves", in_brief(arena, stage), part);
}

static const char *share_of(struct arena *arena, const struct tail_change *tail)
{
	return arena_printf(arena, "slowest %g%%", 100 / (double)tail->one_in);
}

static const char *tail_figures(struct arena *arena, const struct tail_change *tail)
{
	return arena_printf(arena, "%s or more, against %s (%s%s%s)",
			    units_time(arena, tail->load_ns), units_time(arena, tail->base_ns),
			    units_ratio(arena, tail_ratio(tail)), tail->stage ? ", most in " : "",
			    tail->stage ?: "");
}

static const char *against(struct arena *arena, const struct count_change *counts)
{
	if (!counts->base_is_known)
		return "which the base does not count";
	return arena_printf(arena, "against %s in the base",
			    counts->base ? units_count(arena, counts->base) : "none");
}

static const char *failure_figures(struct arena *arena, const struct group_change *group)
{
	const struct count_change *failed = &group->failed;
	const char *ours = "not counted", *theirs = against(arena, failed);

	if (failed->load_is_known)
		ours = arena_printf(arena, "%s of %s", units_count(arena, failed->load),
				    flights(arena, group, group->load->total.count));
	if (failed->base)
		theirs = arena_printf(arena, "against %s of %s in the base",
				      units_count(arena, failed->base),
				      units_count(arena, group->base->total.count));
	return arena_printf(arena, "%s, %s", ours, theirs);
}

/* Reasons are counted by the profile, not by the group. */
static const char *commonest_reason(struct arena *arena, const struct group_change *group)
{
	const struct report_profile *profile = group->profile;

	if (!group->is_whole || !profile->failures.count)
		return "";

	const struct report_failure *commonest = profile->failures.items[0];

	return arena_printf(arena, " (%s with %s)", units_count(arena, commonest->count),
			    commonest->why->meaning ?: units_field(arena, commonest->why));
}

static const char *oldest_stuck(struct arena *arena, const struct report_profile *profile)
{
	if (!profile->stuck.count)
		return "";
	return arena_printf(arena, " (the oldest has waited %s, and is in %s)",
			    units_time(arena, profile->stuck.items[0]->age_ns),
			    profile->stuck.items[0]->stage);
}

/* Of a stop, hangs or failures. */
static const char *trouble_clause(struct arena *arena, const struct finding *finding)
{
	const struct group_change *group = finding->group;
	const char *pipeline = group->profile->pipeline;

	if (finding->kind == FOUND_STOPPED)
		return arena_printf(arena, "%s completed no %s, against %s in the base", pipeline,
				    group->profile->flights_word,
				    units_count(arena, group->base->total.count));
	if (finding->kind == FOUND_HANGS)
		return arena_printf(arena, "%s of %s hung, %s%s",
				    flights(arena, group, finding->profile->hung.load), pipeline,
				    against(arena, &finding->profile->hung),
				    oldest_stuck(arena, group->profile));
	return arena_printf(arena, "%s failed %s%s",
			    group->is_whole ? pipeline : change_label(arena, group),
			    failure_figures(arena, group), commonest_reason(arena, group));
}

static const char *sentence_of(struct arena *arena, const struct finding *finding)
{
	const struct group_change *group = finding->group;

	switch (finding->kind) {
	case FOUND_STOPPED:
	case FOUND_HANGS:
	case FOUND_FAILURES:
		return arena_printf(arena, "%s.", trouble_clause(arena, finding));
	case FOUND_MEAN:
		return mean_sentence(arena, finding);
	case FOUND_TAIL:
		return arena_printf(arena, "The %s of %s are %s: %s.",
				    share_of(arena, &group->tail), change_label(arena, group),
				    finding->is_worse ? "slower" : "faster",
				    tail_figures(arena, &group->tail));
	case FOUND_UNEVEN:
		return uneven_sentence(arena, group);
	case FOUND_TOO_FEW:
		return arena_printf(arena,
				    "Too few %s were recorded to tell a difference from noise.",
				    group->profile->flights_word);
	case FOUND_NOTHING_SHARED:
		return "The runs have no group in common.";
	case FOUND_NO_CHANGE:
		break;
	}
	return "No difference is beyond noise.";
}

const char *contrast_verdict(struct arena *arena, const struct contrast *contrast)
{
	name_list sentences = { 0 };

	EACH (finding, contrast->findings)
		PUSH(arena, sentences, sentence_of(arena, finding));
	return join_names(arena, sentences, " ", " ");
}

const char *cause_opening(const struct cause_change *change)
{
	switch (change->fate) {
	case CAUSE_NEW:
		return "New:";
	case CAUSE_IN_BOTH:
		return "In both:";
	case CAUSE_GONE:
		return "Gone:";
	case CAUSE_UNSOUGHT:
		break;
	}
	return change->load ? "Not looked for in the base:" : "Not looked for in this run:";
}

const char *cause_sentence(struct arena *arena, const struct cause_change *change)
{
	const struct report_finding *finding = change->load ?: change->base;
	struct text sentence = { 0 };

	text_printf(&sentence, "in %s%s, %s.", change->load ? "" : "the base's ",
		    finding->profile->pipeline, finding_in_brief(arena, finding));
	if (change->base && change->load)
		text_printf(&sentence, " In the base, %s lost %s.",
			    units_things(arena, change->base->count + change->base->waiting,
					 change->base->profile->flights_word),
			    units_time(arena, finding_ns(change->base)));
	return text_finish(&sentence, arena);
}

const char *contrast_failure(struct arena *arena, const struct contrast *contrast,
			     double fail_above)
{
	const struct finding *breach = contrast->breach;
	const struct group_change *group = breach->group;
	const struct change *change = breach->stage ?: group->total;
	bool is_tail = breach->kind == FOUND_TAIL;

	if (breach->kind < FOUND_MEAN)
		return arena_printf(arena, "in %s, %s", contrast->name,
				    trouble_clause(arena, breach));
	return arena_printf(
		arena, "in %s, %s of %s is %s the base's, above --fail-above %g", contrast->name,
		is_tail ? arena_printf(arena, "the %s", share_of(arena, &group->tail))
			: change->name,
		change_label(arena, group),
		units_ratio(arena, is_tail ? tail_ratio(&group->tail) : mean_ratio(change)),
		fail_above);
}

static void add_failures(struct arena *arena, const struct group_change *group, fact_list *facts)
{
	if (group->failed.base || group->failed.load)
		PUSH(arena, *facts,
		     NEW(arena, struct fact,
			 arena_printf(arena, "Failed: %s", failure_figures(arena, group)),
			 group->failed.kind));
}

fact_list facts_of_group(struct arena *arena, const struct group_change *group)
{
	fact_list facts = { 0 };

	PUSH(arena, facts,
	     NEW(arena, struct fact,
		 arena_printf(arena, "The %s: %s", share_of(arena, &group->tail),
			      tail_figures(arena, &group->tail)),
		 group->tail.kind));
	add_failures(arena, group, &facts);
	return facts;
}

fact_list facts_of_profile(struct arena *arena, const struct profile_change *profile)
{
	const struct group_change *whole = profile->whole;
	fact_list facts = { 0 };

	if (profile->hung.base || profile->hung.load)
		PUSH(arena, facts,
		     NEW(arena, struct fact,
			 arena_printf(arena, "Hung: %s, %s",
				      flights(arena, whole, profile->hung.load),
				      against(arena, &profile->hung)),
			 profile->hung.kind));
	if (!whole->total->base || !whole->total->load)
		add_failures(arena, whole, &facts);
	return facts;
}
