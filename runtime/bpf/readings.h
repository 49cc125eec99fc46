/*
 * --counters: what the running thread has used, read at each mark. A stage has counts if one thread
 * passed the marks at both of its ends.
 *
 * A CPU's counters count all who run on it. So at each context switch, what they have advanced by
 * goes to the account of the thread that leaves.
 */
#pragma once

#include "runtime/bpf/stages.h"

struct ntap_readings {
	u64 thread; /* 0 if they are unknown */
	s64 of[NTAP_COUNTED];
};

/* The running thread's turn on a CPU. */
struct ntap_cpu_turn {
	u64 since_ns;
	s64 first[NTAP_COUNTED];
};

struct ntap_account {
	u64 left_ns; /* when its last turn ended */
	s64 used[NTAP_COUNTED];
};

NTAP_MAP(ntap_perf_counters, BPF_PERF_EVENT_ARRAY, sizeof(u32), sizeof(u32), 1, 0);
NTAP_MAP(ntap_cpu_turns, BPF_PERCPU_ARRAY, sizeof(u32), sizeof(struct ntap_cpu_turn), 1, 0);
NTAP_MAP(ntap_accounts, BPF_LRU_HASH, sizeof(u32), sizeof(struct ntap_account), 32768, 0);

static const struct ntap_account ntap_new_account;

/* Of this CPU, or NTAP_UNKNOWN. */
NTAP_SHARED long ntap_cpu_counter(u32 counted, u64 now_ns)
{
	u64 value[3]; /* and how long it was enabled, and running */

	if (counted < NTAP_FIRST_PERF_COUNTED)
		return counted == NTAP_CPU_NS ? (long)now_ns : 0;
	if (bpf_perf_event_read_value(&ntap_perf_counters,
				      ntap_perf_index(bpf_get_smp_processor_id(), counted), value,
				      sizeof(value)))
		return NTAP_UNKNOWN;
	return (long)value[0];
}

NTAP_INLINE s64 ntap_plus_advance(s64 used, s64 first, s64 last)
{
	return used == NTAP_UNKNOWN || first == NTAP_UNKNOWN || last == NTAP_UNKNOWN
		       ? NTAP_UNKNOWN
		       : used + last - first;
}

/* Ends the running thread's turn, if it `leaves`, and begins the next. */
NTAP_SHARED int ntap_change_turns(u32 leaves)
{
	u32 thread = bpf_get_current_pid_tgid();
	struct ntap_cpu_turn *turn = ntap_element(&ntap_cpu_turns, 0);
	struct ntap_account *account = leaves ? bpf_map_lookup_elem(&ntap_accounts, &thread) : NULL;
	u64 now_ns = bpf_ktime_get_ns();

	if (!turn)
		return 0;
	for (u32 i = 0; i < NTAP_COUNTED; i++) {
		s64 value = ntap_cpu_counter(i, now_ns);

		if (account)
			account->used[i] = ntap_plus_advance(account->used[i], turn->first[i],
							     value + (i == NTAP_SWITCHES));
		turn->first[i] = value;
	}
	if (account)
		account->left_ns = now_ns;
	turn->since_ns = now_ns;
	return 0;
}

