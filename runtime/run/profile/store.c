#include "runtime/run/profile/store.h"

enum {
	CELLS = 1 << 12
};

struct stored_group {
	struct report_group *group;
	void *key;
	struct group_weight claim; /* its weight, and what its cell had when it got in */
	bool came_late;		   /* after flights that may have been its own were turned away */
	bool was_spilled;
};

/* What is remembered of the groups that are not stored, summed over those with one hash. */
struct store_cell {
	struct group_weight turned_away;
	bool has_turned_away;
};

size_t group_key_bytes(const struct manifest_pipeline *pipeline,
		       const struct manifest_profile *profile)
{
	size_t words = 0;

	EACH (field, profile->by)
		words += stored_words(pipeline->fields.items[field]);
	return words * 8;
}

struct store *store_new(const struct manifest_pipeline *pipeline,
			const struct manifest_profile *profile, size_t room)
{
	struct arena *arena = arena_new();

	return NEW(arena, struct store, arena, pipeline, profile,
		   group_key_bytes(pipeline, profile), room,
		   .cells = arena_alloc(arena, CELLS * sizeof(struct store_cell)));
}

void store_free(struct store *store)
{
	if (store)
		arena_free(store->arena);
}

static struct store_cell *cell_of(const struct store *store, const void *key)
{
	return &store->cells[hash_bytes(key, store->key_bytes) % CELLS];
}

static void turn_away(struct store_cell *cell, struct group_weight weight)
{
	cell->turned_away = add_weights(cell->turned_away, weight);
	cell->has_turned_away = true;
}

struct report_group *store_other(struct store *store)
{
	if (!store->other) {
		store->other = group_new(store->arena, pipeline_rows(store->pipeline));
		store->other->is_other = true;
	}
	return store->other;
}

static void evict(struct store *store, struct stored_group *stored)
{
	size_t rows = pipeline_rows(store->pipeline);

	TABLE_REMOVE(store->groups, bytes_key(stored->key, store->key_bytes));
	turn_away(cell_of(store, stored->key), stored->claim);
	group_merge(store->arena, store_other(store), stored->group, rows);
	group_clear(stored->group, rows);
}

/* The margin keeps groups of about one weight from taking turns. */
static struct stored_group *make_room(struct store *store, struct group_weight claim)
{
	struct arena *arena = store->arena;
	struct stored_group *lightest = NULL;

	if (store->groups.count < store->room)
		return NEW(arena, struct stored_group,
			   group_new(arena, pipeline_rows(store->pipeline)),
			   .key = arena_alloc(arena, store->key_bytes));
	EACH (stored, store->groups)
		if (!lightest || compare_weights(stored->claim, lightest->claim) < 0)
			lightest = stored;
	claim.sum_ns /= 2;
	if (!lightest || compare_weights(claim, lightest->claim) <= 0)
		return NULL;
	evict(store, lightest);
	return lightest;
}

/* What a derived field tells of, such as a cgroup, may be gone by the time of the report. */
static void derive_early(const struct store *store, const u64 *key)
{
	EACH (by, store->profile->by) {
		field_value(store->pipeline->fields.items[by], key);
		key += stored_words(store->pipeline->fields.items[by]);
	}
}

static struct stored_group *admit(struct store *store, const void *key, struct group_weight weight)
{
	struct store_cell *cell = cell_of(store, key), before = *cell;
	struct stored_group *stored = make_room(store, add_weights(before.turned_away, weight));

	if (!stored) {
		turn_away(cell, weight);
		return NULL;
	}
	*stored = (struct stored_group){ stored->group, memcpy(stored->key, key, store->key_bytes),
					 before.turned_away, .came_late = before.has_turned_away };
	*TABLE_PUT(store->arena, store->groups, bytes_key(stored->key, store->key_bytes)) = stored;
	cell->turned_away = (struct group_weight){ 0 };
	derive_early(store, key);
	return stored;
}

struct report_group *store_group(struct store *store, const void *key, struct group_weight weight,
				 bool is_spilled)
{
	struct stored_group *stored = TABLE_GET(store->groups, bytes_key(key, store->key_bytes))
					      ?: admit(store, key, weight);

	if (!stored)
		return store_other(store);
	stored->claim = add_weights(stored->claim, weight);
	stored->was_spilled |= is_spilled;
	return stored->group;
}

void store_note_activity(struct store *store, int64_t start_ns, int64_t end_ns)
{
	struct activity *activity = &store->activity;

	if (!activity->first_ns || start_ns < activity->first_ns)
		activity->first_ns = start_ns;
	if (end_ns > activity->last_ns)
		activity->last_ns = end_ns;
}

static struct report_group *report_group(const struct store *store, struct arena *arena,
					 const struct stored_group *stored)
{
	struct report_group *group =
		group_copy(arena, stored->group, pipeline_rows(store->pipeline));
	const u64 *key = stored->key;

	EACH (by, store->profile->by) {
		const struct manifest_field *field = store->pipeline->fields.items[by];

		PUSH(arena, group->by, field_report(arena, field, key));
		key += stored_words(field);
	}
	return group;
}

size_t store_report(const struct store *store, size_t most, struct arena *arena,
		    struct report_profile *profile)
{
	LIST(const struct report_group *) doubtful = { 0 };
	size_t shown = 0;

	EACH (stored, store->groups) {
		struct report_group *group = report_group(store, arena, stored);

		PUSH(arena, profile->groups, group);
		if (stored->came_late || (stored->was_spilled && store->is_blind))
			PUSH(arena, doubtful, group);
	}
	if (store->other)
		PUSH(arena, profile->groups, group_copy(arena, store->other, report_rows(profile)));
	groups_sort(arena, profile); /* several values may derive the same */
	groups_keep_heaviest(arena, profile, most);
	EACH (failure, store->failures.failures)
		report_add_failures(arena, profile,
				    arena_copy(arena, failure->why, sizeof(*failure->why)),
				    failure->count);
	EACH (suspect, doubtful)
		EACH (group, profile->groups)
			shown += group == suspect;
	return shown;
}
