#include "runtime/analysis/gateways.h"

#include <sys/param.h>

#include "runtime/base/hash_table.h"

enum {
	BLOCK_BITS = 16,
	MOST_BLOCKS = 1024,	 /* of one flight */
	MOST_COMPARED = 1 << 16, /* blocks of each end, to tell whether one serves the other */
};

static bool find_twin(const struct end *gateway, int64_t field, const struct end *client,
		      size_t *twin)
{
	const struct manifest_field *own = gateway->shape->fields.items[field];

	*twin = field_named(client->shape, own->name);
	return *twin != NO_FIELD && !client->shape->fields.items[*twin]->width == !own->width;
}

bool forwarding_of(struct arena *arena, const struct end *gateway, const struct end *client,
		   struct forwarding *forwarding)
{
	const struct manifest_pipeline *shape = gateway->shape;
	size_t twin;

	*forwarding = (struct forwarding){ gateway, .client = client };
	EACH (field, shape->forwarded)
		if (shape->fields.items[field]->width)
			return false;
	EACH (field, shape->forwarders) {
		if (!find_twin(gateway, field, client, &twin))
			return false;
		PUSH(arena, forwarding->by, twin);
	}
	return shape->forwarded.count && shape->forward_marks > 1 &&
	       find_twin(gateway, shape->forwarded.items[0], client, &forwarding->address);
}

static bool has_length(const struct forwarding *forwarding)
{
	return forwarding->gateway->shape->forwarded.count > 1;
}

struct cargo cargo_at_gateway(const struct forwarding *forwarding, const struct flight *flight)
{
	const struct end *end = forwarding->gateway;
	const int64_t *fields = end->shape->forwarded.items;
	int64_t address = flight->fields[fields[0]].number;
	int64_t length = has_length(forwarding) ? flight->fields[fields[1]].number : 1;

	return (struct cargo){ end_hash_fields(end, end->shape->forwarders, flight), address,
			       address != NTAP_UNKNOWN && length > 0 ? length : 0 };
}

struct cargo cargo_at_client(const struct forwarding *forwarding, const struct flight *flight)
{
	int64_t address = flight->fields[forwarding->address].number;

	return (struct cargo){ end_hash_fields(forwarding->client, forwarding->by, flight), address,
			       address != NTAP_UNKNOWN };
}

/* Without a length an address may be a serial number, and many of those would share a block. */
static uint64_t block_of(const struct forwarding *forwarding, uint64_t address)
{
	return has_length(forwarding) ? address >> BLOCK_BITS : address;
}

uint64_t cargo_blocks(const struct forwarding *forwarding, struct cargo cargo)
{
	uint64_t last = block_of(forwarding, cargo.address + cargo.length - 1);

	return cargo.length ? MIN(last - block_of(forwarding, cargo.address), MOST_BLOCKS) + 1 : 0;
}

uint64_t cargo_block_hash(const struct forwarding *forwarding, struct cargo cargo, uint64_t nth)
{
	return hash_word(cargo.owner, block_of(forwarding, cargo.address) + nth);
}

size_t forwarding_stage(const struct manifest_pipeline *shape)
{
	return shape->stage_of_mark.items[63 - __builtin_clzll(shape->forward_marks | 1)];
}

/* The blocks that one end has used so far. */
struct usage {
	struct reader *reader;
	struct cargo (*cargo_of)(const struct forwarding *forwarding, const struct flight *flight);
	TABLE(bool) blocks;
	bool has_ended;
};

/* Reads a flight, and returns whether the other end has used one of its blocks. */
static bool meets(struct arena *arena, const struct forwarding *forwarding, struct usage *own,
		  const struct usage *other)
{
	const struct flight *flight = own->has_ended ? NULL : reader_next(own->reader);

	own->has_ended = !flight;
	if (!flight)
		return false;

	struct cargo cargo = own->cargo_of(forwarding, flight);

	for (uint64_t nth = 0; nth < cargo_blocks(forwarding, cargo); nth++) {
		struct table_key key = number_key(cargo_block_hash(forwarding, cargo, nth));

		if (TABLE_GET(other->blocks, key))
			return true;
		if (own->blocks.count < MOST_COMPARED)
			*TABLE_PUT(arena, own->blocks, key) = true;
	}
	return false;
}

