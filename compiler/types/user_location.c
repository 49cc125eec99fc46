/* Reduces a DWARF location to a constant, a register or an offset from one, where it can be. */
#include "compiler/types/user_debug.h"

#include <stdlib.h>

#include "runtime/base/text.h"

struct expression {
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;
};

/* Choosing from a location list */

/*
 * Optimised code can take several steps of the source at one address, and gcc numbers them as
 * views. If a function opens with `n += 4`, only the view tells the argument from the sum.
 */
struct moment {
	uint64_t address, view;
};

/* A pair of view numbers for each entry of a list. */
struct views {
	const uint8_t *next, *end;
};

static bool is_before(struct moment a, struct moment b)
{
	return a.address != b.address ? a.address < b.address : a.view < b.view;
}

static uint64_t next_view(struct views *views)
{
	uint64_t view = 0;

	for (unsigned int shift = 0; views->next != views->end && shift < 64; shift += 7) {
		view |= (uint64_t)(*views->next & 0x7f) << shift;
		if (!(*views->next++ & 0x80))
			break;
	}
	return view;
}

static Elf_Data *find_section(Elf *elf, const char *wanted)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names) != 0)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) &&
		    same(elf_strptr(elf, names, header.sh_name) ?: "", wanted))
			return elf_getdata(section, NULL);
	return NULL;
}

static struct views find_views(Dwarf_Die *parameter)
{
	uint64_t offset = die_number(parameter, DW_AT_GNU_locviews, UINT64_MAX);
	uint8_t unit_type, offset_size;
	Dwarf_Half version;

	if (offset == UINT64_MAX || dwarf_cu_info(parameter->cu, &version, &unit_type, NULL, NULL,
						  NULL, NULL, &offset_size) != 0)
		return (struct views){ 0 };

	const char *section = version < 5 ? ".debug_loc" : ".debug_loclists";

	if (unit_type == DW_UT_split_compile) {
		section = version < 5 ? ".debug_loc.dwo" : ".debug_loclists.dwo";
		/* Here gcc counts from the end of the section's header. */
		if (version >= 5)
			offset += offset_size == 4 ? 12 : 20;
	}

	Elf_Data *data = find_section(dwarf_getelf(dwarf_cu_getdwarf(parameter->cu)), section);

	if (!data || !data->d_buf || offset >= data->d_size)
		return (struct views){ 0 };
	return (struct views){ (uint8_t *)data->d_buf + offset,
			       (uint8_t *)data->d_buf + data->d_size };
}

static bool choose_expression(const struct user_scope *scope, Dwarf_Die *parameter,
			      struct expression *expression, struct user_location *location)
{
	Dwarf_Die die = scope->die;
	struct views views = find_views(parameter);
	struct moment now = { .address = scope->probe }, start, end;
	Dwarf_Addr base;

	if (!dwarf_attr(parameter, DW_AT_location, &expression->attribute))
		return false;
	location->is_listed = !die_has_single_location(parameter);
	location->is_viewed = views.next != NULL;
	if (location->is_viewed)
		now.view = die_number(&die, DW_AT_GNU_entry_view, 0);

	for (ptrdiff_t at = 0;
	     (at = dwarf_getlocations(&expression->attribute, at, &base, &start.address,
				      &end.address, &expression->ops, &expression->count)) > 0;) {
		start.view = next_view(&views);
		end.view = next_view(&views);
		if (!is_before(now, start) && is_before(now, end))
			return true;
	}
	return false;
}

/* Evaluating an expression */

static bool names_register(const Dwarf_Op *op, struct user_variable *value)
{
	if (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31)
		value->dwarf_register = op->atom - DW_OP_reg0;
	else if (op->atom == DW_OP_regx)
		value->dwarf_register = (unsigned int)op->number;
	else
		return false;
	value->place = PLACE_REGISTER;
	value->offset = 0;
	return true;
}

