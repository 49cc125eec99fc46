#include "runtime/run/load/ways.h"

#include "runtime/base/names.h"
#include "runtime/run/load/programs.h"

struct ways {
	struct arena *arena;
	const struct manifest *manifest;
	const struct load_settings *settings;
	struct mark_finder *marks;
	bool has_chosen;

	declared_file_list declared;
	bool *is_rival;		     /* for each site: a ring could take its place */
	name_list marked, probeable; /* the routes of the files that have such sites */
	name_list spared;	     /* those of the latter that rings do stand in for */
	ring_file_list read;
};

struct ways *ways_new(struct arena *arena, const struct manifest *manifest,
		      const struct load_settings *settings, struct mark_finder *marks)
{
	return NEW(arena, struct ways, arena, manifest, settings, marks,
		   .is_rival = arena_alloc(arena, manifest->sites.count));
}

static bool has_file(name_list routes, const char *route)
{
	EACH (known, routes)
		if (are_one_program(known, route))
			return true;
	return false;
}

/* What could be chosen */

static void add_sites(const struct ways *ways, const struct manifest_choice *choice,
		      number_list *sites)
{
	EACH (point, choice->points)
		add_sites(ways, point, sites);
	if (choice->handler >= 0)
		PUSH(ways->arena, *sites, ways->manifest->handlers.items[choice->handler]->site);
}

static void find_rivals(struct ways *ways, const struct manifest_unit *unit)
{
	const struct manifest *manifest = ways->manifest;
	number_list sites = { 0 };
	bool has_ring = false;

	EACH (hook, unit->hooks)
		add_sites(ways, hook->choice, &sites);
	EACH (site, sites)
		has_ring |= manifest->sites.items[site]->kind == SITE_RING;
	EACH (helper, unit->helpers)
		EACH (hook, manifest->units.items[helper]->hooks)
			add_sites(ways, hook->choice, &sites);
	EACH (site, sites)
		ways->is_rival[site] |= has_ring && is_breakpoint(manifest->sites.items[site]) &&
					(manifest->sites.items[site]->kind != SITE_USER_FUNCTION ||
					 manifest->sites.items[site]->is_found);
}

static place_list declared_places(const struct ways *ways, const struct manifest_site *site)
{
	place_list places = { 0 };

	EACH (file, ways->declared)
		EACH (place, file->places)
			if (same(file->program->symbol, site->owner) &&
			    same(place->mark->name, site->name))
				PUSH(ways->arena, places, place);
	return places;
}

static name_list routes_of(const struct ways *ways, const struct manifest_site *site)
{
	if (site->kind == SITE_USER_FUNCTION)
		return programs_routes(mark_finder_programs(ways->marks), site);

	place_list places = site->kind == SITE_RUNNING_MARK
				    ? mark_finder_find(ways->marks, site, &(struct error){ 0 })
				    : declared_places(ways, site);
	name_list routes = { 0 };

	EACH (place, places)
		PUSH(ways->arena, routes, place->path);
	return routes;
}

static void add_routes(const struct ways *ways, const struct manifest_site *site, name_list *all)
{
	name_list routes = routes_of(ways, site);

	EACH (route, routes)
		add_name(ways->arena, all, route);
}

static bool has_record_of(const struct manifest *manifest, const struct ring_file *rings,
			  const struct manifest_choice *choice)
{
	EACH (point, choice->points)
		if (has_record_of(manifest, rings, point))
			return true;
	if (choice->handler < 0)
		return false;

	const struct manifest_site *site =
		manifest->sites.items[manifest->handlers.items[choice->handler]->site];

	return site->kind == SITE_RING && ring_file_has_type(rings, site->owner, site->name);
}

bool rings_serve_script(const struct manifest *manifest, const struct ring_file *rings)
{
	EACH (unit, manifest->units) {
		bool has_some = false, has_required = unit->role != UNIT_HELPER;

		EACH (hook, unit->hooks) {
			bool has = has_record_of(manifest, rings, hook->choice);

			has_some |= has;
			has_required &= has || hook->choice->is_optional;
		}
		if (has_some && has_required)
			return true;
	}
	return false;
}

