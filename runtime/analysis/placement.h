/* What view.c, which makes a view's columns, leaves for journeys.c, which fills them. */
#pragma once

#include "runtime/analysis/view.h"

/* Where an end's own stages, parts and fields are in the view, or NOWHERE. */
struct placement {
	const struct end *end, *outer; /* the second is NULL unless it is placed as an inner end */
	size_t stages[NTAP_MAX_ROWS], parts[NTAP_MAX_ROWS], fields[NTAP_MAX_FIELDS];
};

static inline const struct placement *placement_of(const struct view *view, const struct end *end,
						   const struct end *outer)
{
	struct placement **placement = view->placements.items;

	while ((*placement)->end != end || (*placement)->outer != outer)
		placement++;
	return *placement;
}

/* The row of a stage that the join adds, from its place among the stages or a nest's parts. */
static inline size_t joined_row(const struct view *view, size_t place)
{
	return view->nest == NOWHERE || place == NOWHERE ? place
							 : view->layout->stages.count + place;
}
