#include "runtime/run/load/plan.h"

#include "runtime/base/names.h"
#include "runtime/bundle/carried.h"
#include "runtime/run/load/alike.h"
#include "runtime/run/load/counters.h"
#include "runtime/run/load/found.h"
#include "runtime/run/load/layout.h"
#include "runtime/run/load/planner.h"
#include "runtime/system/kernel/skim.h"

static bool is_in_ring(const struct manifest *manifest, int64_t handler)
{
	return manifest->sites.items[manifest->handlers.items[handler]->site]->kind == SITE_RING;
}

static bool has_record(const struct manifest *manifest, const struct manifest_choice *choice)
{
	EACH (point, choice->points)
		if (has_record(manifest, point))
			return true;
	return choice->handler >= 0 && is_in_ring(manifest, choice->handler);
}

/*
 * A run by rings alone lacks every mark that is only for breakpoints. Where a record ends that
 * stage too, the time stays in it. Returns whether there is a loss to tell of.
 */
static bool blame_rings(const struct manifest *manifest, const struct manifest_unit *unit,
			const struct manifest_hook *hook, number_list chosen, struct error *why)
{
	EACH (handler, chosen)
		if (!is_in_ring(manifest, handler))
			return true;
	if (!chosen.count || has_record(manifest, hook->choice))
		return true;
	EACH (other, unit->hooks)
		if (hook->stage[0] && same(other->stage, hook->stage) &&
		    has_record(manifest, other->choice))
			return false;
	fail(why, "rings have no record for that");
	return true;
}

static bool choose_unit(struct planner *planner, const struct manifest_unit *unit,
			number_list *chosen, name_list *losses, struct obstacle *obstacle)
{
	struct arena *arena = planner->arena;
	alike_list stages = { 0 };
	bool fits = true;

	EACH (hook, unit->hooks) {
		bool may_lack = hook->choice->is_optional;
		struct obstacle lack = { 0 };
		struct error why;

		if (choose_handlers(planner, hook->choice, chosen, may_lack ? &lack : obstacle))
			continue;
		fits = fits && may_lack;
		explain_obstacle(planner, &lack, &why);
		if (!blame_rings(planner->manifest, unit, hook, *chosen, &why))
			continue;
		if (may_lack && hook->stage[0])
			add_alike(arena, &stages, hook->stage, &why);
		else if (may_lack && hook->loss[0])
			add_name(arena, losses,
				 arena_printf(arena, "In %s %s: %s.", unit->name, hook->loss,
					      why.cause));
	}
	EACH (alike, stages)
		PUSH(arena, *losses,
		     arena_printf(
			     arena, "In %s some time of stage%s %s will count toward the next: %s.",
			     unit->name, alike->names.count > 1 ? "s" : "",
			     join_names(arena, alike->names, ", ", " and "), alike->why.cause));
	return fits;
}

/* Causes are told from other pipelines' hooks too, and this machine need not have those. */
static void choose_witness(struct planner *planner, const struct manifest_unit *witness,
			   number_list *chosen, name_list *losses)
{
	size_t chosen_before = chosen->count, misfits_before = planner->misfits.count;

	if (choose_unit(planner, witness, chosen, losses, &(struct obstacle){ 0 }))
		return;
	chosen->count = chosen_before;
	planner->misfits.count = misfits_before;
}

/* Whether the chosen handlers, of which the first `own` are the unit's, need its nth helper. */
static bool needs_helper(const struct manifest *manifest, const struct manifest_unit *unit,
			 size_t nth, number_list chosen, size_t own)
{
	for (size_t i = 0; i < own && nth < unit->helped.count; i++) {
		int64_t site = manifest->handlers.items[chosen.items[i]]->site;

		if (unit->helped.items[nth] >> manifest->sites.items[site]->kind & 1)
			return true;
	}
	return nth >= unit->helped.count;
}

bool plan_unit(struct planner *planner, size_t index, struct error *error)
{
	const struct manifest *manifest = planner->manifest;
	const struct manifest_unit *unit = manifest->units.items[index];
	struct plan *plan = planner->plan;
	struct obstacle obstacle = { 0 };
	number_list chosen = { 0 };
	name_list losses = { 0 };
	size_t misfits_before = planner->misfits.count;
	bool fits = choose_unit(planner, unit, &chosen, &losses, &obstacle);
	size_t own = chosen.count;

	EACH (helper, unit->helpers)
		if (!HAS(unit->witnesses, helper) &&
		    needs_helper(manifest, unit, helper_index, chosen, own))
			fits &= choose_unit(planner, manifest->units.items[helper], &chosen,
					    &losses, &obstacle);

	size_t measuring = chosen.count;

	EACH (helper, unit->helpers)
		if (HAS(unit->witnesses, helper) &&
		    needs_helper(manifest, unit, helper_index, chosen, own))
			choose_witness(planner, manifest->units.items[helper], &chosen, &losses);
	if (!fits) {
		planner->misfits.count = misfits_before;
		if (obstacle.unloaded.count)
			PUSH(planner->arena, plan->awaiting_modules,
			     ((struct awaiting_unit){ unit->name, obstacle.unloaded }));
		explain_obstacle(planner, &obstacle, error);
		return unit->help[0] && with_help(error, "%s", unit->help);
	}
	plan->unit_runs[index] = true;
	EACH (handler, chosen) {
		plan->handler_is_enabled[handler] = true;
		plan->site_needs_every_hit[manifest->handlers.items[handler]->site] |=
			handler_index < measuring;
	}
	EACH (loss, losses)
		PUSH(planner->arena, plan->missing_hooks, loss);
	return true;
}