/* A mark that is dated back within the turn gets its share of the turn's counts. */
NTAP_SHARED int ntap_take_readings(struct ntap_readings *readings, u64 at_ns, u64 now_ns)
{
	u32 thread = bpf_get_current_pid_tgid();
	struct ntap_cpu_turn *turn = ntap_element(&ntap_cpu_turns, 0);

	if (!readings || !turn)
		return 0;
	readings->thread = 0;
	if (!turn->since_ns) /* this CPU has not switched since the run began */
		ntap_change_turns(false);
	if (!bpf_map_lookup_elem(&ntap_accounts, &thread))
		bpf_map_update_elem(&ntap_accounts, &thread, &ntap_new_account, BPF_NOEXIST);

	const struct ntap_account *account = bpf_map_lookup_elem(&ntap_accounts, &thread);
	u64 since_ns = turn->since_ns, share = 1 << NTAP_SCALE_BITS;

	if (!account)
		return 0;
	if (at_ns < now_ns && at_ns < since_ns && (!account->left_ns || at_ns < account->left_ns))
		return 0;
	if (at_ns < now_ns)
		share = at_ns > since_ns
				? ((at_ns - since_ns) << NTAP_SCALE_BITS) / (now_ns - since_ns)
				: 0;
	NTAP_SELDOM
	for (u32 i = 0; i < NTAP_COUNTED; i++) {
		s64 first = turn->first[i],
		    last = ntap_cpu_counter(i, now_ns > since_ns ? now_ns : since_ns);
		s64 advance = ntap_plus_advance(0, first, last);

		readings->of[i] = ntap_plus_advance(
			account->used[i], 0,
			advance == NTAP_UNKNOWN ? advance
						: (s64)((u64)advance * share >> NTAP_SCALE_BITS));
	}

	/* A user probe can be preempted. */
	readings->thread = NTAP_ONCE(turn->since_ns) == since_ns ? thread : 0;
	return 0;
}

/* What a stage or a part used, while a flight's are being summed. */
NTAP_SHARED int ntap_add_use(struct ntap_readings *use, const struct ntap_readings *first,
			     const struct ntap_readings *last)
{
	if (!use || !first || !last)
		return 0;
	NTAP_SELDOM
	for (u32 i = 0; i < NTAP_COUNTED; i++)
		use->of[i] =
			!last->thread || first->thread != last->thread || last->of[i] < first->of[i]
				? NTAP_UNKNOWN
				: ntap_plus_advance(use->of[i], first->of[i], last->of[i]);
	return 0;
}

NTAP_SHARED int ntap_tally_use(struct ntap_tallies *tallies, const struct ntap_readings *use)
{
	NTAP_SELDOM
	for (u32 i = 0; tallies && use && i < NTAP_COUNTED; i++) {
		if (use->of[i] == NTAP_UNKNOWN)
			continue;
		__sync_fetch_and_add(&tallies->of[i].sum, use->of[i]);
		__sync_fetch_and_add(&tallies->of[i].count, 1);
	}
	return 0;
}

/* `marks` are those that end the row's spans. A wait has no readings, and remote time is no
 * thread's. */
NTAP_INLINE void ntap_tally_row(struct ntap_tallies *tallies, u32 marks, struct ntap_readings *use,
				const struct ntap_readings *readings,
				const volatile struct ntap_ending *ending,
				const struct ntap_shape *shape)
{
	volatile u64 *previous = &use->thread;

	*use = (struct ntap_readings){ 0 };
	NTAP_SELDOM
	for (u32 mark = 1; mark < shape->marks; mark++) {
		if (!ending->stamps[mark])
			continue;

		u64 first = *previous;

		if (marks >> mark & 1 && (shape->summed_marks | shape->remote_marks) >> mark & 1)
			return;
		if (marks >> mark & 1 && first < shape->marks)
			ntap_add_use(use, readings + first, readings + mark);
		*previous = mark;
	}
	ntap_tally_use(tallies, use);
}

/* Only stamps that are as their marks took them go with their readings. */
NTAP_INLINE void ntap_tally_flight(struct ntap_tallies *tallies, struct ntap_readings *use,
				   const struct ntap_readings *readings, const u32 *marks_of_row,
				   const volatile struct ntap_ending *ending,
				   const struct ntap_shape *shape)
{
	if (!tallies || ending->flags & (FLIGHT_ABORTED | FLIGHT_CLAMPED))
		return;
	NTAP_SELDOM
	for (u32 row = 0; row < shape->rows; row++)
		if (ending->rows_ns[row] != NTAP_NO_SAMPLE)
			ntap_tally_row(tallies + row, marks_of_row[row], use, readings, ending,
				       shape);
}
