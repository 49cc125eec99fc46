/* What a command asks of a run. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/base/arena.h"

#define CLASS_SUFFIX ":class"

struct query {
	bool has_by;
	name_list by;
	name_list classed;	       /* those of them whose values go in classes */
	const char *where, *from, *to; /* as typed, or NULL */
	uint64_t interval_ns;	       /* or 0 */
	unsigned int interval; /* which of those between `from` and `to`, from 1; 0 for all */
	bool joins_within_files;
	bool has_most_groups; /* it was typed, and is not the default */
	int64_t most_groups;
	bool wants_neighbours; /* who waited behind whom */
	bool wants_heat;       /* for a heat map of each group */
};

static inline bool query_has_times(const struct query *query)
{
	return query->from || query->to || query->interval;
}
