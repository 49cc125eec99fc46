/*
 * Numbers and strings.
 *
 * A string is an array of words whose length the compiler knows. It holds a NUL, and only NULs
 * after that, so it is copied, compared and hashed a word at a time.
 */
#pragma once

#include "runtime/bpf/reads.h"
#include "runtime/bpf/spelling.h"

#define NTAP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define NTAP_EACH_WORD(i, words) _Pragma("unroll") for (int i = 0; i < (words); i++)

#define NTAP_LITERAL(name, words, text)                                                            \
	static const union {                                                                       \
		char bytes[(words) * 8];                                                           \
		u64 word[words];                                                                   \
	} name = { text }

#define NTAP_GLOBAL(word) (*(volatile long *)&ntap_state.globals[word])
#define NTAP_GLOBAL_STRING(word) (ntap_state.globals + (word))

/*
 * Left alone, the optimiser keeps a string's words and their addresses for the next operation, and
 * two long strings overflow the stack with them. These two hide a long string, and what has been
 * computed from it so far. A short one still lives in registers.
 */
enum {
	NTAP_SHORT_WORDS = 2
};

NTAP_INLINE u64 *ntap_afresh(const u64 *string, int words)
{
	if (words > NTAP_SHORT_WORDS)
		asm volatile("" : "+r"(string));
	return (u64 *)string;
}

NTAP_INLINE u64 ntap_so_far(u64 value, int words)
{
	if (words > NTAP_SHORT_WORDS)
		asm volatile("" : "+r"(value) : : "memory");
	return value;
}

/*
 * The longest strings are cleared and copied by calls, a piece at a time. Written out, a hundred of
 * them take clang many seconds, and make a handler longer than a BPF jump can span.
 */
enum {
	NTAP_UNROLLED_WORDS = 16
};

struct ntap_piece {
	volatile u64 words[NTAP_UNROLLED_WORDS];
};

NTAP_SHARED int ntap_clear_piece(struct ntap_piece *to)
{
	if (to)
		NTAP_EACH_WORD(i, NTAP_UNROLLED_WORDS) to->words[i] = 0;
	return 0;
}

NTAP_SHARED int ntap_copy_piece(struct ntap_piece *to, struct ntap_piece *from)
{
	if (to && from)
		NTAP_EACH_WORD(i, NTAP_UNROLLED_WORDS) to->words[i] = from->words[i];
	return 0;
}

/* The verifier lets a global function have no other memory. The helper takes five times as long. */
#define ntap_is_writable(string) _Generic(&*(string), u64 *: true, default: false)

/* The last piece overlaps the one before it. */
#define NTAP_EACH_PIECE(at, words)                                                                 \
	_Pragma("unroll") for (int next = 0, at = 0; next < (words);                               \
			       next += NTAP_UNROLLED_WORDS,                                        \
			       at = NTAP_MIN(next, (words) - NTAP_UNROLLED_WORDS))

#define ntap_clear(string, words)                                                                  \
	do {                                                                                       \
		u64 *to = ntap_afresh(string, words);                                              \
		if ((words) > NTAP_UNROLLED_WORDS)                                                 \
			NTAP_EACH_PIECE (at, words)                                                \
				ntap_clear_piece((void *)(to + at));                               \
		else                                                                               \
			NTAP_EACH_WORD(i, words) to[i] = 0;                                        \
	} while (0)

#define ntap_copy_words(target, source, words)                                                     \
	do {                                                                                       \
		u64 *to = ntap_afresh(target, words), *from = ntap_afresh(source, words);          \
		if ((words) <= NTAP_UNROLLED_WORDS)                                                \
			NTAP_EACH_WORD(i, words) to[i] = from[i];                                  \
		else if (ntap_is_writable(source))                                                 \
			NTAP_EACH_PIECE (at, words)                                                \
				ntap_copy_piece((void *)(to + at), (void *)(from + at));           \
		else                                                                               \
			bpf_probe_read_kernel(to, (words) * 8, (long)from);                        \
	} while (0)

#define ntap_copy(target, to_words, source, from_words)                                            \
	do {                                                                                       \
		u64 *copy = ntap_afresh(target, to_words);                                         \
		ntap_copy_words(copy, source, NTAP_MIN(to_words, from_words));                     \
		if ((to_words) > (from_words))                                                     \
			ntap_clear(copy + (from_words), (to_words) - (from_words));                \
	} while (0)

/* Most strings are far shorter than their room. */
enum {
	NTAP_USUAL_WORDS = 10
};

#define NTAP_MAY_STOP_AT(word) ((word) == NTAP_USUAL_WORDS - 1)

/* Like ntap_copy(), where the target holds a string already, so that its padding can stay. */
#define ntap_replace(target, source, words)                                                        \
	do {                                                                                       \
		u64 *old = (target), *new = (source);                                              \
		if ((words) <= NTAP_UNROLLED_WORDS ||                                              \
		    old[NTAP_USUAL_WORDS - 1] | new[NTAP_USUAL_WORDS - 1])                         \
			ntap_copy_words(old, new, words);                                          \
		else                                                                               \
			ntap_copy_words(old, new, NTAP_USUAL_WORDS - 1);                           \
	} while (0)

