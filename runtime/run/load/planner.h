/* What plan.c and fit.c share while a plan is made. */
#pragma once

#include "runtime/run/load/ways.h"

/* Why something cannot run here. Unloaded modules are gathered, to be named all at once. */
struct obstacle {
	struct error error;
	name_list unloaded;
};

/* A match of a wildcard that does not fit this kernel. */
struct misfit {
	const struct manifest_choice *match;
	const struct error *cause;
};

struct planner {
	struct arena *arena;
	const struct manifest *manifest;
	struct running_kernel kernel;
	struct ways *ways;
	struct plan *plan;
	LIST(struct misfit) misfits;
};

/* As planner_choose(), but gathers what is in the way, over many calls. */
bool choose_handlers(struct planner *planner, const struct manifest_choice *choice,
		     number_list *chosen, struct obstacle *obstacle);
void explain_obstacle(struct planner *planner, const struct obstacle *obstacle,
		      struct error *error);
