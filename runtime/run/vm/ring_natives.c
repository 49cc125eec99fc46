/* Runs the handler that describes a file of rings, and takes down what it says. */
#include "runtime/base/escape.h"
#include "runtime/run/vm/machine.h"

enum {
	MOST_ITEMS = 4096 /* of each list */
};

/* To the handler the file is a program's memory, in which an address is an offset. */
bool vm_describe_rings(struct vm *vm, const struct manifest_trigger *trigger, struct arena *arena,
		       struct ring_file *file, struct error *error)
{
	const struct loaded_program contents = { file->pid, .memory = file->descriptor };
	const struct vm_survey run = { .function = trigger->function,
				       .program = &contents,
				       .error = error,
				       .described = file,
				       .arena = arena };

	return vm_run_survey(vm, &run) && ring_file_check(file, error);
}

static const char *pop_text(struct vm *vm)
{
	struct arena *arena = vm->survey->arena;

	return escape_unprintable(arena, arena_strdup(arena, vm_pop_string(vm)), false);
}

static struct entry_shape pop_shape(struct vm *vm)
{
	uint64_t ticks_at = vm_pop_number(vm), type_bytes = vm_pop_number(vm);
	uint64_t type_at = vm_pop_number(vm), bytes = vm_pop_number(vm);

	return (struct entry_shape){ bytes, type_at, type_bytes, ticks_at };
}

static struct ring pop_ring(struct vm *vm)
{
	int64_t label = vm_pop_number(vm);
	uint64_t entries = vm_pop_number(vm), first_at = vm_pop_number(vm);

	return (struct ring){ vm_pop_number(vm), first_at, entries, label };
}

static struct record_type pop_type(struct vm *vm)
{
	uint64_t number = vm_pop_number(vm);

	return (struct record_type){ pop_text(vm), number };
}

void vm_take_description(struct vm *vm, enum native native, int64_t place)
{
	struct ring_file *file = vm->survey ? vm->survey->described : NULL;

	if (!file) {
		vm_fail(vm, place, "only a probe on running.ring().file() can describe rings");
		return;
	}
	if (file->rings.count + file->types.count + file->remarks.count + file->warnings.count >
	    MOST_ITEMS) {
		vm_fail(vm, place, "it has too many rings or types of record");
		return;
	}
	if (native == NATIVE_RING_ENTRIES)
		file->entry = pop_shape(vm);
	else if (native == NATIVE_RING)
		PUSH(vm->survey->arena, file->rings, pop_ring(vm));
	else if (native == NATIVE_RING_RECORD)
		PUSH(vm->survey->arena, file->types, pop_type(vm));
	else if (native == NATIVE_RING_REMARK)
		PUSH(vm->survey->arena, file->remarks, pop_text(vm));
	else if (native == NATIVE_RING_WARNING)
		PUSH(vm->survey->arena, file->warnings, pop_text(vm));
	else
		file->yields = true;
	vm_push_number(vm, 0);
}