#define ntap_strings_differ(first, second, words)                                                  \
	({                                                                                         \
		const u64 *a = ntap_afresh(first, words), *b = ntap_afresh(second, words);         \
		u64 difference = 0;                                                                \
		NTAP_EACH_WORD(i, words)                                                           \
		{                                                                                  \
			if (NTAP_MAY_STOP_AT(i) && !(a[i] | b[i]))                                 \
				break;                                                             \
			difference = ntap_so_far(difference | (a[i] ^ b[i]), words);               \
		}                                                                                  \
		difference != 0;                                                                   \
	})

#define ntap_strings_order(first, second, words)                                                   \
	({                                                                                         \
		const u64 *a = ntap_afresh(first, words), *b = ntap_afresh(second, words);         \
		u64 left = 0, right = 0;                                                           \
		NTAP_EACH_WORD(i, words)                                                           \
		if (left == right) {                                                               \
			left = a[i];                                                               \
			right = b[i];                                                              \
		}                                                                                  \
		left == right					     ? 0L                          \
		: __builtin_bswap64(left) < __builtin_bswap64(right) ? -1L                         \
								     : 1L;                         \
	})

/* `to` is cleared, and has room for both. The caller keeps its first NTAP_STRING_BYTES. */
NTAP_INLINE void ntap_join(u64 *to, const u64 *a, u32 a_words, const u64 *b, u32 b_words)
{
	u64 length = bpf_probe_read_kernel_str(to, a_words * 8, (long)a) - 1;

	/* The verifier must see the bound on the very register that is added. */
	asm volatile("if %0 < %1 goto +1; %0 = 0" : "+r"(length) : "i"(a_words * 8));
	bpf_probe_read_kernel_str((char *)to + length, b_words * 8, (long)b);
	if ((a_words + b_words) * 8 >= NTAP_STRING_BYTES)
		((char *)to)[NTAP_STRING_BYTES - 1] = '\0';
}

NTAP_INLINE long ntap_strlen(u64 *spare, const u64 *string, u32 words)
{
	return bpf_probe_read_kernel_str(spare, words * 8, (long)string) - 1;
}

NTAP_INLINE long ntap_isdigit(const u64 *string)
{
	return (u8)(string[0] - '0') < 10;
}

/* Negative if the limit is out of range. */
NTAP_INLINE long ntap_randint(u64 limit)
{
	return limit > NTAP_MAX_RANDOM ? -1 : (long)(bpf_get_prandom_u32() * limit >> 32);
}

/*
 * A copy that the verifier knows nothing of. Were a script's variable to size a read or to index a
 * table itself, all that leads there would be walked again for each value it had been compared
 * with.
 */
NTAP_INLINE u64 ntap_unknown(u64 value)
{
	u64 copy;

	bpf_probe_read_kernel(&copy, sizeof(copy), (long)&value);
	return copy;
}

/* The verifier must see the bound on the very register that is used. */
#define ntap_at_most(value, most)                                                                  \
	({                                                                                         \
		u64 bounded = (value);                                                             \
		if (!__builtin_constant_p(bounded))                                                \
			bounded = ntap_unknown(bounded);                                           \
		asm volatile("if %0 <= %1 goto +1; %0 = %1" : "+r"(bounded) : "i"(most));          \
		bounded;                                                                           \
	})

/* BPF v3 divides only unsigned numbers. Signs are taken off and put back with masks. */
NTAP_INLINE long ntap_with_sign(u64 magnitude, long sign)
{
	return (long)((magnitude ^ sign) - sign);
}

NTAP_INLINE long ntap_divide(long a, long b)
{
	u64 quotient = (u64)ntap_with_sign(a, a >> 63) / (u64)ntap_with_sign(b, b >> 63);

	return ntap_with_sign(quotient, (a ^ b) >> 63);
}

NTAP_INLINE long ntap_modulo(long a, long b)
{
	u64 remainder = (u64)ntap_with_sign(a, a >> 63) % (u64)ntap_with_sign(b, b >> 63);

	return ntap_with_sign(remainder, a >> 63);
}

/* Sampling on two machines relies on these: a change needs a new SAMPLING_HASH. */
NTAP_INLINE u64 ntap_hash(u64 hash, u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	hash ^= hash >> 32;
	hash *= 0xd6e8feb86659fd93ULL;
	return hash ^ hash >> 32;
}

#define NTAP_HASH_SEED 0x6e746170ULL

/* Padding adds nothing, so that a string hashes alike whatever room it has. */
#define ntap_hash_string(seed, string, words)                                                      \
	({                                                                                         \
		const u64 *from = ntap_afresh(string, words);                                      \
		u64 sum = 0;                                                                       \
		NTAP_EACH_WORD(i, words)                                                           \
		{                                                                                  \
			if (NTAP_MAY_STOP_AT(i) && !from[i])                                       \
				break;                                                             \
			sum = ntap_so_far(sum + from[i] * (ntap_hash(NTAP_HASH_SEED, i) | 1),      \
					  words);                                                  \
		}                                                                                  \
		ntap_hash(seed, sum);                                                              \
	})
