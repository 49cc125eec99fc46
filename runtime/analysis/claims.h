/*
 * Whose the flights of the inner ends are. A pair says so for its own flight, and for all that have
 * the same `sharers`, so a host that recorded only some of its flights still answers for the rest.
 */
#pragma once

#include "runtime/analysis/join.h"

struct claims;

/* A recorded host; or else one that the flight's own fields name, if they are set. */
struct owner {
	const struct source *host;
	uint64_t sharer;  /* a hash of those fields, or 0 */
	bool is_in_doubt; /* it could be any host's */
};

struct claims *claims_new(struct arena *arena);

/* Takes a pairing that matched, and whether it is in the time that was asked for. */
void claims_add(struct claims *claims, const struct pairing *pairing, bool is_asked_for);

struct owner claims_owner(const struct claims *claims, const struct end *end, uint64_t ordinal,
			  const struct flight *flight);

/* The recordings that have claimed any of the end's flights. */
size_t claims_hosts(const struct claims *claims, const struct end *end);

/* Widens the time, by the end's clock, to hold the pairs that were asked for. */
void claims_widen(const struct claims *claims, const struct end *end, uint64_t *from_ns,
		  uint64_t *to_ns);
