/* The runtime's end of runtime/bpf/flight_stream.h, which explains lanes. */
#include "runtime/run/profile/stream.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "runtime/run/profile/flights.h"

enum {
	BATCH = 16384
};

struct stream {
	struct arena *arena;
	const struct manifest *manifest;
	stream_consumer *consume;
	void *context;
	stream_sieve *sieve; /* may be NULL */
	struct ring_buffer *ring;
	struct ntap_ring_state *state;
	int descriptor;
	size_t allowance; /* what is left of this batch */
	size_t areas;
	size_t lane_words[NTAP_MAX_PIPELINES];
	LIST(const struct manifest_field *) derived[NTAP_MAX_PIPELINES]; /* only with a sieve */
	struct flight
		flights[NTAP_MAX_PIPELINES]; /* kept, as clearing one costs more than filling it */
	u64 **lanes; /* the words of each, by pipeline and area; NULL until it is first sent */
};

bool stream_is_offered(const struct manifest *manifest, struct error *error)
{
	if (!manifest->traits.sends_flights) {
		fail(error, "this bundle has format %lld, whose programs cannot record flights",
		     (long long)manifest->format);
		with_help(error, "compile its script again with this version of ntap");
		return false;
	}
	if (!manifest->profiles.count) {
		fail(error, "the script has no profile, so there are no flights to record");
		with_help(error, "add the line 'profile PIPELINE'");
		return false;
	}
	return true;
}

void stream_read_lane(const struct manifest_pipeline *shape, u64 *words, struct flight *flight)
{
	memcpy(flight->stamps_ns, words, shape->stage_of_mark.count * sizeof(*words));
	for (size_t i = 0, count = shape->fields.count; i < count; i++) {
		const struct manifest_field *field = shape->fields.items[i];
		u64 *value = words + field->sent_word;

		if (field->width && !field->is_derived)
			((char *)(value + field->width))[-1] = '\0';
		flight->fields[i] = field->is_derived ? field_value(field, value)
						      : value_in(field->width, value);
	}
}

static void deliver(struct stream *stream, const struct ntap_lane *head, u64 *words)
{
	struct flight *flight = &stream->flights[head->pipeline];

	flight->pipeline = head->pipeline;
	flight->flags = head->flags;
	flight->profiles = head->profiles;
	stream_read_lane(stream->manifest->pipelines.items[head->pipeline], words, flight);
	stream->consume(stream->context, flight);
}

/* A flight that is sifted out may be read later, when what its fields tell of has gone. */
static void derive_in_time(const struct stream *stream, const struct ntap_lane *sent,
			   size_t fresh_words, const u64 *lane)
{
	EACH (field, stream->derived[sent->pipeline])
		if ((size_t)field->sent_word < fresh_words &&
		    sent->words[field->sent_word] != lane[field->sent_word])
			field_value(field, &sent->words[field->sent_word]);
}

static int receive(void *context, void *data, size_t size)
{
	struct stream *stream = context;
	const struct ntap_lane *sent = data;

	if (size < sizeof(*sent) || sent->pipeline >= stream->manifest->pipelines.count ||
	    sent->area >= stream->areas)
		return 0;

	size_t number = sent->pipeline * stream->areas + sent->area;
	size_t room = stream->lane_words[sent->pipeline], words = (size - sizeof(*sent)) / 8;
	u64 **lane = &stream->lanes[number];

	words = words < room ? words : room;
	if (!*lane)
		*lane = arena_alloc(stream->arena, room * 8);
	derive_in_time(stream, sent, words, *lane);
	memcpy(*lane, sent->words, words * 8);
	if (!stream->sieve ||
	    stream->sieve(stream->context,
			  &(struct sent_flight){ sent,
						 stream->manifest->pipelines.items[sent->pipeline],
						 number, *lane, room, words }))
		deliver(stream, sent, *lane);
	return --stream->allowance ? 0 : -EAGAIN;
}

/* libbpf's own descriptor would be ready whenever the ring holds a flight, woken or not. */
static bool open_ring(struct stream *stream, struct object *object, struct error *error)
{
	const struct bpf_map *map = object_map(object, "ntap_flight_ring", NO_NUMBER);
	const struct table *state = object_table(object, "ntap_ring_state", NO_NUMBER,
						 sizeof(struct ntap_ring_state), error);
	struct epoll_event wake_ups = { .events = EPOLLIN | EPOLLET };

	if (!state)
		return false;
	if (!map)
		return fail(error, "the bundle is corrupt: it has no ring for flights");
	stream->state = table_at(state, 0);
	stream->ring = ring_buffer__new(bpf_map__fd(map), receive, stream, NULL);
	if (stream->ring)
		stream->descriptor = epoll_create1(EPOLL_CLOEXEC);
	if (stream->descriptor < 0 ||
	    epoll_ctl(stream->descriptor, EPOLL_CTL_ADD, bpf_map__fd(map), &wake_ups) != 0)
		return fail(error, "cannot read the kernel's flights: %s", strerror(errno));
	return true;
}

struct stream *stream_new(struct object *object, const struct manifest *manifest,
			  stream_consumer *consume, void *context, struct error *error)
{
	struct arena *arena = arena_new();
	struct stream *stream =
		NEW(arena, struct stream, arena, manifest, consume, context, .descriptor = -1,
		    .areas = (size_t)object->config.cpus * NTAP_SCRATCH_LEVELS);

	stream->lanes =
		arena_alloc(arena, manifest->pipelines.count * stream->areas * sizeof(u64 *));
	EACH (shape, manifest->pipelines)
		stream->lane_words[shape_index] = pipeline_lane_words(shape);
	if (stream_is_offered(manifest, error) && open_ring(stream, object, error))
		return stream;
	stream_free(stream);
	return NULL;
}

void stream_free(struct stream *stream)
{
	if (!stream)
		return;
	if (stream->descriptor >= 0)
		close(stream->descriptor);
	ring_buffer__free(stream->ring);
	arena_free(stream->arena);
}

void stream_sift(struct stream *stream, stream_sieve *sieve)
{
	stream->sieve = sieve;
	EACH (shape, stream->manifest->pipelines)
		EACH (field, shape->fields)
			if (field->is_derived)
				PUSH(stream->arena, stream->derived[shape_index], field);
}

int stream_descriptor(const struct stream *stream)
{
	return stream->descriptor;
}

bool stream_read_some(struct stream *stream)
{
	struct epoll_event wake_up;

	epoll_wait(stream->descriptor, &wake_up, 1, 0);
	stream->allowance = BATCH;
	if (ring_buffer__consume(stream->ring) == -EAGAIN)
		return true;
	__atomic_store_n(&stream->state->has_woken, false, __ATOMIC_SEQ_CST);
	return false;
}

uint64_t stream_lost(const struct stream *stream, size_t pipeline)
{
	return __atomic_load_n(&stream->state->lost[pipeline], __ATOMIC_RELAXED);
}

uint64_t stream_lost_suspects(const struct stream *stream)
{
	return __atomic_load_n(&stream->state->lost_suspects, __ATOMIC_RELAXED);
}
