/* One hit of a probe: its arguments, its time, and what its handlers can learn of the task. */
#pragma once

#include "runtime/bpf/blanks.h"

const volatile struct ntap_config ntap_config SEC(".rodata.config") = { 0 };
struct ntap_state ntap_state;

/* The places where a backtrace needs mending. */
enum ntap_site {
	NTAP_AT_OTHER,
	NTAP_AT_KERNEL_FUNCTION,
	NTAP_AT_USER_ENTRY, /* a function's very first instruction */
};

struct ntap_hit {
	void *context;	       /* as the kernel gave it; NULL when a flight ends */
	const long *arguments; /* the parameters and registers that its handlers read */
	u64 site;	       /* an enum ntap_site */
	u64 now_ns;	       /* 0 until someone asks */
	u32 bank;
	u64 era;     /* of a ring's record */
	u64 release; /* of a program whose layouts are declared */

	u32 tries;    /* how many the handler is inside */
	u32 caught;   /* the place of a fault that one of them is to catch, plus 1 */
	u64 *message; /* where error() leaves its text for the innermost; may be NULL */
};

/* In a script with no try, clang drops what this guards before the optimiser has to. */
#define ntap_is_trying(hit) (NTAP_HAS_TRY && (hit)->tries)

/* For code that several programs call. */
#define NTAP_CALLED static __attribute__((noinline))

/*
 * Handlers and functions return whether to go on. A fault is counted at its place in the script,
 * and ends the handler: what it would compute from there on could not be trusted.
 */
NTAP_INLINE bool ntap_fault(u32 place)
{
	__sync_fetch_and_add(&ntap_state.faults[place], 1);
	return false;
}

/* Returns whether the fault stands, as no try is there to catch it. */
NTAP_INLINE bool ntap_throw(struct ntap_hit *hit, u32 place)
{
	if (ntap_is_trying(hit))
		hit->caught = place + 1;
	else
		ntap_fault(place);
	return !ntap_is_trying(hit);
}

/* Each handler and function has the label `failed`, and a try has one of its own that hides it. */
#define NTAP_CHECK(success, place)                                                                 \
	do {                                                                                       \
		if (__builtin_expect(!(success), 0)) {                                             \
			ntap_throw(hit, place);                                                    \
			goto failed;                                                               \
		}                                                                                  \
	} while (0)

/* With no fault caught, a try passes it on. */
#define NTAP_NEXT goto failed

#define NTAP_TRY(call)                                                                             \
	do {                                                                                       \
		if (!(call))                                                                       \
			goto failed;                                                               \
	} while (0)

/* Wraps a call of a script's function in a global one, which gives 0, or 1 more than `caught`.
 * Its numbers must look used, or clang would not pass them. */
#define NTAP_APART(name, frame_words, call)                                                        \
	struct name##_frame {                                                                      \
		u64 words[frame_words];                                                            \
	};                                                                                         \
	NTAP_SHARED int name(struct name##_frame *given, u32 tries, u32 bank)                      \
	{                                                                                          \
		struct ntap_hit *hit = &(struct ntap_hit){ .tries = ntap_opaque(tries),            \
							   .bank = ntap_opaque(bank) & 1 };        \
		u64 *frame = (u64 *)given;                                                         \
		if (!given)                                                                        \
			return 1;                                                                  \
		return (call) ? 0 : 1 + hit->caught;                                               \
	}

#define NTAP_CALL_APART(name, frame)                                                               \
	do {                                                                                       \
		u32 failure = name((void *)(frame), hit->tries, hit->bank);                        \
		if (failure) {                                                                     \
			hit->caught = failure - 1;                                                 \
			goto failed;                                                               \
		}                                                                                  \
	} while (0)

struct ntap_try {
	struct ntap_hit *hit;
	u64 *outer_message;
};

NTAP_INLINE void ntap_end_try(const struct ntap_try *attempt)
{
	attempt->hit->tries--;
	attempt->hit->message = attempt->outer_message;
}

/* The try ends with its block, however that is left. */
#define NTAP_BEGIN_TRY(own_message)                                                                \
	struct ntap_try attempt __attribute__((cleanup(ntap_end_try))) = { hit, hit->message };    \
	hit->tries++;                                                                              \
	hit->message = (own_message)

/* Hides a value from the optimiser, which could test a copy that the verifier does not connect. */
NTAP_INLINE long ntap_opaque(long value)
{
	asm volatile("" : "+r"(value));
	return value;
}

/* Negating twice makes the verifier forget that this is a pointer. */
NTAP_INLINE long ntap_address(const void *pointer)
{
	asm volatile("%0 = -%0; %0 = -%0" : "+r"(pointer) : : "memory");
	return (long)pointer;
}

NTAP_INLINE bool ntap_is_armed(void)
{
	return NTAP_ONCE(ntap_state.armed);
}

/* The bank is read once, so that all that a hit counts falls in one interval. */
NTAP_INLINE struct ntap_hit ntap_hit_begin(void *context, const long *arguments)
{
	return (struct ntap_hit){ context, arguments, .bank = NTAP_ONCE(ntap_state.bank) & 1 };
}

/* The verifier allows only constant offsets into a context. */
#define ntap_context_word(context, word)                                                           \
	({                                                                                         \
		long loaded;                                                                       \
		asm volatile("%0 = *(u64 *)(%1 + %2); %0 = -%0; %0 = -%0"                          \
			     : "=r"(loaded)                                                        \
			     : "r"(context), "i"((word) * 8));                                     \
		loaded;                                                                            \
	})

/* A word of the context's struct pt_regs. */
#ifdef NTAP_ARM
#define ntap_context_register(context, word)                                                       \
	({                                                                                         \
		long loaded;                                                                       \
		asm volatile("%0 = *(u32 *)(%1 + %2)"                                              \
			     : "=r"(loaded)                                                        \
			     : "r"(context), "i"((word) * 4));                                     \
		loaded;                                                                            \
	})
#else
#define ntap_context_register ntap_context_word
#endif

/* As a pointer that is read from memory has it. On a 32-bit machine the helper extends its sign. */
NTAP_INLINE long ntap_current_task(void)
{
	return (ntap_kernel_ulong)bpf_get_current_task();
}

NTAP_INLINE long ntap_hit_ns(struct ntap_hit *hit)
{
	if (!hit->now_ns)
		hit->now_ns = bpf_ktime_get_ns();
	return (long)hit->now_ns;
}

NTAP_INLINE long ntap_gettimeofday_ns(void)
{
	return (long)bpf_ktime_get_ns() + ntap_config.unix_offset_ns;
}

/* As the runtime's namespace numbers them; 0 for a task in another. */
NTAP_INLINE u64 ntap_pid_and_tid(void)
{
	u64 ids = 0;

	if (!ntap_config.pid_namespace_inode)
		return bpf_get_current_pid_tgid();
	bpf_get_ns_current_pid_tgid(ntap_config.pid_namespace_device,
				    ntap_config.pid_namespace_inode, &ids, sizeof(ids));
	return ids;
}

NTAP_INLINE void ntap_execname(u64 *name)
{
	name[0] = name[1] = 0; /* Linux 6.1 does not pad it */
	bpf_get_current_comm(name, 16);
}
