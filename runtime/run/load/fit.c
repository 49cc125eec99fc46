/* Whether a probe point fits this machine, and if not, what is in the way. */
#include "runtime/base/file.h"
#include "runtime/run/load/attach.h"
#include "runtime/run/load/counters.h"
#include "runtime/run/load/layout.h"
#include "runtime/run/load/planner.h"
#include "runtime/system/kernel/builds.h"

#define OTHER_KERNEL_HELP                                                                          \
	"the script or its tapset does not fit this kernel; give the probe an alternative "        \
	"(a!, b), or make it optional (a?)"

static bool check_kernel_btf(struct planner *planner, struct error *error)
{
	if (kernel_has_btf(planner->kernel.types, KERNEL_PROPER, error))
		return true;
	if (supply_has_kernel(planner->plan->supply))
		return false;
	fail(error, "this kernel has no BTF, which kernel probes need (%s)", error->cause);
	return with_help(error, "give --btf its vmlinux with debug information, or use a kernel "
				"built with CONFIG_DEBUG_INFO_BTF=y; in a container, mount /sys");
}

static void explain_missing_btf(struct planner *planner, const char *module, struct error *error)
{
	bool has_supply = planner->plan->supply != NULL;
	struct error why;

	kernel_has_btf(planner->kernel.types, module, &why);
	fail(error, "module %s has no BTF%s%s", module, has_supply ? ", and " : "",
	     has_supply ? why.cause : "");
	with_help(error, "%s",
		  why.help[0] ? why.help
			      : "give --btf a folder that has the module's .ko file with debug "
				"information, or BTF that pahole has made from that");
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
static bool is_in_running_file(struct planner *planner, const struct manifest_site *site,
			       struct obstacle *obstacle)
{
	struct error error = { 0 };

	if (ways_places(planner->ways, site, &error).count)
		return true;
	if (!obstacle->error.cause[0])
		obstacle->error = error;
	else if (!strstr(obstacle->error.cause, error.cause))
		fail(&obstacle->error, "%s, and %s", error.cause,
		     arena_strdup(planner->arena, obstacle->error.cause));
	return false;
}

/* Where no ring is read, the lack of another way is more to the point. */
static bool is_in_ring(struct planner *planner, const struct manifest_site *site,
		       struct obstacle *obstacle)
{
	struct error error = { 0 };

	if (ways_have_record(planner->ways, site, &error))
		return true;
	if (!obstacle->error.cause[0] || ways_read_rings(planner->ways))
		obstacle->error = error;
	return false;
}

/* In another build its offset would be amid other code, and its variables elsewhere. */
static bool statement_exists(struct planner *planner, const struct manifest_site *site,
			     struct obstacle *obstacle)
{
	const char *running = running_build_id(planner->arena, site->owner);
	struct error error = { 0 };

	if (running[0] && same(running, site->build_id)) {
		if (kernel_has_kprobes())
			return true;
		fail(&error, "cannot probe within %s: " NO_KPROBES, site->name);
	} else {
		fail(&error,
		     "the place in %s is that of another build of %s: its build-id is %s, and %s is running",
		     site->name, site->owner, site->build_id,
		     running[0] ? running : "one without any");
		with_help(&error,
			  "compile the script with the debug package of the very kernel that runs");
	}
	blame(planner, site->owner, &error, obstacle);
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
	if (site->kind == SITE_COUNTER)
		return counter_exists(&planner->kernel, site, &obstacle->error);
	if (site->kind == SITE_KERNEL_STATEMENT)
		return statement_exists(planner, site, obstacle);
	if (site->kind == SITE_RUNNING_MARK || site->kind == SITE_RUNNING_FUNCTION)
		return is_in_running_file(planner, site, obstacle);
	if (site->kind == SITE_RING)
		return is_in_ring(planner, site, obstacle);
	if (site->kind == SITE_USER_FUNCTION)
		return ways_allow_function(planner->ways, site, &obstacle->error);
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

static bool reads_parameters(const struct manifest *manifest,
			     const struct manifest_handler *handler)
{
	EACH (index, handler->layouts)
		if (manifest->layouts.items[index]->kind == LAYOUT_PARAMETER ||
		    manifest->layouts.items[index]->kind == LAYOUT_RETURN)
			return true;
	return false;
}

/* BTF may know a function that has no code of its own. That is as good as absent. */
static bool code_fits(struct planner *planner, const struct manifest_handler *handler,
		      struct obstacle *obstacle)
{
	const struct manifest_site *site = planner->manifest->sites.items[handler->site];
	const char *objection =
		site->kind == SITE_KERNEL_FUNCTION
			? code_objection(planner->arena, &planner->kernel, site,
					 reads_parameters(planner->manifest, handler))
			: NULL;
	struct error error = { 0 };

	if (!objection)
		return true;
	fail(&error, "cannot probe %s in %s: %s", site->name, site->owner, objection);
	blame(planner, site->owner, &error, obstacle);
	return false;
}

static bool helpers_fit(struct planner *planner, const struct manifest_handler *handler,
			struct obstacle *obstacle)
{
	struct error error = { 0 };

	if (!handler->needs_own_btf ||
	    !kernel_btf_is_supplied(planner->kernel.types, KERNEL_PROPER))
		return true;
	fail(&error, "syscall_nr() needs a kernel that has BTF of its own");
	with_help(&error, "a probe on a system call has $syscall_nr");
	blame(planner, KERNEL_PROPER, &error, obstacle);
	return false;
}

static bool handler_fits(struct planner *planner, const struct manifest_handler *handler,
			 struct obstacle *obstacle)
{
	const struct manifest *manifest = planner->manifest;
	bool fits = site_exists(planner, manifest->sites.items[handler->site], obstacle) &&
		    code_fits(planner, handler, obstacle) &&
		    helpers_fit(planner, handler, obstacle);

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

/* A wildcard does with as many of its matches as fit. */
static void choose_match(struct planner *planner, const struct manifest_choice *match,
			 number_list *chosen, struct obstacle *obstacle)
{
	struct obstacle own = { .unloaded = obstacle->unloaded };

	if (choose_handlers(planner, match, chosen, &own))
		return;
	obstacle->unloaded = own.unloaded;
	if (!obstacle->error.cause[0])
		obstacle->error = own.error;
	if (!own.error.cause[0])
		fail(&own.error, "its module is not loaded");
	PUSH(planner->arena, planner->misfits,
	     ((struct misfit){ match, arena_copy(planner->arena, &own.error, sizeof(own.error)) }));
}

bool choose_handlers(struct planner *planner, const struct manifest_choice *choice,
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
		} else if (choose_handlers(planner, point, chosen,
					   is_needed ? obstacle : &passed_over)) {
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

void explain_obstacle(struct planner *planner, const struct obstacle *obstacle, struct error *error)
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
	bool fits = choose_handlers(planner, choice, chosen, &obstacle);

	explain_obstacle(planner, &obstacle, why);
	return fits;
}