static bool adds_to_register(const Dwarf_Op *op, struct user_variable *value)
{
	if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
		value->dwarf_register = op->atom - DW_OP_breg0;
		value->offset = (int64_t)op->number;
	} else if (op->atom == DW_OP_bregx) {
		value->dwarf_register = (unsigned int)op->number;
		value->offset = (int64_t)op->number2;
	} else {
		return false;
	}
	value->place = PLACE_REGISTER;
	return true;
}

static bool is_constant(const Dwarf_Op *op, uint64_t *number)
{
	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
		*number = op->atom - DW_OP_lit0;
	else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
		*number = op->number;
	else
		return false;
	return true;
}

static void add(struct user_variable *value, uint64_t number)
{
	value->offset = (int64_t)((uint64_t)value->offset + number);
}

static bool set_constant(struct user_variable *value, uint64_t number)
{
	value->place = PLACE_CONSTANT;
	value->offset = (int64_t)number;
	return true;
}

static bool set_bytes(struct user_variable *value, const Dwarf_Block *block)
{
	uint64_t number = 0;

	if (block->length > sizeof(number))
		return false;
	memcpy(&number, block->data, block->length);
	return set_constant(value, number);
}

static bool read_cfa(Dwarf_CFI *table, uint64_t address, struct user_variable *cfa, uint64_t *until)
{
	Dwarf_Frame *frame;
	Dwarf_Op *ops;
	size_t count;

	if (!table || dwarf_cfi_addrframe(table, address, &frame) != 0)
		return false;

	bool ok = dwarf_frame_info(frame, NULL, until, NULL) >= 0 &&
		  dwarf_frame_cfa(frame, &ops, &count) == 0 && count == 1 &&
		  adds_to_register(ops, cfa);

	free(frame);
	return ok;
}

bool user_cfa(struct user_debug *debug, uint64_t address, struct user_variable *cfa,
	      uint64_t *until)
{
	return read_cfa(debug->eh_frame, address, cfa, until) ||
	       read_cfa(dwarf_getcfi(debug->dwarf), address, cfa, until);
}

static bool read_frame_base(const struct user_scope *scope, struct user_location *location)
{
	struct user_variable *value = &location->variable;
	Dwarf_Die function = scope->function;
	Dwarf_Attribute base;
	Dwarf_Op *op;
	uint64_t until;
	size_t count;

	if (!dwarf_attr(&function, DW_AT_frame_base, &base) ||
	    dwarf_getlocation_addr(&base, scope->probe, &op, &count, 1) != 1 || count != 1)
		return false;
	if (op->atom != DW_OP_call_frame_cfa)
		return names_register(op, value) || adds_to_register(op, value);
	location->is_from_cfa = true;
	return user_cfa(scope->debug, scope->probe, value, &until);
}

/* What a register held at the function's entry is known only there. */
static bool read_entry_value(const struct user_scope *scope, struct expression *expression,
			     struct user_variable *value)
{
	Dwarf_Attribute inner;
	Dwarf_Op *op;
	size_t count;

	return scope->probe == scope->function_entry &&
	       dwarf_getlocation_attr(&expression->attribute, expression->ops, &inner) == 0 &&
	       dwarf_getlocation(&inner, &op, &count) == 0 && count == 1 &&
	       names_register(op, value);
}

static bool read_first_operand(const struct user_scope *scope, struct expression *expression,
			       struct user_location *location)
{
	struct user_variable *value = &location->variable;
	const Dwarf_Op *op = expression->ops;
	uint64_t number;

	switch (op->atom) {
	case DW_OP_fbreg:
		if (!read_frame_base(scope, location))
			return false;
		add(value, op->number);
		return true;
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		return read_entry_value(scope, expression, value);
	case DW_OP_addr:
		return !scope->debug->is_relocated && set_constant(value, op->number);
	default:
		return is_constant(op, &number) ? set_constant(value, number)
						: adds_to_register(op, value);
	}
}

