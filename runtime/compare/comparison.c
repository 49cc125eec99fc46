/* Which flights of two runs are held against each other, and how much evidence each pair needs. */
#include "runtime/compare/comparison.h"

#include <math.h>

#include "runtime/compare/evidence.h"
#include "runtime/report/group.h"

/* The wholes share one such risk and the groups another, so many groups cost a whole nothing. */
#define RISK 0.004
#define DRIFT 0.05

/* More of a whole's mean than this from a change of mix, and its tail is of other flights too. */
#define MOST_MIX_SHARE 0.1

/* A profile in both runs. */
struct pair {
	const struct report_profile *base, *load;
	LIST(struct trial *) groups;
};

struct hearing {
	struct arena *arena;
	const struct compared_run *base, *load;
	struct contrast *contrast;
	LIST(struct pair *) pairs;
	size_t judged_profiles, judged_groups; /* those with enough flights */
	double drift;
};

/* The only one with flights, or NULL. */
static const struct report_profile *sole_profile(const struct report *report)
{
	const struct report_profile *sole = NULL;
	size_t count = 0;

	EACH (profile, report->profiles)
		if (profile->groups.count && !count++)
			sole = profile;
	return count == 1 ? sole : NULL;
}

/* By name, and then by position. Two that have no other may differ, as two transports do. */
const struct report_profile *counterpart(const struct report *ours,
					 const struct report_profile *profile,
					 const struct report *theirs)
{
	size_t nth = 0;

	if (sole_profile(ours) == profile && sole_profile(theirs))
		return sole_profile(theirs);
	for (size_t i = 0; ours->profiles.items[i] != profile; i++)
		nth += same(ours->profiles.items[i]->pipeline, profile->pipeline);
	EACH (other, theirs->profiles)
		if (same(other->pipeline, profile->pipeline) && nth-- == 0)
			return other;
	return NULL;
}

static void remark_on_lone_profiles(struct arena *arena, const struct compared_run *ours,
				    const struct compared_run *theirs, struct contrast *contrast)
{
	EACH (profile, ours->summary.report->profiles) {
		const struct report_profile *other =
			counterpart(ours->summary.report, profile, theirs->summary.report);

		if (profile->groups.count && !(other && other->groups.count))
			remark(arena, contrast, "pipelines", "Only %s has %s of %s.", ours->name,
			       profile->flights_word, profile->pipeline);
	}
}

static const struct report_group *named_group(const struct report_profile *profile,
					      const struct report_group *wanted)
{
	EACH (group, profile->groups)
		if (!group->is_other && groups_are_alike(group, wanted))
			return group;
	return NULL;
}

static bool has_other(const struct report_profile *profile)
{
	return profile->groups.count && profile->groups.items[profile->groups.count - 1]->is_other;
}

static struct side side_of(const struct compared_run *run, const struct report_profile *profile,
			   const struct report_group *group)
{
	const struct grouping *grouping = summary_grouping(&run->summary, profile);
	const struct batched_group *batched = grouping ? grouping_find(grouping, group) : NULL;

	return (struct side){ profile, group, batched ? batched->batches : NULL };
}

static bool is_shared(const struct pair *pair, const struct report_group *group)
{
	return named_group(pair->base, group) && named_group(pair->load, group);
}

/* Each run chose its own `other`. They are the same flights once they have all that is not shared.
 */
static struct side rest_of(struct arena *arena, const struct compared_run *run,
			   const struct report_profile *profile, const struct pair *pair)
{
	const struct grouping *grouping = summary_grouping(&run->summary, profile);
	struct report_group *rest = group_new(arena, report_rows(profile));
	struct side side = { profile, .group = rest };

	rest->is_other = true;
	EACH (group, profile->groups)
		if (!is_shared(pair, group))
			group_merge(arena, rest, group, report_rows(profile));
	if (grouping)
		EACH (batched, grouping->groups)
			if (!is_shared(pair, batched->group))
				side.batches =
					batches_merged(arena, side.batches, batched->batches);
	return side;
}

static struct side whole_of(struct arena *arena, const struct compared_run *run,
			    const struct report_profile *profile)
{
	struct report_group *all = group_new(arena, report_rows(profile));

	EACH (group, profile->groups)
		group_merge(arena, all, group, report_rows(profile));
	return (struct side){ profile, all, pooled_batches(run, profile) };
}

static void add_trial(struct hearing *hearing, struct pair *pair, struct side base,
		      struct side load)
{
	if (!base.group->total.count || !load.group->total.count)
		return;
	PUSH(hearing->arena, pair->groups,
	     NEW(hearing->arena, struct trial, base, load, .drift = hearing->drift));
	hearing->judged_groups += batches_suffice(base.batches) && batches_suffice(load.batches);
}

static bool is_idle(const struct report_profile *profile)
{
	return !profile->groups.count && !profile->stuck_count && !profile->counts.timed_out &&
	       !profile->counts.found;
}

