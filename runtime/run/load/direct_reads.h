/*
 * From Linux 6.2 a program can load from any kernel address by itself, at a third of a helper's
 * cost. That takes ids from the running kernel's BTF, so a bundle has a blank that the loader fills
 * in.
 */
#pragma once

#include <linux/bpf.h>

#include "runtime/system/kernel/types.h"

/* It is taken out before the program runs. */
#define NO_INSTRUCTION { .code = BPF_JMP | BPF_JA }

struct direct_reads {
	uint32_t cast_id; /* of the kernel's function; 0 if it does not let us */
	uint32_t type_id; /* of a struct that begins with a 64-bit number */
};

struct direct_reads direct_reads_find(struct kernel_types *types);

/* If the code begins with the blank. */
void direct_read_fill_in(struct direct_reads reads, struct bpf_insn *code, size_t count);
