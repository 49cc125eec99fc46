#include "runtime/analysis/relay.h"

#include <sys/param.h>

#include "runtime/analysis/gateways.h"
#include "runtime/analysis/window.h"

enum {
	MOST_LEGS = 1 << 17,
	LEAST_LEGS = 1 << 10,
	DISORDER = 16, /* flights that end together on several CPUs are written in any order */
};

/* One of an onward end's flights. Its record has the flight, and then its partner. */
struct leg {
	struct cargo cargo;
	uint64_t from_ns, to_ns;
	uint64_t reached_ns; /* the latest end among it and all before it */
	uint64_t earlier;    /* in its bucket, as an ordinal counted from 1; or 0 */
	struct pairing pairing;
};

/* The latest legs of one onward end. */
struct ring {
	struct end *end;
	struct forwarding forwarding;
	struct join *join;
	struct stowage own, *partners; /* one of those for each link */
	size_t capacity, record_words;
	struct leg *legs;
	uint64_t *records, *buckets;
	uint64_t count, reached_ns;
	bool has_ended;
};

struct relay {
	struct arena *arena;
	const struct end *gateway;
	LIST(struct ring *) rings;
	struct onward onward;
	struct flight flight, partner;
};

static bool open_ring(struct relay *relay, struct end *end, size_t bytes, struct error *error)
{
	struct ring *ring = NEW(
		relay->arena, struct ring, end, .own = stowage_for(end->shape, UINT64_MAX),
		.partners = arena_alloc(relay->arena, end->links.count * sizeof(struct stowage)),
		.capacity = MOST_LEGS);
	size_t partner_words = 0;

	PUSH(relay->arena, relay->rings, ring);
	forwarding_of(relay->arena, relay->gateway, end, &ring->forwarding);
	EACH (link, end->links) {
		end_forget_fates(link->inner);
		ring->partners[link_index] = partner_stowage(link->inner);
		partner_words = MAX(partner_words, ring->partners[link_index].record_words);
	}
	ring->record_words = ring->own.record_words + partner_words;

	size_t leg_bytes = sizeof(struct leg) + (ring->record_words + 1) * sizeof(uint64_t);

	while (ring->capacity > LEAST_LEGS && ring->capacity * leg_bytes > bytes / 3 * 2)
		ring->capacity /= 2;
	ring->legs = xcalloc(ring->capacity, sizeof(struct leg));
	ring->records = xcalloc(ring->capacity, ring->record_words * sizeof(uint64_t));
	ring->buckets = xcalloc(ring->capacity, sizeof(uint64_t));
	return join_open(&ring->join, end, bytes / 3, error);
}

bool relay_open(struct relay **relay, const struct end *gateway, size_t bytes, struct error *error)
{
	struct arena *arena = arena_new();

	*relay = NEW(arena, struct relay, arena, .gateway = gateway);
	EACH (end, gateway->onward)
		if (!open_ring(*relay, end, bytes / gateway->onward.count, error))
			return false;
	return true;
}

static size_t place_of(const struct ring *ring, uint64_t number)
{
	return number & (ring->capacity - 1);
}

static const struct stowage *stowage_of(const struct ring *ring, const struct end *inner)
{
	size_t link = 0;

	while (ring->end->links.items[link]->inner != inner)
		link++;
	return &ring->partners[link];
}

static void read_leg(struct ring *ring)
{
	const struct pairing *pairing = join_next(ring->join);

	ring->has_ended = !pairing;
	if (!pairing)
		return;

	size_t place = place_of(ring, ++ring->count);
	uint64_t *record = ring->records + place * ring->record_words;
	struct leg *leg = &ring->legs[place];

	*leg = (struct leg){ cargo_at_client(&ring->forwarding, pairing->flight),
			     pairing->flight->stamps_ns[0],
			     end_landing_ns(ring->end, pairing->flight), .pairing = *pairing };
	leg->reached_ns = ring->reached_ns = MAX(ring->reached_ns, leg->to_ns);
	if (!leg->cargo.length)
		return;

	uint64_t *bucket =
		&ring->buckets[place_of(ring, cargo_block_hash(&ring->forwarding, leg->cargo, 0))];

	leg->earlier = *bucket;
	*bucket = ring->count;
	stow(&ring->own, pairing->flight, record);
	if (pairing->partner)
		stow(stowage_of(ring, pairing->other_end), pairing->partner,
		     record + ring->own.record_words);
}

