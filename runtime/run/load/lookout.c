#include "runtime/run/load/lookout.h"

#include "runtime/base/file.h"
#include "runtime/base/names.h"
#include "runtime/run/load/newcomers.h"
#include "runtime/run/load/planner.h"

struct watched_module {
	const char *name;
	uint64_t first_load, load; /* 0 while it is not there */
};

struct lookout {
	struct arena *arena;
	const struct manifest *manifest;
	const struct load_settings *settings;
	LIST(struct watched_module *) modules;
	struct newcomers *newcomers; /* NULL unless a program could start that has our marks */

	const struct plan *plan;
	const struct probes *probes;
	LIST(struct stat *) probed_files;
	bool trial_has_failed; /* perhaps for want of a program that is probed, but was not running
				*/
};

/* One that is still being loaded has its folder, but may not have its types yet. */
static uint64_t finished_load(struct arena *arena, const char *module)
{
	struct text state = { 0 };
	bool is_ready = !file_read(arena_printf(arena, "/sys/module/%s/initstate", module), 16,
				   &state, &(struct error){ 0 }) ||
			same(text_string(&state), "live\n");

	text_free(&state);
	return is_ready ? running_module_load(module) : 0;
}

static void watch_module(struct lookout *lookout, const char *name)
{
	if (!name[0] || same(name, KERNEL_PROPER))
		return;
	EACH (module, lookout->modules)
		if (same(module->name, name))
			return;

	uint64_t load = finished_load(lookout->arena, name);

	PUSH(lookout->arena, lookout->modules,
	     NEW(lookout->arena, struct watched_module, name, load, load));
}

struct lookout *lookout_new(const struct manifest *manifest, const struct load_settings *settings)
{
	struct arena *arena = arena_new();
	struct lookout *lookout = NEW(arena, struct lookout, arena, manifest, .settings = settings);
	name_list providers = { 0 }, symbols = { 0 };

	EACH (site, manifest->sites) {
		if (site->kind == SITE_TRACEPOINT || is_in_kernel_code(site))
			watch_module(lookout, site->owner);
		if (site->kind == SITE_RUNNING_MARK)
			add_name(arena, &providers, site->owner);
		if (site->kind == SITE_RUNNING_FUNCTION && !settings->is_unattended)
			add_name(arena, &symbols, site->owner);
	}
	EACH (layout, manifest->layouts)
		watch_module(lookout, layout->module);
	if (providers.count + symbols.count && !settings->workload.pid)
		lookout->newcomers = newcomers_new(providers, symbols);
	return lookout;
}

void lookout_free(struct lookout *lookout)
{
	if (!lookout)
		return;
	newcomers_free(lookout->newcomers);
	arena_free(lookout->arena);
}

static bool has_running_site(const struct manifest *manifest, const struct manifest_choice *choice)
{
	EACH (point, choice->points)
		if (has_running_site(manifest, point))
			return true;
	if (choice->handler < 0)
		return false;

	enum site_kind kind =
		manifest->sites.items[manifest->handlers.items[choice->handler]->site]->kind;

	return kind == SITE_RUNNING_MARK || kind == SITE_RUNNING_FUNCTION;
}

static bool awaits_program(const struct lookout *lookout, const struct manifest_unit *unit)
{
	EACH (hook, unit->hooks)
		if (lookout->newcomers && has_running_site(lookout->manifest, hook->choice))
			return true;
	return false;
}

bool lookout_has_hope(const struct lookout *lookout)
{
	struct arena *arena = arena_new();
	struct planner *planner = planner_new(arena, lookout->manifest, lookout->settings);
	bool any_may_come = false, is_doomed = false;

	EACH (unit, lookout->manifest->units) {
		size_t awaiting = planner->plan->awaiting_modules.count;

		if (unit->role == UNIT_HELPER)
			continue;

		bool may_come = plan_unit(planner, unit_index, &(struct error){ 0 }) ||
				planner->plan->awaiting_modules.count > awaiting ||
				awaits_program(lookout, unit);

		any_may_come |= may_come;
		is_doomed |= !may_come && unit->role == UNIT_REQUIRED;
	}
	planner_free(planner);
	arena_free(arena);
	return any_may_come && !is_doomed;
}

static bool is_probed(const struct lookout *lookout, const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return false;
	EACH (file, lookout->probed_files)
		if (same_file(file, &status))
			return true;
	return false;
}

void lookout_follow(struct lookout *lookout, const struct plan *plan, const struct probes *probes)
{
	struct arena *arena = lookout->arena;
	struct stat status;

	lookout->plan = plan;
	lookout->probes = probes;
	EACH (target, plan->targets)
		EACH (place, target->places)
			if (!is_probed(lookout, place->path) && stat(place->path, &status) == 0)
				PUSH(arena, lookout->probed_files,
				     arena_copy(arena, &status, sizeof(status)));
}

static bool has_new_module(struct lookout *lookout, struct arena *arena)
{
	bool has_new = false;

	EACH (module, lookout->modules) {
		uint64_t load = finished_load(arena, module->name);

		has_new |= load && load != module->load;
		module->load = load;
	}
	return has_new;
}

static name_list modules_gained(const struct lookout *lookout, struct arena *arena)
{
	name_list names = { 0 };

	EACH (module, lookout->modules)
		if (module->load && module->load != module->first_load)
			PUSH(arena, names, module->name);
	return names;
}

static bool has_new_program(struct lookout *lookout, struct arena *arena)
{
	name_list paths = newcomers_look(lookout->newcomers, arena);

	EACH (path, paths)
		if (lookout->trial_has_failed || !is_probed(lookout, path))
			return true;
	return false;
}

static name_list programs_gained(const struct lookout *lookout, const struct plan *trial)
{
	name_list titles = { 0 };

	EACH (target, trial->targets)
		EACH (place, target->places)
			if (!is_probed(lookout, place->path))
				add_name(trial->arena, &titles, place->title);
	return titles;
}

/* A kprobe does not hold its module, and sees nothing of the next load. */
static bool gains_probes(const struct lookout *lookout, const struct plan *trial)
{
	if (!lookout->plan)
		return true;
	for (size_t i = 0; i < lookout->manifest->handlers.count; i++)
		if (trial->handler_is_enabled[i] && !lookout->plan->handler_is_enabled[i])
			return true;
	for (size_t i = 0; i < lookout->probes->count; i++) {
		const struct probe *probe = &lookout->probes->each[i];

		if (probe_is_orphaned(probe) && running_module_load(probe->site->owner))
			return true;
	}
	return false;
}

const char *lookout_look(struct lookout *lookout, struct arena *arena)
{
	bool has_module = has_new_module(lookout, arena);

	if (!has_new_program(lookout, arena) && !has_module)
		return NULL;

	const struct plan *trial =
		plan_make(arena, lookout->manifest, lookout->settings, &(struct error){ 0 });

	lookout->trial_has_failed = !trial;
	if (!trial)
		return NULL;

	name_list news = programs_gained(lookout, trial), modules = modules_gained(lookout, arena);

	if (modules.count && gains_probes(lookout, trial))
		PUSH(arena, news,
		     arena_printf(arena, "module%s %s", modules.count > 1 ? "s" : "",
				  join_names(arena, modules, ", ", " and ")));
	return news.count ? join_names(arena, news, ", ", " and ") : NULL;
}
