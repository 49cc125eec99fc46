/* Makes BTF of the DWARF of a kernel or a module: its types, and the functions that have code. */
#pragma once

#include <bpf/btf.h>
#include <gelf.h>

#include "runtime/base/error.h"

/* A module's DWARF is relocated in place, so the file must be mapped privately. */
struct btf *btf_from_dwarf(Elf *elf, const char *path, struct error *error);
