/* Reads the memory of the kernel and of programs, and keeps why that failed. */
#pragma once

#include "runtime/bpf/hit.h"
#include "runtime/bpf/read_abi.h"

u8 ntap_bad_reads[NTAP_MAX_PLACES] SEC(NTAP_BAD_READS_SECTION) = { 0 };

/* Whose memory a read takes an address to be in. */
enum ntap_reader {
	NTAP_READS_KERNEL,
	NTAP_READS_USER,
	NTAP_READS_EITHER,
};

enum {
	NTAP_ERROR_CODES = 4095,   /* the last addresses stand for them */
	NTAP_NEVER_MAPPED = 65536, /* the first, where a null pointer's members are */
	NTAP_LEAST_PAGE_BYTES = 4096,
};

/* The top byte tells whose an address is. ARM may be built with less room for programs. */
#ifdef NTAP_ARM
#define ntap_is_low(address) ((address) < 0xbf000000)
#define ntap_is_high(address) ((address) >> 32 == 0)
#else
#define ntap_is_low(address) ((address) >> 56 == 0)
#define ntap_is_high(address) ((address) >> 56 == 0xff)
#endif

NTAP_INLINE bool ntap_may_be_user(u64 address)
{
	return address >= NTAP_NEVER_MAPPED && ntap_is_low(address);
}

NTAP_INLINE enum ntap_bad_read ntap_why_unread(u64 address, u32 reader)
{
	if ((ntap_kernel_ulong)(address + NTAP_ERROR_CODES) < NTAP_NEVER_MAPPED + NTAP_ERROR_CODES)
		return NTAP_NULL_POINTER;
	if (ntap_may_be_user(address))
		return reader == NTAP_READS_KERNEL ? NTAP_NOT_IN_KERNEL : NTAP_ABSENT_PAGE;
	return ntap_is_high(address) && reader == NTAP_READS_USER ? NTAP_NOT_IN_PROGRAM
								  : NTAP_WILD_POINTER;
}

/* Two CPUs may race for the byte, and then one's cause waits for its next failure. */
NTAP_INLINE void ntap_note_bad_read(u64 place, u64 address, u32 reader)
{
	if (place >= NTAP_MAX_PLACES)
		return;
	ntap_bad_reads[place] |= ntap_why_unread(address, reader);
	__sync_fetch_and_add(&ntap_state.faults[place], 1);
}

NTAP_SHARED int ntap_count_bad_read(u64 place, u64 address, u32 reader)
{
	ntap_note_bad_read(place, address, reader);
	return 0;
}

#define NTAP_CHECK_READ(success, address, reader, place)                                           \
	do {                                                                                       \
		if (__builtin_expect(!(success), 0)) {                                             \
			if (ntap_is_trying(hit))                                                   \
				ntap_throw(hit, place);                                            \
			else                                                                       \
				ntap_count_bad_read(place, address, reader);                       \
			goto failed;                                                               \
		}                                                                                  \
	} while (0)

/* Cuts an integer out of a word, by two shifts. */
NTAP_INLINE long ntap_extract(long word, u32 left, u32 right, bool is_signed)
{
	u64 high = (u64)word << left;

	return is_signed ? (long)high >> right : (long)(high >> right);
}

NTAP_INLINE bool ntap_read(long *value, bool is_user, long address, u32 bytes)
{
	long word = 0;
	long error = is_user ? bpf_probe_read_user(&word, bytes, address)
			     : bpf_probe_read_kernel(&word, bytes, address);

	*value = word;
	return !error;
}

NTAP_INLINE bool ntap_share_page(u64 first, u64 last)
{
	return (first ^ last) < NTAP_LEAST_PAGE_BYTES;
}

/* Whether a word that loaded as 0 is 0. It is if anything else on its page can be loaded. */
NTAP_INLINE bool ntap_is_mapped(long address)
{
	return (u64)address % 8 == 0 &&
	       (ntap_load_or_zero(address ^ 8) || ntap_load_or_zero(address ^ 32) ||
		ntap_load_or_zero(address ^ 128) || ntap_load_or_zero(address ^ 512));
}

/* What a read wants: a layout's member, or else so many bytes. */
#define NTAP_BYTES(count) (NTAP_MAX_LAYOUTS + (count))

/*
 * Stands for a failure. A result passed through the stack would need no such number, but takes
 * Linux 7 a third longer to load. A word that really holds it is told as a bad read.
 */
#define NTAP_UNREAD 0xa7d3915c4be86f21ULL

/* All that a read needs if it goes wrong, as one number. */
enum {
	NTAP_ORDER_PLACES = 2 * NTAP_MAX_PLACES,
	NTAP_ORDER_READERS = 4,
};

#define NTAP_READ_ORDER(wanted, reader, place)                                                     \
	(((wanted) * NTAP_ORDER_READERS + (reader)) * NTAP_ORDER_PLACES + (place))

/*
 * Reads no more than is wanted, since the rest of the word may be on a missing page. A caller may
 * have passed a struct in its own memory, which nothing in BTF says, so that is tried last.
 */
