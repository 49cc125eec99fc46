#include "runtime/load/plan.h"

#include "runtime/base/file.h"
#include "runtime/load/alike.h"
#include "runtime/load/build_id.h"
#include "runtime/load/found.h"
#include "runtime/load/layout.h"

/* Why something cannot run here. Unloaded modules are gathered, to be named all at once. */
struct obstacle {
	struct error error;
	name_list unloaded;
};

/* A match of a wildcard that does not fit this kernel. */
struct misfit {
	const struct manifest_choice *match;
	const struct error *cause;
};

struct planner {
	struct arena *arena;
	const struct manifest *manifest;
	struct running_kernel kernel;
	const char *btf_folder;
	struct mark_finder *marks;
	struct plan *plan;
	LIST(struct misfit) misfits;
};

#define OTHER_KERNEL_HELP                                                                          \
	"the script or its tapset does not fit this kernel; give the probe an alternative "        \
	"(a!, b), or make it optional (a?)"

static bool check_kernel_btf(struct planner *planner, struct error *error)
{
	if (kernel_has_btf(planner->kernel.types, KERNEL_PROPER, error))
		return true;
	fail(error, "this kernel has no BTF, which kernel probes need (%s)", error->cause);
	return with_help(error, "use a kernel built with CONFIG_DEBUG_INFO_BTF=y, as Debian's are "
				"from 11 on; in a container, mount /sys");
}

static void explain_missing_btf(struct planner *planner, const char *module, struct error *error)
{
	struct error why;

	kernel_has_btf(planner->kernel.types, module, &why);
	fail(error, "module %s has no BTF%s%s", module, planner->btf_folder ? ", and " : "",
	     planner->btf_folder ? why.cause : "");
	with_help(
		error,
		"make it with 'pahole --btf_encode_detached=DIR/MODULE MODULE.ko', and give --btf DIR; "
		"or use a module built with CONFIG_DEBUG_INFO_BTF_MODULES=y");
}

/* A module that is absent is the real cause of whatever was not found in it. */
static void blame(struct planner *planner, const char *module, const struct error *error,
		  struct obstacle *obstacle)
{
	struct error cause = *error;

	if (!cause.help[0])
		with_help(&cause, OTHER_KERNEL_HELP);
	if (check_kernel_btf(planner, &cause) &&
	    !kernel_has_btf(planner->kernel.types, module, NULL)) {
		if (!file_exists(arena_printf(planner->arena, "/sys/module/%s", module))) {
			EACH (known, obstacle->unloaded)
				if (same(known, module))
					return;
			PUSH(planner->arena, obstacle->unloaded, module);
			return;
		}
		if (file_exists(arena_printf(planner->arena, "/sys/module/%s/initstate", module))) {
			explain_missing_btf(planner, module, &cause);
		}
	}
	if (!obstacle->error.cause[0])
		obstacle->error = cause;
}

/* BTF omits most functions that exist only as f.isra.0, but a kprobe can still see their calls. */
static bool is_reshaped(struct planner *planner, const struct manifest_site *site)
{
	struct error ignored;
	const struct kallsyms *symbols = running_symbols(&planner->kernel, &ignored);

	for (const struct kallsym *each = symbols ? kallsyms_named(symbols, site->name) : NULL;
	     each; each = each->next)
		if (each->is_code && same(each->module, site->owner) &&
		    strstr(each->name, ".isra") && !strstr(each->name, ".part") &&
		    !strstr(each->name, ".cold"))
			return true;
	return false;
}

/* What the compiler said of an alternative, which is known by now, is the other half of the story.
 */
static bool mark_exists(struct planner *planner, const struct manifest_site *site,
			struct obstacle *obstacle)
{
	struct error error = { 0 };

	if (mark_finder_find(planner->marks, site, &error).count)
		return true;
	if (!obstacle->error.cause[0])
		obstacle->error = error;
	else if (!strstr(obstacle->error.cause, error.cause))
		fail(&obstacle->error, "%s, and %s", error.cause,
		     arena_strdup(planner->arena, obstacle->error.cause));
	return false;
}

static bool site_exists(struct planner *planner, const struct manifest_site *site,
			struct obstacle *obstacle)
{
	bool is_tracepoint = site->kind == SITE_TRACEPOINT;
	struct kernel_signature signature;
	struct error error;

