/*
 * Walks over an array in a kernel probe: foreach, and `in` and delete with a * among the keys.
 *
 * The kernel can only call a function for each element, and a handler's locals cannot follow it
 * there. So each turn of a foreach searches for the element that follows the last. That is slow for
 * a large array, but gives the VM's order, and stays right while elements come and go.
 */
#pragma once

#include "runtime/bpf/arrays.h"

static long (*const bpf_for_each_map_elem)(void *map, void *visit, void *context,
					   u64 flags) = (void *)164;

/* As a string's word or a number's, in unsigned order. */
#define NTAP_STRING_RANK(word) __builtin_bswap64(word)
#define NTAP_NUMBER_RANK(word) ((word) ^ 1ULL << 63)

/* A step of a function that says whether one element comes before another. */
#define NTAP_COMPARE(rank, a, b, word)                                                             \
	if ((a)[word] != (b)[word])                                                                \
	return rank((a)[word]) < rank((b)[word])

/* Where the order is by value, an element is its key and then what it is sorted by. */
#define NTAP_WALK_STATE(name, key_words, value_words)                                              \
	struct name {                                                                              \
		u64 has_found, has_begun;                                                          \
		u64 pattern[key_words], found[(key_words) + (value_words)],                        \
			last[(key_words) + (value_words)];                                         \
	}

/*
 * The state is behind a global function, so the verifier assumes nothing of it. Before 6.7 it looks
 * at a callback only once, and would drop the branches that only later elements take.
 */
#define NTAP_WALK(name, array, visit)                                                              \
	static long name##_visit(void *map, const u64 *key, void *value, struct name **context)    \
	{                                                                                          \
		struct name *walk = *context;                                                      \
		enum {                                                                             \
			key_words = sizeof(walk->pattern) / 8                                      \
		};                                                                                 \
		if (name##_matches(key, walk->pattern)) {                                          \
			visit;                                                                     \
		}                                                                                  \
		return 0;                                                                          \
	}                                                                                          \
	NTAP_SHARED int name(struct name *walk)                                                    \
	{                                                                                          \
		struct name *context = walk;                                                       \
		if (!walk)                                                                         \
			return false;                                                              \
		walk->has_found = false;                                                           \
		bpf_for_each_map_elem(&array, name##_visit, &context, 0);                          \
		ntap_copy(walk->last, sizeof(walk->last) / 8, walk->found,                         \
			  sizeof(walk->last) / 8);                                                 \
		walk->has_begun = true;                                                            \
		return walk->has_found != 0;                                                       \
	}

#define NTAP_WALK_DELETE(name, array) NTAP_WALK(name, array, bpf_map_delete_elem(map, key))
#define NTAP_WALK_CONTAINS(name, array) NTAP_WALK(name, array, return walk->has_found = true)
#define NTAP_WALK_FOREACH(name, array)                                                             \
	NTAP_WALK(name, array, {                                                                   \
		enum {                                                                             \
			value_words = sizeof(walk->found) / 8 - key_words                          \
		};                                                                                 \
		u64 figure;                                                                        \
		const u64 *sorted = name##_sorted(value, &figure);                                 \
		if ((walk->has_begun &&                                                            \
		     !name##_is_before(walk->last, walk->last + key_words, key, sorted)) ||        \
		    (walk->has_found &&                                                            \
		     !name##_is_before(key, sorted, walk->found, walk->found + key_words)))        \
			return 0;                                                                  \
		ntap_copy(walk->found, key_words, key, key_words);                                 \
		if (value_words)                                                                   \
			ntap_copy(walk->found + key_words, value_words, sorted, value_words);      \
		walk->has_found = true;                                                            \
	})
