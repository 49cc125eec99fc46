/* Finds the functions and the statements that a pattern names. */
#include "compiler/types/user_debug.h"

#include <stdlib.h>

#include "runtime/base/text.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static name_list matching_names(struct user_debug *debug, const char *pattern)
{
	const struct user_name *exact = user_index_find(debug, pattern);
	name_list names = { 0 };

	if (exact) {
		PUSH(debug->arena, names, exact->text);
	} else if (is_glob(pattern)) {
		name_list all = user_index_names(debug);

		EACH (name, all)
			if (name_matches(pattern, name))
				PUSH(debug->arena, names, name);
	}
	return names;
}

/* The pattern may leave out the outer namespaces. */
static bool owner_matches(struct arena *arena, const char *pattern, Dwarf_Die *function)
{
	Dwarf_Die declared = die_origin(function), *scopes = NULL;
	const char *owner = NULL;
	bool matches = false;

	die_follow(&declared, DW_AT_specification, &declared);

	int count = dwarf_getscopes_die(&declared, &scopes);

	/* The first is the function, and the last its unit. */
	for (int i = 1; i < count - 1 && !matches; i++) {
		const char *name = die_name(&scopes[i]) ?: "";

		owner = owner ? arena_printf(arena, "%s::%s", name, owner) : name;
		matches = name_matches(pattern, owner);
	}
	free(scopes);
	return matches;
}

static bool is_written_in(struct arena *arena, const struct user_pattern *pattern,
			  Dwarf_Die *function)
{
	return (!pattern->file || source_matches(pattern->file, die_source(arena, function))) &&
	       (!pattern->owner || owner_matches(arena, pattern->owner, function));
}

static bool holds_line(struct user_debug *debug, const struct user_pattern *pattern,
		       struct user_instance *instance)
{
	user_row_list rows = user_rows(debug, instance);
	int declared = die_line(&instance->die), last = declared;

	EACH (row, rows)
		if (row.line > last)
			last = row.line;
	return user_pattern_meets(pattern, declared, declared, last);
}

/* Copies differ in which lines they have kept, so one answers for all. */
static bool any_copy_holds_line(const struct user_pattern *pattern, const struct user_site *site,
				user_site_list copies)
{
	if (user_pattern_meets(pattern, site->line, site->line, site->line))
		return true;
	EACH (copy, copies)
		if (copy->source && copy->line == site->line && same(copy->source, site->source) &&
		    holds_line(site->file->debug, pattern, copy->scope->instance))
			return true;
	return false;
}

static bool site_matches(const struct user_pattern *pattern, const struct user_site *site,
			 user_site_list copies)
{
	if (!site->scope)
		return !pattern->file && !pattern->owner;
	return is_written_in(site->file->debug->arena, pattern, &site->scope->die) &&
	       (!pattern->lines.count || any_copy_holds_line(pattern, site, copies));
}

/* Several names for one place */

static bool has_global_name(const struct user_site *site)
{
	EACH (symbol, user_index_find(site->file->debug, site->name)->symbols)
		if (symbol->is_global)
			return true;
	return false;
}

static bool has_source_name(const struct user_site *site)
{
	return site->scope && same(die_name(&site->scope->die) ?: "", site->name);
}

/* The public one comes first: malloc, and not __libc_malloc. */
static int compare_names(const struct user_site *a, const struct user_site *b)
{
	return ORDER(strspn(a->name, "_"), strspn(b->name, "_"))
		       ?: ORDER(has_global_name(b), has_global_name(a))
		       ?: ORDER(has_source_name(b), has_source_name(a))
		       ?: ORDER(strlen(a->name), strlen(b->name)) ?: strcmp(a->name, b->name);
}

/* Lines that share an instruction, and functions that are inlined at one, are distinct places. */
static int compare_places(const struct user_site *a, const struct user_site *b)
{
	return ORDER(a->address, b->address) ?: ORDER(a->is_inlined, b->is_inlined)
	       ?: ORDER(a->scope ? a->scope->line : 0, b->scope ? b->scope->line : 0)
	       ?: a->is_inlined ? strcmp(a->name, b->name) : 0;
}

static int compare_for_merging(const void *left, const void *right)
{
	const struct user_site *a = *(struct user_site *const *)left,
			       *b = *(struct user_site *const *)right;

	return compare_places(a, b) ?: compare_names(a, b);
}

/* Handlers at one instruction run in this order, so a function precedes those inlined in it. */
static int compare_for_listing(const void *left, const void *right)
{
	const struct user_site *a = *(struct user_site *const *)left,
			       *b = *(struct user_site *const *)right;

	return ORDER(a->is_inlined, b->is_inlined) ?: strcmp(a->name, b->name) ?: ORDER(a->line, b->line) ?: ORDER(a->address, b->address);
}

static user_site_list each_place_once(user_site_list sites)
{
	size_t kept = 1;

	if (!sites.count)
		return sites;
	qsort(sites.items, sites.count, sizeof(*sites.items), compare_for_merging);
	EACH (site, sites)
		if (compare_places(sites.items[kept - 1], site))
			sites.items[kept++] = site;
	sites.count = kept;
	qsort(sites.items, sites.count, sizeof(*sites.items), compare_for_listing);
	return sites;
}

/* A resolver runs while the program is being linked, under a name of its own too. */
static bool is_resolver(const struct user_site *site)
{
	user_symbol_list symbols = user_symbols_at(
		site->file->debug, site->scope ? site->scope->function_entry : site->address);

	EACH (symbol, symbols)
		if (symbol->kind == SYMBOL_RESOLVER)
			return true;
	return false;
}

user_site_list user_file_functions(struct user_file *file, const struct user_pattern *pattern)
{
	name_list names = matching_names(file->debug, pattern->function);
	user_site_list sites = { 0 };

	EACH (name, names) {
		user_site_list copies = user_file_sites(file, name);

		EACH (site, copies)
			if (site_matches(pattern, site, copies) &&
			    !(is_glob(pattern->function) && is_resolver(site)))
				PUSH(file->debug->arena, sites, site);
	}
	return each_place_once(sites);
}

/* Unlike a function's sites, these include its later parts. */
static user_instance_list all_code_of(struct user_debug *debug, const struct user_name *name)
{
	user_instance_list all = { 0 };

	EACH (instance, name->instances)
		PUSH(debug->arena, all, instance);
	EACH (symbol, name->symbols) {
		struct user_instance *aliased = user_function_at(debug, symbol->address);

		if (aliased && !same(die_name(&aliased->die) ?: "", name->text))
			PUSH(debug->arena, all, aliased);
	}
	return all;
}

user_site_list user_file_statements(struct user_file *file, const struct user_pattern *pattern)
{
	struct user_debug *debug = file->debug;
	user_site_list sites = { 0 };

	if (!pattern->lines.count)
		return user_file_functions(file, pattern);

	name_list names = matching_names(debug, pattern->function);

	EACH (name, names) {
		user_instance_list instances = all_code_of(debug, user_index_find(debug, name));

		EACH (instance, instances)
			if (is_written_in(debug->arena, pattern, &instance->die))
				user_add_statements(file, instance, name, pattern, &sites);
	}
	return each_place_once(sites);
}
