/* Linux's system calls for a kernel's native programs, as of 6.13: their numbers, and their
 * registers. */
#pragma once

#include "runtime/base/arena.h"

enum {
	SYSCALL_ARGUMENTS = 6,
	IN_THREAD_INFO = -1, /* the number is, since no register keeps it through an exec */
};

/* Indexed by number; "" where there is none. */
name_list syscall_names(struct arena *arena, const char *arch);

/* Where struct pt_regs keeps what a system call needs, in words. They last until it returns. */
struct syscall_registers {
	int number, arguments[SYSCALL_ARGUMENTS];

	/* The task runs 32-bit code, with other numbers, unless mode & mask == native. */
	int mode, mode_mask, native_mode;
};
