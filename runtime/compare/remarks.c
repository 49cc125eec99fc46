/* What makes a comparison unfair: runs that were recorded differently, or did different work. */
#include <math.h>

#include "runtime/base/names.h"
#include "runtime/compare/comparison.h"
#include "runtime/report/figures.h"
#include "runtime/report/units.h"

#define LOAD_FACTOR 1.1	  /* rates or depths that differ by less are alike */
#define SHARE_MARGIN 0.05 /* and so are a group's shares of the flights */

enum {
	MOST_NAMES = 4
};

struct setup {
	name_list hooks, kernels, versions, samples;
};

void remark(struct arena *arena, struct contrast *contrast, const char *kind, const char *format,
	    ...)
{
	struct text message = { 0 };
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(&message, format, arguments);
	va_end(arguments);
	PUSH(arena, contrast->remarks,
	     NEW(arena, struct remark, kind, text_finish(&message, arena)));
}

static struct setup setup_of(struct arena *arena, const struct run *run)
{
	struct setup setup = { 0 };

	EACH (source, run->sources) {
		const struct recording *recording = source->recording;

		EACH (hook, recording->hooks)
			add_name(arena, &setup.hooks, hook);
		add_name(arena, &setup.kernels, recording->kernel);
		add_name(arena, &setup.versions, recording->version);
		add_name(arena, &setup.samples,
			 arena_printf(arena, "1 in %s", units_count(arena, recording->sample)));
	}
	return setup;
}

static name_list without(struct arena *arena, name_list names, name_list others)
{
	name_list rest = { 0 };

	EACH (name, names)
		if (!has_name(others, name))
			PUSH(arena, rest, name);
	return rest;
}

static const char *in_short(struct arena *arena, name_list names)
{
	size_t more = names.count > MOST_NAMES ? names.count - MOST_NAMES : 0;

	names.count -= more;
	if (more)
		return arena_printf(arena, "%s and %zu more", join_names(arena, names, ", ", ", "),
				    more);
	return names.count ? join_names(arena, names, ", ", " and ") : "none";
}

static void remark_if_unlike(struct arena *arena, struct contrast *contrast, const char *kind,
			     name_list base, name_list load)
{
	if (without(arena, base, load).count || without(arena, load, base).count)
		remark(arena, contrast, kind, "The runs differ in %s: %s in the base, %s here.",
		       kind, in_short(arena, base), in_short(arena, load));
}

static void remark_on_doubts(struct arena *arena, const struct compared_run *run,
			     struct contrast *contrast)
{
	name_list warnings = report_warnings(arena, run->summary.report);

	EACH (warning, warnings)
		remark(arena, contrast, "warning", "In %s: %s", run->name, warning);
	EACH (profile, run->summary.report->profiles) {
		uint64_t single = 0;

		for (size_t i = 0; profile->join && i < profile->join->unmatched.count; i++)
			if (!profile->join->unmatched.items[i]->is_other_end)
				single += profile->join->unmatched.items[i]->count;
		if (profile->join && single > profile->join->matched / 10)
			remark(arena, contrast, "unmatched",
			       "In %s, %s had no partner, so their time at the other end is in "
			       "unjoined. 'ntap report' says why.",
			       run->name, units_things(arena, single, profile->flights_word));
		if (profile->sample > 1)
			remark(arena, contrast, "sample",
			       "The figures of %s in %s are of a 1-in-%s sample.",
			       profile->pipeline, run->name, units_count(arena, profile->sample));
	}
}

static void remark_on_folding(struct arena *arena, const struct compared_run *run,
			      struct contrast *contrast)
{
	if (run->run->folded.count)
		remark(arena, contrast, "extension", "Not every run has the stages of %s, so %s.",
		       run->name, join_names(arena, run->run->folded, ", ", " and "));
}

