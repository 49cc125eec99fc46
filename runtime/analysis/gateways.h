/*
 * A gateway is a server that passes its flights on as a client. Its pipeline's `forwards` line says
 * which of the client's flights are made for one of its own: those that have their address in its
 * range.
 */
#pragma once

#include "runtime/analysis/end.h"

/* How a client's flights and a gateway's are compared. */
struct forwarding {
	const struct end *gateway, *client;
	size_t address; /* the client's field */
	number_list by; /* likewise, in the order of the gateway's */
};

/* Where a flight's data lies. The length is 0 if that is not known. */
struct cargo {
	uint64_t owner; /* a hash of the fields after `by` */
	uint64_t address, length;
};

/* Returns false if the client's pipeline lacks a field. */
bool forwarding_of(struct arena *arena, const struct end *gateway, const struct end *client,
		   struct forwarding *forwarding);

struct cargo cargo_at_gateway(const struct forwarding *forwarding, const struct flight *flight);
struct cargo cargo_at_client(const struct forwarding *forwarding, const struct flight *flight);

/* Addresses are looked up by blocks, of which a cargo touches at least one if it has a length. */
uint64_t cargo_blocks(const struct forwarding *forwarding, struct cargo cargo);
uint64_t cargo_block_hash(const struct forwarding *forwarding, struct cargo cargo, uint64_t nth);

/* The stage in which a gateway's flights wait for those that carry them on. */
size_t forwarding_stage(const struct manifest_pipeline *shape);

/* After align_ends(): fills each end's `onward` and `is_onward`. */
bool find_gateways(struct arena *arena, end_list ends, struct error *error);