static uint64_t mask_of(const struct ctype *type)
{
	return type->size >= 8 ? UINT64_MAX : (UINT64_C(1) << 8 * type->size) - 1;
}

/* Applies the operation at `op`, and returns how many ops that took: 0 if it is beyond us. */
static size_t apply(const Dwarf_Op *op, size_t count, bool is_value, struct user_variable *value)
{
	uint64_t number;

	if (value->place == PLACE_MEMORY)
		return 0;
	if (op->atom == DW_OP_plus_uconst) {
		add(value, op->number);
		return 1;
	}
	if (op->atom == DW_OP_deref ||
	    (op->atom == DW_OP_deref_size && op->number >= value->type->size)) {
		if (value->place != PLACE_REGISTER)
			return 0;
		value->place = PLACE_MEMORY;
		return 1;
	}
	if (count < 2 || !is_constant(op, &number))
		return 0;
	if (op[1].atom == DW_OP_plus || op[1].atom == DW_OP_minus) {
		add(value, op[1].atom == DW_OP_plus ? number : -number);
		return 2;
	}

	/* The reader cuts a value to its type in any case. */
	return is_value && op[1].atom == DW_OP_and && !(~number & mask_of(value->type)) ? 2 : 0;
}

static bool evaluate(const struct user_scope *scope, struct expression *expression,
		     struct user_location *location)
{
	struct user_variable *value = &location->variable;
	const Dwarf_Op *ops = expression->ops;
	size_t count = expression->count;
	Dwarf_Block bytes;

	if (count && ops[count - 1].atom == DW_OP_piece &&
	    ops[count - 1].number >= value->type->size)
		count--;
	if (count == 0)
		return false;
	if (count == 1 && names_register(ops, value))
		return true;
	if (count == 1 && ops->atom == DW_OP_implicit_value)
		return dwarf_getlocation_implicit_value(&expression->attribute, ops, &bytes) == 0 &&
		       set_bytes(value, &bytes);

	/* Otherwise it computes the value if it says so, and else the value's address. */
	bool is_value = ops[count - 1].atom == DW_OP_stack_value;

	if (is_value)
		count--;
	if (!read_first_operand(scope, expression, location))
		return false;
	for (size_t i = 1, taken; i < count; i += taken) {
		taken = apply(ops + i, count - i, is_value, value);
		if (!taken)
			return false;
	}
	return is_value || apply(&(Dwarf_Op){ .atom = DW_OP_deref }, 1, false, value);
}

static bool read_constant(Dwarf_Attribute *constant, struct user_variable *value)
{
	Dwarf_Block bytes;
	Dwarf_Word number;

	if (dwarf_formblock(constant, &bytes) == 0)
		return set_bytes(value, &bytes);

	/* Compilers give a negative number in a signed form, which this reads rightly too. */
	return dwarf_formudata(constant, &number) == 0 && set_constant(value, number);
}

static int64_t cut_to_type(int64_t number, const struct ctype *type)
{
	uint64_t mask = mask_of(type), bits = (uint64_t)number & mask;

	return (int64_t)(type->is_signed && bits > mask / 2 ? bits | ~mask : bits);
}

bool user_locate(const struct user_scope *scope, Dwarf_Die *parameter, const struct ctype *type,
		 struct user_location *location)
{
	struct user_variable *value = &location->variable;
	struct expression expression;
	Dwarf_Attribute constant;
	bool found;

	*location = (struct user_location){ .variable.type = type };
	if (dwarf_attr(parameter, DW_AT_const_value, &constant))
		found = read_constant(&constant, value);
	else
		found = choose_expression(scope, parameter, &expression, location) &&
			evaluate(scope, &expression, location);
	if (found && value->place == PLACE_CONSTANT)
		value->offset = cut_to_type(value->offset, type);
	return found && value->dwarf_register < scope->debug->machine->general_registers;
}
