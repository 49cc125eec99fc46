#include "runtime/run/profile/flights.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "runtime/run/vm/derivation.h"

size_t slot_bytes(const struct manifest_pipeline *shape)
{
	size_t words = shape->stamps_word + shape->stage_of_mark.count;

	EACH (field, shape->fields)
		if ((size_t)(field->word + stored_words(field)) > words)
			words = field->word + stored_words(field);
	return words * 8;
}

static bool open_tables_apart(struct flight_table *table, struct object *object, size_t index,
			      struct error *error)
{
	size_t count = object->config.set_mask + 1UL;
	const struct table *sets =
		object_table(object, "ntap_sets", NO_NUMBER, sizeof(struct ntap_set), error);
	const struct table *slots =
		sets ? object_table(object, "flights", index, slot_bytes(table->shape), error)
		     : NULL;
	bool is_by_way = object->traits->lays_flights_by_way;

	if (!slots)
		return false;
	table->sets = (struct table){ table_at(sets, index * count), sets->stride,
				      slots->count / NTAP_WAYS };
	table->slots = slots->bytes;
	table->slot_bytes = slots->stride;
	table->bytes_to_next_set = slots->stride * (is_by_way ? 1 : NTAP_WAYS);
	table->bytes_to_next_way = slots->stride * (is_by_way ? count : 1);
	return true;
}

bool flight_table_open(struct flight_table *table, struct object *object,
		       const struct manifest_pipeline *shape, size_t index, struct error *error)
{
	table->shape = shape;
	table->traits = object->traits;
	table->sees_processes = shape->is_per_process && !object->config.pid_namespace_inode;
	if (!object->traits->keeps_slots_with_sets)
		return open_tables_apart(table, object, index, error);

	const struct table *sets =
		object_table(object, "flights", index,
			     sizeof(struct ntap_set) + NTAP_WAYS * slot_bytes(shape), error);

	if (!sets)
		return false;
	table->sets = *sets;
	table->slots = sets->bytes + sizeof(struct ntap_set);
	table->slot_bytes = (sets->stride - sizeof(struct ntap_set)) / NTAP_WAYS;
	table->bytes_to_next_set = sets->stride;
	table->bytes_to_next_way = table->slot_bytes;
	return true;
}

static size_t count_slots(const struct flight_table *table)
{
	return table->sets.count * NTAP_WAYS;
}

static const u64 *flight_in(const struct flight_table *table, size_t slot)
{
	return (const u64 *)(table->slots + slot / NTAP_WAYS * table->bytes_to_next_set +
			     slot % NTAP_WAYS * table->bytes_to_next_way);
}

static u64 *state_word(const struct flight_table *table, size_t slot)
{
	return (u64 *)table_at(&table->sets, slot / NTAP_WAYS) + slot % NTAP_WAYS;
}

/* Returns the slot's state word if a flight is in it, and otherwise 0. */
static u64 live_word(const struct flight_table *table, size_t slot)
{
	u64 word = __atomic_load_n(state_word(table, slot), __ATOMIC_ACQUIRE);

	return word & NTAP_LIVE ? word : 0;
}

/* Races with the flight's last mark, and with any start that wants its slot. */
static bool change_state(struct flight_table *table, size_t slot, u64 word,
			 enum ntap_slot_state state)
{
	u64 kept = state == NTAP_FREE ? NTAP_GENERATION_MASK : ~NTAP_STATE_MASK;

	return __atomic_compare_exchange_n(state_word(table, slot), &word, (word & kept) | state,
					   false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

/* Whether no mark can come any more. */
static bool is_orphan(const struct flight_table *table, const u64 *words)
{
	return table->sees_processes && kill((pid_t)words[table->shape->stamps_word - 1], 0) != 0 &&
	       errno == ESRCH;
}

uint64_t flight_table_expire(struct flight_table *table, int64_t before_ns)
{
	uint64_t expired = 0;

	for (size_t slot = 0; slot < count_slots(table); slot++) {
		const u64 *words = flight_in(table, slot);
		u64 word = live_word(table, slot);

		if (!word || (int64_t)words[table->shape->stamps_word] >= before_ns)
			continue;

		bool is_over = !table->traits->finds_overdue || is_orphan(table, words);

		if (change_state(table, slot, word, is_over ? NTAP_FREE : NTAP_OVERDUE))
			expired += (word & NTAP_STATE_MASK) == NTAP_LIVE;
	}
	return expired;
}

uint64_t flight_table_drop(struct flight_table *table,
			   bool (*is_gone)(void *context, const u64 *slot), void *context)
{
	uint64_t dropped = 0;

	for (size_t slot = 0; slot < count_slots(table); slot++) {
		u64 word = live_word(table, slot);

		if (word && is_gone(context, flight_in(table, slot)) &&
		    change_state(table, slot, word, NTAP_FREE))
			dropped += (word & NTAP_STATE_MASK) == NTAP_LIVE;
	}
	return dropped;
}

void flight_table_visit(const struct flight_table *table,
			void (*visit)(void *context, const u64 *slot, bool is_overdue),
			void *context)
{
	u64 *copy = xcalloc(1, table->slot_bytes);

	for (size_t slot = 0; slot < count_slots(table); slot++) {
		u64 word = live_word(table, slot);

		if (!word)
			continue;

		/* If the flight ends meanwhile, the copy may mix it with the slot's next one. */
		memcpy(copy, flight_in(table, slot), table->slot_bytes);
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (live_word(table, slot) == word)
			visit(context, copy, (word & NTAP_STATE_MASK) == NTAP_OVERDUE);
	}
	free(copy);
}

union flight_value field_value(const struct manifest_field *field, const u64 *words)
{
	if (field->derivation)
		return (union flight_value){ .text = derive(field->derivation, (int64_t)*words) };
	return value_in(field->width, words);
}

struct report_field *field_report(struct arena *arena, const struct manifest_field *field,
				  const u64 *words)
{
	return flight_field_report(arena, field, field_value(field, words));
}

struct flight kept_flight(const struct manifest_pipeline *shape,
			  const struct ntap_kept_flight *kept)
{
	struct flight flight = { .flags = kept->flags };

	memcpy(flight.stamps_ns, kept->slot + shape->stamps_word, shape->stage_of_mark.count * 8);
	EACH (field, shape->fields)
		flight.fields[field_index] = field_value(field, kept->slot + field->word);
	return flight;
}
