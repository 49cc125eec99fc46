/* Runs the bytecode of begin, end and timer handlers. */
#pragma once

#include "runtime/vm/globals.h"
#include "runtime/vm/output.h"

struct vm;

struct vm *vm_new(const struct manifest *manifest, struct globals *globals, struct output *output,
		  pid_t target_pid);
void vm_free(struct vm *vm);

/* An error that the handler meets is left in the output. */
void vm_run(struct vm *vm, int64_t function);

/* Whether a handler has called exit(). */
bool vm_wants_exit(const struct vm *vm);
