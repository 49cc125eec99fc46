/* Applies a query to a run. */
#pragma once

#include "runtime/analysis/filter.h"
#include "runtime/analysis/settings.h"

/* Refuses a --from or a --to that is no time, or is outside the recordings of all these ends. */
bool query_check_times(struct arena *arena, const struct query *query, end_list ends,
		       struct error *error);

/* How many of the query's intervals it takes to cover its time; at least 1. */
bool query_count_intervals(const struct query *query, end_list ends, uint64_t *count,
			   struct error *error);

/* The query as it applies to one view, or to one of its ends. */
struct scope {
	struct view *view;
	const struct filter *filter; /* NULL for none */
	const struct end *end;
	uint64_t from_ns, to_ns; /* by the end's clock */
};

bool scope_of_view(struct arena *arena, const struct query *query, struct view *view, view_list all,
		   struct scope *scope, struct error *error);
bool scope_of_end(const struct query *query, const struct end *end, struct scope *scope,
		  struct error *error);

static inline bool scope_is_whole(const struct scope *scope)
{
	return scope->from_ns == 0 && scope->to_ns == UINT64_MAX;
}

static inline bool scope_holds(const struct scope *scope, uint64_t start_ns)
{
	return start_ns >= scope->from_ns && start_ns < scope->to_ns;
}

/* Whether a flight that started earlier is a stall in the scope's time: it is stuck, or outlasts
 * it. */
bool scope_is_entered_by(const struct scope *scope, uint64_t start_ns, uint64_t total_ns);

static inline bool scope_admits(const struct scope *scope, const struct journey *journey)
{
	return !scope->filter || filter_passes(scope->filter, journey);
}
