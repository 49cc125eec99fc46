/* USDT marks: the notes that sys/sdt.h leaves in a file, each for a no-op in its code. */
#pragma once

#include <libelf.h>

#include "runtime/base/arena.h"

struct user_mark {
	const char *provider, *name;
	name_list arguments;		   /* each is SIZE@OPERAND, in the assembler's syntax */
	uint64_t address, semaphore;	   /* as linked */
	uint64_t offset, semaphore_offset; /* in the file; or 0 */
};

typedef LIST(const struct user_mark *) user_mark_list;

user_mark_list user_read_marks(struct arena *arena, Elf *elf);
