#include "runtime/profile/flights.h"

#include <stdlib.h>

#include "runtime/base/clock.h"

size_t slot_bytes(const struct manifest_pipeline *shape)
{
	size_t words = shape->stamps_word + shape->stage_of_mark.count;

	EACH (field, shape->fields)
		if ((size_t)(field->word + width_words(field->width)) > words)
			words = field->word + width_words(field->width);
	return words * 8;
}

bool flight_table_open(struct flight_table *table, struct object *object,
		       const struct manifest_pipeline *shape, size_t index, struct error *error)
{
	const struct table *sets =
		object_table(object, "ntap_sets", NO_NUMBER, sizeof(struct ntap_set), error);

	table->shape = shape;
	table->is_format_1 = object->format == 1;
	table->slots =
		sets ? object_table(object, "flights", index, slot_bytes(shape), error) : NULL;
	if (table->slots)
		table->state_words = table_at(sets, index * (object->config.set_mask + 1UL));
	return table->slots != NULL;
}

static const u64 *flight_in(const struct flight_table *table, size_t slot)
{
	uint32_t sets = table->slots->count / NTAP_WAYS;

	return table_at(table->slots, table->is_format_1 ? slot : ntap_flight_index(sets, slot));
}

/* Returns the slot's state word if a flight is in it, and otherwise 0. */
static u64 live_word(const struct flight_table *table, size_t slot)
{
	u64 word = __atomic_load_n(&table->state_words[slot], __ATOMIC_ACQUIRE);

	return (word & NTAP_STATE_MASK) == NTAP_LIVE ? word : 0;
}

uint64_t flight_table_expire(struct flight_table *table, int64_t before_ns)
{
	uint64_t expired = 0;

	for (size_t slot = 0; slot < table->slots->count; slot++) {
		const u64 *words = flight_in(table, slot);
		u64 word = live_word(table, slot);

		if (!word || (int64_t)words[table->shape->stamps_word] >= before_ns)
			continue;

		/* Races with the flight's last mark, and with a new start of its key. */
		expired += __atomic_compare_exchange_n(&table->state_words[slot], &word,
						       (word & NTAP_GENERATION_MASK) | NTAP_FREE,
						       false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
	}
	return expired;
}

union flight_value field_value(const struct manifest_field *field, const u64 *words)
{
	if (field->width)
		return (union flight_value){ .text = (const char *)words };
	return (union flight_value){ .number = (int64_t)*words };
}

struct report_field *field_report(struct arena *arena, const struct manifest_field *field,
				  const u64 *words)
{
	return flight_field_report(arena, field, field_value(field, words));
}

static uint64_t elapsed_ns(uint64_t now_ns, uint64_t stamp_ns)
{
	return now_ns > stamp_ns ? now_ns - stamp_ns : 0;
}

/* Returns where the flight goes among the oldest, or NULL if it is not one of them. */
static struct report_stuck *rank_stuck(struct arena *arena, struct report_profile *profile,
				       uint64_t age_ns)
{
	size_t place = profile->stuck.count;

	if (place < REPORT_MAX_STUCK)
		PUSH(arena, profile->stuck, NULL);
	else if (age_ns <= profile->stuck.items[--place]->age_ns)
		return NULL;
	for (; place && profile->stuck.items[place - 1]->age_ns < age_ns; place--)
		profile->stuck.items[place] = profile->stuck.items[place - 1];
	profile->stuck.items[place] = NEW(arena, struct report_stuck, .age_ns = age_ns);
	return profile->stuck.items[place];
}

static void report_flight(const struct manifest_pipeline *shape, const u64 *words, uint64_t now_ns,
			  struct arena *arena, struct report_profile *profile)
{
	const u64 *stamps = words + shape->stamps_word;
	uint64_t age_ns = elapsed_ns(now_ns, stamps[0]);
	uint32_t reached = shape->stage_of_mark.count - 2;

	while (reached && !stamps[reached])
		reached--;

	uint32_t awaited = ntap_awaited_mark(reached, shape->optional_marks);
	struct report_stage *stage = profile->stages.items[shape->stage_of_mark.items[awaited]];

	profile->counts.in_flight++;
	stage->waiting++;
	if (age_ns > stage->oldest_ns)
		stage->oldest_ns = age_ns;
	if (age_ns < REPORT_STUCK_NS)
		return;
	profile->stuck_count++;

	struct report_stuck *stuck = rank_stuck(arena, profile, age_ns);

	if (!stuck)
		return;
	stuck->stage = stage->name;
	stuck->in_stage_ns = elapsed_ns(now_ns, stamps[reached]);
	if (reached)
		stuck->last_stage =
			profile->stages.items[shape->stage_of_mark.items[reached]]->name;
	EACH (field, shape->fields)
		PUSH(arena, stuck->fields, field_report(arena, field, words + field->word));
}

void flight_table_report(const struct flight_table *table, struct arena *arena,
			 struct report_profile *profile)
{
	u64 *copy = arena_alloc(arena, table->slots->stride);
	uint64_t now_ns = monotonic_ns();

	for (size_t slot = 0; slot < table->slots->count; slot++) {
		u64 word = live_word(table, slot);

		if (!word)
			continue;

		/* If the flight ends meanwhile, the copy may mix it with the slot's next one. */
		memcpy(copy, flight_in(table, slot), table->slots->stride);
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (live_word(table, slot) == word)
			report_flight(table->shape, copy, now_ns, arena, profile);
	}
}
