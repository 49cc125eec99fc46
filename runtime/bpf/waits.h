/*
 * Flights that wait: for other flights, or for anything whose beginning and end a probe knows.
 *
 * Waits come in any order and number, and overlap. Each is told of as it ends, and takes what no
 * other has of its time, so an outer one gets what the inner ones have left. A flight that is
 * waited for also takes back what the longest one before it has of that time: of two that run side
 * by side, the later to end is the one that mattered. Its stages are scaled to fit what it gets.
 *
 * While the flight is in the air, the stamps of its waits' marks hold sums. At its end those are
 * laid one after the other from the beginning of its first wait, and are stamps like any others.
 */
#pragma once

#include "runtime/bpf/stages.h"

enum {
	NTAP_GAPS = 4,
	NTAP_LOCK_TRIES = 512,
};

/* Some of the time between two moments. */
struct ntap_stretch {
	u64 from_ns, to_ns, ns;
};

struct ntap_waits {
	u32 is_locked, has_lost_one;
	u64 marks; /* a bit for each that has a sum */
	u64 first_ns, last_ns;
	struct ntap_stretch
		gaps[NTAP_GAPS];     /* that no wait has; the oldest first, and empty ones last */
	struct ntap_stretch longest; /* of the flights waited for; it is in no sum yet */
	u64 longest_total_ns;
};

/* What a flight that has ended tells one that waited for it. It lies in scratch space. */
struct ntap_news {
	u64 slot, from_ns, to_ns; /* the first is the waiter's; without the second there is none */
	u64 total_ns;
	u64 spans_ns[NTAP_MAX_MARKS]; /* its stages, by the waiter's marks */
};

_Static_assert(sizeof(struct ntap_news) == NTAP_NEWS_WORDS * 8UL, "the compiler leaves this much");

/* A flight's own part of its slot. */
struct ntap_waiter {
	const struct ntap_shape *shape;
	volatile struct ntap_waits *waits;
	volatile u64 *stamps, *longest_ns; /* the second begins at the first summed mark */
};

/* The first of the summed marks only ends the time before the waits. */
NTAP_INLINE u32 ntap_first_summed(const struct ntap_shape *shape)
{
	return __builtin_ctz(shape->summed_marks);
}

NTAP_INLINE u32 ntap_after_summed(const struct ntap_shape *shape)
{
	return 32 - __builtin_clz(shape->summed_marks);
}

/* It gives up, since the holder may be a handler that this one has interrupted. */
NTAP_SHARED int ntap_waits_lock(struct ntap_waits *waits)
{
	if (!waits)
		return false;
	NTAP_SELDOM
	for (int tries = 0; tries < NTAP_LOCK_TRIES; tries++)
		if (!NTAP_ONCE(waits->is_locked) && !__sync_lock_test_and_set(&waits->is_locked, 1))
			return true;
	waits->has_lost_one = true;
	return false;
}

NTAP_INLINE void ntap_waits_unlock(volatile struct ntap_waits *waits)
{
	__sync_lock_test_and_set(&waits->is_locked, 0);
}

/* Takes what the stretch has from that moment on. */
NTAP_INLINE u64 ntap_cut_off(volatile struct ntap_stretch *stretch, u64 from_ns)
{
	u64 cut_ns = from_ns > stretch->from_ns ? from_ns : stretch->from_ns;

	if (cut_ns >= stretch->to_ns)
		return 0;

	u64 ns = stretch->to_ns - cut_ns < stretch->ns ? stretch->to_ns - cut_ns : stretch->ns;

	stretch->to_ns = cut_ns;
	stretch->ns -= ns;
	return ns;
}

/* With no room, the two oldest become one. */
NTAP_INLINE void ntap_add_gap(struct ntap_stretch *gaps, u64 from_ns, u64 to_ns)
{
	struct ntap_stretch gap = { from_ns, to_ns, to_ns - from_ns };

	for (u32 i = 0; i < NTAP_GAPS; i++) {
		if (gaps[i].ns)
			continue;
		gaps[i] = gap;
		return;
	}
	gaps[0].to_ns = gaps[1].to_ns;
	gaps[0].ns += gaps[1].ns;
	for (u32 i = 1; i < NTAP_GAPS; i++)
		gaps[i] = i + 1 < NTAP_GAPS ? gaps[i + 1] : gap;
}

/* Takes what no wait has of that time, and leaves how much that was in `*ns`. */
NTAP_SHARED int ntap_claim(struct ntap_waits *waits, u64 from_ns, u64 to_ns, u64 *ns)
{
	if (!waits || !ns)
		return 0;

	u64 last_ns = waits->last_ns;

	*ns = 0;
	NTAP_SELDOM
	for (u32 i = 0; i < NTAP_GAPS; i++)
		*ns += ntap_cut_off(&waits->gaps[i], from_ns);
	if (from_ns > last_ns)
		ntap_add_gap(waits->gaps, last_ns, from_ns);
	if (to_ns > last_ns) {
		*ns += to_ns - (from_ns > last_ns ? from_ns : last_ns);
		waits->last_ns = to_ns;
	}
	if (!waits->first_ns || from_ns < waits->first_ns)
		waits->first_ns = from_ns;
	return 0;
}