/* Choosing */

static bool is_read(const struct ways *ways, pid_t pid)
{
	EACH (file, ways->read)
		if (file->pid == pid)
			return true;
	return false;
}

static bool has_unread_process(const struct ways *ways, const struct running_file *file)
{
	running_list users =
		user_mappings_named(ways->arena, file->own_name, ways->settings->workload.pid);

	EACH (user, users)
		if (!is_read(ways, user->pid) && are_one_program(user->route, file->route))
			return true;
	return false;
}

static bool must_yield(const struct ways *ways, const struct ring_file *rings)
{
	running_list files = user_running_files(ways->arena, NULL, rings->pid);

	EACH (file, files)
		if (has_file(ways->marked, file->route) ||
		    (has_file(ways->probeable, file->route) &&
		     (rings->yields || has_unread_process(ways, file))))
			return true;
	return false;
}

/* One process that yields may bring breakpoints to a library of another, so this repeats. */
static void drop_those_that_yield(struct ways *ways)
{
	for (size_t before = 0; before != ways->read.count;) {
		ring_file_list kept = { 0 };

		before = ways->read.count;
		EACH (rings, ways->read)
			if (!must_yield(ways, rings))
				PUSH(ways->arena, kept, rings);
		ways->read = kept;
	}
}

static void spare_files(struct ways *ways, pid_t pid)
{
	running_list files = user_running_files(ways->arena, NULL, pid);

	EACH (file, files)
		if (has_file(ways->probeable, file->route))
			PUSH(ways->arena, ways->spared, file->route);
}

/* Such breakpoints can halve what a busy program does, and nobody has asked for this one. */
static void leave_alone(struct declared_file *file)
{
	file->releases = NULL;
	file->places.count = 0;
	fail(&file->why_not,
	     "%s would need breakpoints for every flight, which a run that is left on sets only with -x or --attach uprobe",
	     file->title);
}

static void choose(struct ways *ways)
{
	const struct manifest *manifest = ways->manifest;

	if (ways->has_chosen)
		return;
	ways->has_chosen = true;
	ways->declared = find_declared_files(ways->arena, manifest,
					     programs_processes(mark_finder_programs(ways->marks)));
	EACH (file, ways->declared)
		if (file->releases && ways->settings->is_unattended)
			leave_alone(file);
	EACH (unit, manifest->units)
		find_rivals(ways, unit);
	EACH (rings, ways->settings->ring_files)
		if (rings_serve_script(manifest, rings))
			PUSH(ways->arena, ways->read, rings);
	if (ways->settings->way == WAY_RING || !ways->settings->ring_files.count)
		return;
	EACH (site, manifest->sites)
		if (ways->is_rival[site_index])
			add_routes(ways, site,
				   site->kind == SITE_RUNNING_MARK ? &ways->marked
								   : &ways->probeable);
	drop_those_that_yield(ways);
	EACH (rings, ways->read)
		spare_files(ways, rings->pid);
}

/* Answering */

static bool is_spared(const struct ways *ways, const struct manifest_site *site, const char *route)
{
	EACH (known, ways->manifest->sites)
		if (known == site && ways->is_rival[known_index])
			return ways->settings->way == WAY_RING ||
			       (route && has_file(ways->spared, route));
	return false;
}

static bool fail_spared(struct error *error)
{
	fail(error, "its program is read from its rings, which do not have that");
	return with_help(error, "--attach uprobe uses breakpoints instead");
}

static void explain_no_function(const struct ways *ways, const struct manifest_site *site,
				struct error *error)
{
	const struct manifest_program *program = program_with(ways->manifest, site->owner);

	fail(error, "no %sprogram has the symbol %s", program->unmarked[0] ? "unmarked " : "",
	     site->owner);
	EACH (file, ways->declared) {
		if (file->program != program)
			continue;
		if (file->releases)
			fail(error, "%s has no function '%s', or it was inlined or cloned",
			     file->title, site->name);
		else
			*error = file->why_not;
	}
}