/* A client that only happens to run beside a server has addresses of its own. */
static bool check_addresses(const struct forwarding *forwarding, bool *are_shared,
			    struct error *error)
{
	const struct manifest_pipeline *shape = forwarding->gateway->shape;
	struct arena *arena = arena_new();
	struct usage gateway = { .cargo_of = cargo_at_gateway },
		     client = { .cargo_of = cargo_at_client };

	gateway.reader = end_open_fields(
		forwarding->gateway, field_bits(shape->forwarded) | field_bits(shape->forwarders),
		error);
	if (gateway.reader)
		client.reader = end_open_fields(
			forwarding->client,
			1ULL << forwarding->address | field_bits(forwarding->by), error);
	*are_shared = false;
	while (client.reader && !*are_shared && !(gateway.has_ended && client.has_ended))
		*are_shared = meets(arena, forwarding, &gateway, &client) ||
			      meets(arena, forwarding, &client, &gateway);
	arena_free(arena);
	if (gateway.reader)
		reader_close(gateway.reader);
	if (!client.reader)
		return false;
	reader_close(client.reader);
	return true;
}

/* One that is out of the sample could be the very flight that was waited for. */
static bool find_clients(struct arena *arena, struct end *gateway, end_list ends, end_list *clients,
			 struct error *error)
{
	EACH (client, ends) {
		struct forwarding forwarding;
		bool are_shared;

		if (client->source != gateway->source || !client->shape->is_client ||
		    client->is_inner || !client->has_flights ||
		    !forwarding_of(arena, gateway, client, &forwarding))
			continue;
		if (!check_addresses(&forwarding, &are_shared, error))
			return false;
		if (are_shared && gateway->source->recording->sample > 1)
			gateway->is_sampled_gateway = true;
		else if (are_shared)
			PUSH(arena, *clients, client);
	}
	return true;
}

/* Its servers may be joined with other clients too, so it gets copies with fates of their own. */
static void make_onward(struct arena *arena, struct end *client)
{
	if (client->is_onward)
		return;
	client->is_onward = true;
	EACH (link, client->links) {
		link->inner = arena_copy(arena, link->inner, sizeof(*link->inner));
		link->inner->onward = (end_list){ 0 };
	}
}

static bool is_first_hop_to(struct end *outer, const struct end *inner, end_list clients)
{
	EACH (link, outer->links)
		if (link->inner == inner && link->fate == FATE_MATCHED)
			return !HAS(clients, outer);
	return false;
}

/* The stages of such an end are only parts there, and have no room for a further hop's. */
static bool is_nested(end_list ends, const struct end *inner)
{
	EACH (outer, ends)
		EACH (link, outer->links)
			if (link->inner == inner &&
			    outer->remote_marks & outer->shape->summed_marks)
				return true;
	return false;
}

/* Only one gateway is followed, so the clients of a second in a row keep profiles of their own. */
bool find_gateways(struct arena *arena, end_list ends, struct error *error)
{
	end_list *clients = arena_alloc(arena, ends.count * sizeof(*clients)), all = { 0 };

	EACH (end, ends) {
		if (end->is_inner && !is_nested(ends, end) &&
		    !find_clients(arena, end, ends, &clients[end_index], error))
			return false;
		EACH (client, clients[end_index])
			PUSH(arena, all, client);
	}
	EACH (end, ends)
		EACH (outer, ends)
			if (is_first_hop_to(outer, end, all))
				end->onward = clients[end_index];
	EACH (end, ends)
		EACH (client, end->onward)
			make_onward(arena, client);
	return true;
}
