/* Regular expressions, as the automata that compiler/regex/ makes of them. */
#pragma once

#include "runtime/bpf/values.h"

/*
 * Defines a function for strings of so many words. A state is the start of its row in `next`, whose
 * size is a power of two. The first row means no, the second yes, and a NUL leads to one of them.
 */
#define NTAP_MATCHER(name, words, classes, start, class_of, next)                                  \
	struct name##_string {                                                                     \
		u8 bytes[(words) * 8];                                                             \
	};                                                                                         \
	NTAP_SHARED long name(const struct name##_string *string)                                  \
	{                                                                                          \
		u64 state = (start);                                                               \
		if (!string)                                                                       \
			return false;                                                              \
		_Pragma("nounroll") for (u64 i = 0; i < (words) * 8UL; i++)                        \
		{                                                                                  \
			state = ntap_opaque(state + class_of[string->bytes[i]]);                   \
			state = next[state & (sizeof(next) / sizeof(*next) - 1)];                  \
			if (ntap_opaque(state) <= (classes))                                       \
				break;                                                             \
		}                                                                                  \
		return state == (classes);                                                         \
	}
