/* Runs DWARF's stack machine on terms instead of numbers. What it cannot follow is unknown. */
#include "compiler/types/user_debug.h"

enum {
	STACK_DEPTH = 32,
	WORD_BITS = 64,
};

/* DWARF 5 lets a value have an integer type. Without one it is a word. */
struct operand {
	const struct user_term *term;
	uint64_t bits; /* 0 if it has no type */
	bool is_signed;
};

struct evaluation {
	const struct user_expression *expression;
	struct arena *arena;
	struct operand stack[STACK_DEPTH];
	size_t depth;
};

static struct operand pop(struct evaluation *state)
{
	return state->depth ? state->stack[--state->depth] : (struct operand){ 0 };
}

static struct operand peek(const struct evaluation *state, uint64_t below)
{
	return below < state->depth ? state->stack[state->depth - 1 - below]
				    : (struct operand){ 0 };
}

static bool push(struct evaluation *state, struct operand operand)
{
	if (!operand.term || state->depth == STACK_DEPTH)
		return false;
	state->stack[state->depth++] = operand;
	return true;
}

static bool push_word(struct evaluation *state, const struct user_term *term)
{
	return push(state, (struct operand){ .term = term });
}

static bool push_as(struct evaluation *state, struct operand type, const struct user_term *term)
{
	type.term = term_bits(state->arena, term, 0, type.bits ?: WORD_BITS, type.is_signed);
	return push(state, type);
}

/* Values that need no operand */

static const struct user_term *read_register(const struct user_debug *debug, uint64_t number)
{
	return number < debug->machine->general_registers
		       ? term_register(debug->arena, (unsigned int)number)
		       : NULL;
}

const struct user_term *user_named_register(const struct user_debug *debug, const Dwarf_Op *op)
{
	if (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31)
		return read_register(debug, op->atom - DW_OP_reg0);
	return op->atom == DW_OP_regx ? read_register(debug, op->number) : NULL;
}

/* What a register held at the function's entry is known only there. */
static const struct user_term *entry_value(const struct user_expression *expression,
					   const Dwarf_Op *op)
{
	Dwarf_Attribute inner;
	Dwarf_Op *named;
	size_t count;

	if (!expression->is_at_entry ||
	    dwarf_getlocation_attr(expression->attribute, op, &inner) != 0 ||
	    dwarf_getlocation(&inner, &named, &count) != 0 || count != 1)
		return NULL;
	return user_named_register(expression->debug, named);
}

static const struct user_term *listed_address(const struct user_expression *expression,
					      const Dwarf_Op *op)
{
	Dwarf_Attribute entry;
	Dwarf_Addr address;

	if (dwarf_getlocation_attr(expression->attribute, op, &entry) != 0 ||
	    dwarf_formaddr(&entry, &address) != 0)
		return NULL;
	return user_object_address(expression->debug, address);
}

static const struct user_term *leaf(const struct user_expression *expression, const Dwarf_Op *op)
{
	struct user_debug *debug = expression->debug;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return term_number(debug->arena, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return term_number(debug->arena, op->number);
	case DW_OP_breg0 ... DW_OP_breg31:
		return term_plus(debug->arena, read_register(debug, op->atom - DW_OP_breg0),
				 op->number);
	case DW_OP_bregx:
		return term_plus(debug->arena, read_register(debug, op->number), op->number2);
	case DW_OP_fbreg:
		return term_plus(debug->arena, expression->frame_base, op->number);
	case DW_OP_call_frame_cfa:
		return expression->cfa;
	case DW_OP_addr:
		return user_object_address(debug, op->number);
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		return listed_address(expression, op);
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		return entry_value(expression, op);
	default:
		return NULL;
	}
}

/* Operations */

/* Pushes the term as a value of the type that the operation names, which must be an integer. */
static bool push_converted(struct evaluation *state, const Dwarf_Op *op,
			   const struct user_term *term)
{
	Dwarf_Die type;

	if (dwarf_getlocation_die(state->expression->attribute, op, &type) != 0)
		return false;

	uint64_t encoding = die_number(&type, DW_AT_encoding, DW_ATE_void);
	struct operand like = { .bits = 8 * die_number(&type, DW_AT_byte_size, 0),
				.is_signed = encoding == DW_ATE_signed ||
					     encoding == DW_ATE_signed_char };

	return like.bits &&
	       (like.is_signed || encoding == DW_ATE_unsigned ||
		encoding == DW_ATE_unsigned_char) &&
	       push_as(state, like, term);
}

static bool combine(struct evaluation *state, enum arithmetic operation)
{
	struct operand right = pop(state), left = pop(state);

	return push_as(state, left,
		       term_arithmetic(state->arena, operation, left.term, right.term));
}

static bool combine_with(struct evaluation *state, enum arithmetic operation, uint64_t number)
{
	return push_word(state, term_number(state->arena, number)) && combine(state, operation);
}