static bool plan_units(struct planner *planner, bool has_chosen_process, struct error *error)
{
	struct arena *arena = planner->arena;
	alike_list all = { 0 };
	bool any_runs = false, any_with_help_runs = false;
	const char *advice = NULL;

	EACH (unit, planner->manifest->units) {
		size_t awaiting = planner->plan->awaiting_modules.count;
		struct error why = { 0 };

		if (unit->role == UNIT_HELPER)
			continue;
		if (plan_unit(planner, unit_index, &why)) {
			any_runs = true;
			any_with_help_runs |= unit->help[0] != '\0';
			continue;
		}

		/* Without its modules it has no flights to wait for. */
		if (unit->role == UNIT_OPTIONAL &&
		    planner->plan->awaiting_modules.count > awaiting &&
		    is_only_awaited(planner->manifest, (int64_t)unit_index))
			continue;
		advice = unit->help[0] ? unit->help : advice;
		if (unit->role == UNIT_REQUIRED)
			all.count = 0;
		add_alike(arena, &all, unit->name, &why);
		if (unit->role == UNIT_REQUIRED)
			return fail_to_run(arena, all, error);
	}
	EACH (idlers, all)
		PUSH(arena, planner->plan->notices,
		     arena_printf(arena, "not profiling %s", describe_alike(arena, idlers)));

	/* The kernel's pipelines may run, but the user came for that process. */
	if (has_chosen_process && advice && !any_with_help_runs)
		PUSH(arena, planner->plan->notices, advice);
	return any_runs || !all.count || fail_to_run(arena, all, error);
}

static struct probe_target *target_for(struct planner *planner, int64_t handler)
{
	int64_t site = planner->manifest->handlers.items[handler]->site;
	struct plan *plan = planner->plan;

	if (!plan->target_of_site[site])
		plan->target_of_site[site] =
			targets_add(planner->arena, &plan->targets, planner->manifest, site);
	return plan->target_of_site[site];
}

/* One that another probe names stays, and only the wildcard's handler is lost. */
static void leave_out(struct planner *planner, struct misfit misfit)
{
	const struct manifest_choice *leaf = misfit.match;

	while (leaf->handler < 0)
		leaf = leaf->points.items[0];

	struct probe_target *target = target_for(planner, leaf->handler);

	if (target->is_matched)
		target->lack = misfit.cause;
	else
		PUSH(planner->arena, planner->plan->notices,
		     arena_printf(planner->arena, "warning: %s leaves out %s: %s", leaf->text,
				  target->first->name, misfit.cause->cause));
}

static void survey(struct planner *planner, struct probe_target *target)
{
	struct error ignored;

	if (target->first->kind == SITE_KERNEL_FUNCTION)
		target_survey(target, planner->arena, &planner->kernel, planner->manifest,
			      planner->plan->layouts);
	else if (target->first->kind == SITE_KERNEL_STATEMENT)
		target_survey_statement(target, planner->arena, &planner->kernel);
	else if (is_sampling(target->first))
		counter_describe(&planner->kernel, target->first, &target->counter, &ignored);
	else if (target->first->kind == SITE_RUNNING_MARK ||
		 target->first->kind == SITE_RUNNING_FUNCTION)
		target->places = ways_places(planner->ways, target->first, &ignored);
}

/* A report tells of the losses that were planned, so a hook with one cannot be dropped later. */
static void note_needs(struct planner *planner, const struct manifest_hook *hook,
		       const struct manifest_choice *choice)
{
	if (choice->is_optional && !hook->loss[0] && !hook->stage[0])
		return;
	EACH (point, choice->points)
		note_needs(planner, hook, point);
	if (choice->handler >= 0 && planner->plan->handler_is_enabled[choice->handler]) {
		struct probe_target *target = target_for(planner, choice->handler);

		target->is_needed = !target->is_matched;
	}
}

static void plan_targets(struct planner *planner)
{
	struct plan *plan = planner->plan;

	for (size_t i = 0; i < planner->manifest->handlers.count; i++)
		if (plan->handler_is_enabled[i])
			target_for(planner, (int64_t)i);
	EACH (unit, planner->manifest->units)
		EACH (hook, unit->hooks)
			note_needs(planner, hook, hook->choice);
	EACH (misfit, planner->misfits)
		leave_out(planner, misfit);
	EACH (target, plan->targets)
		if (!target->lack)
			survey(planner, target);
}

/* While the kernel's types and symbols are at hand. A survey fails only if it needs one that lacks.
 */
