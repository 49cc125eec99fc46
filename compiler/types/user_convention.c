/* Where the calling convention puts a parameter, for functions that are sure to follow it. */
#include "compiler/types/user_debug.h"

#include "runtime/base/text.h"

enum {
	SLOT_BYTES = 8,
	LARGEST_RESULT_IN_REGISTERS = 16,
	FIRST_CLANG_TO_MARK_CHANGES = 15, /* with DW_CC_nocall */
};

enum passing {
	PASS_INTEGER,
	PASS_FLOAT,
	PASS_OTHER, /* structs and wide numbers, whose rules are not followed here */
};

/* What the parameters so far have taken. */
struct taken {
	unsigned int integers, floats, slots;
};

static enum passing passing_of(struct user_debug *debug, Dwarf_Die *die)
{
	enum ctype_kind kind = user_type_of(debug, die)->kind;
	Dwarf_Die type;

	if (kind == CTYPE_INTEGER || kind == CTYPE_POINTER)
		return PASS_INTEGER;
	if (die_follow(die, DW_AT_type, &type) && dwarf_peel_type(&type, &type) == 0 &&
	    die_number(&type, DW_AT_encoding, 0) == DW_ATE_float &&
	    dwarf_bytesize(&type) <= SLOT_BYTES)
		return PASS_FLOAT;
	return PASS_OTHER;
}

static bool is_c_family(Dwarf_Die *function, bool is_copy)
{
	enum {
		LANGUAGE_C17 = 0x2c /* newer than some dwarf.h */
	};
	Dwarf_Die unit;

	if (!dwarf_diecu(function, &unit, NULL, NULL))
		return false;
	switch (dwarf_srclang(&unit)) {
	case DW_LANG_C:
	case DW_LANG_C89:
	case DW_LANG_C99:
	case DW_LANG_C11:
	case LANGUAGE_C17:
		return true;
	case DW_LANG_C_plus_plus:
	case DW_LANG_C_plus_plus_11:
	case DW_LANG_C_plus_plus_14:
		/* The copies of a constructor differ in their hidden parameters. */
		return !is_copy;
	default:
		return false;
	}
}

/* gcc renames a function when it changes the parameters. clang changes a local one in place. */
static bool may_change_silently(const struct user_scope *scope)
{
	Dwarf_Die function = scope->die;

	return scope->is_optimised && !scope->symbol->is_global && !die_producer(&function).is_gcc;
}

static bool follows_convention(const struct user_scope *scope)
{
	Dwarf_Die function = scope->die;

	if (scope->is_inlined || !scope->symbol || scope->symbol->kind != SYMBOL_FUNCTION ||
	    die_number(&function, DW_AT_calling_convention, DW_CC_normal) != DW_CC_normal ||
	    !is_c_family(&function, dwarf_hasattr(&function, DW_AT_abstract_origin)))
		return false;
	return !may_change_silently(scope) ||
	       die_producer(&function).clang_version >= FIRST_CLANG_TO_MARK_CHANGES;
}

/* Even a clang that marks changes may pass what a pointer points to, and lose the pointer. */
static bool may_be_replaced(const struct user_scope *scope, Dwarf_Die *declared)
{
	const struct ctype *type = user_type_of(scope->debug, declared);
	Dwarf_Die function = scope->die, parameter;
	struct user_location location;

	if (type->kind != CTYPE_POINTER || !may_change_silently(scope))
		return false;
	if (!die_parameter(&function, die_name(declared) ?: "", &parameter))
		return true;
	return !die_has_single_location(&parameter) && !user_locate(scope, &parameter, &location);
}

/* Returns false if it is unclear whether the result takes a register for its address. */
static bool take_result(struct user_debug *debug, Dwarf_Die *function, struct taken *taken)
{
	const struct ctype *type = user_type_of(debug, function);

	if (!debug->machine->result_takes_argument || type->kind == CTYPE_VOID ||
	    passing_of(debug, function) != PASS_OTHER)
		return true;
	taken->integers++;
	return type->kind == CTYPE_STRUCT && type->size > LARGEST_RESULT_IN_REGISTERS;
}

static void take_integer(struct user_debug *debug, struct taken *taken,
			 struct user_variable *variable)
{
	const struct user_machine *machine = debug->machine;
	struct arena *arena = debug->arena;

	variable->is_stored = taken->integers >= machine->argument_count;
	if (variable->is_stored)
		variable->term = term_plus(arena, term_register(arena, machine->stack_pointer),
					   (uint64_t)machine->return_address_size +
						   (uint64_t)taken->slots++ * SLOT_BYTES);
	else
		variable->term = term_register(arena, machine->arguments[taken->integers++]);
}

bool user_conventional_place(const struct user_scope *scope, const char *name,
			     struct user_variable *variable)
{
	struct user_debug *debug = scope->debug;
	Dwarf_Die function = scope->die, origin = die_origin(&function);
	die_list parameters = die_children(debug->arena, &origin, DW_TAG_formal_parameter);
	struct taken taken = { 0 };

	if (!follows_convention(scope) || !take_result(debug, &function, &taken))
		return false;
	EACH (parameter, parameters) {
		if (may_be_replaced(scope, &parameter))
			return false;
		switch (passing_of(debug, &parameter)) {
		case PASS_INTEGER:
			take_integer(debug, &taken, variable);
			if (same(die_name(&parameter) ?: "", name))
				return true;
			break;
		case PASS_FLOAT:
			if (taken.floats++ >= debug->machine->float_argument_count)
				taken.slots++;
			break;
		case PASS_OTHER:
			return false;
		}
	}
	return false;
}
