/* The instructions that read and write globals. */
#include "runtime/vm/machine.h"

static void access_scalar(struct vm *vm, enum opcode opcode, struct global *global)
{
	int64_t width = global->shape->width;

	if (opcode == OP_LOAD_GLOBAL)
		vm_push_words(vm, width, global->words);
	else if (opcode == OP_STORE_GLOBAL)
		vm_pop_words(vm, width, global->words);
	else if (opcode == OP_CLEAR)
		memset(global->words, 0, width_words(width) * 8);
	else /* races with kernel probes that add to it */
		vm_push_number(vm, (int64_t)__atomic_add_fetch(global->words, vm_pop_number(vm),
							       __ATOMIC_RELAXED));
}

static void store(struct vm *vm, struct global *global, const uint64_t *key, const uint64_t *value,
		  int64_t place)
{
	char message[256];

	if (array_set(global->array, key, value))
		return;
	snprintf(message, sizeof(message), "array '%s' is full; give it more room: global %s[%lld]",
		 global->shape->name, global->shape->name, 4LL * global->shape->max_entries);
	vm_fail(vm, place, message);
}

static void access_element(struct vm *vm, enum opcode opcode, struct global *global, int64_t place)
{
	uint64_t key[MAX_KEYS * NTAP_STRING_WORDS], value[NTAP_STRING_WORDS] = { 0 }, addend = 0;
	int64_t width = global->shape->width;

	if (opcode == OP_STORE_GLOBAL)
		vm_pop_words(vm, width, value);
	if (opcode == OP_ADD_GLOBAL)
		addend = vm_pop_number(vm);
	vm_pop_row(vm, global->shape->key_widths, key);
	if (opcode == OP_DELETE) {
		array_delete(global->array, key);
	} else if (opcode == OP_CONTAINS) {
		vm_push_number(vm, array_get(global->array, key, value));
	} else if (opcode == OP_STORE_GLOBAL) {
		store(vm, global, key, value, place);
	} else {
		array_get(global->array, key, value);
		value[0] += addend;
		if (opcode == OP_ADD_GLOBAL)
			store(vm, global, key, value, place);
		vm_push_words(vm, width, value);
	}
}

void vm_access_global(struct vm *vm, enum opcode opcode, struct global *global, int64_t place)
{
	if (!global->array)
		access_scalar(vm, opcode, global);
	else if (opcode == OP_CLEAR)
		array_clear(global->array);
	else
		access_element(vm, opcode, global, place);
}
