/* What a command asks of a run. */
#pragma once

#include "runtime/analysis/filter.h"

struct query {
	bool has_by;
	name_list by;
	const char *where, *from, *to; /* as typed, or NULL */
	bool joins_within_files;
	int64_t most_groups;
	bool wants_heat; /* for a heat map of each group */
};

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

/* NULL for a flight that started outside the scope's time. */
static inline const struct journey *scope_journey(const struct scope *scope,
						  const struct pairing *pairing)
{
	uint64_t start_ns = pairing->flight->stamps_ns[0];

	return start_ns >= scope->from_ns && start_ns < scope->to_ns
		       ? view_journey(scope->view, pairing)
		       : NULL;
}

static inline bool scope_admits(const struct scope *scope, const struct journey *journey)
{
	return !scope->filter || filter_passes(scope->filter, journey);
}
