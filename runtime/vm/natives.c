/* The built-in functions, as they behave in begin, end and timer handlers. */
#include <errno.h>
#include <sched.h>
#include <unistd.h>

#include "runtime/base/clock.h"
#include "runtime/base/file.h"
#include "runtime/vm/machine.h"

static void substring(struct vm *vm)
{
	int64_t length = vm_pop_number(vm), start = vm_pop_number(vm);
	const char *string = vm_pop_string(vm);

	if (start < 0 || length < 0 || (size_t)start > strlen(string))
		vm_push_string(vm, "", 0);
	else
		vm_push_string(vm, string + start, length);
}

static void contains_string(struct vm *vm)
{
	const char *part = vm_pop_string(vm), *whole = vm_pop_string(vm);

	vm_push_number(vm, strstr(whole, part) != NULL);
}

void native_state_free(struct native_state *state)
{
	(void)state;
}

void vm_call_native(struct vm *vm, enum native native, int64_t place)
{
	(void)place;
	switch (native) {
	case NATIVE_EXIT:
		vm->wants_exit = true;
		vm_push_number(vm, 0);
		break;
	case NATIVE_PID:
	case NATIVE_TID:
		vm_push_number(vm, getpid());
		break;
	case NATIVE_UID:
		vm_push_number(vm, getuid());
		break;
	case NATIVE_CPU:
		vm_push_number(vm, sched_getcpu());
		break;
	case NATIVE_EXECNAME:
		vm_push_string(vm, program_invocation_short_name, 15);
		break;
	case NATIVE_TARGET:
		vm_push_number(vm, vm->target_pid);
		break;
	case NATIVE_MONOTONIC_NS:
		vm_push_number(vm, monotonic_ns());
		break;
	case NATIVE_GETTIMEOFDAY_NS:
		vm_push_number(vm, monotonic_ns() + vm->unix_offset_ns);
		break;
	case NATIVE_STRLEN:
		vm_push_number(vm, (int64_t)strlen(vm_pop_string(vm)));
		break;
	case NATIVE_SUBSTR:
		substring(vm);
		break;
	case NATIVE_ISINSTR:
		contains_string(vm);
		break;
	case NATIVE_FILE_EXISTS:
		vm_push_number(vm, file_exists(vm_pop_string(vm)));
		break;
	case NATIVE_COUNT:
		break;
	}
}
