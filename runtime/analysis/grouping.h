/* Sums journeys into the groups of one profile. */
#pragma once

#include "runtime/analysis/heat.h"
#include "runtime/analysis/noise.h"

struct batched_group {
	uint64_t key; /* a hash of its fields */
	struct report_group *group;
	struct batches *batches;
	struct heat *heat; /* NULL unless the grouping keeps_heat */
};

typedef LIST(size_t) index_list;

struct grouping {
	struct arena *arena;
	const struct view *view;
	index_list by; /* the view's fields */
	size_t most_groups;

	struct report_profile *profile; /* its groups are in the order in which they appeared */
	LIST(struct batched_group *) groups;
	struct batched_group **table, *other;
	size_t table_mask;
	bool keeps_heat;
};

struct grouping *grouping_new(struct arena *arena, const struct view *view, index_list by,
			      size_t most_groups);

/* Only one that `is_counted` enters the statistics. Any may be among the slow and the slowest. */
void grouping_add(struct grouping *grouping, const struct journey *journey, bool is_counted);

/* The group with the same fields as one from elsewhere, or NULL. */
const struct batched_group *grouping_find(const struct grouping *grouping,
					  const struct report_group *group);

bool groups_are_alike(const struct report_group *a, const struct report_group *b);
