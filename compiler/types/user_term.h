/* How a probe computes a word from the registers and the memory of a user program. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/base/arena.h"
#include "runtime/bundle/bytecode.h"

enum term_kind {
	TERM_NUMBER,	 /* number */
	TERM_REGISTER,	 /* dwarf_register, plus number */
	TERM_ADDRESS,	 /* number, plus the distance that the file was moved when it was loaded */
	TERM_READ,	 /* `number` bytes at left */
	TERM_BITS,	 /* `number` bits of left, from low_bit up */
	TERM_ARITHMETIC, /* operation: left, right */
};

struct user_term {
	enum term_kind kind;
	int64_t number;
	unsigned int dwarf_register, low_bit;
	bool is_signed;
	enum arithmetic operation;
	const struct user_term *left, *right;
	unsigned int nodes; /* below it */
};

/* NULL is a value that cannot be known. So is what is made from one, and what grows too large. */
const struct user_term *term_number(struct arena *arena, uint64_t number);
const struct user_term *term_register(struct arena *arena, unsigned int dwarf_register);
const struct user_term *term_read(struct arena *arena, const struct user_term *address,
				  uint64_t bytes);
const struct user_term *term_bits(struct arena *arena, const struct user_term *word,
				  uint64_t low_bit, uint64_t count, bool is_signed);
const struct user_term *term_arithmetic(struct arena *arena, enum arithmetic operation,
					const struct user_term *left,
					const struct user_term *right);
const struct user_term *term_plus(struct arena *arena, const struct user_term *term,
				  uint64_t addend);

bool term_has(const struct user_term *term, enum term_kind kind);
