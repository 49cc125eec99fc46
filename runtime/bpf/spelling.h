/* How numbers and unprintable characters are written. Kernel probes and the VM both include it. */
#pragma once

#include "runtime/bpf/abi.h"

/* A conversion's flags, in the order of "-+ #0", and what its letter adds to them. */
enum ntap_style {
	NTAP_LEFT = 1 << 0,
	NTAP_PLUS = 1 << 1,
	NTAP_SPACE = 1 << 2,
	NTAP_ALTERNATE = 1 << 3,
	NTAP_ZEROS = 1 << 4,
	NTAP_SIGNED = 1 << 5,
	NTAP_OCTAL = 1 << 6,
	NTAP_HEX = 1 << 7,
	NTAP_CAPITALS = 1 << 8,
};

enum {
	NTAP_MAX_FIELD = 1024,	/* a width or a precision */
	NTAP_MAX_SPELLING = 10, /* \U0010ffff */
	NTAP_MAX_RANDOM = 1 << 20,
	NTAP_BENCH_WORDS = 5 * NTAP_STRING_WORDS + 2, /* see bench.h */
};

NTAP_INLINE s64 ntap_clamp(s64 value, s64 most)
{
	return value < 0 ? 0 : value > most ? most : value;
}

NTAP_INLINE u8 ntap_digit(u32 value, u8 ten)
{
	return value < 10 ? '0' + value : ten + value - 10;
}

/* As in a C literal that `quote` encloses. Returns the length. */
NTAP_INLINE u32 ntap_spell_byte(u8 *to, u8 byte, u8 quote)
{
	const u64 letters = 0x7266766e746261; /* "abtnvfr", the first in the lowest byte */

	to[0] = '\\';
	if (byte == quote || byte == '\\') {
		to[1] = byte;
		return 2;
	}
	if (byte >= ' ' && byte <= '~') {
		to[0] = byte;
		return 1;
	}
	if (byte >= '\a' && byte <= '\r') {
		to[1] = (u8)(letters >> 8 * (byte - '\a'));
		return 2;
	}
	to[1] = '0' + (byte >> 6);
	to[2] = '0' + (byte >> 3 & 7);
	to[3] = '0' + (byte & 7);
	return 4;
}

/* The bytes of the UTF-8 character here; 1 if it is not one. */
NTAP_INLINE u32 ntap_character_bytes(const u8 *from)
{
	if (from[0] < 0xc2 || from[0] > 0xf4 || (from[1] & 0xc0) != 0x80)
		return 1;
	if (from[0] < 0xe0)
		return 2;
	if ((from[2] & 0xc0) != 0x80)
		return 1;
	if (from[0] < 0xf0)
		return 3;
	return (from[3] & 0xc0) == 0x80 ? 4 : 1;
}

/* As in a C string. Returns the length. */
NTAP_INLINE u32 ntap_spell_character(u8 *to, const u8 *from, u32 bytes)
{
	u32 code = from[0] & 0x7f >> bytes, digits = bytes == 4 ? 8 : 4;

	if (bytes == 1)
		return ntap_spell_byte(to, from[0], '"');
	for (u32 i = 1; i < 4 && i < bytes; i++)
		code = code << 6 | (from[i] & 0x3f);
	to[0] = '\\';
	to[1] = digits == 8 ? 'U' : 'u';
	code <<= 32 - 4 * digits;
	for (u32 i = 0; i < 8; i++, code <<= 4)
		to[2 + i] = "0123456789abcdef"[code >> 28];
	return 2 + digits;
}
