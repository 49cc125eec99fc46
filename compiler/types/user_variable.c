/*
 * Finds a variable at a probe. DWARF is written for debuggers, which stop after the prologue, and
 * at a function's first instruction it often names a place that is yet to be filled. A wrong place
 * would give a plausible, wrong value, so whatever is in doubt is refused.
 */
#include "compiler/types/user_debug.h"

#include "runtime/base/text.h"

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
	uint64_t until, end;

	return user_cfa(scope->debug, scope->function_entry, &until) &&
	       dwarf_highpc(&function, &end) == 0 && until >= end;
}

/* Before the first instruction, a value can only be where the caller left it. */
static bool holds_at_entry(const struct user_scope *scope, const struct user_location *location)
{
	const struct user_machine *machine = scope->debug->machine;
	const struct user_term *term = location->variable.term;

	if (!term_has(term, TERM_REGISTER))
		return true;
	if (term->kind != TERM_REGISTER)
		return false;

	bool is_argument = is_argument_register(machine, term->dwarf_register);

	/* A sum is what the function's first statement makes of the argument. */
	if (!location->variable.is_stored)
		return is_argument && term->number == 0;
	if (term->dwarf_register != machine->stack_pointer)
		return is_argument && location->is_listed;

	/* clang counts from the stack pointer as the prologue leaves it. */
	return term->number >= machine->return_address_size &&
	       (location->is_from_cfa || never_moves_stack(scope));
}

static bool can_believe(const struct user_scope *scope, const struct user_location *location)
{
	if (location->is_viewed)
		return true;
	if (!scope->is_inlined)
		return scope->probe != scope->function_entry || holds_at_entry(scope, location);

	/* A parameter whose address is taken has a home, but may not have been stored there yet. */
	return location->is_listed || !scope->is_optimised || !location->variable.is_stored ||
	       scope->probe != scope->instance->entry;
}

static bool find_parameter(const struct user_scope *scope, struct user_local *parameter,
			   struct user_location *location)
{
	bool is_located =
		user_locate(scope, &parameter->die, location) && can_believe(scope, location);
	struct user_variable passed = { .type = location->variable.type };

	/* Callers need not pass what is never used, and such a parameter has no location at all. */
	bool is_passed = dwarf_hasattr(&parameter->die, DW_AT_location);

	/* By a later step of the source, the value may no longer be the one that was passed. */
	bool is_fresh = scope->probe == scope->function_entry && (!scope->line || !scope->view);

	if ((is_located && location->is_viewed) || !is_passed || !is_fresh ||
	    !user_conventional_place(scope, parameter->name, &passed))
		return is_located;
	location->variable = passed;
	return true;
}

/* Where a function begins, a local's home holds what an earlier call left there. */
static bool find_local(const struct user_scope *scope, struct user_local *local,
		       struct user_location *location)
{
	if (!user_locate(scope, &local->die, location))
		return false;
	if (location->is_listed || !term_has(location->variable.term, TERM_REGISTER))
		return true;
	return scope->line &&
	       (!location->variable.is_stored || scope->probe != scope->function_entry);
}

bool user_fail_without_dwarf(const struct user_site *site, const char *name, struct error *error)
{
	fail(error, "cannot read $%s: '%s' has no debug information%s", name, site->file->path,
	     user_has_dwarf(site->file->debug) ? " for this function" : "");
	return with_help(error, "rebuild it with -g, or install its debug symbols");
}

static bool fail_without_place(const struct user_site *site, struct user_local *local,
			       struct error *error)
{
	struct user_scope *scope = site->scope;
	const char *name = local->name, *owner = site->name;
	enum ctype_kind kind = user_type_of(scope->debug, &local->die)->kind;