/* A script divides and compares only signed words. */
static bool fits_signed_word(struct operand operand)
{
	return operand.bits != WORD_BITS || operand.is_signed;
}

static bool compare(struct evaluation *state, enum arithmetic operation)
{
	struct operand right = pop(state), left = pop(state);

	return fits_signed_word(left) &&
	       push_word(state, term_arithmetic(state->arena, operation, left.term, right.term));
}

static bool is_number(struct operand operand)
{
	return operand.term && operand.term->kind == TERM_NUMBER;
}

/* A divisor that may be 0 would end the handler with an error that is not the script's. */
static bool divide(struct evaluation *state)
{
	struct operand divisor = peek(state, 0);

	return is_number(divisor) && divisor.term->number && fits_signed_word(peek(state, 1)) &&
	       combine(state, ARITHMETIC_DIVIDE);
}

static bool shift_in_zeros(struct evaluation *state)
{
	struct operand distance = pop(state), left = pop(state);

	if (!is_number(distance))
		return false;

	uint64_t low_bit = (uint64_t)distance.term->number;

	return push_as(state, left,
		       term_bits(state->arena, left.term, low_bit,
				 (left.bits ?: WORD_BITS) - low_bit, false));
}

/* Moves the top of the stack below the next `places` operands. */
static bool sink(struct evaluation *state, size_t places)
{
	struct operand top = peek(state, 0);

	if (places >= state->depth)
		return false;
	for (size_t i = 1; i <= places; i++)
		state->stack[state->depth - i] = state->stack[state->depth - i - 1];
	state->stack[state->depth - 1 - places] = top;
	return true;
}

static bool step(struct evaluation *state, const Dwarf_Op *op)
{
	static const enum arithmetic operations[] = {
		[DW_OP_plus] = ARITHMETIC_ADD,	     [DW_OP_minus] = ARITHMETIC_SUBTRACT,
		[DW_OP_mul] = ARITHMETIC_MULTIPLY,   [DW_OP_and] = ARITHMETIC_AND,
		[DW_OP_or] = ARITHMETIC_OR,	     [DW_OP_xor] = ARITHMETIC_XOR,
		[DW_OP_shl] = ARITHMETIC_SHIFT_LEFT, [DW_OP_shra] = ARITHMETIC_SHIFT_RIGHT,
		[DW_OP_eq] = ARITHMETIC_EQUAL,	     [DW_OP_ne] = ARITHMETIC_UNEQUAL,
		[DW_OP_lt] = ARITHMETIC_LESS,	     [DW_OP_le] = ARITHMETIC_LESS_OR_EQUAL,
		[DW_OP_gt] = ARITHMETIC_GREATER,     [DW_OP_ge] = ARITHMETIC_GREATER_OR_EQUAL,
	};
	struct arena *arena = state->arena;

	switch (op->atom) {
	case DW_OP_plus:
	case DW_OP_minus:
	case DW_OP_mul:
	case DW_OP_and:
	case DW_OP_or:
	case DW_OP_xor:
	case DW_OP_shl:
	case DW_OP_shra:
		return combine(state, operations[op->atom]);
	case DW_OP_eq ... DW_OP_ne:
		return compare(state, operations[op->atom]);
	case DW_OP_div:
		return divide(state);
	case DW_OP_shr:
		return shift_in_zeros(state);
	case DW_OP_plus_uconst:
		return combine_with(state, ARITHMETIC_ADD, op->number);
	case DW_OP_neg:
		return combine_with(state, ARITHMETIC_MULTIPLY, UINT64_MAX);
	case DW_OP_not:
		return combine_with(state, ARITHMETIC_XOR, UINT64_MAX);
	case DW_OP_deref:
		return push_word(state, term_read(arena, pop(state).term, sizeof(uint64_t)));
	case DW_OP_deref_size:
		return push_word(state, term_read(arena, pop(state).term, op->number));
	case DW_OP_convert:
	case DW_OP_GNU_convert:
		return op->number ? push_converted(state, op, pop(state).term)
				  : push_word(state, pop(state).term);
	case DW_OP_regval_type:
	case DW_OP_GNU_regval_type:
		return push_converted(state, op,
				      read_register(state->expression->debug, op->number));
	case DW_OP_dup:
		return push(state, peek(state, 0));
	case DW_OP_over:
		return push(state, peek(state, 1));
	case DW_OP_pick:
		return push(state, peek(state, op->number));
	case DW_OP_drop:
		return pop(state).term != NULL;
	case DW_OP_swap:
		return sink(state, 1);
	case DW_OP_rot:
		return sink(state, 2);
	default:
		return push_word(state, leaf(state->expression, op));
	}
}

const struct user_term *user_evaluate(const struct user_expression *expression)
{
	struct evaluation state = { expression, .arena = expression->debug->arena };

	for (size_t i = 0; i < expression->count; i++)
		if (!step(&state, &expression->ops[i]))
			return NULL;
	return pop(&state).term;
}
