/* Chooses among a function's pieces of code those that a call begins in. */
#include "compiler/types/user_debug.h"

#include <stdlib.h>

#include "runtime/base/text.h"

static bool is_declared_at(Dwarf_Die *function, uint64_t line, uint64_t column)
{
	return die_number(function, DW_AT_decl_line, 0) == line &&
	       die_number(function, DW_AT_decl_column, 0) == column;
}

/*
 * gcc may split a function into a head and a ".part", and then inline the part after all. That
 * looks like one more call of the function, but one made from the place of its own name.
 */
static bool is_inlined_part(struct user_instance *instance)
{
	Dwarf_Die *die = &instance->die, *caller = &instance->caller->die;
	uint64_t line = die_number(die, DW_AT_call_line, 0);
	uint64_t column = die_number(die, DW_AT_call_column, 0);
	bool is_in_itself = die_origin(die).addr == die_origin(caller).addr;

	if (!die_producer(die).is_gcc)
		return false;
	if (is_in_itself)
		return line == 0 || is_declared_at(die, line, column);

	/* Functions that come from one macro have a single place for everything. */
	return column && is_declared_at(die, line, column) && !is_declared_at(caller, line, column);
}

struct user_instance *user_outermost(struct user_instance *instance)
{
	while (instance->caller)
		instance = instance->caller;
	return instance;
}

static bool is_resolver(const struct user_name *name, uint64_t address)
{
	EACH (symbol, name->symbols)
		if (symbol->kind == SYMBOL_RESOLVER && symbol->address == address)
			return true;
	return false;
}

static bool is_indirect(const struct user_name *name)
{
	EACH (symbol, name->symbols)
		if (symbol->kind == SYMBOL_RESOLVER)
			return true;
	return false;
}

/* A plain symbol beside an indirect one is an old version, which no new program calls. */
static bool symbol_begins_call(const struct user_name *name, const struct user_symbol *symbol)
{
	return !is_indirect(name) && symbol->kind != SYMBOL_FRAGMENT;
}

static bool instance_begins_call(struct user_debug *debug, const struct user_name *name,
				 struct user_instance *instance)
{
	/* An instance with no instructions can be placed just past the end of its function. */
	if (instance->caller)
		return !is_inlined_part(instance) &&
		       dwarf_haspc(&user_outermost(instance)->die, instance->entry) == 1;

	const struct user_symbol *symbol = user_symbol_at(debug, instance->entry);

	return !(symbol && symbol->kind == SYMBOL_FRAGMENT) && !is_resolver(name, instance->entry);
}

struct user_scope *user_new_scope(struct user_debug *debug, struct user_instance *instance)
{
	struct user_instance *function = user_outermost(instance);
	struct user_scope *scope =
		NEW(debug->arena, struct user_scope, debug, instance, instance->die,
		    .function = function->die, .symbol = user_symbol_at(debug, function->entry),
		    .function_entry = function->entry, .probe = instance->entry,
		    .view = die_number(&instance->die, DW_AT_GNU_entry_view, 0),
		    .is_inlined = instance != function,
		    .is_optimised = user_is_optimised(&function->die));

	if (!scope->is_inlined)
		scope->probe = user_probe_address(scope);
	return scope;
}

struct user_site *user_new_site(struct user_file *file, const char *name, uint64_t address,
				struct user_scope *scope)
{
	struct user_debug *debug = file->debug;
	struct user_code code;

	if (!user_find_code(debug, address, &code))
		return NULL;

	struct user_site *site =
		NEW(debug->arena, struct user_site, file, name, .entry_offset = code.offset,
		    .probe_offset = code.offset, .address = address, .scope = scope);

	if (scope) {
		site->source = die_source(debug->arena, &scope->die);
		site->line = die_line(&scope->die);
		site->is_inlined = scope->is_inlined;
		site->entry_offset -= address - scope->instance->entry;
	}
	return site;
}

/* Without DWARF there is no instance. */
static void add_site(struct user_file *file, const struct user_name *name, user_site_list *sites,
		     uint64_t entry, struct user_instance *instance)
{
	struct user_debug *debug = file->debug;

	EACH (site, *sites)
		if ((site->scope ? site->scope->instance->entry : site->address) == entry)
			return;

	struct user_scope *scope = instance ? user_new_scope(debug, instance) : NULL;
	struct user_site *site =
		user_new_site(file, name->text, scope ? scope->probe : entry, scope);

	if (!site)
		return;
	if (!site->is_inlined) {
		const struct user_symbol *symbol = user_symbol_at(debug, entry);

		site->is_exported = symbol && symbol->is_global;
		site->is_at_entry = site->address == entry;
		site->doubt = user_loops_to_entry(debug, entry) ? DOUBT_LOOP_HEAD : DOUBT_NONE;
	}
	PUSH(debug->arena, *sites, site);
}

user_site_list user_file_sites(struct user_file *file, const char *function)
{
	struct user_debug *debug = file->debug;
	const struct user_name *name = user_index_find(debug, function);
	user_site_list sites = { 0 };

	if (!name)
		return sites;
	EACH (instance, name->instances)
		if (instance_begins_call(debug, name, instance))
			add_site(file, name, &sites, instance->entry, instance);

	/* This adds code that has no DWARF, or has it under another name, as an alias does. */
	EACH (symbol, name->symbols)
		if (symbol_begins_call(name, symbol))
			add_site(file, name, &sites, symbol->address,
				 user_function_at(debug, symbol->address));
	return sites;
}

static bool has_site(struct user_debug *debug, const struct user_name *name)
{
	EACH (symbol, name->symbols)
		if (symbol_begins_call(name, symbol))
			return true;
	EACH (instance, name->instances)
		if (instance_begins_call(debug, name, instance))
			return true;
	return false;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

name_list user_file_function_names(struct user_file *file)
{
	struct user_debug *debug = file->debug;
	name_list all = user_index_names(debug), functions = { 0 };

	EACH (name, all)
		if (has_site(debug, user_index_find(debug, name)))
			PUSH(debug->arena, functions, name);
	if (functions.count)
		qsort(functions.items, functions.count, sizeof(*functions.items), compare_names);
	return functions;
}

bool user_function_is_indirect(struct user_file *file, const char *function)
{
	const struct user_name *name = user_index_find(file->debug, function);

	return name && is_indirect(name);
}

bool user_function_was_inlined(struct user_file *file, const char *function)
{
	const struct user_name *name = user_index_find(file->debug, function);

	return name && name->was_inlined;
}
