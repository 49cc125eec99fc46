/* One pass over the flights of a view, which fills a grouping for each of its profiles. */
#pragma once

#include "runtime/analysis/claims.h"
#include "runtime/analysis/grouping.h"
#include "runtime/analysis/query.h"

struct pass {
	const struct query *query;
	struct report *report; /* it gets its time and its warnings, but no profile */
	struct scope scope;
	struct claims *claims; /* is told of each pair; may be NULL */
	size_t count;
	struct grouping *groupings[NTAP_MAX_PROFILES];
	const key_list *chosen[NTAP_MAX_PROFILES]; /* the groups to keep, where they are known */
};

typedef LIST(struct pass *) pass_list;

/* They share one reading of the files. Each needs the scope of one view, and they are in order of
 * time. */
bool passes_read(struct arena *arena, pass_list passes, struct error *error);