/* A flight is written as it ends, so once a later one has come, all that ended by then have. */
static void reach(struct ring *ring, uint64_t ns)
{
	while (!ring->has_ended &&
	       (ring->count <= DISORDER ||
		ring->legs[place_of(ring, ring->count - DISORDER)].reached_ns <= ns))
		read_leg(ring);
}

/* For the legs of one of the gateway's flights. */
struct search {
	struct cargo cargo;
	uint64_t from_ns, to_ns;
	uint64_t count, last_ns, next_last_ns;
	const struct ring *ring; /* of the last */
	size_t place;
};

static bool is_sought(const struct search *search, const struct leg *leg)
{
	return leg->cargo.owner == search->cargo.owner &&
	       leg->cargo.address - search->cargo.address < search->cargo.length &&
	       leg->from_ns >= search->from_ns && leg->to_ns <= search->to_ns;
}

static void add_leg(struct search *search, const struct ring *ring, uint64_t number)
{
	uint64_t to_ns = ring->legs[place_of(ring, number)].to_ns;

	end_raise_fate(ring->end, number - 1, FATE_MATCHED);
	search->count++;
	search->next_last_ns = MAX(search->next_last_ns, MIN(search->last_ns, to_ns));
	if (to_ns <= search->last_ns)
		return;
	search->last_ns = to_ns;
	search->ring = ring;
	search->place = place_of(ring, number);
}

/* Two of a cargo's blocks may have one bucket, so a leg counts only for its own. */
static void search_block(struct search *search, const struct ring *ring, uint64_t hash)
{
	uint64_t forgotten = less(ring->count, ring->capacity);

	for (uint64_t number = ring->buckets[place_of(ring, hash)]; number > forgotten;) {
		const struct leg *leg = &ring->legs[place_of(ring, number)];

		if (leg->reached_ns < search->from_ns)
			break;
		if (is_sought(search, leg) &&
		    cargo_block_hash(&ring->forwarding, leg->cargo, 0) == hash)
			add_leg(search, ring, number);
		number = leg->earlier;
	}
}

/* Over the time from the beginning of the first span in which it forwards to the end of the last.
 */
static struct search search_of(const struct manifest_pipeline *shape, const struct flight *flight)
{
	struct search search = { 0 };
	uint64_t reached_ns = flight->stamps_ns[0];

	for (size_t mark = 1; mark < shape->stage_of_mark.count; mark++) {
		if (!flight->stamps_ns[mark])
			continue;
		if (shape->forward_marks >> mark & 1) {
			search.from_ns = search.from_ns ?: reached_ns;
			search.to_ns = flight->stamps_ns[mark];
		}
		reached_ns = flight->stamps_ns[mark];
	}
	return search;
}

static const struct onward *take_last(struct relay *relay, const struct search *search)
{
	const struct ring *ring = search->ring;
	const uint64_t *record = ring->records + search->place * ring->record_words;
	struct pairing *pairing = &relay->onward.pairing;

	relay->onward =
		(struct onward){ ring->legs[search->place].pairing, search->count,
				 search->count > 1 ? search->last_ns - search->next_last_ns : 0 };
	unstow(&ring->own, record, &relay->flight);
	pairing->flight = &relay->flight;
	if (pairing->partner) {
		unstow(stowage_of(ring, pairing->other_end), record + ring->own.record_words,
		       &relay->partner);
		pairing->partner = &relay->partner;
	}
	return &relay->onward;
}

const struct onward *relay_follow(struct relay *relay, const struct flight *flight)
{
	struct search search = search_of(relay->gateway->shape, flight);

	EACH (ring, relay->rings) {
		const struct forwarding *forwarding = &ring->forwarding;

		search.cargo = cargo_at_gateway(forwarding, flight);
		reach(ring, search.to_ns);
		for (uint64_t nth = 0; nth < cargo_blocks(forwarding, search.cargo); nth++)
			search_block(&search, ring,
				     cargo_block_hash(forwarding, search.cargo, nth));
	}
	return search.ring ? take_last(relay, &search) : NULL;
}

void relay_close(struct arena *arena, struct relay *relay, bool is_finished)
{
	if (!relay)
		return;
	EACH (ring, relay->rings) {
		if (is_finished) {
			reach(ring, UINT64_MAX);
			ring->end->flights = ring->count;
		}
		join_close(arena, ring->join, is_finished);
		free(ring->legs);
		free(ring->records);
		free(ring->buckets);
	}
	arena_free(relay->arena);
}
