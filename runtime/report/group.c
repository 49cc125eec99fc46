#include "runtime/report/group.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/report/inquest.h"

struct report_group *group_new(struct arena *arena, size_t rows)
{
	struct report_group *group = arena_alloc(arena, sizeof(*group));

	group->stages = arena_alloc(arena, rows * sizeof(*group->stages));
	group->use = arena_alloc(arena, rows * sizeof(*group->use));
	group->sums_by_total_ns = arena_alloc(arena, NTAP_BANDS * rows * sizeof(uint64_t));
	group->slow.rows_ns = arena_alloc(arena, rows * sizeof(uint64_t));
	return group;
}

void group_clear(struct report_group *group, size_t rows)
{
	struct report_group full = *group;

	*group = (struct report_group){ .stages = full.stages,
					.use = full.use,
					.slow.rows_ns = full.slow.rows_ns,
					.sums_by_total_ns = full.sums_by_total_ns };
	memset(group->stages, 0, rows * sizeof(*group->stages));
	memset(group->use, 0, rows * sizeof(*group->use));
	memset(group->slow.rows_ns, 0, rows * sizeof(uint64_t));
	if (group->sums_by_total_ns)
		memset(group->sums_by_total_ns, 0, NTAP_BANDS * rows * sizeof(uint64_t));
}

void group_add(struct report_group *group, size_t rows, uint64_t total_ns, const uint64_t *rows_ns)
{
	uint64_t *sums_ns = group->sums_by_total_ns + ntap_band(ntap_bucket(total_ns)) * rows;

	histogram_add(&group->total, total_ns);
	for (size_t row = 0; row < rows; row++) {
		if (rows_ns[row] == REPORT_NO_SAMPLE)
			continue;
		histogram_add(&group->stages[row], rows_ns[row]);
		sums_ns[row] += rows_ns[row];
	}
}

void group_add_slow(struct report_group *group, size_t rows, const uint64_t *rows_ns)
{
	group->slow.count++;
	for (size_t row = 0; row < rows; row++)
		if (rows_ns[row] != REPORT_NO_SAMPLE)
			group->slow.rows_ns[row] += rows_ns[row];
}

bool group_would_rank(const struct report_group *group, uint64_t total_ns)
{
	return group->slowest.count < REPORT_MAX_SLOWEST ||
	       total_ns > group->slowest.items[REPORT_MAX_SLOWEST - 1]->total_ns;
}

void group_rank(struct arena *arena, struct report_group *group, struct report_flight *flight)
{
	if (!group_would_rank(group, flight->total_ns))
		return;
	if (group->slowest.count < REPORT_MAX_SLOWEST)
		PUSH(arena, group->slowest, NULL);

	struct report_flight **ranked = group->slowest.items;
	size_t place = group->slowest.count - 1;

	for (; place && ranked[place - 1]->total_ns < flight->total_ns; place--)
		ranked[place] = ranked[place - 1];
	ranked[place] = flight;
}

static void add_each(uint64_t *into, const uint64_t *from, size_t count)
{
	for (size_t i = 0; into && from && i < count; i++)
		into[i] += from[i];
}

void group_add_use(struct report_group *group, size_t rows, const struct ntap_tallies *use)
{
	for (size_t row = 0; use && row < rows; row++) {
		for (size_t i = 0; i < NTAP_COUNTED; i++) {
			group->use[row].of[i].sum += use[row].of[i].sum;
			group->use[row].of[i].count += use[row].of[i].count;
		}
	}
}

void group_merge(struct arena *arena, struct report_group *into, const struct report_group *from,
		 size_t rows)
{
	into->failed += from->failed;
	into->bytes += from->bytes;
	histogram_merge(&into->total, &from->total);
	for (size_t row = 0; row < rows; row++)
		histogram_merge(&into->stages[row], &from->stages[row]);
	group_add_use(into, rows, from->use);
	if (!from->sums_by_total_ns)
		into->sums_by_total_ns = NULL;
	add_each(into->sums_by_total_ns, from->sums_by_total_ns, NTAP_BANDS * rows);
	into->slow.count += from->slow.count;
	add_each(into->slow.rows_ns, from->slow.rows_ns, rows);
	EACH (flight, from->slowest)
		group_rank(arena, into, flight);
}