	if (site->kind == SITE_PROFILE)
		return true;
	if (site->kind == SITE_RUNNING_MARK)
		return mark_exists(planner, site, obstacle);
	if (site->kind == SITE_USER_FUNCTION)
		return check_build_id(site->owner, site->build_id, &obstacle->error);
	if (kernel_find_signature(planner->kernel.types, site->owner, site->name, is_tracepoint,
				  &signature))
		return true;
	if (kernel_borrow_signature(planner->kernel.types, site->owner, site->name, is_tracepoint,
				    &signature) &&
	    kallsyms_has_function(running_symbols(&planner->kernel, &error), site->owner,
				  site->name))
		return true;
	if (!is_tracepoint && is_reshaped(planner, site))
		return true;
	if (is_tracepoint)
		fail(&error, "the hook is missing: %s has no tracepoint %s", site->owner,
		     site->name);
	else
		fail(&error, "the hook is missing: %s has no function %s, or it was inlined",
		     site->owner, site->name);
	blame(planner, site->owner, &error, obstacle);
	return false;
}

static bool handler_fits(struct planner *planner, const struct manifest_handler *handler,
			 struct obstacle *obstacle)
{
	const struct manifest *manifest = planner->manifest;
	bool fits = site_exists(planner, manifest->sites.items[handler->site], obstacle);

	EACH (index, handler->layouts) {
		const struct manifest_layout *layout = manifest->layouts.items[index];
		struct error error;

		if (!layout_resolve(&planner->kernel, manifest, layout,
				    &planner->plan->layouts[index], &error)) {
			blame(planner, layout->module, &error, obstacle);
			fits = false;
		}
	}
	return fits;
}

bool is_match_of(const struct manifest *manifest, const struct manifest_choice *point,
		 const struct manifest_choice *list)
{
	if (!same(point->text, list->text))
		return false;
	if (point->handler >= 0)
		return manifest->sites.items[manifest->handlers.items[point->handler]->site]
			->is_matched;
	return point->points.count && is_match_of(manifest, point->points.items[0], point);
}

static bool choose(struct planner *planner, const struct manifest_choice *choice,
		   number_list *chosen, struct obstacle *obstacle);

/* A wildcard does with as many of its matches as fit. */
static void choose_match(struct planner *planner, const struct manifest_choice *match,
			 number_list *chosen, struct obstacle *obstacle)
{
	struct obstacle own = { .unloaded = obstacle->unloaded };

	if (choose(planner, match, chosen, &own))
		return;
	obstacle->unloaded = own.unloaded;
	if (!obstacle->error.cause[0])
		obstacle->error = own.error;
	if (!own.error.cause[0])
		fail(&own.error, "its module is not loaded");
	PUSH(planner->arena, planner->misfits,
	     ((struct misfit){ match, arena_copy(planner->arena, &own.error, sizeof(own.error)) }));
}

/* Adds the handlers that the choice comes to here, and returns whether there are any. */
static bool choose(struct planner *planner, const struct manifest_choice *choice,
		   number_list *chosen, struct obstacle *obstacle)
{
	if (choice->handler >= 0) {
		if (!handler_fits(planner, planner->manifest->handlers.items[choice->handler],
				  obstacle))
			return false;
		PUSH(planner->arena, *chosen, choice->handler);
		return true;
	}

	struct obstacle passed_over = { 0 };
	size_t before = chosen->count, misfits_before = planner->misfits.count;

	EACH (point, choice->points) {
		bool is_needed = !point->is_optional && !point->is_sufficient;

		if (is_match_of(planner->manifest, point, choice)) {
			choose_match(planner, point, chosen, &passed_over);
		} else if (choose(planner, point, chosen, is_needed ? obstacle : &passed_over)) {
			if (point->is_sufficient)
				break;
		} else if (is_needed) {
			chosen->count = before;
			planner->misfits.count = misfits_before;
			return false;
		}
	}
	if (chosen->count > before)
		return true;
	planner->misfits.count = misfits_before;
	EACH (module, passed_over.unloaded)
		blame(planner, module, &passed_over.error, obstacle);
	if (choice->absence[0])
		fail(&passed_over.error, "%s", choice->absence);
	if (!obstacle->error.cause[0])
		obstacle->error = passed_over.error;
	return false;
}

static void explain(struct planner *planner, const struct obstacle *obstacle, struct error *error)
{
	name_list modules = obstacle->unloaded;

	*error = obstacle->error;
	if (!modules.count)
		return;
	fail(error, modules.count == 1 ? "module %s is not loaded" : "modules %s are not loaded",
	     join_names(planner->arena, modules, ", ", " and "));
	with_help(error, "modprobe -a %s", join_names(planner->arena, modules, " ", " "));
}