void remark_on_setup(struct arena *arena, const struct compared_run *base,
		     const struct compared_run *load, struct contrast *contrast)
{
	struct setup before = setup_of(arena, base->run), after = setup_of(arena, load->run);

	if (base->run->is_joined != load->run->is_joined)
		remark(arena, contrast, "join",
		       "Only %s has both ends, so the runs differ in stages.",
		       base->run->is_joined ? base->name : load->name);
	else
		remark_if_unlike(arena, contrast, "hooks",
				 without(arena, before.hooks, after.hooks),
				 without(arena, after.hooks, before.hooks));
	remark_if_unlike(arena, contrast, "kernel", before.kernels, after.kernels);
	remark_if_unlike(arena, contrast, "version", before.versions, after.versions);
	remark_if_unlike(arena, contrast, "sampling", before.samples, after.samples);
	remark_on_folding(arena, base, contrast);
	remark_on_folding(arena, load, contrast);
	remark_on_doubts(arena, base, contrast);
	remark_on_doubts(arena, load, contrast);
}

struct workload {
	double count, per_second, depth;
};

/* The last two are of all flights, as far as the sample tells. */
static struct workload workload_of(const struct report_profile *profile)
{
	const struct report_counts *counts = &profile->counts;
	double scale =
		((double)counts->completed + (double)counts->unsampled) / (double)counts->completed;
	struct workload workload = { 0 };

	EACH (group, profile->groups) {
		workload.count += (double)group->total.count;
		workload.per_second += scale * per_second(profile, group->total.count);
		workload.depth += scale * mean_depth(profile, group);
	}
	return workload;
}

static bool are_unlike(double a, double b)
{
	return isfinite(a) && isfinite(b) && (a > b * LOAD_FACTOR || b > a * LOAD_FACTOR);
}

static double count_in(const struct report_profile *profile, const struct report_group *wanted)
{
	EACH (group, profile->groups)
		if (groups_are_alike(group, wanted))
			return (double)group->total.count;
	return 0;
}

/* A group that one run lacks is not compared, so it is named unless it is too rare to miss. */
static void note_shift(struct arena *arena, const struct report_profile *profile,
		       const struct report_group *group, const double counts[2],
		       const double wholes[2], name_list *shifts)
{
	double pooled = (counts[0] + counts[1]) / (wholes[0] + wholes[1]);
	double chance = 3 * sqrt(pooled * (1 - pooled) * (1 / wholes[0] + 1 / wholes[1]));
	double shift = fabs(counts[0] / wholes[0] - counts[1] / wholes[1]);
	bool is_lone = counts[0] == 0 || counts[1] == 0;

	if (is_lone ? shift > fmin(SHARE_MARGIN, chance) : shift > fmax(SHARE_MARGIN, chance))
		add_name(arena, shifts,
			 arena_printf(
				 arena, "%s from %s to %s", group_label(arena, profile, group),
				 units_percent(arena, (uint64_t)counts[0], (uint64_t)wholes[0]),
				 units_percent(arena, (uint64_t)counts[1], (uint64_t)wholes[1])));
}

void remark_on_workload(struct arena *arena, const struct report_profile *base,
			const struct report_profile *load, struct contrast *contrast)
{
	struct workload before = workload_of(base), after = workload_of(load);
	const struct report_profile *profiles[] = { base, load };
	name_list shifts = { 0 };

	if (!same(base->pipeline, load->pipeline))
		remark(arena, contrast, "pipelines", "The base is of %s, and this run of %s.",
		       base->pipeline, load->pipeline);
	for (size_t i = 0; i < ARRAY_SIZE(profiles) && before.count > 0 && after.count > 0; i++)
		EACH (group, profiles[i]->groups)
			note_shift(arena, profiles[i], group,
				   (double[]){ count_in(base, group), count_in(load, group) },
				   (double[]){ before.count, after.count }, &shifts);
	if (shifts.count)
		remark(arena, contrast, "mix", "The mix of %s changed: %s.", load->pipeline,
		       in_short(arena, shifts));
	if (are_unlike(before.per_second, after.per_second))
		remark(arena, contrast, "rate", "The rate of %s went from %s to %s %s.",
		       load->pipeline, units_amount(arena, before.per_second),
		       units_amount(arena, after.per_second), load->rate_word);
	if (are_unlike(before.depth, after.depth))
		remark(arena, contrast, "depth", "The mean depth of %s went from %s to %s.",
		       load->pipeline, units_amount(arena, before.depth),
		       units_amount(arena, after.depth));
}
