/* The flights of one end that are in the air when a scope's time ends, and are in no histogram. */
#pragma once

#include "runtime/analysis/query.h"

struct airborne;

struct airborne *airborne_new(struct arena *arena, const struct scope *scope);

/* The scope's time, and the looks beside it. A flight that is wholly outside this changes nothing.
 */
struct reach {
	uint64_t from_ns, to_ns;
};

struct reach airborne_reach(const struct airborne *airborne);

/* Is told of every flight in the file that is within its reach. */
void airborne_add(struct airborne *airborne, const struct pairing *pairing);

/* And of any that the file lacks, but whose times are known. */
void airborne_add_times(struct airborne *airborne, uint64_t start_ns, uint64_t total_ns);

/*
 * A profile of the view with nothing but its stuck flights, what waits in its stages, and these
 * counts: in_flight, overdue, and as carried_in those of both that started before the scope's time.
 */
const struct report_profile *airborne_finish(struct airborne *airborne);

/* Adds the stuck flights, and what waits in the stages, to another profile of the view. */
void airborne_merge(struct arena *arena, struct report_profile *into,
		    const struct report_profile *from);
