/* Where this architecture's struct pt_regs keeps a register, in words; -1 for one that it lacks. */
#pragma once

#include <stdlib.h>

#include "runtime/base/text.h"

#if defined(__x86_64__)
enum {
	RETURN_VALUE_WORD = 10,
	INSTRUCTION_POINTER_WORD = 16,
	STACK_POINTER_WORD = 19,
	RETURN_ADDRESS_BYTES = 8, /* that a call pushes */
};

static inline int register_word(unsigned int dwarf_register)
{
	/* rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8 to r15, rip */
	static const int words[] = { 10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0, 16 };

	return dwarf_register < ARRAY_SIZE(words) ? words[dwarf_register] : -1;
}

/* By the C calling convention, counting integers and pointers from 0. */
static inline int argument_word(unsigned int position)
{
	/* rdi, rsi, rdx, rcx, r8, r9 */
	static const int words[] = { 14, 13, 12, 11, 9, 8 };

	return position < ARRAY_SIZE(words) ? words[position] : -1;
}

/* "rdi", "edi" and "di" all name the whole word. */
static inline int named_register_word(const char *name)
{
	static const char *const names[] = { "r15", "r14",     "r13", "r12", "bp",    "bx", "r11",
					     "r10", "r9",      "r8",  "ax",  "cx",    "dx", "si",
					     "di",  "orig_ax", "ip",  "cs",  "flags", "sp", "ss" };
	const char *bare = name[0] == 'r' || name[0] == 'e' ? name + 1 : name;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (same(names[i], name) || (names[i][0] != 'r' && same(names[i], bare)))
			return (int)i;
	return -1;
}
#else
enum {
	RETURN_VALUE_WORD = 0,
	STACK_POINTER_WORD = 31,
	INSTRUCTION_POINTER_WORD = 32,
	RETURN_ADDRESS_BYTES = 0,
};

static inline int register_word(unsigned int dwarf_register)
{
	return dwarf_register <= INSTRUCTION_POINTER_WORD ? (int)dwarf_register : -1;
}

static inline int argument_word(unsigned int position)
{
	return position < 8 ? (int)position : -1;
}

/* "x0" and "w0" both name the whole word. */
static inline int named_register_word(const char *name)
{
	static const char *const last_names[] = { "fp", "lr", "sp", "pc", "pstate" };
	char *end;

	for (size_t i = 0; i < ARRAY_SIZE(last_names); i++)
		if (same(last_names[i], name))
			return 29 + (int)i;
	if ((name[0] != 'x' && name[0] != 'w') || name[1] < '0' || name[1] > '9')
		return -1;

	unsigned long number = strtoul(name + 1, &end, 10);

	return !*end && number < STACK_POINTER_WORD ? (int)number : -1;
}
#endif
