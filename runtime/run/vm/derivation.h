/* Works out the fields that a pipeline derives from others, once for each value. */
#pragma once

#include "runtime/run/vm/vm.h"

/* Gives each such field of the manifest its derivation, which lasts as long as the VM. */
bool derivations_begin(struct vm *vm, struct error *error);

/* It lasts until the next call for that field. It is empty for NTAP_UNKNOWN. */
const char *derive(struct derivation *derivation, int64_t source);
