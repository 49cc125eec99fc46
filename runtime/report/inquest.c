#include "runtime/report/inquest.h"

/* How far the join's offset between two clocks may be out. */
#define CLOCK_SLACK_NS 1000000

static void add_stay(struct suspect *suspect, uint32_t mark, uint64_t from_ns, uint64_t to_ns)
{
	if (from_ns < to_ns && suspect->count < MAX_STAYS)
		suspect->stays[suspect->count++] = (struct stay){ from_ns, to_ns, mark };
}

void suspect_begin(struct suspect *suspect, const struct manifest_pipeline *shape,
		   const struct flight *flight)
{
	suspect->shape = shape;
	suspect->flight = flight;
	suspect->start_ns = suspect->end_ns = flight->stamps_ns[0];
	suspect->count = 0;
	EACH (stage, shape->stage_of_mark) {
		uint64_t stamp_ns = flight->stamps_ns[stage_index];

		suspect->stages[stage_index] = shape->stages.items[stage]->name;
		add_stay(suspect, stage_index, suspect->end_ns, stamp_ns);
		if (stamp_ns > suspect->end_ns)
			suspect->end_ns = stamp_ns;
	}
}

/* Returns what it took out of the stay. What lay before that becomes a stay of its own. */
static struct stay cut(struct suspect *suspect, struct stay *stay, uint64_t from_ns, uint64_t to_ns)
{
	struct stay taken = { from_ns > stay->from_ns ? from_ns : stay->from_ns,
			      to_ns < stay->to_ns ? to_ns : stay->to_ns, stay->mark };

	if (taken.from_ns >= taken.to_ns)
		return (struct stay){ 0 };
	add_stay(suspect, stay->mark, stay->from_ns, taken.from_ns);
	stay->from_ns = taken.to_ns;
	return taken;
}

void suspect_excuse(struct suspect *suspect, uint32_t marks, uint64_t from_ns, uint64_t to_ns)
{
	for (size_t i = suspect->count; i-- > 0;)
		if (marks >> suspect->stays[i].mark & 1)
			cut(suspect, &suspect->stays[i], from_ns, to_ns);
}

/* One cause's turn at a suspect. */
struct hearing {
	struct inquest *inquest;
	struct suspect *suspect;
	const struct manifest_cause *cause;
	struct testimony testimony;
};

/* NULL if there is no room. */
static struct charge *charge_for(struct inquest *inquest, const struct report_delay *delay)
{
	struct charge *charge = inquest->charges;

	for (; charge < inquest->charges + inquest->count; charge++)
		if (same(charge->delay.cause, delay->cause) &&
		    same(charge->delay.words, delay->words))
			return charge;
	if (inquest->count == MAX_DELAYS)
		return NULL;
	inquest->count++;
	*charge = (struct charge){ .delay = *delay };
	charge->delay.lost_ns = 0;
	return charge;
}

void inquest_add(struct inquest *inquest, const struct report_delay *delay)
{
	struct charge *charge = charge_for(inquest, delay);

	if (!charge)
		return;
	charge->delay.lost_ns += delay->lost_ns;
	if (delay->first_ns < charge->delay.first_ns)
		charge->delay.first_ns = delay->first_ns;
	if (delay->last_ns > charge->delay.last_ns)
		charge->delay.last_ns = delay->last_ns;
	if (delay->lost_ns <= charge->longest_ns)
		return;
	charge->longest_ns = delay->lost_ns;
	charge->delay.stage = delay->stage;
	charge->delay.evidence = delay->evidence;
}

static void add_charge(const struct hearing *hearing, struct stay taken, const char *evidence)
{
	const struct suspect *suspect = hearing->suspect;
	const struct manifest_cause *cause = hearing->cause;

	inquest_add(hearing->inquest,
		    &(struct report_delay){ cause->name, cause->words, suspect->stages[taken.mark],
					    evidence, taken.to_ns - taken.from_ns,
					    taken.from_ns - suspect->start_ns,
					    taken.to_ns - suspect->start_ns, cause->advice });
}

static void try_spell(const struct hearing *hearing, struct stay *stay, const struct spell *spell)
{
	int64_t offset_ns = hearing->testimony.offset_ns;
	uint64_t slack_ns = hearing->testimony.is_foreign ? CLOCK_SLACK_NS : 0;

	if (spell->known_ns > hearing->suspect->end_ns + offset_ns + slack_ns)
		return;

	struct stay taken =
		cut(hearing->suspect, stay,
		    (int64_t)spell->from_ns > offset_ns ? spell->from_ns - offset_ns : 0,
		    spell->to_ns == UINT64_MAX ? UINT64_MAX : spell->to_ns - offset_ns);

	if (taken.to_ns)
		add_charge(hearing, taken, spell->evidence);
}

