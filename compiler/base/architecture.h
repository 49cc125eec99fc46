/* What differs between the machines that a script can be compiled for. */
#pragma once

#include <stdint.h>

#include "compiler/base/syscalls.h"

/* A *word* is a place in the kernel's struct pt_regs. The functions give -1 where there is none. */
struct architecture {
	const char *name; /* as the kernel's source tree has it */
	const char *other_names[3];
	unsigned int elf_machine;
	const char *telling_register; /* a member of its struct pt_regs alone */

	uint32_t word_bytes;	    /* of a register, a pointer and a long */
	const char *no_user_probes; /* why programs cannot be probed; or NULL */

	int return_value_word, instruction_pointer_word, stack_pointer_word;
	int status_word; /* whose low four bits are 0 in user mode; 0 if the address tells */
	int return_address_bytes; /* that a call pushes */
	int kprobe_overshoot;	  /* of its instruction pointer, past the probed place */
	struct syscall_registers syscall;

	/* The first two are only for probes on programs. */
	int (*register_word)(unsigned int dwarf_register);
	int (*argument_word)(unsigned int position); /* counting integers and pointers from 0 */
	int (*named_register_word)(const char *name);
};

enum {
	ARCHITECTURES = 3
};

extern const struct architecture architectures[ARCHITECTURES];

/* By any of its usual names, or NULL. With no name it is this machine's. */
const struct architecture *architecture_named(const char *name);
