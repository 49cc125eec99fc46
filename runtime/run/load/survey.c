#include "runtime/run/load/survey.h"

#include <unistd.h>

#include "runtime/bundle/needs.h"
#include "runtime/run/load/attach.h"
#include "runtime/run/load/found.h"

struct surveyor {
	struct arena *arena;
	const struct manifest *manifest;
	enum attach_mode mode;
	struct planner *planner;
};

static void choose_mechanism(const struct surveyor *surveyor, struct probe_target *target)
{
	/* Addresses are hidden from other users, but it is root who will attach. */
	if (geteuid() && target->addresses.count > 1 && !target->addresses.items[0])
		target->no_kprobe = NULL;
	if (!target->no_fentry && !kernel_has_fentry(planner_kernel(surveyor->planner)))
		target->no_fentry = "this kernel has none";
	if (!target->no_kprobe && !kernel_has_kprobes())
		target->no_kprobe = NO_KPROBES;
	if (surveyor->mode != ATTACH_AUTO)
		*(surveyor->mode == ATTACH_KPROBE ? &target->no_fentry : &target->no_kprobe) =
			"--attach rules it out";
	target->uses_kprobe = target->no_fentry != NULL;
}

/* Whether the kernel would let a site that it has be hooked, and how. */
static void survey_target(const struct surveyor *surveyor, int64_t handler,
			  struct surveyed_site *result)
{
	struct probe_target *target = planner_target(surveyor->planner, handler);

	if (is_in_kernel_code(target->first))
		choose_mechanism(surveyor, target);
	if (target->no_fentry && target->no_kprobe) {
		result->state = SITE_MISSING;
		result->remark = same(target->no_fentry, target->no_kprobe)
					 ? target->no_fentry
					 : arena_printf(surveyor->arena,
							"not by fentry (%s), nor by a kprobe (%s)",
							target->no_fentry, target->no_kprobe);
		return;
	}
	result->mechanism = target_mechanism(target);
	if (target->places.count)
		result->remark = arena_printf(surveyor->arena, "in %s",
					      files_of_target(surveyor->arena, target));
	if (target->no_fentry)
		result->remark =
			arena_printf(surveyor->arena, "not by fentry: %s", target->no_fentry);
}

static bool is_among(number_list numbers, int64_t wanted)
{
	EACH (number, numbers)
		if (number == wanted)
			return true;
	return false;
}

static void add_sites(const struct surveyor *surveyor, const struct manifest_choice *choice,
		      bool is_needed, number_list chosen, struct surveyed_hook *hook)
{
	const struct manifest *manifest = surveyor->manifest;
	struct arena *arena = surveyor->arena;
	number_list ignored = { 0 };
	struct error why;

	EACH (point, choice->points)
		add_sites(surveyor, point, is_needed && !point->is_optional, chosen, hook);
	if (choice->absence[0])
		PUSH(arena, hook->sites,
		     NEW(arena, struct surveyed_site, "", choice->text, .state = SITE_MISSING,
			 .remark = choice->absence));
	if (choice->handler < 0)
		return;

	bool is_chosen = is_among(chosen, choice->handler);
	const struct manifest_site *site =
		manifest->sites.items[manifest->handlers.items[choice->handler]->site];
	struct surveyed_site *result =
		NEW(arena, struct surveyed_site, site->owner, site->name, site->is_return,
		    .state = is_chosen ? SITE_USED : SITE_SPARE);

	PUSH(arena, hook->sites, result);
	if (is_chosen || planner_choose(surveyor->planner, choice, &ignored, &why)) {
		survey_target(surveyor, choice->handler, result);
	} else {
		result->state = SITE_MISSING;
		result->remark = arena_strdup(arena, why.cause);
	}

	/* The loader has chosen by then, so it takes no alternative, and the run fails. */
	if (is_chosen && result->state == SITE_MISSING && !site->is_matched &&
	    (is_needed || hook->loss[0])) {
		hook->is_offered = hook->is_optional = false;
		hook->cause =
			arena_printf(arena, "cannot probe %s: %s", site->name, result->remark);
	}
}

/* Marks often share a point, and then one entry speaks for all. */
static void list_hook(struct arena *arena, struct surveyed_unit *unit, struct surveyed_hook *hook)
{
	EACH (known, unit->hooks) {
		if (!same(known->point, hook->point) || known->is_offered != hook->is_offered)
			continue;
		known->is_optional &= hook->is_optional;
		if (!strstr(known->loss, hook->loss))
			known->loss = arena_printf(arena, "%s%s%s", known->loss,
						   known->loss[0] ? "; " : "", hook->loss);
		return;
	}
	PUSH(arena, unit->hooks, hook);
}

static void add_hooks(const struct surveyor *surveyor, const struct manifest_unit *unit,
		      struct surveyed_unit *result)
{
	struct arena *arena = surveyor->arena;

	EACH (hook, unit->hooks) {
		struct surveyed_hook *surveyed =
			NEW(arena, struct surveyed_hook, points_of(arena, hook->choice),
			    .is_optional = hook->choice->is_optional, .loss = hook->loss);
		number_list chosen = { 0 };
		struct error why;

		surveyed->is_offered =
			planner_choose(surveyor->planner, hook->choice, &chosen, &why);
		if (!surveyed->is_offered)
			surveyed->cause = arena_strdup(arena, why.cause);
		add_sites(surveyor, hook->choice, !hook->choice->is_optional, chosen, surveyed);
		list_hook(arena, result, surveyed);
		if (result->runs && !surveyed->is_offered && !surveyed->is_optional)
			result->runs = fail(&result->obstacle, "%s", surveyed->cause);
	}
}

surveyed_units survey_hooks(struct arena *arena, const struct manifest *manifest,
			    const struct load_settings *settings)
{
	struct surveyor surveyor = { arena, manifest, settings->attach,
				     planner_new(arena, manifest, settings) };
	surveyed_units units = { 0 };

	EACH (unit, manifest->units) {
		if (unit->role == UNIT_HELPER)
			continue;

		struct surveyed_unit *result = NEW(arena, struct surveyed_unit, .name = unit->name);

		result->runs = plan_unit(surveyor.planner, unit_index, &result->obstacle);
		add_hooks(&surveyor, unit, result);
		EACH (helper, unit->helpers)
			add_hooks(&surveyor, manifest->units.items[helper], result);
		PUSH(arena, units, result);
	}
	planner_free(surveyor.planner);
	return units;
}
