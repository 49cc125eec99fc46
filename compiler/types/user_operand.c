/* Reads an operand in the assembler's syntax, which is how a mark says where an argument is. */
#include "compiler/types/user_debug.h"

#include <ctype.h>
#include <stdlib.h>

#include "runtime/base/text.h"

struct reader {
	struct user_debug *debug;
	struct arena *arena;
	const char *at;
};

static bool accept(struct reader *reader, const char *text)
{
	reader->at += strspn(reader->at, " ");
	if (strncmp(reader->at, text, strlen(text)) != 0)
		return false;
	reader->at += strlen(text);
	return true;
}

static const char *read_word(struct reader *reader)
{
	const char *start = reader->at += strspn(reader->at, " ");

	while (isalnum((unsigned char)*reader->at) || (*reader->at && strchr("_.$", *reader->at)))
		reader->at++;
	return arena_strndup(reader->arena, start, (size_t)(reader->at - start));
}

static const struct user_term *read_number_or_symbol(struct reader *reader)
{
	const char *word = read_word(reader);
	char *end;

	if (!isdigit((unsigned char)word[0]))
		return word[0] ? user_symbol_address(reader->debug, word) : NULL;

	uint64_t number = strtoull(word, &end, 0);

	return *end ? NULL : term_number(reader->arena, number);
}

static const struct user_term *add(struct reader *reader, const struct user_term *a,
				   const struct user_term *b)
{
	if (a && a->kind == TERM_NUMBER)
		return term_plus(reader->arena, b, (uint64_t)a->number);
	return term_arithmetic(reader->arena, ARITHMETIC_ADD, a, b);
}

/* As in -8, table+16 and 16+table. */
static const struct user_term *read_sum(struct reader *reader)
{
	const struct user_term *sum = term_number(reader->arena, 0);

	do {
		if (accept(reader, "-")) {
			sum = term_arithmetic(reader->arena, ARITHMETIC_SUBTRACT, sum,
					      read_number_or_symbol(reader));
		} else {
			accept(reader, "+");
			sum = add(reader, sum, read_number_or_symbol(reader));
		}
	} while (*reader->at == '+' || *reader->at == '-');
	return sum;
}

/* x86-64 */

static const struct user_term *read_x86_register(struct reader *reader)
{
	/* By DWARF number: the word, its low 32, 16 and 8 bits, and the 8 above those. */
	static const char *const names[][5] = {
		{ "rax", "eax", "ax", "al", "ah" }, { "rdx", "edx", "dx", "dl", "dh" },
		{ "rcx", "ecx", "cx", "cl", "ch" }, { "rbx", "ebx", "bx", "bl", "bh" },
		{ "rsi", "esi", "si", "sil" },	    { "rdi", "edi", "di", "dil" },
		{ "rbp", "ebp", "bp", "bpl" },	    { "rsp", "esp", "sp", "spl" },
		{ "r8", "r8d", "r8w", "r8b" },	    { "r9", "r9d", "r9w", "r9b" },
		{ "r10", "r10d", "r10w", "r10b" },  { "r11", "r11d", "r11w", "r11b" },
		{ "r12", "r12d", "r12w", "r12b" },  { "r13", "r13d", "r13w", "r13b" },
		{ "r14", "r14d", "r14w", "r14b" },  { "r15", "r15d", "r15w", "r15b" },
	};
	static const struct {
		unsigned int low_bit, count;
	} parts[] = { { 0, 64 }, { 0, 32 }, { 0, 16 }, { 0, 8 }, { 8, 8 } };
	const char *name = read_word(reader);

	for (unsigned int number = 0; number < ARRAY_SIZE(names); number++)
		for (size_t i = 0; i < ARRAY_SIZE(parts) && names[number][i]; i++)
			if (same(names[number][i], name))
				return term_bits(reader->arena,
						 term_register(reader->arena, number),
						 parts[i].low_bit, parts[i].count, false);
	return NULL;
}

