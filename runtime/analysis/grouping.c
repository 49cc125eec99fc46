#include "runtime/analysis/grouping.h"

#include "runtime/analysis/value_hash.h"
#include "runtime/report/findings.h"
#include "runtime/report/group.h"

enum {
	MOST_REASONS = 256, /* for failing, in one profile */
	LEAST_SIZE_CLASS = 4096,
};

struct grouping *grouping_new(struct arena *arena, const struct view *view, index_list by,
			      size_t most_groups, const key_list *chosen)
{
	struct grouping *grouping = NEW(arena, struct grouping, arena, view, by, most_groups,
					view_profile(arena, view), .is_chosen = chosen != NULL);

	for (size_t i = 0; chosen && i < chosen->count; i++)
		TABLE_PUT(arena, grouping->by_key, number_key(chosen->items[i]));
	return grouping;
}

void grouping_use_classes(struct grouping *grouping, name_list fields)
{
	EACH (name, fields)
		PUSH(grouping->arena, grouping->classed, view_field(grouping->view, name));
}

/* What is 0, negative or unknown stays as it is. */
static int64_t class_of(int64_t number, enum field_unit unit)
{
	int64_t bound = unit == UNIT_BYTES ? LEAST_SIZE_CLASS : 1;

	if (number <= 0)
		return number;
	while (bound < number)
		bound = bound <= INT64_MAX / 2 ? 2 * bound : INT64_MAX;
	return bound;
}

static union flight_value value_to_group_by(const struct grouping *grouping,
					    const struct journey *journey, size_t field)
{
	union flight_value value = journey->fields[field];

	if (grouping->classed.count && HAS(grouping->classed, field))
		value.number = class_of(value.number, grouping->view->fields.items[field]->unit);
	return value;
}

static struct batched_group *add_group(struct grouping *grouping, uint64_t key)
{
	struct arena *arena = grouping->arena;
	size_t rows = report_rows(grouping->profile);
	struct batched_group *added = NEW(arena, struct batched_group, key, group_new(arena, rows),
					  .batches = batches_new(arena, rows));

	if (grouping->keeps_heat)
		added->heat = heat_new(arena, grouping->profile->stages.count);
	PUSH(arena, grouping->groups, added);
	PUSH(arena, grouping->profile->groups, added->group);
	return added;
}

static uint64_t extend_key(uint64_t key, union flight_value value, bool is_text)
{
	return hash_value(key + 1, value, is_text);
}

static uint64_t key_of(const struct grouping *grouping, const struct journey *journey)
{
	uint64_t key = 0;

	EACH (field, grouping->by)
		key = extend_key(key, value_to_group_by(grouping, journey, field),
				 grouping->view->fields.items[field]->width);
	return key;
}

key_list keys_of_groups(struct arena *arena, const struct report_profile *profile)
{
	key_list keys = { 0 };

	EACH (group, profile->groups) {
		uint64_t key = 0;

		EACH (field, group->by)
			key = extend_key(key,
					 field->text ? (union flight_value){ .text = field->text }
						     : (union flight_value){ field->number },
					 field->text);
		if (!group->is_other)
			PUSH(arena, keys, key);
	}
	return keys;
}

static void begin_weighing(struct grouping *grouping)
{
	grouping->weights = weights_new(grouping->arena);
	EACH (batched, grouping->groups)
		if (batched->group->total.count)
			weights_add(grouping->weights, batched->key, group_weight(batched->group));
}

key_list grouping_heaviest(const struct grouping *grouping)
{
	return weights_heaviest(grouping->arena, grouping->weights, grouping->most_groups);
}

static struct batched_group *other_group(struct grouping *grouping)
{
	grouping->other = grouping->other ?: add_group(grouping, 0);
	grouping->other->group->is_other = true;
	return grouping->other;
}

/* NULL once there are too many. */
static struct batched_group *group_of(struct grouping *grouping, const struct journey *journey,
				      uint64_t key)
{
	struct batched_group **known = TABLE_FIND(grouping->by_key, number_key(key));

	if (known && *known)
		return *known;
	if (grouping->is_chosen && !known)
		return other_group(grouping);
	if (!grouping->is_chosen && grouping->groups.count == grouping->most_groups) {
		begin_weighing(grouping);
		return NULL;
	}

	struct batched_group *added = add_group(grouping, key);

	*TABLE_PUT(grouping->arena, grouping->by_key, number_key(key)) = added;
	EACH (field, grouping->by) {
		struct report_field *value =
			flight_field_report(grouping->arena, grouping->view->fields.items[field],
					    value_to_group_by(grouping, journey, field));
		bool is_class = HAS(grouping->classed, field);

		value->meaning = is_class ? NULL : view_meaning(grouping->view, journey, field);
		if (is_class)
			value->name = arena_printf(grouping->arena, "%s_up_to", value->name);
		PUSH(grouping->arena, added->group->by, value);
	}
	return added;
}

/* With room for any journey of the view. */
static struct report_flight *blank_flight(const struct grouping *grouping)
{
	struct arena *arena = grouping->arena;
	struct report_flight *flight = NEW(
		arena, struct report_flight,
		.rows_ns = arena_alloc(arena, report_rows(grouping->profile) * sizeof(uint64_t)));

