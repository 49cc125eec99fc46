/*
 * Unoptimised code begins by storing its parameters in its frame, and DWARF tells only of those
 * copies, so the probe goes after that prologue. In any doubt it stays at the entry, where the
 * calling convention still holds.
 */
#include "compiler/types/user_debug.h"

#include <string.h>

/* gcc records its options, of which the last -O counts. */
static bool gcc_is_optimising(const char *producer)
{
	const char *level = NULL;

	if (!strstr(producer, " -"))
		return true;
	for (const char *option = producer; (option = strstr(option, " -O")); option++)
		level = option + strlen(" -O");
	return level && *level != '0';
}

/* clang describes a function's calls only when it optimises, and only in recent DWARF. */
static bool clang_is_optimising(Dwarf_Die *function)
{
	Dwarf_Half version = 0;

	dwarf_cu_info(function->cu, &version, NULL, NULL, NULL, NULL, NULL, NULL);
	return version < 4 || dwarf_hasattr(function, DW_AT_call_all_calls) ||
	       dwarf_hasattr(function, DW_AT_GNU_all_call_sites);
}

bool user_is_optimised(Dwarf_Die *function)
{
	struct user_producer producer = die_producer(function);

	if (producer.is_gcc)
		return gcc_is_optimising(producer.text);
	return producer.clang_version < 11 || clang_is_optimising(function);
}

/* clang marks the place in the line table. gcc starts the function's second row there. */
static bool find_body(Dwarf_Die *function, uint64_t entry, uint64_t end, uint64_t *body)
{
	bool is_gcc = die_producer(function).is_gcc;
	struct user_table table;

	if (!user_open_table(function, &table))
		return false;
	for (size_t i = user_first_row_from(table, entry + 1); i < table.count; i++) {
		bool is_marked = false;

		*body = user_row_address(table, i);
		if (*body >= end)
			break;
		dwarf_lineprologueend(dwarf_onesrcline(table.lines, i), &is_marked);
		if (is_gcc || is_marked)
			return true;
	}
	return false;
}

/* A body that opens with a loop would hit a probe at every turn. */
static bool may_be_loop_head(struct user_scope *scope, uint64_t end)
{
	struct user_debug *debug = scope->debug;
	die_list labels = die_children(debug->arena, &scope->die, DW_TAG_label);
	struct user_code code;
	Dwarf_Addr address;

	/* A computed goto does not show in the code. */
	EACH (label, labels)
		if (dwarf_lowpc(&label, &address) == 0 && address == scope->probe)
			return true;
	if (!user_find_code(debug, scope->probe, &code) || code.size < end - scope->probe)
		return true;
	return debug->machine->find_jump_to_start(code.bytes, end - scope->probe, &(size_t){ 0 });
}

static bool has_parameters_in_frame(struct user_scope *scope)
{
	die_list parameters =
		die_children(scope->debug->arena, &scope->die, DW_TAG_formal_parameter);
	struct user_location location;

	EACH (parameter, parameters) {
		const struct ctype *type = user_type_of(scope->debug, &parameter);

		if (type->kind != CTYPE_INTEGER && type->kind != CTYPE_POINTER)
			continue;
		if (!user_locate(scope, &parameter, &location) || location.is_listed ||
		    !location.variable.is_stored)
			return false;
	}
	return parameters.count > 0;
}

uint64_t user_probe_address(const struct user_scope *scope)
{
	struct user_scope body = *scope;
	Dwarf_Addr end;

	/* A sanitizer moves parameters once more, after what passes for the prologue. */
	if (scope->is_optimised || scope->debug->is_kernel ||
	    strstr(die_producer(&body.die).text, " -fsanitize="))
		return scope->function_entry;
	if (dwarf_highpc(&body.die, &end) == 0 &&
	    find_body(&body.die, scope->function_entry, end, &body.probe) &&
	    has_parameters_in_frame(&body) && !may_be_loop_head(&body, end))
		return body.probe;
	return scope->function_entry;
}
