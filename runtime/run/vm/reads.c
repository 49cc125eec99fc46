/* The instructions that read the kernel, or a program that is being surveyed. */
#include "runtime/run/vm/machine.h"
#include "runtime/run/vm/peek.h"

static int64_t extract(uint64_t word, uint64_t left, uint64_t right, bool is_signed)
{
	word <<= left & 63;
	return is_signed ? (int64_t)word >> (right & 63) : (int64_t)(word >> (right & 63));
}

static void cut_bits(struct vm *vm)
{
	bool is_signed = vm_pop_number(vm);
	uint64_t right = vm_pop_number(vm), left = vm_pop_number(vm);

	vm_push_number(vm, extract(vm_pop_number(vm), left, right, is_signed));
}

typedef bool reader(struct vm *vm, int64_t address, size_t bytes, enum peek_request request,
		    void *to, struct error *error);

static bool from_kernel(struct vm *vm, int64_t address, size_t bytes, enum peek_request request,
			void *to, struct error *error)
{
	return peek_memory(vm->peek, address, bytes, request, to, error);
}

/* A string may end just before a page that is not there. */
static bool from_program(struct vm *vm, int64_t address, size_t bytes, enum peek_request request,
			 void *to, struct error *error)
{
	const struct loaded_program *program = vm_surveyed(vm);
	size_t got = program ? loaded_program_read(program, address, to, bytes) : 0;

	return got == bytes || (request == PEEK_STRING && memchr(to, '\0', got)) ||
	       fail(error, "the program's memory could not be read");
}

static bool read_number(struct vm *vm, reader *read, struct error *error)
{
	uint64_t bytes = vm_pop_number(vm), word = 0;
	bool ok = read(vm, vm_pop_number(vm), bytes < 8 ? bytes : 8, PEEK_BYTES, &word, error);

	vm_push_number(vm, (int64_t)word);
	return ok;
}

static bool read_member(struct vm *vm, struct error *error)
{
	bool is_signed = vm_pop_number(vm);
	const struct ntap_layout *member = peek_layout(vm->peek, vm_pop_number(vm), error);
	uint64_t base = vm_pop_number(vm), word = 0;

	if (!member || !peek_memory(vm->peek, (int64_t)(base + member->value), member->bytes,
				    PEEK_BYTES, &word, error))
		return false;
	vm_push_number(vm, extract(word, member->left, member->right, is_signed));
	return true;
}

static bool read_layout(struct vm *vm, struct error *error)
{
	const struct ntap_layout *layout = peek_layout(vm->peek, vm_pop_number(vm), error);

	vm_push_number(vm, layout ? layout->value : 0);
	return layout != NULL;
}

static bool read_string(struct vm *vm, reader *read, bool has_fallback, struct error *error)
{
	int64_t length = vm_pop_number(vm), address = vm_pop_number(vm);
	size_t bytes = length < 0 ? 1 : length < NTAP_STRING_BYTES ? length + 1 : NTAP_STRING_BYTES;
	char string[NTAP_STRING_BYTES];

	if (!read(vm, address, bytes, PEEK_STRING, string, error))
		return has_fallback && !error->help[0]; /* which stays on the stack */
	if (has_fallback)
		vm_pop_string(vm);
	vm_push_string(vm, string, bytes - 1);
	return true;
}

static bool read_own_task(struct vm *vm, struct error *error)
{
	uintptr_t task = 0;
	bool ok = peek_memory(vm->peek, 0, sizeof(task), PEEK_OWN_TASK, &task, error);

	vm_push_number(vm, (int64_t)task);
	return ok;
}

static bool read_kernel(struct vm *vm, enum kernel_read read, struct error *error)
{
	switch (read) {
	case READ_BITS:
		cut_bits(vm);
		return true;
	case READ_NUMBER:
		return read_number(vm, from_kernel, error);
	case READ_MEMBER:
		return read_member(vm, error);
	case READ_LAYOUT:
		return read_layout(vm, error);
	case READ_OWN_TASK:
		return read_own_task(vm, error);
	case READ_STRING:
	case READ_STRING_OR_FALLBACK:
		return read_string(vm, from_kernel, read == READ_STRING_OR_FALLBACK, error);
	}
	return false;
}

void vm_read_kernel(struct vm *vm, enum kernel_read read, int64_t place)
{
	struct error error = { 0 };

	vm->peek = vm->peek ?: peek_new(vm->manifest, vm->plan, vm->supply);
	if (!read_kernel(vm, read, &error))
		vm_fail(vm, place, error.cause);
}

void vm_read_program(struct vm *vm, enum kernel_read read, int64_t place)
{
	struct error error = { 0 };

	if (!(read == READ_NUMBER
		      ? read_number(vm, from_program, &error)
		      : read_string(vm, from_program, read == READ_STRING_OR_FALLBACK, &error)))
		vm_fail(vm, place, error.cause);
}
