/* The condition of --where and --when: comparisons of fields, stages, the total and causes. */
#pragma once

#include "runtime/analysis/view.h"

struct filter;

/* A name must be in one of `all`. Where this view lacks it, it is unknown, and compares false. */
const struct filter *filter_parse(struct arena *arena, const char *option, const char *text,
				  const struct view *view, view_list all, struct error *error);

bool filter_passes(const struct filter *filter, const struct journey *journey);

/* No flight passes unless it takes that long, or is of one of the two kinds. */
struct filter_floor {
	uint64_t total_ns;
	bool takes_failed, takes_delayed;
};

struct filter_floor filter_floor(const struct filter *filter);