NTAP_SHARED u64 ntap_read_narrowly(long address, u64 order)
{
	u64 place = order % NTAP_ORDER_PLACES,
	    reader = order / NTAP_ORDER_PLACES % NTAP_ORDER_READERS;
	u64 wanted = ntap_opaque((long)(order / NTAP_ORDER_PLACES / NTAP_ORDER_READERS));
	u64 bytes = wanted - NTAP_BYTES(0), before = 0, word = 0;

	if (NTAP_LAYOUTS && wanted < NTAP_LAYOUTS) {
		const volatile struct ntap_layout *member = &ntap_config.layouts[wanted];

		bytes = ntap_member_bytes(member->bytes);
		before = ntap_bytes_before(member->value, bytes);
		address += (long)before;
	}
	asm volatile("if %0 <= 8 goto +1; %0 = 8" : "+r"(bytes));

	bool is_read = !bpf_probe_read_kernel(&word, bytes, address);

	if (!is_read && reader == NTAP_READS_EITHER && ntap_may_be_user(address)) {
		asm volatile("if %0 <= 8 goto +1; %0 = 8" : "+r"(bytes));
		is_read = !bpf_probe_read_user(&word, bytes, address);
	}
	if (is_read && word != NTAP_UNREAD)
		return word << 8 * before;
	ntap_note_bad_read(ntap_opaque((long)place), address, reader);
	return NTAP_UNREAD;
}

/*
 * For a word that has loaded as 0, which may mean a bad address. Only the helper can always tell.
 * Without direct reads every word comes this way.
 */
NTAP_SHARED u64 ntap_read_again(long address, u64 order)
{
	u64 word;

	if (ntap_config.has_direct_reads && ntap_is_mapped(address))
		return 0;
	if (!bpf_probe_read_kernel(&word, sizeof(word), address) && word != NTAP_UNREAD)
		return word;
	return ntap_read_narrowly(address, order);
}

/* Gives the word that holds what is wanted, or fails the handler. */
#define ntap_checked(load, address, wanted, reader, place)                                         \
	({                                                                                         \
		u64 word = (load);                                                                 \
		if (__builtin_expect(!word, 0)) {                                                  \
			word = ntap_read_again(                                                    \
				address,                                                           \
				NTAP_READ_ORDER(wanted, reader,                                    \
						ntap_is_trying(hit) ? NTAP_MAX_PLACES : (place))); \
			if (word == NTAP_UNREAD) {                                                 \
				if (ntap_is_trying(hit))                                           \
					ntap_throw(hit, place);                                    \
				goto failed;                                                       \
			}                                                                          \
		}                                                                                  \
		(long)word;                                                                        \
	})

/* These read the kernel's memory. They use an address twice, so it must be a plain variable. */
#define ntap_read_number(address, bytes, is_signed, reader, place)                                 \
	ntap_extract(ntap_checked(ntap_load_or_zero(address), address, NTAP_BYTES(bytes), reader,  \
				  place),                                                          \
		     64 - 8 * (bytes), 64 - 8 * (bytes), is_signed)

#define ntap_read_pointer(base, layout, place)                                                     \
	ntap_checked(ntap_load_word_of(base, layout),                                              \
		     ntap_blank(NTAP_BLANK_ADD_WORD, layout, base), layout, NTAP_READS_EITHER,     \
		     place)

/* The member is as wide, and as much a bit-field, as the running kernel has it. */
#define ntap_read_member(base, layout, is_signed, place)                                           \
	ntap_blank((is_signed) ? NTAP_BLANK_CUT_SIGNED : NTAP_BLANK_CUT, layout,                   \
		   ntap_read_pointer(base, layout, place))

/*
 * Loads a string a word at a time, where the helper goes byte by byte. If it cannot be sure of
 * the end within so many words, it leaves them cleared and returns false.
 */
NTAP_INLINE bool ntap_load_string(volatile u64 *to, int words, long address)
{
	int done = 0;

#pragma nounroll
	for (; to && done < words; done++, address += 8) {
		u64 word = ntap_load_or_zero(address);
		u64 nuls = (word - 0x0101010101010101) & ~word & 0x8080808080808080;

		if (!nuls) {
			to[done] = word;
			continue;
		}
		if (!word && !(done && ntap_share_page(address - 1, address + 7)))
			break;
		to[done] = word & (nuls ^ (nuls - 1));
		return true;
	}
#pragma nounroll
	for (int i = 0; to && done && i < words; i++)
		to[i] = 0;
	return false;
}

/* A global function must know how much memory it is given. */
struct ntap_short_text {
	u64 words[4];
};

struct ntap_long_text {
	u64 words[16];
};

NTAP_SHARED int ntap_load_short_text(struct ntap_short_text *to, long address)
{
	return ntap_load_string((u64 *)to, sizeof(*to) / 8, address);
}

NTAP_SHARED int ntap_load_long_text(struct ntap_long_text *to, long address)
{
	return ntap_load_string((u64 *)to, sizeof(*to) / 8, address);
}

/* `to` is cleared. */
NTAP_INLINE bool ntap_read_string(u64 *to, u64 bytes, bool is_user, long address)
{
	if (is_user)
		return bpf_probe_read_user_str(to, bytes, address) >= 0;
	if (__builtin_constant_p(bytes) && bytes >= sizeof(struct ntap_short_text) &&
	    (bytes >= sizeof(struct ntap_long_text) ? ntap_load_long_text((void *)to, address)
						    : ntap_load_short_text((void *)to, address)))
		return true;
	return bpf_probe_read_kernel_str(to, bytes, address) >= 0;
}

NTAP_INLINE bool ntap_read_bytes(u64 *to, u64 count, bool is_user, long address)
{
	return !(is_user ? bpf_probe_read_user(to, count, address)
			 : bpf_probe_read_kernel(to, count, address));
}

/* `to` is cleared. The first helper reads one byte too many, which may be on a missing page. */
NTAP_INLINE bool ntap_read_string_n(u64 *to, u64 length, bool is_user, long address)
{
	return ntap_read_string(to, length + 1, is_user, address) ||
	       ntap_read_bytes(to, length, is_user, address);
}