place_list ways_places(struct ways *ways, const struct manifest_site *site, struct error *error)
{
	choose(ways);

	place_list all = site->kind == SITE_RUNNING_MARK
				 ? mark_finder_find(ways->marks, site, error)
				 : declared_places(ways, site);
	place_list kept = { 0 };

	if (!all.count && site->kind == SITE_RUNNING_FUNCTION)
		explain_no_function(ways, site, error);
	EACH (place, all)
		if (!is_spared(ways, site, place->path))
			PUSH(ways->arena, kept, place);
	if (all.count && !kept.count)
		fail_spared(error);
	return kept;
}

bool ways_allow_function(struct ways *ways, const struct manifest_site *site, struct error *error)
{
	if (!programs_check(mark_finder_programs(ways->marks), ways->manifest, site, error))
		return false;
	if (!site->is_found)
		return true;
	choose(ways);

	name_list routes = routes_of(ways, site);

	return !is_spared(ways, site, routes.count ? routes.items[0] : NULL) || fail_spared(error);
}

bool ways_have_record(struct ways *ways, const struct manifest_site *site, struct error *error)
{
	choose(ways);
	EACH (rings, ways->read)
		if (ring_file_has_type(rings, site->owner, site->name))
			return true;
	if (ways->settings->way == WAY_RING && !ways->read.count)
		return true; /* its program is yet to come */
	return fail(error, "no ring of %s has the record %s", site->owner, site->name);
}

bool ways_read_rings(struct ways *ways)
{
	choose(ways);
	return ways->read.count;
}

/* Telling */

static bool runs_one_of(struct arena *arena, pid_t pid, name_list routes)
{
	running_list files =
		routes.count ? user_running_files(arena, NULL, pid) : (running_list){ 0 };

	EACH (file, files)
		if (has_file(routes, file->route))
			return true;
	return false;
}

static name_list remarks_on_rings(struct ways *ways)
{
	name_list remarks = { 0 };

	EACH (rings, ways->settings->ring_files)
		EACH (remark, rings->remarks)
			if (!runs_one_of(ways->arena, rings->pid, ways->marked))
				PUSH(ways->arena, remarks,
				     arena_printf(ways->arena, "process %d: %s", rings->pid,
						  remark));
	return remarks;
}

static bool is_read_by_rings(struct ways *ways, const struct declared_file *file)
{
	return ways->settings->way == WAY_RING ||
	       (file->file->pid && is_read(ways, file->file->pid));
}

static void add_probed(struct ways *ways, const struct manifest_site *site, struct plan *plan)
{
	name_list routes = routes_of(ways, site);

	EACH (route, routes)
		if (!is_spared(ways, site, route))
			add_name(ways->arena, &plan->probed_files, route);
}

void ways_finish(struct ways *ways, struct plan *plan)
{
	if (!ways->has_chosen)
		return;

	name_list remarks = remarks_on_rings(ways);

	plan->ring_files = ways->read;
	EACH (target, plan->targets)
		EACH (site, target->sites)
			if (ways->is_rival[site])
				add_probed(ways, ways->manifest->sites.items[site], plan);
	EACH (file, ways->declared) {
		if (file->releases)
			PUSH(ways->arena, plan->declared_files, file);
		else if (!is_read_by_rings(ways, file))
			add_name(ways->arena, &plan->notices,
				 arena_printf(ways->arena, "warning: a program is left out: %s",
					      file->why_not.cause));
	}
	EACH (remark, remarks)
		PUSH(ways->arena, plan->notices, remark);
}

void ways_advise(struct ways *ways, struct error *error)
{
	name_list remarks = ways->has_chosen ? remarks_on_rings(ways) : (name_list){ 0 };

	if (remarks.count)
		with_help(error, "%s", join_names(ways->arena, remarks, "; ", "; "));
}

bool ways_may_read(const struct plan *plan, const struct ring_file *file)
{
	struct arena *arena = arena_new();
	bool is_probed = runs_one_of(arena, file->pid, plan->probed_files);

	arena_free(arena);
	return !is_probed;
}
