/*
 * Completed flights, one by one, that pass a profile's filter: those that a cause may have delayed,
 * and while recording those that --sample picks and those that take --slower-than or more.
 * They come in about the order in which they ended.
 */
#pragma once

#include "runtime/record/sent.h"
#include "runtime/run/load/object.h"

/* The descriptor wakes only when the ring is filling up, so read at least this often besides. */
#define STREAM_PERIOD_NS 100000000LL

struct stream;

/* The flight and its texts last until it returns. */
typedef void stream_consumer(void *context, const struct flight *flight);

/* Refuses a bundle that is too old, or has no profile. It needs nothing loaded. */
bool stream_is_offered(const struct manifest *manifest, struct error *error);

struct stream *stream_new(struct object *object, const struct manifest *manifest,
			  stream_consumer *consume, void *context, struct error *error);
void stream_free(struct stream *stream);

/* Sees each flight before its fields are read. The consumer gets it only if this returns true. */
typedef bool stream_sieve(void *context, const struct sent_flight *sent);

void stream_sift(struct stream *stream, stream_sieve *sieve);
lane_reader stream_read_lane;

int stream_descriptor(const struct stream *stream);

/* Delivers a batch, and returns whether more is waiting. */
bool stream_read_some(struct stream *stream);

/* The pipeline's flights that found the ring full, since the run began: those to be recorded. */
uint64_t stream_lost(const struct stream *stream, size_t pipeline);

/* And the suspects, of all pipelines. */
uint64_t stream_lost_suspects(const struct stream *stream);
