#include "runtime/run/load/omissions.h"

enum {
	NAMES_SHOWN = 3
};

const char *some_names(struct arena *arena, name_list names)
{
	if (names.count <= NAMES_SHOWN)
		return join_names(arena, names, ", ", " and ");
	return arena_printf(arena, "%s and %zu more",
			    join_names(arena, (name_list){ names.items, NAMES_SHOWN }, ", ", ", "),
			    names.count - NAMES_SHOWN);
}

/* Returns whether any chosen handler remains, and sets `lack` to why one does not. */
static bool has_remains(const struct manifest *manifest, const struct plan *plan,
			const struct manifest_choice *choice, const struct error **lack)
{
	EACH (point, choice->points)
		if (has_remains(manifest, plan, point, lack))
			return true;
	if (choice->handler < 0 || !plan->handler_is_enabled[choice->handler])
		return false;

	const struct probe_target *target =
		plan->target_of_site[manifest->handlers.items[choice->handler]->site];

	*lack = *lack ?: target->lack;
	return !target->lack;
}

static bool check_choice(const struct manifest *manifest, const struct plan *plan,
			 const struct manifest_choice *choice, struct error *error)
{
	const struct error *lack = NULL;

	if (choice->is_optional)
		return true;
	EACH (point, choice->points)
		if (!is_match_of(manifest, point, choice) &&
		    !check_choice(manifest, plan, point, error))
			return false;
	if (!choice->points.count || has_remains(manifest, plan, choice, &lack) || !lack)
		return true;
	if (is_match_of(manifest, choice->points.items[0], choice))
		fail(error, "nothing that %s matches can be probed; for one, %s", choice->text,
		     lack->cause);
	else
		fail(error, "%s", lack->cause);
	return with_help(error, "%s", lack->help);
}

bool omissions_check(const struct manifest *manifest, const struct plan *plan, struct error *error)
{
	EACH (unit, manifest->units)
		EACH (hook, unit->hooks)
			if (!check_choice(manifest, plan, hook->choice, error))
				return false;
	return true;
}

void omissions_tell(const struct plan *plan, bool is_verbose)
{
	name_list names = { 0 };
	size_t matched = 0;

	EACH (target, plan->targets) {
		if (target->lack && !target->is_matched) {
			notice("warning: an optional point is left out: %s", target->lack->cause);
			continue;
		}
		matched += target->is_matched;
		if (target->lack)
			PUSH(plan->arena, names, target->first->name);
		if (target->lack && is_verbose)
			notice("leaving out %s: %s", target->first->name, target->lack->cause);
	}
	if (names.count)
		notice("warning: %zu of %zu matches cannot be probed, and %s left out: %s%s",
		       names.count, matched, names.count == 1 ? "is" : "are",
		       some_names(plan->arena, names), is_verbose ? "" : " (-v says why)");
}
