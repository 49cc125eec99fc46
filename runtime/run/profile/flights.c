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

bool flight_table_open(struct flight_table *table, struct object *object,
		       const struct manifest_pipeline *shape, size_t index, struct error *error)
{
	const struct table *sets =
		object_table(object, "ntap_sets", NO_NUMBER, sizeof(struct ntap_set), error);

	table->shape = shape;
	table->traits = object->traits;
	table->sees_processes = shape->is_per_process && !object->config.pid_namespace_inode;
	table->slots =
		sets ? object_table(object, "flights", index, slot_bytes(shape), error) : NULL;
	if (table->slots)
		table->state_words = table_at(sets, index * (object->config.set_mask + 1UL));
	return table->slots != NULL;
}

static const u64 *flight_in(const struct flight_table *table, size_t slot)
{
	uint32_t sets = table->slots->count / NTAP_WAYS;

	return table_at(table->slots,
			table->traits->lays_flights_by_way ? ntap_flight_index(sets, slot) : slot);
}

/* Returns the slot's state word if a flight is in it, and otherwise 0. */
static u64 live_word(const struct flight_table *table, size_t slot)
{
	u64 word = __atomic_load_n(&table->state_words[slot], __ATOMIC_ACQUIRE);

	return word & NTAP_LIVE ? word : 0;
}

/* Races with the flight's last mark, and with any start that wants its slot. */
static bool change_state(struct flight_table *table, size_t slot, u64 word,
			 enum ntap_slot_state state)
{
	u64 kept = state == NTAP_FREE ? NTAP_GENERATION_MASK : ~NTAP_STATE_MASK;

	return __atomic_compare_exchange_n(&table->state_words[slot], &word, (word & kept) | state,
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

	for (size_t slot = 0; slot < table->slots->count; slot++) {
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

	for (size_t slot = 0; slot < table->slots->count; slot++) {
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
	u64 *copy = xcalloc(1, table->slots->stride);

	for (size_t slot = 0; slot < table->slots->count; slot++) {
		u64 word = live_word(table, slot);

		if (!word)
			continue;

		/* If the flight ends meanwhile, the copy may mix it with the slot's next one. */
		memcpy(copy, flight_in(table, slot), table->slots->stride);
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
