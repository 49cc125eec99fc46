/* Turns an ended flight's time stamps into stages that are never negative and add up exactly. */
#pragma once

#include "runtime/bpf/flights.h"

/* A pipeline's marks. Each use is of a constant, so the loops below unroll to straight code. */
struct ntap_shape {
	u32 pipeline;
	u32 marks, stages;
	u32 optional_marks;  /* a bit for each */
	u32 estimated_marks; /* those with an `at` */
	u8 stage_of_mark[NTAP_MAX_MARKS];
};

#define NTAP_NO_SAMPLE (~0ULL)

/*
 * Lives in scratch space and is always volatile: were the verifier to follow these values, it
 * would walk every combination of skipped marks.
 */
struct ntap_ending {
	u64 last_mark, was_clamped;
	u64 total_ns;
	u64 stamps[NTAP_MAX_MARKS];
	u64 stage_ns[NTAP_MAX_MARKS];
};

_Static_assert(sizeof(struct ntap_ending) == NTAP_ENDING_WORDS * 8UL,
	       "the compiler leaves this much");

#define NTAP_UNROLL _Pragma("clang loop unroll(full)")

/* An aborted flight's last stamp ends the stage that it was waiting in. */
NTAP_INLINE void ntap_cut_short(volatile struct ntap_ending *ending, const struct ntap_shape *shape)
{
	u32 last = shape->marks - 1;
	u64 end_ns = ending->stamps[last];

	ending->stamps[last] = 0;
	NTAP_UNROLL
	for (u32 mark = 0; mark < last; mark++)
		if (ending->stamps[mark])
			ending->last_mark = ntap_awaited_mark(mark, shape->optional_marks);
	NTAP_UNROLL
	for (u32 mark = 1; mark <= last; mark++)
		if (mark == ending->last_mark)
			ending->stamps[mark] = end_ns;
}

/*
 * Stamps can be out of order. One that was taken late, after its flight had moved on, gives way to
 * the marks after it. An estimate is trusted less, and moves no other mark.
 */
NTAP_INLINE bool ntap_clamp_late_marks(volatile struct ntap_ending *ending,
				       const struct ntap_shape *shape, u64 limit_ns)
{
	NTAP_UNROLL
	for (int mark = (int)shape->marks - 1; mark >= 0; mark--) {
		u64 stamp = ending->stamps[mark];

		if (!stamp) {
			if (!(shape->optional_marks >> mark & 1) && (u64)mark <= ending->last_mark)
				return false;
			continue;
		}
		if (stamp > limit_ns) {
			ending->stamps[mark] = stamp = limit_ns;
			ending->was_clamped = true;
		}
		/* The last stamp is now or an estimate, and may be an abort's, not this mark's. */
		if (!(shape->estimated_marks >> mark & 1) && (u64)mark != ending->last_mark)
			limit_ns = stamp;
	}
	return true;
}

NTAP_INLINE void ntap_measure(volatile struct ntap_ending *ending, const struct ntap_shape *shape)
{
	u64 previous = ending->stamps[0];

	NTAP_UNROLL
	for (u32 stage = 0; stage < shape->stages; stage++)
		ending->stage_ns[stage] = NTAP_NO_SAMPLE;
	NTAP_UNROLL
	for (u32 mark = 1; mark < shape->marks; mark++) {
		volatile u64 *stage_ns = &ending->stage_ns[shape->stage_of_mark[mark]];
		u64 stamp = ending->stamps[mark];

		if (!stamp)
			continue;
		if (stamp < previous) {
			stamp = previous;
			ending->was_clamped = true;
		}

		u64 earlier = *stage_ns;

		*stage_ns = (earlier == NTAP_NO_SAMPLE ? 0 : earlier) + stamp - previous;
		previous = stamp;
	}
	ending->total_ns = previous - ending->stamps[0];
}

/* Counts the flight, and returns whether it is complete. */
NTAP_INLINE bool ntap_settle(volatile struct ntap_ending *ending, const struct ntap_shape *shape,
			     const u64 *stamps, struct ntap_hit *hit, bool is_aborted)
{
	/* Copied first, since a late mark on another CPU may still store into the slot. */
	NTAP_UNROLL
	for (u32 mark = 0; mark < shape->marks; mark++)
		ending->stamps[mark] = NTAP_ONCE(stamps[mark]);
	ending->last_mark = shape->marks - 1;
	ending->was_clamped = false;

	bool has_end = ending->stamps[shape->marks - 1];

	if (is_aborted)
		ntap_cut_short(ending, shape);
	if (!has_end || !ntap_clamp_late_marks(ending, shape, hit->now_ns)) {
		ntap_count(shape->pipeline, hit->bank, NTAP_MISSED_MARK);
		return false;
	}
	ntap_measure(ending, shape);
	ntap_count(shape->pipeline, hit->bank, NTAP_COMPLETED);
	if (ending->last_mark != shape->marks - 1)
		ntap_count(shape->pipeline, hit->bank, NTAP_ABORTED);
	if (ending->was_clamped)
		ntap_count(shape->pipeline, hit->bank, NTAP_CLAMPED);
	return true;
}

NTAP_INLINE long ntap_stage_or_zero(const volatile struct ntap_ending *ending, u32 stage)
{
	u64 stage_ns = ending->stage_ns[stage];

	return stage_ns == NTAP_NO_SAMPLE ? 0 : (long)stage_ns;
}
