#include "runtime/run/session/drain.h"

bool retire_bank(struct object *object, uint32_t *bank, struct error *error)
{
	struct ntap_state *state = object->state;

	*bank = state->bank & 1;

	/*
	 * Once disarmed the bank stays: a probe that saw the flag just before might read the new
	 * bank just after, and no later drain would find what it counted.
	 */
	if (__atomic_load_n(&state->armed, __ATOMIC_SEQ_CST))
		__atomic_store_n(&state->bank, !*bank, __ATOMIC_SEQ_CST);
	return object_wait_for_programs(object, error);
}

void drain_bank(struct object *object, uint32_t bank, struct collector *collector,
		struct globals *globals, struct symbols *symbols)
{
	collector_drain(collector, bank);
	symbols_catch_up(symbols);
	globals_drain(globals, object, symbols, bank);
}