/* DISPLACEMENT(%BASE,%INDEX,SCALE), of which any part may be missing. */
static const struct user_term *read_x86_address(struct reader *reader)
{
	bool has_symbol = reader->at[strspn(reader->at, "+-0123456789")] != '(';
	const struct user_term *address =
		*reader->at == '(' ? term_number(reader->arena, 0) : read_sum(reader);

	if (!accept(reader, "("))
		return address;
	if (accept(reader, "%rip)"))
		return has_symbol ? address : NULL;
	if (accept(reader, "%"))
		address = add(reader, address, read_x86_register(reader));
	if (accept(reader, ",")) {
		const struct user_term *index =
			accept(reader, "%") ? read_x86_register(reader) : NULL;

		if (accept(reader, ","))
			index = term_arithmetic(reader->arena, ARITHMETIC_MULTIPLY, index,
						read_sum(reader));
		address = add(reader, address, index);
	}
	return accept(reader, ")") ? address : NULL;
}

bool user_read_x86_operand(struct user_debug *debug, const char *text,
			   struct user_variable *variable)
{
	struct reader reader = { debug, debug->arena, text };

	variable->is_stored = *text != '%' && *text != '$';
	if (accept(&reader, "%"))
		variable->term = read_x86_register(&reader);
	else
		variable->term =
			accept(&reader, "$") ? read_sum(&reader) : read_x86_address(&reader);
	return variable->term && !*reader.at;
}

/* arm64 */

/* Takes nothing, and returns NULL, if no register is next. */
static const struct user_term *read_arm64_register(struct reader *reader)
{
	const char *start = reader->at, *name = read_word(reader);
	unsigned int stack_pointer = reader->debug->machine->stack_pointer;
	char *end;

	if (same(name, "sp"))
		return term_register(reader->arena, stack_pointer);
	if (same(name, "xzr") || same(name, "wzr"))
		return term_number(reader->arena, 0);
	if ((name[0] == 'x' || name[0] == 'w') && isdigit((unsigned char)name[1])) {
		unsigned long number = strtoul(name + 1, &end, 10);

		if (!*end && number < stack_pointer)
			return term_register(reader->arena, (unsigned int)number);
	}
	reader->at = start;
	return NULL;
}

static const struct user_term *read_arm64_constant(struct reader *reader)
{
	accept(reader, "#");
	return accept(reader, ":lo12:") ? term_bits(reader->arena, read_sum(reader), 0, 12, false)
					: read_sum(reader);
}

/* What follows an index: lsl 3, sxtw, or uxtw #2. */
static const struct user_term *extend_arm64_index(struct reader *reader,
						  const struct user_term *index)
{
	const char *how = read_word(reader);

	if (same(how, "sxtw") || same(how, "uxtw"))
		index = term_bits(reader->arena, index, 0, 32, how[0] == 's');
	else if (!same(how, "lsl") && !same(how, "sxtx"))
		return NULL;
	if (*reader->at == ']')
		return index;
	return term_arithmetic(reader->arena, ARITHMETIC_SHIFT_LEFT, index,
			       read_arm64_constant(reader));
}

/* [BASE], [BASE, CONSTANT], [BASE, INDEX] or [BASE, INDEX, EXTENSION] */
static const struct user_term *read_arm64_address(struct reader *reader)
{
	const struct user_term *address = read_arm64_register(reader);

	if (accept(reader, ",")) {
		const struct user_term *offset =
			read_arm64_register(reader) ?: read_arm64_constant(reader);

		address = add(reader, address,
			      accept(reader, ",") ? extend_arm64_index(reader, offset) : offset);
	}
	return accept(reader, "]") ? address : NULL;
}

bool user_read_arm64_operand(struct user_debug *debug, const char *text,
			     struct user_variable *variable)
{
	struct reader reader = { debug, debug->arena, text };

	variable->is_stored = accept(&reader, "[");
	if (variable->is_stored)
		variable->term = read_arm64_address(&reader);
	else
		variable->term = read_arm64_register(&reader) ?: read_arm64_constant(&reader);
	return variable->term && !*reader.at;
}
