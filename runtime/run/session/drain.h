/* Takes what kernel probes have counted since the last drain: flights, and banked globals. */
#pragma once

#include "runtime/run/profile/collector.h"
#include "runtime/run/vm/sharing.h"

/* Gives a bank that no probe is using: while the object is armed, by flipping. It takes some
 * milliseconds. */
bool retire_bank(struct object *object, uint32_t *bank, struct error *error);

void drain_bank(struct object *object, uint32_t bank, struct collector *collector,
		struct globals *globals, struct symbols *symbols);
