/*
 * The lines, the inlined functions and the variables of the kernel or of a module, from its debug
 * file. They are found as those of a program are.
 */
#pragma once

#include "compiler/types/kernel_view.h"
#include "compiler/types/user_file.h"

struct kernel_code;

struct kernel_code *kernel_code_open(struct arena *arena, unsigned int elf_machine,
				     const char *debug_file, struct error *error);
void kernel_code_close(struct kernel_code *code);
struct user_file *kernel_code_file(const struct kernel_code *code);

/* Sets the place's symbol, copy and offset. Returns false if no function has that address. */
bool kernel_code_locate(const struct kernel_code *code, uint64_t address,
			struct manifest_site *place);

/* As user_site_variable(), but with the types that every other kernel probe has. */
bool kernel_code_variable(struct kernel_view *view, const char *module,
			  const struct user_site *site, const char *name,
			  struct user_variable *variable, struct error *error);
