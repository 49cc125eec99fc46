#include "runtime/run/load/found.h"

/* Of one unit. */
struct findings {
	name_list marked, probed; /* files */
	int64_t sample;		  /* the sparsest of its marks' */
	bool may_sample;
};

static void add_once(struct arena *arena, name_list *names, const char *name)
{
	EACH (known, *names)
		if (same(known, name))
			return;
	PUSH(arena, *names, name);
}

const char *files_of_target(struct arena *arena, const struct probe_target *target)
{
	name_list paths = { 0 };

	EACH (place, target->places)
		add_once(arena, &paths, place->title);
	return join_names(arena, paths, ", ", " and ");
}

static void gather(const struct plan *plan, const struct manifest *manifest,
		   const struct manifest_choice *choice, struct findings *findings)
{
	EACH (point, choice->points)
		gather(plan, manifest, point, findings);
	if (choice->handler < 0 || !plan->handler_is_enabled[choice->handler])
		return;

	int64_t index = manifest->handlers.items[choice->handler]->site;
	const struct manifest_site *site = manifest->sites.items[index];

	if (site->is_found)
		add_once(plan->arena, &findings->probed, site->owner);
	findings->may_sample |= site->is_sampled;
	EACH (place, plan->target_of_site[index]->places) {
		add_once(plan->arena, &findings->marked, place->title);
		if (place->sample > findings->sample)
			findings->sample = place->sample;
	}
}

static void tell(struct plan *plan, const char *unit, const struct findings *findings)
{
	struct arena *arena = plan->arena;
	const char *rate = findings->sample > 1 ? arena_printf(arena, ", which fire for 1 in %lld",
							       (long long)findings->sample)
						: ", which fire for all";

	if (findings->marked.count)
		PUSH(arena, plan->notices,
		     arena_printf(arena, "%s: by the marks of %s%s", unit,
				  join_names(arena, findings->marked, ", ", " and "),
				  findings->may_sample ? rate : ""));
	if (findings->probed.count)
		PUSH(arena, plan->notices,
		     arena_printf(arena, "%s: by uprobes on the functions of %s", unit,
				  join_names(arena, findings->probed, ", ", " and ")));
}

void account_for_found_programs(struct plan *plan, const struct manifest *manifest,
				const struct load_settings *settings)
{
	EACH (unit, manifest->units) {
		struct findings findings = { 0 };

		if (!plan->unit_runs[unit_index])
			continue;
		EACH (hook, unit->hooks)
			gather(plan, manifest, hook->choice, &findings);
		tell(plan, unit->name, &findings);
		EACH (cause, unit->left_out)
			PUSH(plan->arena, plan->notices,
			     arena_printf(plan->arena, "warning: %s leaves out a program: %s",
					  unit->name, cause));
		EACH (pipeline, manifest->pipelines)
			if ((size_t)pipeline->unit == unit_index && findings.sample > 1 &&
			    settings->is_recording)
				plan->presampled_pipelines |= 1U << pipeline_index;
	}
}
