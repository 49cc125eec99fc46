#include "compiler/types/user_term.h"

enum {
	MAX_NODES = 100 /* a few DW_OP_dup can describe a tree of any size */
};

static const struct user_term *join(struct arena *arena, struct user_term term)
{
	if (!term.left)
		return NULL;
	term.nodes = term.left->nodes + 1 + (term.right ? term.right->nodes + 1 : 0);
	return term.nodes <= MAX_NODES ? arena_copy(arena, &term, sizeof(term)) : NULL;
}

const struct user_term *term_number(struct arena *arena, uint64_t number)
{
	return NEW(arena, struct user_term, TERM_NUMBER, .number = (int64_t)number);
}

const struct user_term *term_register(struct arena *arena, unsigned int dwarf_register)
{
	return NEW(arena, struct user_term, TERM_REGISTER, .dwarf_register = dwarf_register);
}

const struct user_term *term_read(struct arena *arena, const struct user_term *address,
				  uint64_t bytes)
{
	if (bytes == 0 || bytes > sizeof(uint64_t))
		return NULL;
	return join(arena, (struct user_term){ TERM_READ, (int64_t)bytes, .left = address });
}

const struct user_term *term_bits(struct arena *arena, const struct user_term *word,
				  uint64_t low_bit, uint64_t count, bool is_signed)
{
	if (count == 0 || low_bit >= 64 || count > 64 - low_bit)
		return NULL;
	if (count == 64)
		return word;
	return join(arena,
		    (struct user_term){ TERM_BITS, (int64_t)count, .low_bit = (unsigned int)low_bit,
					.is_signed = is_signed, .left = word });
}

static bool has_addend(const struct user_term *term)
{
	return term->kind == TERM_NUMBER || term->kind == TERM_REGISTER ||
	       term->kind == TERM_ADDRESS;
}

const struct user_term *term_arithmetic(struct arena *arena, enum arithmetic operation,
					const struct user_term *left, const struct user_term *right)
{
	bool is_sum = operation == ARITHMETIC_ADD || operation == ARITHMETIC_SUBTRACT;

	if (!left || !right)
		return NULL;
	if (!is_sum || !has_addend(left) || right->kind != TERM_NUMBER)
		return join(arena, (struct user_term){ TERM_ARITHMETIC, .operation = operation,
						       .left = left, .right = right });

	struct user_term *sum = arena_copy(arena, left, sizeof(*left));
	uint64_t addend = (uint64_t)right->number;

	sum->number = (int64_t)((uint64_t)left->number +
				(operation == ARITHMETIC_ADD ? addend : -addend));
	return sum;
}

const struct user_term *term_plus(struct arena *arena, const struct user_term *term,
				  uint64_t addend)
{
	return addend ? term_arithmetic(arena, ARITHMETIC_ADD, term, term_number(arena, addend))
		      : term;
}

bool term_has(const struct user_term *term, enum term_kind kind)
{
	return term &&
	       (term->kind == kind || term_has(term->left, kind) || term_has(term->right, kind));
}
