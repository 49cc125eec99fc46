/* Finds a variable that belongs to no function. */
#include "compiler/types/user_debug.h"

#include "runtime/base/text.h"

/* From the weakest claim to be the variable that is meant, to the strongest. */
enum claim {
	CLAIM_NONE,
	CLAIM_ELSEWHERE, /* static, in another source file */
	CLAIM_EXTERNAL,
	CLAIM_SAME_UNIT,
	CLAIM_SAME_SOURCE, /* link-time optimisation makes one unit of many sources */
};

struct choice {
	Dwarf_Die *die, *rival;
	int rank;
};

static const char *unit_source(struct arena *arena, Dwarf_Die *die)
{
	Dwarf_Die origin = die_origin(die), unit;

	return dwarf_diecu(&origin, &unit, NULL, NULL)
		       ? die_full_path(arena, &unit, die_name(&unit))
		       : NULL;
}

static enum claim claim_of(const struct user_site *site, Dwarf_Die *die, const char *source)
{
	struct arena *arena = site->file->debug->arena;

	if (source)
		return source_matches(source, unit_source(arena, die)) ||
				       source_matches(source, die_source(arena, die))
			       ? CLAIM_SAME_SOURCE
			       : CLAIM_NONE;
	if (site->scope && die_origin(die).cu == die_origin(&site->scope->die).cu)
		return CLAIM_SAME_SOURCE;
	if (site->scope && die->cu == site->scope->die.cu &&
	    !dwarf_hasattr(die, DW_AT_abstract_origin))
		return CLAIM_SAME_UNIT;
	return dwarf_hasattr_integrate(die, DW_AT_external) ? CLAIM_EXTERNAL : CLAIM_ELSEWHERE;
}

static struct choice choose(const struct user_site *site, const char *name, const char *source,
			    enum claim least)
{
	const struct user_name *named = user_index_find(site->file->debug, name);
	struct choice best = { 0 };

	if (!named)
		return best;
	EACH (die, named->globals) {
		enum claim claim = claim_of(site, die, source);
		int rank = 2 * (int)claim + dwarf_hasattr(die, DW_AT_location);

		if (claim >= least && rank > best.rank)
			best = (struct choice){ die, .rank = rank };
		else if (rank == best.rank && best.die &&
			 !dwarf_hasattr_integrate(die, DW_AT_external))
			best.rival = die;
	}
	return best;
}

/* What the site's source only declares may be in another file, or in code without DWARF. */
static bool find_declared(const struct user_site *site, const char *name,
			  struct user_variable *variable)
{
	struct user_debug *debug = site->file->debug;
	Dwarf_Die unit;

	if (!site->scope || !dwarf_diecu(&site->scope->die, &unit, NULL, NULL))
		return false;

	die_list declared = die_children(debug->arena, &unit, DW_TAG_variable);

	EACH (die, declared) {
		if (!same(die_name(&die) ?: "", name))
			continue;
		*variable = (struct user_variable){ user_type_of(debug, &die),
						    user_external_address(debug, name), true };
		return variable->term != NULL;
	}
	return false;
}

bool user_fail_thread_local(const char *name, struct error *error)
{
	fail(error, "'%s' is thread-local, which a probe cannot read", name);
	return with_help(error, "read it where the program has it in a parameter or a local");
}

static bool locate(const struct user_site *site, struct choice choice,
		   struct user_variable *variable, struct error *error)
{
	struct user_debug *debug = site->file->debug;
	const char *name = die_name(choice.die);
	struct user_location location;

	if (choice.rival) {
		const char *source = unit_source(debug->arena, choice.die) ?: "?";

		fail(error, "there is a '%s' in %s, and another in %s", name, source,
		     unit_source(debug->arena, choice.rival) ?: "?");
		return with_help(error, "say which is meant: @var(\"%s@%s\")", name, source);
	}
	if (user_locate(&(struct user_scope){ .debug = debug }, choice.die, &location)) {
		*variable = location.variable;
		return true;
	}
	if (location.is_thread_local)
		return user_fail_thread_local(name, error);
	fail(error, "the global '%s' is optimised out of %s", name, site->file->path);
	return with_help(error, "rebuild with -O0, or declare it volatile");
}

bool user_visible_global(const struct user_site *site, const char *name,
			 struct user_variable *variable, struct error *error)
{
	struct choice choice = choose(site, name, NULL, CLAIM_EXTERNAL);

	return choice.die ? locate(site, choice, variable, error)
			  : find_declared(site, name, variable);
}

bool user_site_global(const struct user_site *site, const char *name,
		      struct user_variable *variable, struct error *error)
{
	struct user_debug *debug = site->file->debug;
	const char *at = strchrnul(name, '@'), *source = *at ? at + 1 : NULL;
	const char *bare = arena_strndup(debug->arena, name, (size_t)(at - name));
	struct choice choice = choose(site, bare, source, CLAIM_ELSEWHERE);

	if (choice.rank < 2 * CLAIM_EXTERNAL && !source && find_declared(site, bare, variable))
		return true;
	if (choice.die)
		return locate(site, choice, variable, error);
	if (!user_has_dwarf(debug))
		return user_fail_without_dwarf(site, bare, error);
	return fail(error, "%s has no global '%s'%s%s", site->file->path, bare,
		    source ? " in " : "", source ?: "");
}
