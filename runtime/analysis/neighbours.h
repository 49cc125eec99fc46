/* Who waited behind whom, at each target that several hosts use. */
#pragma once

#include "runtime/analysis/claims.h"
#include "runtime/analysis/query.h"
#include "runtime/analysis/run.h"

/*
 * Fills the report's resources, for the targets that have been joined, and for those that stand
 * alone if the query groups by their sharers.
 */
bool account_for_neighbours(struct arena *arena, const struct run *run, const struct query *query,
			    const struct claims *claims, struct report *report,
			    struct error *error);