	EACH (field, grouping->view->fields)
		PUSH(arena, flight->fields,
		     NEW(arena, struct report_field, .name = field->name, .unit = field->unit,
			 .may_be_key = field->may_be_key,
			 .text = field->width ? arena_alloc(arena, field->width * 8 + 1) : NULL));
	return flight;
}

/* It takes over the memory of the one that it displaces: times can rise for a whole run. */
static void rank(const struct grouping *grouping, struct report_group *group,
		 const struct journey *journey)
{
	struct report_flight *flight = group->slowest.count == REPORT_MAX_SLOWEST
					       ? group->slowest.items[--group->slowest.count]
					       : blank_flight(grouping);

	flight->start_unix_ns = journey->start_unix_ns;
	flight->total_ns = journey->total_ns;
	flight->is_aborted = journey->is_aborted;
	flight->is_clamped = journey->is_clamped;
	flight->is_failed = journey->is_failed;
	flight->delays = delays_copy(grouping->arena, journey->delays);
	memcpy(flight->rows_ns, journey->rows_ns,
	       report_rows(grouping->profile) * sizeof(uint64_t));
	EACH (field, flight->fields) {
		union flight_value value = journey->fields[field_index];

		if (field->text)
			snprintf((char *)field->text,
				 grouping->view->fields.items[field_index]->width * 8 + 1, "%s",
				 value.text);
		else
			field->number = value.number;
		field->is_known = field->number != NTAP_UNKNOWN;
		field->meaning = view_meaning(grouping->view, journey, field_index);
	}
	group_rank(grouping->arena, group, flight);
}

static void count_reason(struct grouping *grouping, const struct pairing *pairing)
{
	const struct manifest_pipeline *shape = pairing->end->shape;
	struct report_profile *profile = grouping->profile;

	EACH (field, shape->why_failed) {
		union flight_value value = pairing->flight->fields[field];
		struct report_field *why = NULL;

		EACH (failure, profile->failures)
			if (failure->why->number == value.number)
				why = failure->why;
		if (!why && profile->failures.count < MOST_REASONS)
			why = flight_field_report(grouping->arena, shape->fields.items[field],
						  value);
		if (why)
			report_add_failures(grouping->arena, profile, why, 1);
	}
}

static void count(struct grouping *grouping, struct batched_group *batched,
		  const struct journey *journey)
{
	struct report_group *group = batched->group;

	group_add(group, report_rows(grouping->profile), journey->total_ns, journey->rows_ns);
	batches_add(batched->batches, journey->total_ns, journey->rows_ns);
	group->failed += journey->is_failed;
	group->bytes += journey->bytes;
	if (journey->is_failed)
		count_reason(grouping, journey->pairing);
	if (batched->heat)
		heat_add(batched->heat, journey, true);
}

static void add_slow(const struct grouping *grouping, struct batched_group *batched,
		     const struct journey *journey)
{
	group_add_slow(batched->group, report_rows(grouping->profile), journey->rows_ns);
	if (batched->heat && !journey->is_sampled)
		heat_add(batched->heat, journey, false);
}

static void blame(struct grouping *grouping, const struct journey *journey)
{
	struct blamed_flight blamed = { journey->delays, journey->total_ns,
					.is_failed = journey->is_failed };

	EACH (field, grouping->by)
		blamed_flight_add_field(&blamed, grouping->view->fields.items[field],
					journey->fields[field]);
	findings_add_flight(grouping->arena, &grouping->profile->findings, &blamed);
}

void grouping_add(struct grouping *grouping, const struct journey *journey, unsigned int roles)
{
	uint64_t key = key_of(grouping, journey);
	struct batched_group *batched = grouping->weights ? NULL : group_of(grouping, journey, key);

	if (!batched) {
		if (roles & ROLE_COUNTED)
			weights_add(grouping->weights, key,
				    (struct group_weight){ journey->is_failed, journey->total_ns });
		return;
	}
	if (roles & ROLE_COUNTED)
		count(grouping, batched, journey);
	if (roles & ROLE_COUNTED && journey->delays.count)
		blame(grouping, journey);
	if (roles & ROLE_SLOW && journey->is_slow)
		add_slow(grouping, batched, journey);
	if (roles & ROLE_RANKED && group_would_rank(batched->group, journey->total_ns))
		rank(grouping, batched->group, journey);
}

bool groups_are_alike(const struct report_group *a, const struct report_group *b)
{
	if (a->is_other != b->is_other || a->by.count != b->by.count)
		return false;
	EACH (left, a->by) {
		const struct report_field *right = b->by.items[left_index];

		if (!same(left->name, right->name) || !left->text != !right->text ||
		    (left->text ? !same(left->text, right->text) : left->number != right->number))
			return false;
	}
	return true;
}

const struct batched_group *grouping_find(const struct grouping *grouping,
					  const struct report_group *group)
{
	EACH (batched, grouping->groups)
		if (groups_are_alike(batched->group, group))
			return batched;
	return NULL;
}
