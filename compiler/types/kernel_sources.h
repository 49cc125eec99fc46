/* Which source file each of the kernel's functions is in. BTF does not say, but DWARF does. */
#pragma once

#include <elfutils/libdwfl.h>

#include "runtime/base/error.h"

/* Returns the path of a module's debug information, or of KERNEL_PROPER's, or NULL. */
const char *kernel_debug_file(struct arena *arena, const char *root, const char *release,
			      const char *module);

/* Adds the functions that have code of their own in the C files that match the pattern. */
bool kernel_functions_in(struct arena *arena, const char *debug_file, const char *pattern,
			 name_list *names, struct error *error);

/* The session must be ended even if this fails. */
Dwarf *kernel_open_dwarf(const char *debug_file, Dwfl **session, struct error *error);
