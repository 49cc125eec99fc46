/* Fills a report's group. `rows` is its profile's report_rows(). */
#pragma once

#include "runtime/report/report.h"

struct report_group *group_new(struct arena *arena, size_t rows);
void group_clear(struct report_group *group, size_t rows);

/* Counts a flight in the histograms and the sums for the tail. `bytes` and `failed` are the
 * caller's. */
void group_add(struct report_group *group, size_t rows, uint64_t total_ns, const uint64_t *rows_ns);

/* Counts a flight that took the profile's slower_than_ns or more, whether sampled or not. */
void group_add_use(struct report_group *group, size_t rows, const struct ntap_tallies *use);
void group_add_slow(struct report_group *group, size_t rows, const uint64_t *rows_ns);

/* Whether group_rank() would keep such a flight; ask before building one. */
bool group_would_rank(const struct report_group *group, uint64_t total_ns);
void group_rank(struct arena *arena, struct report_group *group, struct report_flight *flight);

/* `into` comes to share the slowest flights of `from`. */
void group_merge(struct arena *arena, struct report_group *into, const struct report_group *from,
		 size_t rows);

/* These share only the names of fields, stages and causes with the original. */
report_field_list fields_copy(struct arena *arena, report_field_list fields);
struct report_group *group_copy(struct arena *arena, const struct report_group *group, size_t rows);

/* Sorts a profile's groups by their fields, with `other` last, and merges those that are equal. */
void groups_sort(struct arena *arena, struct report_profile *profile);

/* How much a group matters: one with a failure comes first, and then the one with more time. */
struct group_weight {
	bool has_failed;
	uint64_t sum_ns;
};

static inline struct group_weight add_weights(struct group_weight a, struct group_weight b)
{
	return (struct group_weight){ a.has_failed || b.has_failed, a.sum_ns + b.sum_ns };
}

struct group_weight group_weight(const struct report_group *group);
int compare_weights(struct group_weight a, struct group_weight b);

/* Merges all but so many of a profile's groups, which must differ, into `other`; and sorts them. */
void groups_keep_heaviest(struct arena *arena, struct report_profile *profile, size_t most);
