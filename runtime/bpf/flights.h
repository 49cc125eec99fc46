/*
 * The flight table: where a flight's time stamps wait until it ends.
 *
 * A key's hash picks a set of eight state words, which is one cache line. Each word guards one
 * of the slots that follow, and holds the rest of the hash, a generation and a state:
 *
 *	FREE -> BUSY	a start takes the slot, and fills it
 *	BUSY -> LIVE	it publishes the flight; marks can now find it, and store their times
 *	LIVE -> BUSY	the last mark, a withdrawal, or another start with that key
 *	BUSY -> FREE	whoever made it BUSY has counted it
 *	LIVE -> OVERDUE	the runtime has counted it as timed out, but marks still find it
 *	OVERDUE -> BUSY	as from LIVE, or any start that finds its set full
 *
 * Leaving any state but BUSY is a compare-and-swap, and the winner does the counting, so each
 * flight is counted once. A mark takes no lock and changes no word: it is a lookup and a store. The
 * generation keeps the runtime, which is slow, from timing out a newer flight with the same key.
 */
#pragma once

#include "runtime/bpf/scratch.h"
#include "runtime/bpf/values.h"

#define NTAP_FLIGHT_TABLE(name, slot_bytes)                                                        \
	NTAP_TABLE(name, sizeof(struct ntap_set) + NTAP_WAYS * (slot_bytes))

NTAP_TABLE(ntap_counters, sizeof(struct ntap_counters));

/*
 * With a sparse sample most hits find no flight, and can leave at once while there is none at all.
 * So few flights write these counts that they stay in every CPU's cache. A flight that the runtime
 * drops stays counted, which costs only the short cut.
 */
u32 ntap_in_air[NTAP_MAX_PIPELINES] SEC(".data.in_air") = { 0 };

enum {
	NTAP_SPARSE_SAMPLE = 64
};

NTAP_INLINE void ntap_count_in_air(u32 pipeline, int change)
{
	if (ntap_config.sample >= NTAP_SPARSE_SAMPLE)
		__sync_fetch_and_add(&ntap_in_air[(u64)ntap_opaque(pipeline) % NTAP_MAX_PIPELINES],
				     change);
}

NTAP_INLINE bool ntap_has_no_flights(u32 pipeline)
{
	return ntap_config.sample >= NTAP_SPARSE_SAMPLE && !NTAP_ONCE(ntap_in_air[pipeline]);
}

/* For what every flight counts. */
NTAP_INLINE void ntap_count_here(u32 pipeline, u32 bank, u64 counter, u64 count)
{
	u32 cpu = bpf_get_smp_processor_id();
	u32 index = ntap_counters_index(ntap_config.cpus, pipeline, bank, cpu);
	struct ntap_counters *counters = ntap_element(&ntap_counters, index);

	/* Races only with a handler that interrupts this one. */
	if (counters && counter < NTAP_COUNTERS)
		__sync_fetch_and_add(&counters->of[counter], count);
}

NTAP_SHARED int ntap_count_many(u32 pipeline, u32 bank, u64 counter, u64 count)
{
	ntap_count_here(pipeline, bank, counter, count);
	return 0;
}

NTAP_INLINE void ntap_count(u32 pipeline, u32 bank, u64 counter)
{
	ntap_count_many(pipeline, bank, counter, 1);
}