	if (!scope->line && !local->is_parameter) {
		fail(error, "$%s has no value yet where '%s' begins", name, owner);
		return with_help(error, "probe a later line, with .statement(\"%s@FILE:LINE\")",
				 owner);
	}
	if (kind != CTYPE_INTEGER && kind != CTYPE_POINTER) {
		fail(error, "$%s of '%s' is %s in registers that a probe cannot read as one value",
		     name, owner, scope->line ? "optimised out, or" : "passed");
		return with_help(error, "read a variable that is an integer or a pointer");
	}
	if (scope->line) {
		fail(error, "$%s is optimised out at line %d of '%s'", name, scope->line, owner);
		return with_help(error, "rebuild with -O0, or probe a line that uses the value");
	}
	if (scope->is_inlined) {
		fail(error, "$%s is optimised out where '%s' is inlined in '%s'", name, owner,
		     die_name(&scope->function) ?: "?");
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

static bool read_local(const struct user_site *site, struct user_local *local,
		       struct user_variable *variable, struct error *error)
{
	struct user_location location;

	if (local->is_doubtful) {
		fail(error,
		     "'%s' has two variables named '%s', and its optimised code does not tell which is in scope at line %d",
		     site->name, local->name, site->line);
		return with_help(error, "probe another line, or rebuild with -O0");
	}
	if (local->is_parameter ? find_parameter(site->scope, local, &location)
				: find_local(site->scope, local, &location)) {
		*variable = location.variable;
		return true;
	}
	return location.is_thread_local ? user_fail_thread_local(local->name, error)
					: fail_without_place(site, local, error);
}

static bool fail_unknown(const struct user_site *site, const char *name, struct error *error)
{
	if (site->mark)
		fail(error, "mark '%s' has no $%s; it has %zu argument%s", site->name, name,
		     site->mark->arguments.count, site->mark->arguments.count == 1 ? "" : "s");
	else if (!site->scope)
		return user_fail_without_dwarf(site, name, error);
	else if (site->scope->line)
		fail(error, "'%s' has no variable '%s' in scope at line %d", site->name, name,
		     site->line);
	else
		fail(error, "'%s' has no parameter '%s'", site->name, name);
	return with_help(error, "'ntap -L' lists a probe point's variables");
}

bool user_site_variable(const struct user_site *site, const char *name,
			struct user_variable *variable, struct error *error)
{
	if (site->file->declared)
		return user_declared_parameter(site, name, variable, error);

	name_list arguments = site->mark ? user_mark_argument_names(site) : (name_list){ 0 };
	user_local_list locals = site->scope ? user_locals(site->scope) : (user_local_list){ 0 };

	EACH (argument, arguments)
		if (same(argument, name))
			return user_mark_argument(site, argument_index, variable, error);
	EACH (local, locals)
		if (same(local->name, name))
			return read_local(site, local, variable, error);
	fail_unknown(site, name, error);

	/* Without DWARF for the function, the name may be that of a parameter. */
	return (site->scope || site->mark) && user_visible_global(site, name, variable, error);
}

static name_list names_in_scope(const struct user_site *site, bool of_parameters)
{
	user_local_list locals = site->scope ? user_locals(site->scope) : (user_local_list){ 0 };
	name_list names = { 0 };

	/* Of what the compiler adds, `this` is worth showing and __func__ is not. */
	EACH (local, locals)
		if (local->is_parameter == of_parameters &&
		    (of_parameters || !dwarf_hasattr_integrate(&local->die, DW_AT_artificial)))
			PUSH(site->file->debug->arena, names, local->name);
	return names;
}

name_list user_site_parameter_names(const struct user_site *site)
{
	return site->mark ? user_mark_argument_names(site) : names_in_scope(site, true);
}

name_list user_site_local_names(const struct user_site *site)
{
	return names_in_scope(site, false);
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

const struct user_term *user_site_frame(const struct user_site *site)
{
	struct user_debug *debug = site->file->debug;

	if (!site->is_at_entry)
		return user_cfa(debug, site->address, NULL);
	return term_plus(debug->arena, term_register(debug->arena, debug->machine->stack_pointer),
			 (uint64_t)debug->machine->return_address_size);
}
