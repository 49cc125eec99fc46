/* Writes the tokens that stack_abi.h describes, into strings that have been cleared. */
#pragma once

#include "runtime/bpf/stack_abi.h"

#define NTAP_EVERY_BYTE(value) ((value) * 0x0101010101010101ULL)

/* Eight digits at once, and with no branch for the verifier to follow. */
NTAP_INLINE u64 ntap_hex_digits(u32 number)
{
	u64 digits = number;

	digits = (digits | digits << 16) & 0x0000ffff0000ffffULL;
	digits = (digits | digits << 8) & 0x00ff00ff00ff00ffULL;
	digits = (digits | digits << 4) & NTAP_EVERY_BYTE(0xf);

	u64 letters = (digits + NTAP_EVERY_BYTE(6)) >> 4 & NTAP_EVERY_BYTE(1);

	return __builtin_bswap64(digits + NTAP_EVERY_BYTE('0') + letters * ('a' - '0' - 10));
}

NTAP_INLINE void ntap_write_hex(u64 *to, u64 number)
{
	to[0] = ntap_hex_digits(number >> 32);
	to[1] = ntap_hex_digits(number);
}

NTAP_INLINE void ntap_token_head(u64 *to, enum ntap_token_kind kind, u8 style, u64 id)
{
	const union {
		char bytes[8];
		u64 word;
	} mark = { NTAP_TOKEN_MARK };

	to[0] = mark.word | (u64)kind << 48 | (u64)style << 56;
	ntap_write_hex(to + 1, id);
}

NTAP_INLINE void ntap_stack_token(u64 *to, u8 style, u64 id)
{
	ntap_token_head(to, NTAP_TOKEN_STACK, style, id);
	to[3] = '>';
}

/* Makes a list of one address from its head. */
NTAP_INLINE void ntap_token_add_address(u64 *to, u64 address)
{
	ntap_write_hex(to + 3, address);
	to[5] = '>';
}