/* Every mark pays for it, and a key is compared in full, so it is half of ntap_hash(). */
NTAP_INLINE u64 ntap_hash_key(u64 hash, u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

/* Where a flight is. With no flight the rest means nothing. */
struct ntap_berth {
	void *flight;
	u64 *word;
	u32 slot; /* its number in the table */
};

#define NTAP_NO_BERTH ((struct ntap_berth){ 0 })

/* The optimiser knows that a member is not NULL, but not that `set + 1` is not. */
struct ntap_set_with_slots {
	struct ntap_set set;
	char slots[];
};

NTAP_INLINE struct ntap_set *ntap_set(void *flights, u64 hash)
{
	return ntap_element(flights, hash & ntap_config.set_mask);
}

NTAP_INLINE struct ntap_berth ntap_berth(struct ntap_set *set, u64 slot_bytes, u64 hash, u64 way)
{
	char *slots = ((struct ntap_set_with_slots *)set)->slots;

	return (struct ntap_berth){ slots + way * slot_bytes, &set->words[way],
				    (hash & ntap_config.set_mask) * NTAP_WAYS + way };
}

/* For a way that a global function has returned. The verifier must see its bound. */
NTAP_INLINE struct ntap_berth ntap_berth_if_any(struct ntap_set *set, u64 slot_bytes, u64 hash,
						u64 way)
{
	if (way >= NTAP_WAYS)
		return NTAP_NO_BERTH;
	return ntap_berth(set, slot_bytes, hash, (u64)ntap_opaque((long)way) % NTAP_WAYS);
}

NTAP_INLINE void *ntap_flight(void *flights, u64 slot_bytes, u32 slot)
{
	struct ntap_set *set = ntap_element(flights, slot / NTAP_WAYS);

	return set ? ntap_berth(set, slot_bytes, 0, slot % NTAP_WAYS).flight : NULL;
}

/* An overdue flight is live too. */
NTAP_INLINE bool ntap_is_live(u64 word, u64 hash)
{
	return word & NTAP_LIVE && !((word ^ hash) & NTAP_TAG_MASK);
}

/* Ways are taken in their order, so the search ends at one that has never been used. */
NTAP_SHARED u64 ntap_search_set(const struct ntap_set *set, u64 hash)
{
	for (u32 way = 0; set && way < NTAP_WAYS; way++) {
		u64 word = NTAP_ONCE(set->words[way]);

		if (ntap_is_live(word, hash))
			return way;
		if (!word)
			break;
	}
	return NTAP_WAYS;
}

/* Finds the live flight with this hash. Most are in their first way, or nowhere. */
NTAP_INLINE struct ntap_berth ntap_flight_find(void *flights, u64 slot_bytes, u64 hash)
{
	struct ntap_set *set = ntap_set(flights, hash);

	if (!set)
		return NTAP_NO_BERTH;
	if (!ntap_is_live(NTAP_ONCE(set->words[0]), hash)) {
		if (!NTAP_ONCE(set->words[1]))
			return NTAP_NO_BERTH;
		return ntap_berth_if_any(set, slot_bytes, hash, ntap_search_set(set, hash));
	}
	return ntap_berth(set, slot_bytes, hash, 0);
}

/* For a new flight. The generation's highest bit stays set, so only an unused word is 0. */
NTAP_INLINE bool ntap_occupy(u64 *word, u64 seen)
{
	u64 generation = (seen + NTAP_GENERATION_ONE) & NTAP_GENERATION_MASK | 0x8000;

	return __sync_val_compare_and_swap(word, seen, generation | NTAP_BUSY) == seen;
}

/* Races with all else that ends the flight. The winner gets the state that it had, others FREE. */
NTAP_SHARED int ntap_flight_seize(u64 *word, u64 hash)
{
	/* A second try is for a flight that the runtime has just made overdue. */
#pragma unroll
	for (int tries = 0; word && tries < 2; tries++) {
		u64 seen = NTAP_ONCE(*word);

		if (!ntap_is_live(seen, hash))
			break;
		if (__sync_val_compare_and_swap(word, seen,
						(seen & NTAP_GENERATION_MASK) | NTAP_BUSY) == seen)
			return (int)(seen & NTAP_STATE_MASK);
	}
	return NTAP_FREE;
}

/* Takes a live flight for its ending, which the caller must count. */
NTAP_INLINE bool ntap_flight_finish(u32 pipeline, u32 bank, u64 *word, u64 hash)
{
	enum ntap_slot_state state = ntap_flight_seize(word, hash);

	if (state == NTAP_OVERDUE)
		ntap_count(pipeline, bank, NTAP_REVIVED);
	return state != NTAP_FREE;
}

/* Other CPUs see all that was stored before, by the time they see this. */
NTAP_INLINE void ntap_store_last(u64 *word, u64 value)
{
#ifndef NTAP_X86_64
	__sync_lock_test_and_set(word, value);
#else
	asm volatile("" ::: "memory"); /* x86 keeps stores in order */
	NTAP_ONCE(*word) = value;
#endif
}

/* These two give up a BUSY slot. */
NTAP_INLINE void ntap_flight_release(u32 pipeline, u64 *word)
{
	ntap_store_last(word, *word & NTAP_GENERATION_MASK);
	ntap_count_in_air(pipeline, -1);
}

NTAP_INLINE void ntap_flight_publish(u64 *word, u64 hash)
{
	ntap_store_last(word, (hash & NTAP_TAG_MASK) | (*word & NTAP_GENERATION_MASK) | NTAP_LIVE);
}

NTAP_SHARED int ntap_flight_withdraw(u32 pipeline, u32 bank, u64 *word, u64 hash)
{
	if (!word || !ntap_flight_finish(pipeline, bank, word, hash))
		return 0;
	ntap_count(pipeline, bank, NTAP_WITHDRAWN);
	ntap_flight_release(pipeline, word);
	return 0;
}

/* Ends the flight that has this hash already, if any. */
NTAP_INLINE void ntap_displace(u32 pipeline, u32 bank, struct ntap_set *set, u64 hash)
{
	u64 *word = ntap_berth_if_any(set, 0, hash, ntap_search_set(set, hash)).word;
	enum ntap_slot_state state = word ? ntap_flight_seize(word, hash) : NTAP_FREE;

	if (state == NTAP_LIVE)
		ntap_count(pipeline, bank, NTAP_RESTARTED);
	if (state != NTAP_FREE)
		ntap_flight_release(pipeline, word);
}

/*
 * An identity is the sum of a term for each field, so a program that samples by itself can keep
 * most of it from one flight to the next. spdk/ntap.h does.
 */
NTAP_INLINE u64 ntap_identity_term(u32 position, u64 value)
{
	return value * (ntap_hash(NTAP_HASH_SEED, position) | 1);
}

/* A sparser sample is part of every denser one. */
NTAP_INLINE bool ntap_picks(u64 sample, u64 identity)
{
	if (sample <= 1)
		return true;

	/* The optimiser would make a 128-bit product of the comparison, which BPF lacks. */
	u64 greatest_hash = ntap_opaque((long)(~0ULL / sample));

	return (identity ^ identity >> 32) * 0xd6e8feb86659fd93ULL <= greatest_hash;
}

/* A recording measures every flight, unless a program has passed over most of them already. */
NTAP_INLINE u64 ntap_sample_like_marks(u32 pipeline)
{
	return ntap_state.presampled >> pipeline & 1 ? ntap_config.recorded_sample
						     : ntap_config.sample;
}

NTAP_INLINE bool ntap_is_sampled_at_random(void)
{
	return ntap_config.sample == 1 || ntap_picks(ntap_config.sample, bpf_get_prandom_u32());
}

/* Races with other starts in this set. */
NTAP_INLINE u64 ntap_take_way(struct ntap_set *set, enum ntap_slot_state wanted)
{
	for (u32 way = 0; way < NTAP_WAYS; way++) {
		u64 seen = NTAP_ONCE(set->words[way]);

		if ((seen & NTAP_STATE_MASK) == wanted && ntap_occupy(&set->words[way], seen))
			return way;
	}
	return NTAP_WAYS;
}

/* Returns a way that is now BUSY, or NTAP_WAYS if the flight is not sampled or finds no room. */
NTAP_SHARED u64 ntap_make_room(u32 pipeline, u32 bank, struct ntap_set *set, u64 hash,
			       u32 is_sampled)
{
	if (!set)
		return NTAP_WAYS;

	/* Even for a start that is not sampled: its marks would otherwise end the earlier flight.
	 */
	ntap_displace(pipeline, bank, set, hash);
	if (!is_sampled)
		return NTAP_WAYS;

	u64 way = ntap_take_way(set, NTAP_FREE);

	if (way < NTAP_WAYS)
		ntap_count_in_air(pipeline, 1);
	else
		way = ntap_take_way(set, NTAP_OVERDUE);
	if (way == NTAP_WAYS)
		ntap_count(pipeline, bank, NTAP_DROPPED);
	return way;
}

/* Counts a start, and gives it a BUSY slot if it is sampled. Most find their set empty. */
NTAP_INLINE struct ntap_berth ntap_flight_start(void *flights, u64 slot_bytes, u32 pipeline,
						u32 bank, u64 hash, bool is_sampled)
{
	ntap_count_here(pipeline, bank, is_sampled ? NTAP_STARTED : NTAP_UNSAMPLED, 1);
	if (!is_sampled && ntap_has_no_flights(pipeline))
		return NTAP_NO_BERTH;

	struct ntap_set *set = ntap_set(flights, hash);

	if (!set)
		return NTAP_NO_BERTH;

	u64 first = NTAP_ONCE(set->words[0]);

	if ((first & NTAP_STATE_MASK) | NTAP_ONCE(set->words[1]) | ntap_opaque(!is_sampled) ||
	    !ntap_occupy(&set->words[0], first))
		return ntap_berth_if_any(set, slot_bytes, hash,
					 ntap_make_room(pipeline, bank, set, hash, is_sampled));
	ntap_count_in_air(pipeline, 1);
	return ntap_berth(set, slot_bytes, hash, 0);
}

NTAP_INLINE u64 ntap_start_time(struct ntap_hit *hit, u32 pipeline, long at_ns)
{
	if (at_ns > 0)
		return at_ns;
	ntap_count(pipeline, hit->bank, NTAP_UNTIMED);
	return ntap_hit_ns(hit);
}

NTAP_INLINE long ntap_known_or_zero(long field)
{
	return field == NTAP_UNKNOWN ? 0 : field;
}
