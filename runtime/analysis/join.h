/* Pairs each flight of an outer end with its partner at one of the inner ends. */
#pragma once

#include "runtime/analysis/end.h"

struct pairing {
	const struct end *end, *other_end;     /* the second is NULL unless it matched */
	const struct flight *flight, *partner; /* likewise */
	enum fate fate;
};

/* Returns false to stop. */
typedef bool pairing_visitor(void *context, const struct pairing *pairing);

/*
 * Visits every flight of the end, in the order of the file, whether it has links or not. Notes the
 * fates of the inner ends' flights in them.
 */
bool join_end(struct arena *arena, const struct end *end, pairing_visitor *visit, void *context,
	      struct error *error);
