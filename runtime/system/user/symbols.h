/* What the symbols of a program tell, where there is no DWARF. */
#pragma once

#include <libelf.h>

#include "runtime/base/arena.h"

struct elf_symbol {
	uint64_t address;    /* as linked */
	uint64_t offset;     /* in the file */
	const uint8_t *code; /* NULL unless it is a function; it lasts while the file is open */
	size_t bytes;
	bool is_in_doubt; /* there are several of the name, or clones that some calls go to */
};

/* Returns whether the file defines it. */
bool user_find_symbol(Elf *elf, const char *name, struct elf_symbol *symbol);

/* Whether it was optimised as it was linked, so that any function may have been inlined. */
bool user_has_lto(Elf *elf);

/* Whether some x86-64 instruction of the function may add that much to a register's address. */
bool user_code_has_offset(const struct elf_symbol *function, int64_t offset);
