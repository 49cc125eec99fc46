#include "runtime/run/session/miss_effect.h"

#include "runtime/report/figures.h"

struct inquiry {
	const struct manifest *manifest;
	const struct plan *plan;
	const struct manifest_site *site;
};

/* What a unit has at the site. */
struct stake {
	bool any;
	bool required_mark; /* which a flight cannot pass unseen */
	bool abort;
	bool start, first_start; /* any point of the start, and the one that is named first */
};

static void add_choice(const struct inquiry *inquiry, const struct manifest_choice *choice,
		       bool may_start, struct stake *stake)
{
	EACH (point, choice->points)
		add_choice(inquiry, point, may_start, stake);
	if (choice->handler < 0 || !inquiry->plan->handler_is_enabled[choice->handler])
		return;

	const struct manifest_handler *handler = inquiry->manifest->handlers.items[choice->handler];

	if (inquiry->manifest->sites.items[handler->site] != inquiry->site)
		return;
	stake->any = true;
	stake->required_mark |= handler->is_required_mark;
	stake->abort |= handler->is_abort;
	stake->start |= may_start && !handler->is_required_mark;
}

static struct stake stake_of(const struct inquiry *inquiry, const struct manifest_unit *unit)
{
	struct stake stake = { 0 };

	if (unit->hooks.count) {
		const struct manifest_choice *start = unit->hooks.items[0]->choice;

		add_choice(inquiry, start->points.count ? start->points.items[0] : start, true,
			   &stake);
		stake.first_start = stake.start;
	}
	EACH (hook, unit->hooks)
		add_choice(inquiry, hook->choice, hook_index == 0, &stake);
	EACH (helper, unit->helpers)
		if (!HAS(unit->witnesses, helper)) /* no time or count depends on those */
			EACH (hook, inquiry->manifest->units.items[helper]->hooks)
				add_choice(inquiry, hook->choice, false, &stake);
	return stake;
}

static bool may_have_missed_marks(const struct manifest_pipeline *pipeline,
				  const struct report *report)
{
	EACH (profile, report->profiles)
		if (same(profile->pipeline, pipeline->name))
			return incomplete_count(&profile->counts) || profile->stuck_count;
	return true;
}

static bool may_have_aborted(const struct manifest_pipeline *pipeline, const struct report *report)
{
	EACH (profile, report->profiles)
		if (same(profile->pipeline, pipeline->name))
			return profile->counts.aborted;
	return true;
}

/* Most skipped hits at a shared hook are other drivers', as a required mark there bears out. */
static enum miss_effect effect_on_unit(const struct inquiry *inquiry, size_t unit,
				       const struct report *report)
{
	struct stake stake = stake_of(inquiry, inquiry->manifest->units.items[unit]);

	if (!stake.any)
		return MISS_HARMLESS;
	EACH (pipeline, inquiry->manifest->pipelines) {
		if ((size_t)pipeline->unit != unit)
			continue;

		/* Flights that fail as they start are looked for at hooks that all I/O passes. */
		bool is_idle =
			stake.abort && !stake.first_start && !may_have_aborted(pipeline, report);

		if (stake.start && !is_idle)
			return MISS_UNCOUNTED;
		if (!stake.required_mark && !is_idle)
			return MISS_BLURS;
		return may_have_missed_marks(pipeline, report) ? MISS_INCOMPLETE : MISS_HARMLESS;
	}
	return MISS_UNHANDLED;
}

enum miss_effect miss_effect(const struct manifest *manifest, const struct plan *plan,
			     const struct manifest_site *site, const struct report *report)
{
	const struct inquiry inquiry = { manifest, plan, site };
	enum miss_effect worst = MISS_HARMLESS;

	for (size_t unit = 0; unit < manifest->units.count; unit++) {
		enum miss_effect effect = plan->unit_runs[unit]
						  ? effect_on_unit(&inquiry, unit, report)
						  : MISS_HARMLESS;

		worst = effect > worst ? effect : worst;
	}
	return worst;
}
