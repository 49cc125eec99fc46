/* Sums journeys into the groups of one profile. */
#pragma once

#include "runtime/analysis/heat.h"
#include "runtime/analysis/noise.h"
#include "runtime/analysis/weights.h"
#include "runtime/base/hash_table.h"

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
	TABLE(struct batched_group *)
	by_key; /* one that is chosen is NULL until its first flight */
	struct batched_group *other;
	bool is_chosen, keeps_heat;
	index_list classed; /* those of `by` that go in classes */

	/* NULL unless more than most_groups came. It then only weighs them, and must be made anew.
	 */
	struct weights *weights;
};

/* If some are `chosen`, all other groups are `other`. */
struct grouping *grouping_new(struct arena *arena, const struct view *view, index_list by,
			      size_t most_groups, const key_list *chosen);

/* Before any is added: these fields count as the next power of two, and are called NAME_up_to. */
void grouping_use_classes(struct grouping *grouping, name_list fields);

/* What a journey may be in its group. */
enum role {
	ROLE_COUNTED = 1, /* in the statistics */
	ROLE_SLOW = 2,	  /* among those kept for being slow, if it is one */
	ROLE_RANKED = 4,  /* among the slowest */
};

void grouping_add(struct grouping *grouping, const struct journey *journey, unsigned int roles);

/* The groups to choose when it is made anew. */
key_list grouping_heaviest(const struct grouping *grouping);

/* Those of a profile from elsewhere that groups by the same fields. */
key_list keys_of_groups(struct arena *arena, const struct report_profile *profile);

/* The group with the same fields as one from elsewhere, or NULL. */
const struct batched_group *grouping_find(const struct grouping *grouping,
					  const struct report_group *group);

bool groups_are_alike(const struct report_group *a, const struct report_group *b);
