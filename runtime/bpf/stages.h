/* Turns an ended flight's time stamps into stages that are never negative and add up exactly. */
#pragma once

#include "runtime/bpf/flights.h"

/* A pipeline's marks. Each use is of a constant, so loops over them can unroll to straight code. */
struct ntap_shape {
	u32 pipeline;
	u32 slot_bytes, stamps_word;
	u32 marks, rows;     /* the rows are the stages, and then their parts */
	u32 optional_marks;  /* a bit for each */
	u32 estimated_marks; /* those with an `at` */
	u32 summed_marks;    /* those of waits; see waits.h */
	u32 remote_marks;
	u8 stage_of_mark[NTAP_MAX_MARKS];
	u8 part_of_mark[NTAP_MAX_MARKS]; /* as a row; 0 for none */
};

#define NTAP_NO_SAMPLE (~0ULL)

enum {
	NTAP_SCALE_BITS = 20 /* of a fraction */
};

/*
 * Lives in scratch space and is always volatile: were the verifier to follow these values, it
 * would walk every combination of skipped marks.
 */
struct ntap_ending {
	u64 last_mark, flags;
	u64 profiles; /* a bit for each that has taken it, while recording */
	u64 total_ns;
	u64 stamps[NTAP_MAX_MARKS];
	u64 rows_ns[NTAP_MAX_ROWS];
};

_Static_assert(sizeof(struct ntap_ending) == NTAP_ENDING_WORDS * 8UL,
	       "the compiler leaves this much");

#define NTAP_UNROLL _Pragma("clang loop unroll(full)")

/* For loops that few flights enter, which would be a third of the code if they were unrolled. */
#define NTAP_SELDOM _Pragma("nounroll")

/* An aborted flight's last stamp ends the stage that it was waiting in. */
NTAP_INLINE void ntap_cut_short(volatile struct ntap_ending *ending, const struct ntap_shape *shape)
{
	u32 last = shape->marks - 1;
	u64 end_ns = ending->stamps[last];

	ending->stamps[last] = 0;
	NTAP_SELDOM
	for (u32 mark = 0; mark < last; mark++)
		if (ending->stamps[mark] && !(shape->summed_marks >> mark & 1))
			ending->last_mark = ntap_awaited_mark(mark, shape->optional_marks);
	NTAP_SELDOM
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
	NTAP_SELDOM
	for (int mark = (int)shape->marks - 1; mark >= 0; mark--) {
		u64 stamp = ending->stamps[mark];

		if (!stamp) {
			if (!(shape->optional_marks >> mark & 1) && (u64)mark <= ending->last_mark)
				return false;
			continue;
		}
		if (stamp > limit_ns) {
			ending->stamps[mark] = stamp = limit_ns;
			ending->flags = FLIGHT_CLAMPED;
		}
		/* The last stamp is now or an estimate, and may be an abort's, not this mark's. */
		if (!(shape->estimated_marks >> mark & 1) && (u64)mark != ending->last_mark)
			limit_ns = stamp;
	}
	return true;
}

/* The time since the last stamp is a part's if the mark before has it, or is only a wait's. */
NTAP_INLINE bool ntap_part_has_begun(const volatile struct ntap_ending *ending,
				     const struct ntap_shape *shape, u32 mark)
{
	return ending->stamps[mark - 1] || shape->summed_marks >> (mark - 1) & 3;
}

/* Only the rows with a bit in `begun_rows` can have a time already. */
NTAP_INLINE void ntap_add_span(volatile struct ntap_ending *ending, u32 row, u64 span_ns,
			       u64 begun_rows)
{
	u64 earlier_ns = begun_rows >> row & 1 ? ending->rows_ns[row] : 0;

	ending->rows_ns[row] = (earlier_ns == NTAP_NO_SAMPLE ? 0 : earlier_ns) + span_ns;
}

