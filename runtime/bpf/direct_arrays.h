/* What kernel probes do with a direct array; see direct_abi.h. */
#pragma once

#include "runtime/bpf/direct_abi.h"
#include "runtime/bpf/values.h"

#define NTAP_DIRECT_ARRAY(name, value_words, sets)                                                 \
	NTAP_MAP(name, BPF_ARRAY, sizeof(u32), NTAP_DIRECT_SET_BYTES(value_words), sets,           \
		 BPF_MAPPABLE);                                                                    \
	struct name##_value {                                                                      \
		u64 words[value_words];                                                            \
	};                                                                                         \
	NTAP_INLINE struct ntap_direct_set *name##_set(u64 key)                                    \
	{                                                                                          \
		return ntap_element(&name, ntap_direct_index(key, sets));                          \
	}

NTAP_SHARED int ntap_direct_take_way(struct ntap_direct_set *set, u64 key)
{
	return set && ntap_can_be_direct_key(key) ? (int)ntap_direct_take(set) : NTAP_WAYS;
}

/* The functions below are defined only for the arrays that need them. */

/* Returns whether the key is there. If not, the value is left as it is. */
#define NTAP_DIRECT_GET(name)                                                                      \
	NTAP_SHARED int name##_get(u64 key, struct name##_value *value)                            \
	{                                                                                          \
		const struct ntap_direct_set *set = name##_set(key);                               \
		u64 way = set && value ? ntap_direct_find(set, key) : NTAP_WAYS;                   \
		if (way >= NTAP_WAYS)                                                              \
			return false;                                                              \
		const volatile u64 *found = set->values + way * (sizeof(*value) / 8);              \
		NTAP_EACH_WORD(i, sizeof(*value) / 8) value->words[i] = found[i];                  \
		return true;                                                                       \
	}

/* An absent number is 0. */
#define NTAP_DIRECT_GET_NUMBER(name)                                                               \
	NTAP_SHARED u64 name##_get_number(u64 key)                                                 \
	{                                                                                          \
		const struct ntap_direct_set *set = name##_set(key);                               \
		u64 way = set ? ntap_direct_find(set, key) : NTAP_WAYS;                            \
		return way < NTAP_WAYS ? NTAP_ONCE(set->values[way]) : 0;                          \
	}

/* Returns whether there was room. */
NTAP_INLINE bool ntap_direct_put(struct ntap_direct_set *set, u64 key, const u64 *value, u32 words)
{
	if (!set || !value)
		return false;

	u64 way = ntap_direct_find(set, key);

	if (way < NTAP_WAYS) {
		ntap_direct_write(set, way, value, words);
		return true;
	}
	way = ntap_opaque(ntap_direct_take_way(set, key));
	if (way >= NTAP_WAYS)
		return false;
	ntap_direct_write(set, way, value, words);
	ntap_direct_publish(set, way, key);
	return true;
}

#define NTAP_DIRECT_PUT(name)                                                                      \
	NTAP_SHARED int name##_put(u64 key, struct name##_value *value)                            \
	{                                                                                          \
		return ntap_direct_put(name##_set(key), key, (u64 *)value, sizeof(*value) / 8);    \
	}

#define NTAP_DIRECT_PUT_NUMBER(name)                                                               \
	NTAP_SHARED int name##_put_number(u64 key, u64 number)                                     \
	{                                                                                          \
		return ntap_direct_put(name##_set(key), key, &number, 1);                          \
	}

#define NTAP_DIRECT_DELETE(name)                                                                   \
	NTAP_SHARED int name##_delete(u64 key)                                                     \
	{                                                                                          \
		struct ntap_direct_set *set = name##_set(key);                                     \
		if (set)                                                                           \
			ntap_direct_delete(set, key);                                              \
		return 0;                                                                          \
	}
