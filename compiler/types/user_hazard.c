/* Functions whose probes would miscount, or would harm the program. */
#include "compiler/types/user_debug.h"

#include <string.h>

/* Without their leading underscores. */
static const struct {
	const char *name;
	enum return_hazard hazard;
} hazards[] = {
	/* These are not called, so what is on top of the stack is no return address. */
	{ "dl_start_user", HAZARD_CRASHES },
	{ "dl_runtime_resolve*", HAZARD_CRASHES },
	{ "dl_runtime_profile*", HAZARD_CRASHES },
	{ "restore_rt", HAZARD_CRASHES },
	{ "start_context", HAZARD_CRASHES },
	{ "x86_return_thunk", HAZARD_CRASHES },
	{ "x86_indirect_thunk*", HAZARD_CRASHES },

	/* These keep their return address, to come back to it a second time or to unwind from it.
	 */
	{ "setjmp", HAZARD_CRASHES },
	{ "sigsetjmp", HAZARD_CRASHES },
	{ "getcontext", HAZARD_CRASHES },
	{ "swapcontext", HAZARD_CRASHES },
	{ "morestack*", HAZARD_CRASHES },
	{ "cxa_throw", HAZARD_CRASHES },
	{ "cxa_rethrow", HAZARD_CRASHES },
	{ "Unwind_RaiseException", HAZARD_CRASHES },
	{ "Unwind_Resume*", HAZARD_CRASHES },
	{ "Unwind_ForcedUnwind", HAZARD_CRASHES },

	{ "vfork", HAZARD_MISLEADS },
	{ "dlopen", HAZARD_MISLEADS },
	{ "dlmopen", HAZARD_MISLEADS },
	{ "dlsym", HAZARD_MISLEADS },
	{ "dlvsym", HAZARD_MISLEADS },
	{ "mcount", HAZARD_MISLEADS },
	{ "fentry__", HAZARD_MISLEADS },
	{ "backtrace", HAZARD_MISLEADS },
	{ "Unwind_Backtrace", HAZARD_MISLEADS },
};

enum return_hazard user_return_hazard(const struct user_site *site)
{
	struct user_debug *debug = site->file->debug;
	uint64_t entry = site->scope ? site->scope->function_entry : site->address;
	user_symbol_list symbols = user_symbols_at(debug, entry);

	/* Here the top of the stack is argc. A library's entry point may be just its first code. */
	if (entry == debug->entry_point &&
	    (!site->file->is_library || name_matches("_start", site->name)))
		return HAZARD_CRASHES;
	EACH (symbol, symbols)
		for (size_t i = 0; i < ARRAY_SIZE(hazards); i++)
			if (name_matches(hazards[i].name, symbol->name + strspn(symbol->name, "_")))
				return hazards[i].hazard;
	return HAZARD_NONE;
}

static bool has_no_frame_at(struct user_debug *debug, uint64_t address)
{
	const struct user_term *cfa = user_cfa(debug, address, NULL);

	return cfa && cfa->kind == TERM_REGISTER &&
	       cfa->dwarf_register == debug->machine->stack_pointer &&
	       cfa->number == debug->machine->return_address_size;
}

/* Bytes that only look like such a jump are rare where the stack is as it was at the entry. */
bool user_loops_to_entry(struct user_debug *debug, uint64_t entry)
{
	const struct user_symbol *symbol = user_symbol_at(debug, entry);
	struct user_code code;

	if (!symbol || debug->is_kernel || !user_find_code(debug, entry, &code) ||
	    code.size < symbol->size)
		return false;
	for (size_t at = 0; debug->machine->find_jump_to_start(code.bytes, symbol->size, &at); at++)
		if (has_no_frame_at(debug, entry + at))
			return true;
	return false;
}
