/* The string functions. One that gives a string leaves it on the bench. */
#pragma once

#include "runtime/bpf/bench.h"

NTAP_SHARED long ntap_substr(struct ntap_bench *bench, long string, long start, long length)
{
	if (!bench)
		return 0;

	long whole = ntap_fetch(bench->in, string);

	if (start < 0 || start > whole)
		return 0;
	return ntap_put(bench, string + start, NTAP_MIN(length, whole - start));
}

/* Negative if the string has no such position. */
NTAP_SHARED long ntap_stringat(struct ntap_bench *bench, long string, long position)
{
	if (!bench || position < 0 || position >= ntap_fetch(bench->in, string))
		return -1;
	return bench->in[ntap_position(position)];
}

/* Whether `other` is in `in` at this position. */
NTAP_SHARED int ntap_is_at(struct ntap_bench *bench, u64 position)
{
	if (!bench)
		return false;

	const u8 *here = bench->in + ntap_position(position);

#pragma nounroll
	for (u64 i = 0; i < NTAP_STRING_BYTES; i++) {
		if (!bench->other[i])
			break;
		if (here[i] != bench->other[i])
			return false;
	}
	return true;
}

NTAP_SHARED long ntap_strpos(struct ntap_bench *bench, long string, long part)
{
	if (!bench)
		return -1;
	ntap_fetch(bench->in, string);
	ntap_fetch(bench->other, part);
#pragma nounroll
	for (u64 i = 0; i < NTAP_STRING_BYTES; i++) {
		if (ntap_is_at(bench, i))
			return (long)i;
		if (!bench->in[i])
			break;
	}
	return -1;
}

NTAP_SHARED long ntap_isinstr(struct ntap_bench *bench, long string, long part)
{
	return (long)(~(u64)ntap_strpos(bench, string, part) >> 63);
}

/* Passes one byte of `in`, or one copy of `other`, which is `old` long. Returns false at the end.
 */
NTAP_SHARED int ntap_replace_next(struct ntap_bench *bench, long old, long new, long new_length)
{
	if (!bench || bench->length == NTAP_LONGEST)
		return false;

	u8 byte = bench->in[ntap_position(bench->at)];

	if (!byte)
		return false;
	if (byte == bench->other[0] && ntap_is_at(bench, bench->at)) {
		ntap_put(bench, new, new_length);
		bench->at += old;
	} else {
		bench->out[ntap_position(bench->length++)] = byte;
		bench->at++;
	}
	return true;
}

NTAP_SHARED long ntap_str_replace(struct ntap_bench *bench, long string, long old, long new)
{
	if (!bench)
		return 0;

	long new_length = ntap_fetch(bench->other, new), old_length = ntap_fetch(bench->other, old);

	ntap_fetch(bench->in, string);
	bench->at = 0;
#pragma nounroll
	for (u64 i = 0; i < NTAP_STRING_BYTES; i++)
		if (!ntap_replace_next(bench, old_length, new, new_length))
			break;
	return 0;
}

/* More than any base, for what is not a digit. */
NTAP_SHARED u64 ntap_digit_value(u64 byte)
{
	if (byte - '0' < 10)
		return byte - '0';
	return (byte | ' ') - 'a' < 26 ? (byte | ' ') - 'a' + 10 : 36;
}

NTAP_SHARED u64 ntap_read_digits(struct ntap_bench *bench, u64 start, u64 base)
{
	u64 number = 0;

	if (!bench)
		return 0;

	const u8 *digits = bench->in + ntap_position(start);

#pragma nounroll
	for (u64 i = 0; i < NTAP_STRING_BYTES; i++) {
		u64 digit = ntap_digit_value(digits[i]);

		if (digit >= base)
			break;
		number = number * base + digit;
	}
	return number;
}

NTAP_SHARED long ntap_strtol(struct ntap_bench *bench, long string, long base)
{
	if (!bench || base < 0 || base == 1 || base > 36)
		return 0;
	ntap_fetch(bench->in, string);

	long is_negative = bench->in[0] == '-';
	const u8 *first = bench->in + ntap_position(is_negative);
	bool has_prefix = first[0] == '0' && (first[1] | ' ') == 'x' && (!base || base == 16);

	if (!base)
		base = has_prefix ? 16 : first[0] == '0' ? 8 : 10;
	return ntap_with_sign(ntap_read_digits(bench, is_negative + 2L * has_prefix, base),
			      -is_negative);
}

/* Spells one character of `in`, unless `out` would pass `end`. Marks where dots would still fit. */
NTAP_SHARED int ntap_escape_next(struct ntap_bench *bench, long end)
{
	if (!bench)
		return false;

	const u8 *from = bench->in + ntap_position(bench->at);
	u32 bytes = ntap_character_bytes(from);
	long length = bench->length +
		      ntap_spell_character(bench->out + ntap_position(bench->length), from, bytes);

	if (!*from || length > end)
		return false;
	bench->at += bytes;
	bench->length = length;
	if (length <= end - 3)
		bench->mark = length;
	return true;
}

NTAP_SHARED int ntap_escape(struct ntap_bench *bench, long end)
{
#pragma nounroll
	for (u64 i = 0; i < NTAP_STRING_BYTES; i++)
		if (!ntap_escape_next(bench, end))
			break;
	return 0;
}

NTAP_SHARED long ntap_text_strn(struct ntap_bench *bench, long string, long limit, long is_quoted)
{
	static const char ending[] = "\"...";

	if (!bench)
		return 0;
	limit = ntap_clamp(limit, NTAP_LONGEST) ?: NTAP_LONGEST;
	ntap_fetch(bench->in, string);
	bench->at = 0;
	if (!is_quoted)
		return ntap_escape(bench, limit);
	bench->out[0] = '"';
	bench->length = bench->mark = 1;
	ntap_escape(bench, limit < 5 ? 4 : limit - 1);

	bool is_cut = bench->in[ntap_position(bench->at)];

	if (is_cut)
		bench->length = bench->mark;
	return ntap_put(bench, ntap_address(ending), is_cut ? 4 : 1);
}

/* Negative if the memory cannot be read. */
NTAP_SHARED long ntap_user_arguments(struct ntap_bench *bench, long address, long length)
{
	u64 count = ntap_position(ntap_clamp(length, NTAP_LONGEST));

	if (!bench || bpf_probe_read_user(bench->out, count, address))
		return -1;
	bench->length = count - (count && !bench->out[ntap_position(count - 1)]);

	/* With no branch: only 0 - 1 has bit 8 set, and a space is bit 5. */
#pragma nounroll
	for (u64 i = 0; i < NTAP_STRING_BYTES; i++)
		bench->out[i] |= ntap_opaque(bench->out[i] - 1L) >> 3 & ' ';
	return 0;
}
