/* Writes what the running kernel is like into a bundle's code; see runtime/bpf/blank_abi.h. */
#pragma once

#include <linux/bpf.h>

#include "runtime/run/load/plan.h"

/* For the linked program of a site. */
void blanks_fill_in(const struct manifest *manifest, const struct plan *plan, int64_t site,
		    struct bpf_insn *code, size_t count);
