/* Pairs each flight of an outer end with its partner at one of the inner ends. */
#pragma once

#include "runtime/analysis/end.h"

struct pairing {
	const struct end *end, *other_end;     /* the second is NULL unless it matched */
	const struct flight *flight, *partner; /* likewise */
	enum fate fate;
	uint64_t partner_ordinal; /* among its end's flights */
	int64_t offset_ns; /* about what must be added to the flight's clock to give its partner's
			    */
	const struct onward *onward; /* if its partner is at a gateway, and was followed on */
};

/* Of the flights that a gateway made for one of its own, the last to end. */
struct onward {
	struct pairing pairing;
	uint64_t count;	 /* of them all */
	uint64_t lag_ns; /* after the next last; 0 if it was the only one */
};

/* A partner that was kept only for being slow would skew the statistics of its stages. */
static inline bool partner_would_skew(const struct pairing *pairing)
{
	return pairing->partner && pairing->flight->flags & FLIGHT_SAMPLED &&
	       !(pairing->partner->flags & FLIGHT_SAMPLED);
}

/* Returns false to stop. */
typedef bool pairing_visitor(void *context, const struct pairing *pairing);

/*
 * Visits every flight of the end, in the order of the file, whether it has links or not. Notes the
 * fates of the inner ends' flights in them.
 */
bool join_end(struct arena *arena, const struct end *end, pairing_visitor *visit, void *context,
	      struct error *error);

/* The same, a flight at a time, with windows of about that size. Even after a failure it must be
 * closed. */
struct join;
bool join_open(struct join **join, const struct end *end, size_t bytes, struct error *error);

/* It lasts until the next call, and is NULL after the last. */
const struct pairing *join_next(struct join *join);
void join_close(struct arena *arena, struct join *join, bool is_finished);
