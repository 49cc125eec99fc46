#include "runtime/run/profile/waiting.h"

#include "runtime/report/inquest.h"

static uint64_t elapsed_ns(const struct waiting_room *room, uint64_t stamp_ns)
{
	return (uint64_t)room->now_ns > stamp_ns ? room->now_ns - stamp_ns : 0;
}

/* Returns where the flight goes among the oldest, or NULL if it is not one of them. */
static struct report_stuck *rank_stuck(struct waiting_room *room, uint64_t age_ns)
{
	struct report_profile *profile = room->profile;
	size_t place = profile->stuck.count;

	if (place < REPORT_MAX_STUCK)
		PUSH(room->arena, profile->stuck, NULL);
	else if (age_ns <= profile->stuck.items[--place]->age_ns)
		return NULL;
	for (; place && profile->stuck.items[place - 1]->age_ns < age_ns; place--)
		profile->stuck.items[place] = profile->stuck.items[place - 1];
	profile->stuck.items[place] = NEW(room->arena, struct report_stuck, .age_ns = age_ns);
	return profile->stuck.items[place];
}

/*
 * Returns its entry if it is among the oldest that are stuck. The flight has the stamps of the
 * marks that it has passed.
 */
static struct report_stuck *add_waiting(struct waiting_room *room, const u64 *slot,
					struct flight *flight, size_t awaited)
{
	struct report_stage *stage =
		room->profile->stages.items[room->shape->stage_of_mark.items[awaited]];
	uint64_t age_ns = elapsed_ns(room, flight->stamps_ns[0]);

	stage->waiting++;
	if (age_ns > stage->oldest_ns)
		stage->oldest_ns = age_ns;
	if (age_ns < REPORT_STUCK_NS)
		return NULL;
	room->profile->stuck_count++;
	flight->stamps_ns[awaited] = room->now_ns;
	EACH (field, room->shape->fields)
		flight->fields[field_index] = field_value(field, slot + field->word);

	delay_list delays = inquiry_report_stuck(room->inquiry, room->index, flight, room->arena,
						 room->profile);
	struct report_stuck *stuck = rank_stuck(room, age_ns);

	if (!stuck)
		return NULL;
	stuck->stage = stage->name;
	stuck->delays = delays_copy(room->arena, delays);
	EACH (field, room->shape->fields)
		PUSH(room->arena, stuck->fields,
		     field_report(room->arena, field, slot + field->word));
	return stuck;
}

static size_t last_mark_of(const struct manifest_pipeline *shape, size_t stage)
{
	size_t last_mark = 0;

	EACH (ended, shape->stage_of_mark)
		last_mark = (size_t)ended == stage ? ended_index : last_mark;
	return last_mark;
}

struct visit {
	struct waiting_room *room;
	holdup_finder *find;
	const void *context;
};

static const u64 *with_fields_of(const struct waiting_room *room, const u64 *slot, const u64 *other)
{
	u64 *both = arena_copy(room->arena, slot, slot_bytes(room->shape));

	EACH (field, room->shape->fields) {
		const u64 *words = other + field->word;

		if (!field->is_derived &&
		    (field->width ? *(const char *)words != 0 : (int64_t)*words != NTAP_UNKNOWN))
			memcpy(both + field->word, words, 8 * stored_words(field));
	}
	return both;
}

static void add_started(void *context, const u64 *slot, bool is_overdue)
{
	const struct visit *visit = context;
	struct waiting_room *room = visit->room;
	const struct manifest_pipeline *shape = room->shape;
	const struct holdup *known = visit->find(visit->context, slot);
	struct flight flight = { 0 };
	uint32_t reached = 0;

	for (uint32_t mark = 0; mark + 1 < shape->stage_of_mark.count; mark++) {
		if (shape->summed_marks >> mark & 1)
			continue;
		flight.stamps_ns[mark] = slot[shape->stamps_word + mark];
		reached = flight.stamps_ns[mark] ? mark : reached;
	}
	room->profile->counts.overdue += is_overdue;
	room->profile->counts.in_flight += !is_overdue;

	uint64_t since_ns = flight.stamps_ns[reached];
	size_t awaited = ntap_awaited_mark(reached, shape->optional_marks);

	if (known && last_mark_of(shape, known->stage) > reached) {
		awaited = last_mark_of(shape, known->stage);
		since_ns =
			known->since_ns > (int64_t)since_ns ? (uint64_t)known->since_ns : since_ns;
		slot = with_fields_of(room, slot, known->slot);
	}

	struct report_stuck *stuck = add_waiting(room, slot, &flight, awaited);

	if (!stuck)
		return;
	stuck->in_stage_ns = elapsed_ns(room, since_ns);
	if (reached)
		stuck->last_stage = shape->stages.items[shape->stage_of_mark.items[reached]]->name;
}

void waiting_add_table(struct waiting_room *room, const struct flight_table *table,
		       holdup_finder *find, const void *context)
{
	flight_table_visit(table, add_started, &(struct visit){ room, find, context });
}

void waiting_add_found(struct waiting_room *room, const u64 *slot, size_t stage, int64_t since_ns)
{
	struct report_stuck *stuck =
		add_waiting(room, slot, &(struct flight){ .stamps_ns = { since_ns } },
			    last_mark_of(room->shape, stage));

	if (stuck)
		stuck->in_stage_ns = stuck->age_ns;
}
