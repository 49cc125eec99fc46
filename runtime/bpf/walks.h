/*
 * Walks over an array in a kernel probe: foreach, and `in` and delete with a * among the keys.
 *
 * The kernel can only call a function for each element, and a handler's locals cannot follow it
 * there. So each turn of a foreach searches for the least key above the last. That is slow for a
 * large array, but gives the VM's order, and stays right while elements come and go.
 */
#pragma once

#include "runtime/bpf/arrays.h"

static long (*const bpf_for_each_map_elem)(void *map, void *visit, void *context,
					   u64 flags) = (void *)164;

/* As a string's word or a number's, in unsigned order. */
#define NTAP_STRING_RANK(word) __builtin_bswap64(word)
#define NTAP_NUMBER_RANK(word) ((word) ^ 1ULL << 63)

/* A step of a function that compares the keys `a` and `b`. */
#define NTAP_COMPARE(rank, word)                                                                   \
	if (a[word] != b[word])                                                                    \
	return rank(a[word]) < rank(b[word])

#define NTAP_WALK_STATE(name, key_words)                                                           \
	struct name {                                                                              \
		u64 has_found, has_begun;                                                          \
		u64 pattern[key_words], found[key_words], last[key_words];                         \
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
			key_words = sizeof(walk->found) / 8                                        \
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
		if ((walk->has_begun && !name##_is_before(walk->last, key)) ||                     \
		    (walk->has_found && !name##_is_before(key, walk->found)))                      \
			return 0;                                                                  \
		ntap_copy(walk->found, key_words, key, key_words);                                 \
		walk->has_found = true;                                                            \
	})