static void answer_for_surveys(struct planner *planner)
{
	const struct manifest *manifest = planner->manifest;
	struct plan *plan = planner->plan;
	bool has_survey = false;
	struct error ignored;

	EACH (pipeline, manifest->pipelines)
		EACH (each, pipeline->surveys)
			has_survey |= !each->owner[0] && plan->unit_runs[pipeline->unit];
	EACH (layout, manifest->layouts)
		plan->layout_is_known[layout_index] =
			has_survey && layout->kind != LAYOUT_PARAMETER &&
			layout->kind != LAYOUT_RETURN &&
			layout_resolve(&planner->kernel, manifest, layout,
				       &plan->layouts[layout_index], &ignored);
}

static void tell_of_supplied_btf(struct planner *planner)
{
	name_list modules = kernel_trusted_modules(planner->kernel.types);

	if (modules.count)
		PUSH(planner->arena, planner->plan->notices,
		     arena_printf(
			     planner->arena,
			     "trusting %s for the types of %s: it must be of the very build that is loaded",
			     supply_title(planner->plan->supply),
			     join_names(planner->arena, modules, ", ", " and ")));
}

/* A kernel that shuffles its structs has them within an anonymous one, which a skim misses. */
static bool find_task_members(struct planner *planner, struct wanted_member *members)
{
	struct kernel_member member;
	struct kernel_type task;

	if (skim_offsets(RUNNING_BTF_DIRECTORY "/vmlinux", "task_struct", members))
		return true;
	if (!kernel_find_struct(planner->kernel.types, KERNEL_PROPER, "task_struct", &task))
		return false;
	for (; members->name; members++) {
		if (!kernel_find_member(task, members->name, &member))
			return false;
		members->offset = member.bit_offset / 8;
	}
	return true;
}

static void plan_family(struct planner *planner)
{
	struct wanted_member members[] = { { .name = "real_parent" }, { .name = "tgid" }, { 0 } };
	struct plan *plan = planner->plan;
	bool probes_program = false;

	EACH (target, plan->targets)
		probes_program |= is_breakpoint(target->first);
	if (!probes_program)
		return;
	if (!find_task_members(planner, members)) {
		PUSH(planner->arena, plan->notices,
		     "warning: this kernel has no BTF, so the command's children are not probed");
		return;
	}
	plan->config.follows_family = true;
	plan->config.task_parent_offset = members[0].offset;
	plan->config.task_tgid_offset = members[1].offset;
}

struct planner *planner_new(struct arena *arena, const struct manifest *manifest,
			    const struct load_settings *settings)
{
	struct plan *plan = NEW(
		arena, struct plan, arena,
		.layouts = arena_alloc(arena, manifest->layouts.count * sizeof(struct ntap_layout)),
		.layout_is_known = arena_alloc(arena, manifest->layouts.count),
		.supply = choose_supply(arena, manifest, settings->supply),
		.handler_is_enabled = arena_alloc(arena, manifest->handlers.count),
		.target_of_site =
			arena_alloc(arena, manifest->sites.count * sizeof(struct probe_target *)),
		.site_needs_every_hit = arena_alloc(arena, manifest->sites.count),
		.marks = mark_finder_new(arena, settings),
		.unit_runs = arena_alloc(arena, manifest->units.count));

	return NEW(arena, struct planner, arena, manifest,
		   .ways = ways_new(arena, manifest, settings, plan->marks),
		   .kernel = { arena_new(), .types = kernel_types_of_running(plan->supply) },
		   .plan = plan);
}

void planner_free(struct planner *planner)
{
	kernel_types_free(planner->kernel.types);
	arena_free(planner->kernel.arena);
}

struct running_kernel *planner_kernel(struct planner *planner)
{
	return &planner->kernel;
}

struct probe_target *planner_target(struct planner *planner, int64_t handler)
{
	const struct manifest *manifest = planner->manifest;
	target_list own = { 0 };
	struct probe_target *target = targets_add(planner->arena, &own, manifest,
						  manifest->handlers.items[handler]->site);

	survey(planner, target);
	return target;
}

struct plan *plan_make(struct arena *arena, const struct manifest *manifest,
		       const struct load_settings *settings, struct error *error)
{
	struct planner *planner = planner_new(arena, manifest, settings);
	bool has_chosen_process = settings->workload.pid && !settings->workload.command;
	bool has_types = !supply_has_kernel(planner->plan->supply) ||
			 kernel_has_btf(planner->kernel.types, KERNEL_PROPER, error);
	struct plan *plan =
		has_types && plan_units(planner, has_chosen_process, error) ? planner->plan : NULL;

	if (plan) {
		plan_targets(planner);
		answer_for_surveys(planner);
		tell_of_supplied_btf(planner);
		ways_finish(planner->ways, plan);
		account_for_found_programs(plan, manifest, settings);
	}
	if (!plan && has_types)
		ways_advise(planner->ways, error);
	if (plan && manifest->layouts.count && !IS_ARM) /* whose interpreter cannot make them */
		plan->direct_reads = direct_reads_find(planner->kernel.types);
	if (plan && settings->workload.command)
		plan_family(planner);
	planner_free(planner);
	return plan;
}
