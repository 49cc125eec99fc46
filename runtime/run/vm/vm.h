/* Runs the bytecode of begin, end and timer handlers, and of surveys. */
#pragma once

#include "runtime/run/vm/globals.h"
#include "runtime/run/vm/output.h"
#include "runtime/system/user/loaded.h"

struct vm;

struct vm *vm_new(const struct manifest *manifest, struct globals *globals, struct output *output,
		  pid_t target_pid);
void vm_free(struct vm *vm);

/* Tells it what runs on this machine, and what is known of its kernel. */
void vm_follow_plan(struct vm *vm, const struct plan *plan);
void vm_take_supply(struct vm *vm, struct supply *supply); /* of --btf */

/* An error that the handler meets is left in the output. */
void vm_run(struct vm *vm, int64_t function);

/* Where a survey puts each flight that it finds. */
struct vm_survey {
	const struct manifest_pipeline *pipeline;
	int64_t function;
	const struct loaded_program *program; /* NULL for the kernel */
	uint64_t *slot; /* gets the flight's keys and fields, before the call */
	void (*found)(void *context, size_t stage, int64_t since_ns);
	void (*gone)(void *context, int64_t before_ns);
	void *context;
	struct error *error;
	struct ring_file *described; /* by a ring's handler, which is run in this way too */
	struct arena *arena;	     /* for that */
};

/* Runs a survey. An error that it meets is the caller's, and does not end the run. */
bool vm_run_survey(struct vm *vm, const struct vm_survey *survey);

/* Has a ring's handler fill in the file's description. */
bool vm_describe_rings(struct vm *vm, const struct manifest_trigger *trigger, struct arena *arena,
		       struct ring_file *file, struct error *error);

/* Whether a handler has called exit(). */
bool vm_wants_exit(const struct vm *vm);
