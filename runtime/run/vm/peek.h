/* Lets the VM read the kernel's memory and types, through a small BPF program that it runs itself.
 */
#pragma once

#include "runtime/run/load/plan.h"

struct peek;

enum peek_request {
	PEEK_BYTES,
	PEEK_STRING,
	PEEK_OWN_TASK, /* the address of this thread's task_struct */
};

/* Loads nothing until it is asked, so a script that never asks needs no privileges. `plan` may be
 * NULL. */
struct peek *peek_new(const struct manifest *manifest, const struct plan *plan,
		      struct supply *supply);
void peek_free(struct peek *peek);

/* Reads up to NTAP_STRING_BYTES. A string ends at its NUL, and `bytes` includes that. */
bool peek_memory(struct peek *peek, int64_t address, size_t bytes, enum peek_request request,
		 void *to, struct error *error);

/* Returns NULL if this kernel lacks it. */
const struct ntap_layout *peek_layout(struct peek *peek, uint64_t index, struct error *error);