/* Returns whether the flight is in the stage that has the waits; it is then locked. */
NTAP_INLINE bool ntap_wait_begin(struct ntap_waiter waiter, volatile u64 *from_ns, u64 to_ns)
{
	u64 began_ns = waiter.stamps[ntap_first_summed(waiter.shape) - 1];

	if (*from_ns < began_ns)
		*from_ns = began_ns;
	if (!began_ns || *from_ns > to_ns || waiter.stamps[ntap_after_summed(waiter.shape)] ||
	    !ntap_waits_lock((struct ntap_waits *)waiter.waits))
		return false;
	if (!waiter.waits->last_ns)
		waiter.waits->last_ns = began_ns;
	return true;
}

NTAP_INLINE void ntap_add_to_mark(struct ntap_waiter waiter, u64 mark, u64 ns)
{
	if (mark >= ntap_after_summed(waiter.shape))
		return;
	waiter.stamps[mark] += ns;
	waiter.waits->marks |= 1ULL << mark;
}

NTAP_INLINE void ntap_wait(struct ntap_waiter waiter, u64 from_ns, u64 to_ns, u32 mark)
{
	u64 ns = 0;

	if (!ntap_wait_begin(waiter, &from_ns, to_ns))
		return;
	ntap_claim((struct ntap_waits *)waiter.waits, from_ns, to_ns, &ns);
	ntap_add_to_mark(waiter, mark, ns);
	ntap_waits_unlock(waiter.waits);
}

/*
 * Adds a flight's stages, scaled from its total to `ns`. A join can explain one flight only, so the
 * remote time of any other goes to the mark after.
 */
NTAP_INLINE void ntap_add_spans(struct ntap_waiter waiter, const volatile u64 *spans_ns,
				u64 total_ns, u64 ns, bool is_longest)
{
	u32 first = ntap_first_summed(waiter.shape);
	u64 scale = ((ns < total_ns ? ns : total_ns) << NTAP_SCALE_BITS) / (total_ns ?: 1);

	if (!ns)
		return;
	NTAP_SELDOM
	for (u32 mark = first; mark < ntap_after_summed(waiter.shape); mark++) {
		u64 span_ns = spans_ns[mark - first];
		bool moves_on = !is_longest && waiter.shape->remote_marks >> mark & 1;

		if (span_ns != NTAP_NO_SAMPLE)
			ntap_add_to_mark(waiter, mark + moves_on,
					 span_ns * scale >> NTAP_SCALE_BITS);
	}
}

/* Returns whether that flight is now the longest. The caller then takes its fields, and unlocks. */
NTAP_INLINE bool ntap_follow(struct ntap_waiter waiter, volatile struct ntap_news *news)
{
	volatile struct ntap_waits *waits = waiter.waits;
	u32 first = ntap_first_summed(waiter.shape);
	u64 ns = 0;

	if (!ntap_wait_begin(waiter, &news->from_ns, news->to_ns))
		return false;
	ntap_claim((struct ntap_waits *)waits, news->from_ns, news->to_ns, &ns);
	ns += ntap_cut_off(&waits->longest, news->from_ns);
	if (ns < waits->longest.ns) {
		ntap_add_spans(waiter, news->spans_ns + first, news->total_ns, ns, false);
		ntap_waits_unlock(waits);
		return false;
	}
	ntap_add_spans(waiter, waiter.longest_ns, waits->longest_total_ns, waits->longest.ns,
		       false);
	waits->longest = (struct ntap_stretch){ news->from_ns, news->to_ns, ns };
	waits->longest_total_ns = news->total_ns;
	for (u32 mark = first; mark < ntap_after_summed(waiter.shape); mark++)
		waiter.longest_ns[mark - first] = news->spans_ns[mark];
	return true;
}

/* Turns the sums into stamps. The lock stays taken, so a wait that comes now changes nothing. */
NTAP_INLINE void ntap_lay_out_waits(struct ntap_waiter waiter)
{
	volatile struct ntap_waits *waits = waiter.waits;
	u32 first = ntap_first_summed(waiter.shape);

	ntap_waits_lock((struct ntap_waits *)waits);
	if (!waits->first_ns)
		return;
	ntap_add_spans(waiter, waiter.longest_ns, waits->longest_total_ns, waits->longest.ns, true);
	waiter.stamps[first] = waits->last_ns = waits->first_ns;
	NTAP_SELDOM
	for (u32 mark = first + 1; mark < ntap_after_summed(waiter.shape); mark++)
		if (waits->marks >> mark & 1)
			waiter.stamps[mark] = waits->last_ns += waiter.stamps[mark];
}

/* The time of a wait that could not be told of is in the flight's own stage. */
NTAP_INLINE void ntap_own_up(struct ntap_waiter waiter, volatile struct ntap_ending *ending,
			     u32 bank)
{
	if (!waiter.waits->has_lost_one || ending->flags & FLIGHT_CLAMPED)
		return;
	ending->flags |= FLIGHT_CLAMPED;
	ntap_count(waiter.shape->pipeline, bank, NTAP_CLAMPED);
}

/* If not, it has no identity, and no other machine has seen it. */
NTAP_INLINE bool ntap_went_away(const volatile struct ntap_ending *ending,
				const struct ntap_shape *shape)
{
	for (u32 mark = 1; mark < shape->marks; mark++)
		if (shape->remote_marks >> mark & 1 && ending->stamps[mark])
			return true;
	return false;
}
