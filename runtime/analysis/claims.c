#include "runtime/analysis/claims.h"

#include <sys/param.h>

#include "runtime/base/hash_table.h"

enum {
	MOST_SHARERS = 1 << 16, /* of one end; the later ones count as one */
	PAGE_FLIGHTS = 1 << 12,
};

/* Here a host is its place among those of its end, counted from 1. */
struct claim {
	uint16_t host; /* the first to have a flight of this sharer */
	bool is_contested;
};

/* What is known of one inner end. */
struct estate {
	const struct end *end;
	LIST(const struct source *) hosts;
	TABLE(struct claim) claims;
	TABLE(uint16_t *) pages; /* the hosts of single flights, where it is not the claim's */
	uint64_t from_ns, to_ns;
};

struct claims {
	struct arena *arena;
	LIST(struct estate *) estates;
};

struct claims *claims_new(struct arena *arena)
{
	return NEW(arena, struct claims, .arena = arena);
}

static struct estate *estate_of(const struct claims *claims, const struct end *end)
{
	EACH (estate, claims->estates)
		if (estate->end == end)
			return estate;
	return NULL;
}

/* The hosts are joined one after another, so this is nearly always the last. */
static uint16_t place_of(struct arena *arena, struct estate *estate, const struct source *host)
{
	for (size_t place = estate->hosts.count; place; place--)
		if (estate->hosts.items[place - 1] == host)
			return place;
	PUSH(arena, estate->hosts, host);
	return estate->hosts.count;
}

/* Once the table is full, those that it lacks have the key of flights that name no sharer. */
static struct table_key key_of(const struct estate *estate, uint64_t sharer)
{
	bool has_no_room = estate->claims.count >= MOST_SHARERS &&
			   !TABLE_FIND(estate->claims, number_key(sharer));

	return number_key(has_no_room ? 0 : sharer);
}

static void note_exception(struct arena *arena, struct estate *estate, uint64_t ordinal,
			   uint16_t host)
{
	uint16_t **page = TABLE_PUT(arena, estate->pages, number_key(ordinal / PAGE_FLIGHTS));

	if (!*page)
		*page = arena_alloc(arena, PAGE_FLIGHTS * sizeof(**page));
	(*page)[ordinal % PAGE_FLIGHTS] = host;
}

void claims_add(struct claims *claims, const struct pairing *pairing, bool is_asked_for)
{
	struct arena *arena = claims->arena;
	const struct end *end = pairing->other_end;
	struct estate *estate = estate_of(claims, end);

	if (!estate) {
		estate = NEW(arena, struct estate, end, .from_ns = UINT64_MAX);
		PUSH(arena, claims->estates, estate);
	}

	uint16_t host = place_of(arena, estate, pairing->end->source);
	uint64_t sharer = end_hash_fields(end, end->shape->sharers, pairing->partner);
	struct claim *claim = TABLE_PUT(arena, estate->claims, key_of(estate, sharer));

	if (!claim->host)
		claim->host = host;
	if (claim->host != host) {
		claim->is_contested = true;
		note_exception(arena, estate, pairing->partner_ordinal, host);
	}
	if (is_asked_for) {
		estate->from_ns = MIN(estate->from_ns, pairing->partner->stamps_ns[0]);
		estate->to_ns = MAX(estate->to_ns, pairing->partner->stamps_ns[0] + 1);
	}
}

struct owner claims_owner(const struct claims *claims, const struct end *end, uint64_t ordinal,
			  const struct flight *flight)
{
	const struct estate *estate = estate_of(claims, end);
	uint64_t sharer = end_hash_fields(end, end->shape->sharers, flight);
	struct table_key key = estate ? key_of(estate, sharer) : number_key(sharer);
	const struct claim *claim = estate ? TABLE_FIND(estate->claims, key) : NULL;
	enum fate fate = end_fate(end, ordinal);

	if (claim && key.number && !claim->is_contested)
		return (struct owner){ .host = estate->hosts.items[claim->host - 1] };
	if (claim && fate == FATE_MATCHED) {
		const uint16_t *page = TABLE_GET(estate->pages, number_key(ordinal / PAGE_FLIGHTS));
		uint16_t host = page ? page[ordinal % PAGE_FLIGHTS] : 0;

		return (struct owner){ .host = estate->hosts.items[(host ?: claim->host) - 1] };
	}
	if (claim && fate > FATE_NO_PARTNER)
		return (struct owner){ .is_in_doubt = true };
	return (struct owner){ .sharer = sharer };
}

size_t claims_hosts(const struct claims *claims, const struct end *end)
{
	const struct estate *estate = estate_of(claims, end);

	return estate ? estate->hosts.count : 0;
}

void claims_widen(const struct claims *claims, const struct end *end, uint64_t *from_ns,
		  uint64_t *to_ns)
{
	const struct estate *estate = estate_of(claims, end);

	if (!estate)
		return;
	*from_ns = MIN(*from_ns, estate->from_ns);
	*to_ns = MAX(*to_ns, estate->to_ns);
}
