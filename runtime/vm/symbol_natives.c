/* The functions for symbols and backtraces, as they behave in begin, end and timer handlers. */
#include "runtime/vm/machine.h"

void vm_call_symbol_native(struct vm *vm, enum symbol_native native, int64_t place)
{
	(void)native;
	vm_fail(vm, place, "unknown function");
}
