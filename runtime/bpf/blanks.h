/* What the loader knows of the running kernel, as constants in the code; see blank_abi.h. */
#pragma once

#include "runtime/bpf/blank_abi.h"
#include "runtime/bpf/kernel.h"

/* Each use is volatile, or the optimiser would keep results that are cheaper to make again. */
#define NTAP_BLANK_TEXT "%0 = %0; %0 ^= %[blank];"

#define ntap_blank(kind, layout, operand)                                                          \
	({                                                                                         \
		long filled = (long)(operand);                                                     \
		asm volatile(NTAP_BLANK_TEXT                                                       \
			     : "+r"(filled)                                                        \
			     : [blank] "i"(NTAP_BLANK(kind, layout)));                             \
		filled;                                                                            \
	})

#define ntap_constant(kind, index)                                                                 \
	({                                                                                         \
		long filled;                                                                       \
		asm volatile(NTAP_BLANK_TEXT                                                       \
			     : "=r"(filled)                                                        \
			     : [blank] "i"(NTAP_BLANK(kind, index)));                              \
		filled;                                                                            \
	})

#define ntap_layout(layout) ntap_constant(NTAP_BLANK_VALUE, layout)
#define ntap_is_enabled(handler) ntap_constant(NTAP_BLANK_ENABLED, handler)
#define ntap_plus_layout(base, layout) ntap_blank(NTAP_BLANK_ADD, layout, base)

/* Negating twice makes the verifier forget that a value is a pointer, and allow arithmetic. */
#define ntap_parameter(kind, context, layout)                                                      \
	({                                                                                         \
		long filled = (long)(context);                                                     \
		asm volatile(NTAP_BLANK_TEXT "%0 = -%0; %0 = -%0"                                  \
			     : "+r"(filled)                                                        \
			     : [blank] "i"(NTAP_BLANK(kind, layout)));                             \
		filled;                                                                            \
	})

#define ntap_listed_argument(context, layout) ntap_parameter(NTAP_BLANK_LISTED, context, layout)
#define ntap_register_argument(context, layout)                                                    \
	ntap_parameter(NTAP_BLANK_IN_REGISTERS, context, layout)

#define NTAP_DIRECT_READ(prepare, address, code)                                                   \
	({                                                                                         \
		register long from asm("r1") = (address);                                          \
		register u64 loaded asm("r0");                                                     \
		asm volatile(prepare "r0 = %[tag]; r0 = 0; r0 = 0"                                 \
			     : "+r"(from), "=r"(loaded)                                            \
			     : [tag] "i"(NTAP_DIRECT_READ_TAG), [blank] "i"(code)                  \
			     : "r2", "r3", "r4", "r5");                                            \
		loaded;                                                                            \
	})

/* These give 0 for a bad address, and always on a kernel that has no direct reads. */
#define ntap_load_or_zero(address) NTAP_DIRECT_READ("", address, 0)
#define ntap_load_word_of(base, layout)                                                            \
	NTAP_DIRECT_READ(NTAP_BLANK_TEXT, base, NTAP_BLANK(NTAP_BLANK_ADD_WORD, layout))