static void try_history(const struct hearing *hearing, struct stay *stay,
			const struct history *history)
{
	int64_t offset_ns = hearing->testimony.offset_ns;

	for (size_t i = history_spell_after(history, stay->from_ns + offset_ns);
	     i < history->spells.count &&
	     history->spells.items[i].from_ns < stay->to_ns + offset_ns;
	     i++)
		try_spell(hearing, stay, &history->spells.items[i]);
	if (history->open.to_ns)
		try_spell(hearing, stay, &history->open);
}

/* What is not part of the identity, such as a CPU's number, means something else on another
 * machine. */
static bool holds_abroad(const struct manifest_pipeline *shape, const struct manifest_cause *cause)
{
	EACH (field, cause->by)
		if (!HAS(shape->identity, field))
			return false;
	return cause->by.count;
}

static const struct history *history_of(const struct hearing *hearing)
{
	const struct suspect *suspect = hearing->suspect;
	struct episode_subject subject;

	if (hearing->testimony.is_foreign && !holds_abroad(suspect->shape, hearing->cause))
		return NULL;
	subject_begin(&subject, hearing->cause->episode);
	EACH (field, hearing->cause->by)
		subject_add(&subject, suspect->shape->fields.items[field]->width,
			    suspect->flight->fields[field]);
	return episodes_of(hearing->testimony.episodes, &subject);
}

static bool may_explain(const struct hearing *hearing, uint32_t mark)
{
	const struct manifest_pipeline *shape = hearing->suspect->shape;

	return hearing->cause->marks >> mark & 1 &&
	       (!hearing->testimony.is_foreign || remote_marks(shape) >> mark & 1);
}

uint64_t suspect_unexplained_ns(const struct suspect *suspect)
{
	uint64_t sum_ns = 0;

	for (size_t i = 0; i < suspect->count; i++)
		sum_ns += suspect->stays[i].to_ns - suspect->stays[i].from_ns;
	return sum_ns;
}

void inquest_hear(struct inquest *inquest, struct suspect *suspect, struct testimony testimony)
{
	EACH (cause, suspect->shape->causes) {
		struct hearing hearing = { inquest, suspect, cause, testimony };
		const struct history *history = history_of(&hearing);

		for (size_t i = suspect->count; history && i-- > 0;)
			if (may_explain(&hearing, suspect->stays[i].mark))
				try_history(&hearing, &suspect->stays[i], history);
	}
}

static int compare_delays(const void *first, const void *second)
{
	const struct report_delay *a = *(struct report_delay *const *)first;
	const struct report_delay *b = *(struct report_delay *const *)second;

	return ORDER(b->lost_ns, a->lost_ns) ?: strcmp(a->words, b->words);
}

delay_list inquest_close(struct inquest *inquest, uint64_t total_ns, bool is_failed)
{
	delay_list delays = { .items = inquest->order };

	for (size_t i = 0; i < inquest->count; i++) {
		struct report_delay *delay = &inquest->charges[i].delay;

		if (delay->lost_ns >= NTAP_LEAST_DELAY_NS ||
		    (is_failed && is_fatal(delay, total_ns)))
			delays.items[delays.count++] = delay;
	}
	inquest->count = 0;
	SORT(delays, compare_delays);
	return delays;
}

delay_list inquest_hold(struct inquest *inquest, const struct manifest_pipeline *shape,
			const struct flight *flight, const struct episodes *episodes)
{
	struct suspect suspect;

	suspect_begin(&suspect, shape, flight);
	if (episodes_may_touch(episodes, suspect.start_ns, suspect.end_ns))
		inquest_hear(inquest, &suspect, (struct testimony){ .episodes = episodes });
	return inquest_close(inquest, suspect.end_ns - suspect.start_ns,
			     flight->flags & FLIGHT_FAILED);
}

delay_list delays_copy(struct arena *arena, delay_list delays)
{
	delay_list copies = { 0 };

	EACH (delay, delays) {
		struct report_delay *copy = arena_copy(arena, delay, sizeof(*delay));

		copy->evidence = arena_strdup(arena, delay->evidence);
		PUSH(arena, copies, copy);
	}
	return copies;
}
