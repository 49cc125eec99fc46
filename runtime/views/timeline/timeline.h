/* A run as Chrome trace JSON, written flight by flight in bounded memory. See docs/timelines.md. */
#pragma once

#include "runtime/analysis/run.h"

struct timeline;

/* `by` names the fields that choose a track, or is NULL for the usual ones. It writes nothing yet.
 */
struct timeline *timeline_new(struct arena *arena, const struct run *run, const name_list *by,
			      struct error *error);

void timeline_begin(struct timeline *timeline, FILE *out);

/* Returns false once the output has failed. */
bool timeline_add(struct timeline *timeline, const struct journey *journey);

/* Also warns of flights that found no room. */
void timeline_end(struct timeline *timeline);