bool planner_choose(struct planner *planner, const struct manifest_choice *choice,
		    number_list *chosen, struct error *why)
{
	struct obstacle obstacle = { 0 };
	bool fits = choose(planner, choice, chosen, &obstacle);

	explain(planner, &obstacle, why);
	return fits;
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

		if (choose(planner, hook->choice, chosen, may_lack ? &lack : obstacle))
			continue;
		fits = fits && may_lack;
		explain(planner, &lack, &why);
		if (may_lack && hook->stage[0])
			add_alike(arena, &stages, hook->stage, &why);
		else if (may_lack && hook->loss[0])
			PUSH(arena, *losses,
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

	EACH (helper, unit->helpers)
		fits &= choose_unit(planner, manifest->units.items[helper], &chosen, &losses,
				    &obstacle);
	if (!fits) {
		planner->misfits.count = misfits_before;
		if (obstacle.unloaded.count)
			PUSH(planner->arena, plan->awaiting_modules,
			     ((struct awaiting_unit){ unit->name, obstacle.unloaded }));
		explain(planner, &obstacle, error);
		return unit->help[0] && with_help(error, "%s", unit->help);
	}
	plan->unit_runs[index] = true;
	EACH (handler, chosen)
		plan->handler_is_enabled[handler] = true;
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
		struct error why = { 0 };

		if (unit->role == UNIT_HELPER)
			continue;
		if (plan_unit(planner, unit_index, &why)) {
			any_runs = true;
			any_with_help_runs |= unit->help[0] != '\0';
			continue;
		}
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
	else if (target->first->kind == SITE_RUNNING_MARK)
		target->places = mark_finder_find(planner->marks, target->first, &ignored);
}

static void plan_targets(struct planner *planner)
{
	struct plan *plan = planner->plan;

	for (size_t i = 0; i < planner->manifest->handlers.count; i++)
		if (plan->handler_is_enabled[i])
			target_for(planner, (int64_t)i);
	EACH (misfit, planner->misfits)
		leave_out(planner, misfit);
	EACH (target, plan->targets)
		if (!target->lack)
			survey(planner, target);
}

static void tell_of_supplied_btf(struct planner *planner)
{
	name_list modules = kernel_supplied_modules(planner->kernel.types);

	if (modules.count)
		PUSH(planner->arena, planner->plan->notices,
		     arena_printf(
			     planner->arena,
			     "trusting %s for the types of %s: it must be of the very build that is loaded",
			     planner->btf_folder,
			     join_names(planner->arena, modules, ", ", " and ")));
}

static void plan_family(struct planner *planner)
{
	struct plan *plan = planner->plan;
	struct kernel_member parent, tgid;
	struct kernel_type task;
	bool probes_program = false;

	EACH (target, plan->targets)
		probes_program |= is_in_program(target->first);
	if (!probes_program)
		return;
	if (!kernel_find_struct(planner->kernel.types, KERNEL_PROPER, "task_struct", &task) ||
	    !kernel_find_member(task, "real_parent", &parent) ||
	    !kernel_find_member(task, "tgid", &tgid)) {
		PUSH(planner->arena, plan->notices,
		     "warning: this kernel has no BTF, so the command's children are not probed");
		return;
	}
	plan->config.follows_family = true;
	plan->config.task_parent_offset = parent.bit_offset / 8;
	plan->config.task_tgid_offset = tgid.bit_offset / 8;
}

struct planner *planner_new(struct arena *arena, const struct manifest *manifest,
			    const struct run_options *options)
{
	struct plan *plan = NEW(
		arena, struct plan, arena,
		.layouts = arena_alloc(arena, manifest->layouts.count * sizeof(struct ntap_layout)),
		.handler_is_enabled = arena_alloc(arena, manifest->handlers.count),
		.target_of_site =
			arena_alloc(arena, manifest->sites.count * sizeof(struct probe_target *)),
		.unit_runs = arena_alloc(arena, manifest->units.count));
	struct kernel_types *types = kernel_types_new(btf_open_in_directory, RUNNING_BTF_DIRECTORY);

	kernel_types_supply(types, options->btf_folder);
	return NEW(arena, struct planner, arena, manifest, .btf_folder = options->btf_folder,
		   .marks = mark_finder_new(arena, options),
		   .kernel = { arena_new(), .types = types }, .plan = plan);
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
		       const struct run_options *options, struct error *error)
{
	struct planner *planner = planner_new(arena, manifest, options);
	struct plan *plan = plan_units(planner, options->target_pid && !options->command, error)
				    ? planner->plan
				    : NULL;

	if (plan) {
		plan_targets(planner);
		tell_of_supplied_btf(planner);
		account_for_found_programs(plan, manifest, options);
	}
	if (plan && options->command)
		plan_family(planner);
	planner_free(planner);
	return plan;
}