static void pair_up(struct hearing *hearing, const struct report_profile *load)
{
	struct arena *arena = hearing->arena;
	const struct report *ours = hearing->load->summary.report,
			    *theirs = hearing->base->summary.report;
	const struct report_profile *base = counterpart(ours, load, theirs);

	if (base && counterpart(theirs, base, ours) != load)
		base = NULL;

	/* Its failures and hangs count even if the base has nothing like it. */
	base = base
		       ?: NEW(arena, struct report_profile, load->pipeline, load->flights_word,
			      load->rate_word, .counts_failures = load->counts_failures);
	if (is_idle(base) && is_idle(load))
		return;

	struct pair *pair = NEW(arena, struct pair, base, .load = load);

	EACH (group, load->groups) {
		const struct report_group *earlier = named_group(base, group);

		if (earlier)
			add_trial(hearing, pair, side_of(hearing->base, base, earlier),
				  side_of(hearing->load, load, group));
	}
	if (has_other(base) || has_other(load))
		add_trial(hearing, pair, rest_of(arena, hearing->base, base, pair),
			  rest_of(arena, hearing->load, load, pair));
	PUSH(arena, hearing->pairs, pair);
	hearing->judged_profiles += pair->groups.count > 0;
}

static struct group_change *judge(struct arena *arena, const struct trial *trial)
{
	struct group_change *group = judge_times(arena, trial);

	group->tail = judge_tail(arena, trial);
	group->failed = judge_failures(trial);
	return group;
}

static double risk_among(size_t count)
{
	return RISK / fmax((double)count, 1);
}

static void judge_pair(struct hearing *hearing, const struct pair *pair)
{
	struct arena *arena = hearing->arena;
	struct trial whole = { whole_of(arena, hearing->base, pair->base),
			       whole_of(arena, hearing->load, pair->load),
			       risk_among(hearing->judged_profiles), hearing->drift,
			       .is_all = true };
	struct profile_change *profile =
		NEW(arena, struct profile_change,
		    .is_one_group = pair->groups.count == 1 && pair->base->groups.count == 1 &&
				    pair->load->groups.count == 1,
		    .has_stopped = !pair->load->groups.count &&
				   whole.base.group->total.count >= LEAST_BATCHES,
		    .hung = judge_hangs(&whole));

	EACH (trial, pair->groups) {
		trial->is_all = profile->is_one_group;
		trial->risk = trial->is_all ? whole.risk : risk_among(hearing->judged_groups);

		struct group_change *group = judge(arena, trial);

		PUSH(arena, hearing->contrast->groups, group);
		if (!profile->is_one_group)
			PUSH(arena, whole.members, group);
	}

	/* Reads are not held against writes. */
	if (!pair->groups.count)
		whole.base.batches = whole.load.batches = NULL;
	profile->whole = judge(arena, &whole);
	profile->whole->is_whole = true;
	profile->whole->is_remixed =
		whole.members.count &&
		fabs(mix_ns(&whole, profile->whole->total)) >
			MOST_MIX_SHARE * (double)histogram_mean_ns(&whole.load.group->total);
	if (profile->whole->is_remixed)
		profile->whole->tail.kind = CHANGE_UNCERTAIN;
	PUSH(arena, hearing->contrast->profiles, profile);
	if (pair->base->groups.count && pair->load->groups.count)
		remark_on_workload(arena, pair->base, pair->load, hearing->contrast);
}

static int compare_group_changes(const void *first, const void *second)
{
	const struct group_change *a = *(struct group_change *const *)first;
	const struct group_change *b = *(struct group_change *const *)second;
	double left = a->total->added_ns * (double)a->load->total.count;
	double right = b->total->added_ns * (double)b->load->total.count;

	return (left < right) - (left > right);
}

struct contrast *contrast_runs(struct arena *arena, const struct compared_run *base,
			       const struct compared_run *load, double fail_above)
{
	struct contrast *contrast = NEW(arena, struct contrast, .name = load->name);
	struct hearing hearing = { arena, base, load, contrast,
				   .drift = fail_above ? fmin(DRIFT, fail_above - 1) : DRIFT };

	remark_on_setup(arena, base, load, contrast);
	remark_on_lone_profiles(arena, base, load, contrast);
	remark_on_lone_profiles(arena, load, base, contrast);
	EACH (profile, load->summary.report->profiles)
		pair_up(&hearing, profile);
	EACH (pair, hearing.pairs)
		judge_pair(&hearing, pair);
	if (contrast->groups.count)
		qsort(contrast->groups.items, contrast->groups.count, sizeof(struct group_change *),
		      compare_group_changes);
	contrast_causes(arena, base->summary.report, load->summary.report, contrast);
	reach_verdict(arena, contrast, fail_above);
	return contrast;
}

group_change_list timed_groups(struct arena *arena, const struct contrast *contrast)
{
	group_change_list groups = { 0 };

	EACH (profile, contrast->profiles)
		if (!profile->is_one_group && profile->whole->total->base &&
		    profile->whole->total->load)
			PUSH(arena, groups, profile->whole);
	EACH (group, contrast->groups)
		PUSH(arena, groups, group);
	return groups;
}
