/*
 * Finds a parameter at a probe. DWARF is written for debuggers, which stop after the prologue, and
 * at a function's first instruction it often names a place that is yet to be filled. A wrong place
 * would give a plausible, wrong value, so whatever is in doubt is refused.
 */
#include "compiler/types/user_debug.h"

static bool is_argument_register(const struct user_machine *machine, unsigned int number)
{
	for (unsigned int i = 0; i < machine->argument_count; i++)
		if (machine->arguments[i] == number)
			return true;
	return false;
}

static bool never_moves_stack(const struct user_scope *scope)
{
	Dwarf_Die function = scope->function;
	struct user_variable cfa;
	uint64_t until, end;

	return user_cfa(scope->debug, scope->function_entry, &cfa, &until) &&
	       dwarf_highpc(&function, &end) == 0 && until >= end;
}

/* Before the first instruction, a value can only be where the caller left it. */
static bool holds_at_entry(const struct user_scope *scope, const struct user_location *location)
{
	const struct user_machine *machine = scope->debug->machine;
	const struct user_variable *variable = &location->variable;
	bool is_argument = is_argument_register(machine, variable->dwarf_register);

	switch (variable->place) {
	case PLACE_CONSTANT:
		return true;
	case PLACE_REGISTER:
		/* A sum is what the function's first statement makes of the argument. */
		return is_argument && variable->offset == 0;
	case PLACE_MEMORY:
		if (variable->dwarf_register != machine->stack_pointer)
			return is_argument && location->is_listed;

		/* clang counts from the stack pointer as the prologue leaves it. */
		return variable->offset >= machine->return_address_size &&
		       (location->is_from_cfa || never_moves_stack(scope));
	}
	return false;
}

static bool can_believe(const struct user_scope *scope, const struct user_location *location)
{
	if (location->is_viewed)
		return true;
	if (!scope->is_inlined)
		return scope->probe != scope->function_entry || holds_at_entry(scope, location);

	/* A parameter whose address is taken has a home, but may not have been stored there yet. */
	return location->is_listed || !scope->is_optimised ||
	       location->variable.place != PLACE_MEMORY;
}

static bool find_place(const struct user_scope *scope, Dwarf_Die *parameter, const char *name,
		       struct user_variable *variable)
{
	const struct ctype *type = user_type_of(scope->debug, parameter);
	struct user_location location;
	bool is_located =
		user_locate(scope, parameter, type, &location) && can_believe(scope, &location);

	/* Callers need not pass what is never used, and such a parameter has no location at all. */
	bool is_passed = dwarf_hasattr(parameter, DW_AT_location);

	*variable = (struct user_variable){ .type = type };
	if (!(is_located && location.is_viewed) && is_passed &&
	    scope->probe == scope->function_entry && user_conventional_place(scope, name, variable))
		return true;
	*variable = location.variable;
	return is_located;
}

static bool fail_without_dwarf(const struct user_site *site, const char *name, struct error *error)
{
	fail(error, "cannot read $%s: '%s' has no debug information%s", name, site->file->path,
	     user_has_dwarf(site->file->debug) ? " for this function" : "");
	return with_help(error, "rebuild it with -g, or install its debug symbols");
}

static bool fail_without_place(const struct user_scope *scope, Dwarf_Die *declared,
			       struct error *error)
{
	Dwarf_Die die = scope->die, function = scope->function;
	const char *name = die_name(declared), *owner = die_name(&die) ?: "?";
	enum ctype_kind kind = user_type_of(scope->debug, declared)->kind;

	if (kind != CTYPE_INTEGER && kind != CTYPE_POINTER) {
		fail(error,
		     "$%s of '%s' is passed in registers that a probe cannot read as one value",
		     name, owner);
		return with_help(error, "read a parameter that is an integer or a pointer");
	}
	if (scope->is_inlined) {
		fail(error, "$%s is optimised out where '%s' is inlined in '%s'", name, owner,
		     die_name(&function) ?: "?");
		return with_help(error, "mark '%s' __attribute__((noinline)), or rebuild with -O0",
				 owner);
	}
	if (!scope->is_optimised) {
		fail(error, "the place of $%s at the entry of '%s' is not certain", name, owner);
		return with_help(error, "rebuild with -Og, which records it");
	}
	fail(error, "$%s is optimised out at the entry of '%s'", name, owner);
	return with_help(error, "rebuild with -O0, or probe a function that uses the value");
}

bool user_site_variable(const struct user_site *site, const char *name,
			struct user_variable *variable, struct error *error)
{
	struct user_scope *scope = site->scope;

	if (!scope)
		return fail_without_dwarf(site, name, error);

	Dwarf_Die origin = die_origin(&scope->die), parameter;

	if (die_parameter(&scope->die, name, &parameter))
		return find_place(scope, &parameter, name, variable) ||
		       fail_without_place(scope, &parameter, error);
	if (die_parameter(&origin, name, &parameter))
		return fail_without_place(scope, &parameter, error);
	fail(error, "'%s' has no parameter '%s'", die_name(&origin) ?: "?", name);
	return with_help(error, "'ntap -L' lists a probe point's variables");
}

name_list user_site_variable_names(const struct user_site *site)
{
	name_list names = { 0 };

	if (!site->scope)
		return names;

	struct arena *arena = site->scope->debug->arena;
	Dwarf_Die origin = die_origin(&site->scope->die);
	die_list parameters = die_children(arena, &origin, DW_TAG_formal_parameter);

	EACH (parameter, parameters)
		if (die_name(&parameter))
			PUSH(arena, names, arena_strdup(arena, die_name(&parameter)));
	return names;
}

/* Both compilers stop returning what no caller uses, and leave the declared type in DWARF. */
static bool may_have_lost_result(struct user_scope *scope)
{
	if (scope->is_inlined)
		return false;
	return (scope->symbol && scope->symbol->kind == SYMBOL_REDUCED) ||
	       die_number(&scope->die, DW_AT_calling_convention, DW_CC_normal) == DW_CC_nocall;
}

const struct ctype *user_site_return_type(const struct user_site *site)
{
	static const struct ctype lost = { .kind = CTYPE_OPAQUE, .name = "optimised out" };

	if (!site->scope)
		return NULL;

	const struct ctype *type = user_type_of(site->scope->debug, &site->scope->die);

	return type->kind != CTYPE_VOID && may_have_lost_result(site->scope) ? &lost : type;
}

bool user_site_frame(const struct user_site *site, struct user_variable *frame)
{
	struct user_debug *debug = site->file->debug;
	uint64_t until;

	if (site->is_inlined || site->probe_offset != site->entry_offset)
		return user_cfa(debug, site->scope->probe, frame, &until);
	*frame = (struct user_variable){ .place = PLACE_REGISTER,
					 .dwarf_register = debug->machine->stack_pointer,
					 .offset = debug->machine->return_address_size };
	return true;
}