/* Leaves the stamps in order. flight_measure() gets the same times from them in the runtime. */
NTAP_INLINE void ntap_measure(volatile struct ntap_ending *ending, const struct ntap_shape *shape)
{
	u64 previous = ending->stamps[0];

	NTAP_SELDOM
	for (u32 row = 0; row < shape->rows; row++)
		ending->rows_ns[row] = NTAP_NO_SAMPLE;
	NTAP_SELDOM
	for (u32 mark = 1; mark < shape->marks; mark++) {
		u64 stamp = ending->stamps[mark];

		if (!stamp)
			continue;
		if (stamp < previous) {
			ending->stamps[mark] = stamp = previous;
			ending->flags = FLIGHT_CLAMPED;
		}
		ntap_add_span(ending, shape->stage_of_mark[mark], stamp - previous, ~0ULL);

		/* A part needs the marks at both its ends, and an abort's stamp is neither. */
		if (shape->part_of_mark[mark] && ntap_part_has_begun(ending, shape, mark) &&
		    (mark == shape->marks - 1 || mark != ending->last_mark))
			ntap_add_span(ending, shape->part_of_mark[mark], stamp - previous, ~0ULL);
		previous = stamp;
	}
	ending->total_ns = previous - ending->stamps[0];
}

/*
 * What the functions above come to for nearly every flight, in one pass. It gives up on one that
 * lacks a required mark or has a stamp out of order.
 */
NTAP_INLINE bool ntap_measure_orderly(volatile struct ntap_ending *ending,
				      const struct ntap_shape *shape, const u64 *stamps, u64 now_ns)
{
	u64 previous = ending->stamps[0] = NTAP_ONCE(stamps[0]);
	u64 begun_rows = 0; /* by an earlier mark; a constant in each turn */

	if (!previous)
		return false;
	NTAP_UNROLL
	for (u32 row = 0; row < shape->rows; row++)
		ending->rows_ns[row] = NTAP_NO_SAMPLE;
	NTAP_UNROLL
	for (u32 mark = 1; mark < shape->marks; mark++) {
		u64 stamp = ending->stamps[mark] = NTAP_ONCE(stamps[mark]);
		u32 stage = shape->stage_of_mark[mark], part = shape->part_of_mark[mark];

		if (stamp || !(shape->optional_marks >> mark & 1) || mark == shape->marks - 1) {
			if (stamp < previous)
				return false;
			ntap_add_span(ending, stage, stamp - previous, begun_rows);
			if (part && ntap_part_has_begun(ending, shape, mark))
				ntap_add_span(ending, part, stamp - previous, begun_rows);
			previous = stamp;
		}
		begun_rows |= 1ULL << stage | (u64)(part != 0) << part;
	}
	ending->total_ns = previous - ending->stamps[0];
	return previous <= now_ns;
}

/* Returns whether the flight is complete. */
NTAP_INLINE bool ntap_measure_any(volatile struct ntap_ending *ending,
				  const struct ntap_shape *shape, const u64 *stamps,
				  struct ntap_hit *hit, bool is_aborted)
{
	NTAP_SELDOM
	for (u32 mark = 0; mark < shape->marks; mark++)
		ending->stamps[mark] = NTAP_ONCE(stamps[mark]);
	ending->last_mark = shape->marks - 1;

	bool has_end = ending->stamps[shape->marks - 1];

	if (is_aborted)
		ntap_cut_short(ending, shape);
	if (!has_end || !ntap_clamp_late_marks(ending, shape, hit->now_ns))
		return false;
	ntap_measure(ending, shape);
	if (ending->flags & FLIGHT_CLAMPED)
		ntap_count(shape->pipeline, hit->bank, NTAP_CLAMPED);
	if (ending->last_mark != shape->marks - 1) {
		ending->flags |= FLIGHT_ABORTED;
		ntap_count(shape->pipeline, hit->bank, NTAP_ABORTED);
	}
	return true;
}

/*
 * Counts the flight, and returns whether it is complete. Its stamps are copied as they are read,
 * since a late mark on another CPU may still store into the slot.
 */
NTAP_INLINE bool ntap_settle(volatile struct ntap_ending *ending, const struct ntap_shape *shape,
			     const u64 *stamps, struct ntap_hit *hit, bool is_aborted)
{
	ending->flags = ending->profiles = 0;
	if ((is_aborted || !ntap_measure_orderly(ending, shape, stamps, hit->now_ns)) &&
	    !ntap_measure_any(ending, shape, stamps, hit, is_aborted)) {
		ntap_count(shape->pipeline, hit->bank, NTAP_MISSED_MARK);
		return false;
	}
	ntap_count_here(shape->pipeline, hit->bank, NTAP_COMPLETED, 1);
	return true;
}

NTAP_INLINE long ntap_row_or_zero(const volatile struct ntap_ending *ending, u32 row)
{
	u64 row_ns = ending->rows_ns[row];

	return row_ns == NTAP_NO_SAMPLE ? 0 : (long)row_ns;
}
