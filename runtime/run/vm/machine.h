/* The VM's insides, for the files that carry out its instructions. */
#pragma once

#include "runtime/bundle/bytecode.h"
#include "runtime/bundle/symbol_natives.h"
#include "runtime/run/vm/rows.h"
#include "runtime/run/vm/vm.h"

enum {
	VM_NUMBERS = 1 << 16,
	VM_STRINGS = 1 << 13,
	VM_MAX_LOOPS = 1024,
	VM_MAX_TRIES = 1024,
	VM_MAX_STEPS = 500 * 1000 * 1000,
	VM_MAX_SURVEY_STEPS = 50 * 1000 * 1000,
};

struct vm_string {
	char bytes[NTAP_STRING_BYTES];
};

/* A foreach in progress. */
struct vm_loop {
	const struct manifest_global *shape;
	struct rows rows;
	size_t next;
};

/* A try in progress: how deep the stacks were, and where its catch is. */
struct vm_try {
	size_t numbers, strings, loops, target;
};

struct vm {
	const struct manifest *manifest;
	struct globals *globals;
	struct output *output;
	const struct plan *plan; /* NULL for a script with no kernel probe */
	struct supply *supply;
	pid_t target_pid;
	int64_t unix_offset_ns;
	bool wants_exit;
	struct peek *peek;		   /* NULL until the kernel is read */
	struct native_state *native_state; /* what natives keep between calls; may be NULL */
	struct derivation *derivations;	   /* the first of a chain */

	const struct vm_survey *survey; /* that is running, or NULL */
	bool is_stopped;		/* by `next` or an error; the handler unwinds */
	bool is_thrown;			/* the error is for the innermost try */
	struct vm_string thrown;
	int64_t steps, most_steps, depth;
	size_t number_count, string_count, loop_count, try_count;
	int64_t numbers[VM_NUMBERS];
	struct vm_string strings[VM_STRINGS];
	struct vm_loop loops[VM_MAX_LOOPS];
	struct vm_try tries[VM_MAX_TRIES];
};

#define NO_PLACE (-1)

/* NULL unless a survey of a program is running. */
static inline const struct loaded_program *vm_surveyed(const struct vm *vm)
{
	return vm->survey ? vm->survey->program : NULL;
}

void vm_fail(struct vm *vm, int64_t place, const char *message);

/* A stack that runs out stops the handler; the operation then goes on with harmless values. */
void vm_push_number(struct vm *vm, int64_t number);
int64_t vm_pop_number(struct vm *vm);

/* Cuts the string to the limit. */
void vm_push_string(struct vm *vm, const char *bytes, size_t length);

/* The string lasts until the next is pushed. */
const char *vm_pop_string(struct vm *vm);

/* Between the stacks and the layout that BPF uses. */
void vm_push_words(struct vm *vm, int64_t width, const uint64_t *words);
void vm_pop_words(struct vm *vm, int64_t width, uint64_t *words);
void vm_pop_row(struct vm *vm, number_list widths, uint64_t *words);

void vm_access_global(struct vm *vm, enum opcode opcode, struct global *global, int64_t place);
void vm_access_slice(struct vm *vm, enum opcode opcode, struct global *global);
struct rows vm_pop_slice(struct vm *vm, struct global *global, struct selection selection);
void vm_read_kernel(struct vm *vm, enum kernel_read read, int64_t place);
void vm_read_program(struct vm *vm, enum kernel_read read, int64_t place);
void vm_extract(struct vm *vm, struct global *global, int64_t place);

void vm_take_finding(struct vm *vm, enum native native, int64_t place);
void vm_take_derivation(struct vm *vm, enum native native, int64_t place);
void vm_take_description(struct vm *vm, enum native native, int64_t place);
void native_file_matching(struct vm *vm);
void native_file_text_after(struct vm *vm);
void native_cgroup_path(struct vm *vm);
void vm_call_native(struct vm *vm, enum native native, int64_t place);
void vm_call_symbol_native(struct vm *vm, enum symbol_native native, int64_t place);
void native_state_free(struct native_state *state);
void derivations_free(struct derivation *first);
