/*
 * Made-up I/O through a gateway that mirrors it to two replicas, with a clock and a recording for
 * each of the four machines. All flights of one I/O have its `serial`. The host's also has the
 * truth: the replica that it waited for in `last`, or -1, and that one's time in the drive in
 * `drive`.
 */
#pragma once

#include "runtime/record/writer.h"

enum {
	REPLICAS = 2,
	MIRROR_MACHINES = 2 + REPLICAS, /* the host, the gateway, and the replicas */
};

struct mirror {
	unsigned int seed;
	uint64_t flights;
	size_t depth;
	uint64_t drive_ns[REPLICAS];
	double write_share;   /* a write goes to both, and a read to one */
	double split_share;   /* of reads, which go to both in halves */
	double local_share;   /* of I/Os that the gateway answers by itself */
	uint64_t rebuilds;    /* flights that the gateway makes for nobody */
	bool is_unrelated;    /* its clients have buffers of their own */
	uint64_t stall_every; /* so many I/Os; the second drive then takes 20 ms more, and tells of
				 it */
	int64_t offsets_ns[MIRROR_MACHINES], samples[MIRROR_MACHINES];
	double drifts_ppm[MIRROR_MACHINES];
};

/* Writes and reads at depth 4, with a second replica that is 1 ms slower. */
struct mirror usual_mirror(unsigned int seed, uint64_t flights);

/* Writes host.ntr, gateway.ntr, replica0.ntr and replica1.ntr, and gives their paths in that order.
 */
bool mirror_record(struct arena *arena, const struct mirror *mirror, name_list *paths,
		   struct error *error);