report_field_list fields_copy(struct arena *arena, report_field_list fields)
{
	report_field_list copies = { 0 };

	EACH (field, fields) {
		struct report_field *copy = arena_copy(arena, field, sizeof(*field));

		copy->text = field->text ? arena_strdup(arena, field->text) : NULL;
		PUSH(arena, copies, copy);
	}
	return copies;
}

struct report_group *group_copy(struct arena *arena, const struct report_group *group, size_t rows)
{
	struct report_group *copy = group_new(arena, rows);

	copy->by = fields_copy(arena, group->by);
	copy->is_other = group->is_other;
	group_merge(arena, copy, group, rows);
	EACH (shared, copy->slowest) {
		struct report_flight *own = arena_copy(arena, shared, sizeof(*shared));

		own->rows_ns = arena_copy(arena, shared->rows_ns, rows * sizeof(uint64_t));
		own->fields = fields_copy(arena, shared->fields);
		own->delays = delays_copy(arena, shared->delays);
		copy->slowest.items[shared_index] = own;
	}
	return copy;
}

static int compare_groups(const void *first, const void *second)
{
	const struct report_group *a = *(struct report_group *const *)first;
	const struct report_group *b = *(struct report_group *const *)second;

	if (a->is_other || b->is_other)
		return a->is_other - b->is_other;
	EACH (left, a->by) {
		const struct report_field *right = b->by.items[left_index];
		int order = left->text && right->text ? strcmp(left->text, right->text)
						      : (left->number > right->number) -
								(left->number < right->number);

		if (left->is_known != right->is_known)
			return left->is_known - right->is_known;
		if (order)
			return order;
	}
	return 0;
}

void groups_sort(struct arena *arena, struct report_profile *profile)
{
	struct report_group **sorted = profile->groups.items;
	size_t kept = 0;

	if (profile->groups.count)
		qsort(sorted, profile->groups.count, sizeof(struct report_group *), compare_groups);
	EACH (group, profile->groups) {
		if (kept && compare_groups(&sorted[kept - 1], &group) == 0)
			group_merge(arena, sorted[kept - 1], group, report_rows(profile));
		else
			sorted[kept++] = group;
	}
	profile->groups.count = kept;
}

int compare_weights(struct group_weight a, struct group_weight b)
{
	return (a.has_failed - b.has_failed) ?: (a.sum_ns > b.sum_ns) - (a.sum_ns < b.sum_ns);
}

struct group_weight group_weight(const struct report_group *group)
{
	return (struct group_weight){ group->failed > 0, group->total.sum_ns };
}

static int compare_heaviest_first(const void *first, const void *second)
{
	const struct report_group *a = *(struct report_group *const *)first;
	const struct report_group *b = *(struct report_group *const *)second;

	return (a->is_other - b->is_other)
		       ?: compare_weights(group_weight(b), group_weight(a))
			  ?: compare_groups(first, second);
}

void groups_keep_heaviest(struct arena *arena, struct report_profile *profile, size_t most)
{
	struct report_group **groups = profile->groups.items;
	size_t rows = report_rows(profile);

	if (profile->groups.count > most) {
		struct report_group *other = group_new(arena, rows);

		qsort(groups, profile->groups.count, sizeof(struct report_group *),
		      compare_heaviest_first);
		other->is_other = true;
		for (size_t i = most; i < profile->groups.count; i++)
			group_merge(arena, other, groups[i], rows);
		groups[most] = other;
		profile->groups.count = most + 1;
	}
	groups_sort(arena, profile);
}
