/* Finds the files of rings that the workload's processes write, and has the script describe them.
 */
#pragma once

#include "runtime/run/vm/vm.h"

struct ring_search;

/* NULL if the script describes no rings, or the settings rule them out. */
struct ring_search *ring_search_new(const struct manifest *manifest, struct vm *vm,
				    const struct load_settings *settings);
void ring_search_free(struct ring_search *search);

/*
 * Describes anew each file that a process is writing now. A file keeps its descriptor from one look
 * to the next, and after the look that no longer lists it, that is closed. It takes NULL too.
 */
ring_file_list ring_search_look(struct ring_search *search, struct arena *arena);
