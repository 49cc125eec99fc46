/* Finds what DWARF says of a variable's place at a probe. */
#include "compiler/types/user_debug.h"

#include <stdlib.h>

#include "runtime/base/text.h"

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

static struct views find_views(Dwarf_Die *variable)
{
	uint64_t offset = die_number(variable, DW_AT_GNU_locviews, UINT64_MAX);
	uint8_t unit_type, offset_size;
	Dwarf_Half version;

	if (offset == UINT64_MAX || dwarf_cu_info(variable->cu, &version, &unit_type, NULL, NULL,
						  NULL, NULL, &offset_size) != 0)
		return (struct views){ 0 };

	const char *section = version < 5 ? ".debug_loc" : ".debug_loclists";

	if (unit_type == DW_UT_split_compile) {
		section = version < 5 ? ".debug_loc.dwo" : ".debug_loclists.dwo";
		/* Here gcc counts from the end of the section's header. */
		if (version >= 5)
			offset += offset_size == 4 ? 12 : 20;
	}

	Elf *elf = dwarf_getelf(dwarf_cu_getdwarf(variable->cu));
	Elf_Data *data = elf_getdata(user_find_section(elf, section), NULL);

	if (!data || !data->d_buf || offset >= data->d_size)
		return (struct views){ 0 };
	return (struct views){ (uint8_t *)data->d_buf + offset,
			       (uint8_t *)data->d_buf + data->d_size };
}

static bool choose_expression(const struct user_scope *scope, Dwarf_Die *variable,
			      struct user_expression *expression, struct user_location *location)
{
	struct views views = find_views(variable);
	struct moment now = { .address = scope->probe }, start, end;
	Dwarf_Addr base;

	if (!dwarf_attr_integrate(variable, DW_AT_location, expression->attribute))
		return false;
	location->is_listed =
		dwarf_hasattr(variable, DW_AT_location) && !die_has_single_location(variable);
	location->is_viewed = views.next != NULL;
	if (location->is_viewed)
		now.view = scope->view;

	for (ptrdiff_t at = 0;
	     (at = dwarf_getlocations(expression->attribute, at, &base, &start.address,
				      &end.address, &expression->ops, &expression->count)) > 0;) {
		start.view = next_view(&views);
		end.view = next_view(&views);
		if (!is_before(now, start) && is_before(now, end))
			return true;
	}
	return false;
}

/* The frame */

static const struct user_term *read_cfa(struct user_debug *debug, Dwarf_CFI *table,
					uint64_t address, uint64_t *until)
{
	struct user_expression rule = { .debug = debug };
	const struct user_term *cfa = NULL;
	Dwarf_Frame *frame;

	if (!table || dwarf_cfi_addrframe(table, address, &frame) != 0)
		return NULL;
	if (dwarf_frame_info(frame, NULL, until, NULL) >= 0 &&
	    dwarf_frame_cfa(frame, &rule.ops, &rule.count) == 0)
		cfa = user_evaluate(&rule);
	free(frame);
	return cfa;
}

const struct user_term *user_cfa(struct user_debug *debug, uint64_t address, uint64_t *until)
{
	return read_cfa(debug, debug->eh_frame, address, until)
		       ?: read_cfa(debug, dwarf_getcfi(debug->dwarf), address, until);
}

static void find_frame(const struct user_scope *scope, struct user_expression *expression)
{
	Dwarf_Die function = scope->function;
	Dwarf_Attribute attribute;
	struct user_expression base = { scope->debug, &attribute,
					.cfa = user_cfa(scope->debug, scope->probe, NULL) };

	expression->cfa = base.cfa;
	expression->is_at_entry = scope->probe == scope->function_entry;
	if (dwarf_attr(&function, DW_AT_frame_base, &attribute) &&
	    dwarf_getlocation_addr(&attribute, scope->probe, &base.ops, &base.count, 1) == 1 &&
	    base.count)
		expression->frame_base =
			user_named_register(scope->debug, base.ops) ?: user_evaluate(&base);
}

/* Kinds of location */

static const struct user_term *read_block(struct arena *arena, const Dwarf_Block *block)
{
	uint64_t number = 0;

	if (block->length > sizeof(number))
		return NULL;
	memcpy(&number, block->data, block->length);
	return term_number(arena, number);
}

static const struct user_term *read_constant(struct arena *arena, Dwarf_Attribute *constant)
{
	Dwarf_Block bytes;
	Dwarf_Word number;

	if (dwarf_formblock(constant, &bytes) == 0)
		return read_block(arena, &bytes);

	/* Compilers give a negative number in a signed form, which this reads rightly too. */
	return dwarf_formudata(constant, &number) == 0 ? term_number(arena, number) : NULL;
}

/* The reader cuts a value to its type in any case. */
static bool is_needless_mask(const struct user_term *term, const struct ctype *type)
{
	uint64_t mask = type->size >= 8 ? UINT64_MAX : (UINT64_C(1) << 8 * type->size) - 1;

	return term->kind == TERM_ARITHMETIC && term->operation == ARITHMETIC_AND &&
	       term->right->kind == TERM_NUMBER && !(~(uint64_t)term->right->number & mask);
}

static void set_computed(struct user_variable *variable, const struct user_term *value)
{
	if (value && is_needless_mask(value, variable->type))
		value = value->left;
	variable->is_stored =
		value && value->kind == TERM_READ && value->number >= variable->type->size;
	variable->term = variable->is_stored ? value->left : value;
}

static void interpret(struct user_expression expression, struct user_location *location)
{
	struct user_variable *variable = &location->variable;
	const Dwarf_Op *last = expression.ops + expression.count - 1;
	Dwarf_Block bytes;

	if (last->atom == DW_OP_piece && last->number >= variable->type->size &&
	    expression.count > 1) {
		expression.count--;
		last--;
	}
	location->is_from_cfa =
		expression.ops->atom == DW_OP_fbreg && expression.frame_base == expression.cfa;
	location->is_thread_local =
		last->atom == DW_OP_form_tls_address || last->atom == DW_OP_GNU_push_tls_address;
	if (expression.count == 1 && last->atom == DW_OP_implicit_value) {
		if (dwarf_getlocation_implicit_value(expression.attribute, last, &bytes) == 0)
			variable->term = read_block(expression.debug->arena, &bytes);
	} else if (last->atom == DW_OP_stack_value) {
		expression.count--;
		set_computed(variable, user_evaluate(&expression));
	} else {
		const struct user_term *held =
			expression.count == 1 ? user_named_register(expression.debug, last) : NULL;

		variable->is_stored = !held;
		variable->term = held ?: user_evaluate(&expression);
	}
}

bool user_locate(const struct user_scope *scope, Dwarf_Die *die, struct user_location *location)
{
	Dwarf_Attribute attribute;
	struct user_expression expression = { scope->debug, .attribute = &attribute };

	*location = (struct user_location){ .variable.type = user_type_of(scope->debug, die) };
	if (!dwarf_hasattr(die, DW_AT_location) &&
	    dwarf_attr_integrate(die, DW_AT_const_value, &attribute)) {
		location->variable.term = read_constant(scope->debug->arena, &attribute);
	} else if (choose_expression(scope, die, &expression, location) && expression.count) {
		if (scope->instance)
			find_frame(scope, &expression);
		interpret(expression, location);
	}
	return location->variable.term != NULL;
}
