/*
 * When the bytes of a stream arrived. One probe notes that a stream has reached a position; a later
 * one, which is reading a message, asks when the message's last byte came.
 *
 * Positions are compared modulo 2^32, as TCP's are. One CPU at a time may note a given stream.
 */
#pragma once

#include "runtime/bpf/values.h"

enum {
	NTAP_STREAM_SETS = 512,
	NTAP_STREAM_NOTES = 128,
	NTAP_STREAM_MARGIN = 8, /* the oldest notes, which the writer may be replacing */
};

struct ntap_stream {
	u64 noted;
	u32 position[NTAP_STREAM_NOTES];
	u64 time_ns[NTAP_STREAM_NOTES];
} __attribute__((aligned(64)));

NTAP_MAP(ntap_stream_ids, BPF_ARRAY, sizeof(u32), sizeof(struct ntap_set), NTAP_STREAM_SETS, 0);
NTAP_MAP(ntap_streams, BPF_ARRAY, sizeof(u32), sizeof(struct ntap_stream),
	 NTAP_STREAM_SETS *NTAP_WAYS, 0);

NTAP_INLINE u64 ntap_stream_id(u32 log, long stream)
{
	return stream + ntap_hash(NTAP_HASH_SEED, log);
}

NTAP_INLINE u32 ntap_stream_set(u64 id)
{
	return (id * 0x9e3779b97f4a7c15ULL >> 32) * NTAP_STREAM_SETS >> 32;
}

NTAP_INLINE int ntap_stream_find(u64 id)
{
	u32 set = ntap_stream_set(id);
	const struct ntap_set *ids = ntap_element(&ntap_stream_ids, set);

	if (!ids)
		return -1;
	for (u32 way = 0; way < NTAP_WAYS; way++)
		if (ids->words[way] == id)
			return (int)(set * NTAP_WAYS + way);
	return -1;
}

NTAP_SHARED long ntap_stream_last_ns(u32 index)
{
	const struct ntap_stream *stream = ntap_element(&ntap_streams, index);

	return stream ? (long)stream->time_ns[(stream->noted - 1) % NTAP_STREAM_NOTES] : 0;
}

/* A new stream takes the place of the one in its set that has been quiet the longest. */
NTAP_SHARED int ntap_stream_add(u64 id)
{
	u32 set = ntap_stream_set(id);
	struct ntap_set *ids = ntap_element(&ntap_stream_ids, set);
	u64 quietest = ~0ULL;

	/* The way rides in the time's low bits, so that the verifier follows one number. */
#pragma nounroll
	for (u32 way = 0; way < NTAP_WAYS; way++) {
		u64 last = ntap_stream_last_ns(set * NTAP_WAYS + way) * NTAP_WAYS + way;

		quietest = NTAP_MIN(quietest, last);
	}

	u32 way = quietest % NTAP_WAYS;
	struct ntap_stream *stream = ntap_element(&ntap_streams, set * NTAP_WAYS + way);

	if (!ids || !stream)
		return -1;

	/* Races with another new stream. The loser's note is lost, and its next one tries again. */
	u64 evicted = ids->words[way];

	if (__sync_val_compare_and_swap(&ids->words[way], evicted, id) != evicted)
		return -1;
	stream->noted = 0;
	return (int)(set * NTAP_WAYS + way);
}

NTAP_SHARED int ntap_stream_note(u64 id, u32 position, u64 now_ns)
{
	int index = ntap_stream_find(id);
	struct ntap_stream *stream =
		ntap_element(&ntap_streams, index >= 0 ? index : ntap_stream_add(id));

	if (!stream)
		return 0;

	u64 noted = stream->noted;

	if (noted && stream->position[(noted - 1) % NTAP_STREAM_NOTES] == position)
		return 0;
	stream->position[noted % NTAP_STREAM_NOTES] = position;
	stream->time_ns[noted % NTAP_STREAM_NOTES] = now_ns;

	/* An exchange, so that a reader on another CPU sees the note before the count. */
	__sync_lock_test_and_set(&stream->noted, noted + 1);
	return 0;
}

/*
 * The time of the earliest note at or past the position, or 0 if there is none. If all notes are
 * past it and older ones have been overwritten, the time is too late, and is returned negated.
 */
NTAP_SHARED long ntap_stream_search(u64 id, u32 position)
{
	const struct ntap_stream *stream = ntap_element(&ntap_streams, ntap_stream_find(id));
	long arrived_ns = 0;

	if (!stream)
		return 0;

	u64 noted = NTAP_ONCE(stream->noted);

#pragma nounroll
	for (u32 age = 1; age <= NTAP_STREAM_NOTES - NTAP_STREAM_MARGIN; age++) {
		u64 note = (noted - age) % NTAP_STREAM_NOTES;

		if (age > noted || (int)(stream->position[note] - position) < 0)
			return arrived_ns;
		arrived_ns = (long)stream->time_ns[note];
	}
	return noted > NTAP_STREAM_NOTES - NTAP_STREAM_MARGIN ? -arrived_ns : arrived_ns;
}

NTAP_INLINE long ntap_stream_arrival_ns(long id, long position, u32 place)
{
	long arrived_ns = ntap_stream_search(id, position);

	if (arrived_ns >= 0)
		return arrived_ns;
	ntap_fault(place);
	return -arrived_ns;
}
