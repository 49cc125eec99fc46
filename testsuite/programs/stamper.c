/*
 * Passes made-up I/Os through the header of the SPDK patch, as a host and a target of each
 * transport would, with known delays.
 *
 *	stamper COUNT [--linger] [--same-block] [--first-revision] [--hang]
 *		[PLACE=MICROSECONDS...]
 *
 * Every fourth I/O is a large write, and every hundredth fails. With --linger it prints a line,
 * does its I/Os at each line of its input, and prints how many of them it stamped. With --hang it
 *has an I/O in the lists of its TCP host and target, which each line replaces with an equal one.
 */
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include "spdk/ntap.h"

enum place {
	QPAIR,
	NETWORK,
	BUFFER,
	BDEV,
	PLACES
};
enum {
	OP_WRITE = 1,
	OP_READ = 2,
	FAILED = 0x281 << 1
};

static const char *const place_names[PLACES] = { "qpair=", "network=", "buffer=", "bdev=" };
static uint64_t delays_ns[PLACES];
static bool is_same_block, is_first_revision;
static long stamped;

struct end {
	struct ntap_io io;
	struct ntap_queue queue;
};

struct command {
	uint8_t opcode, flags;
	uint16_t command_id;
	uint32_t nsid;
	uint64_t pointers[4], lba, rest[2];
};

/* It stands for every struct that a map leads through, and each list has only it. */
static struct everything {
	struct everything *none, *self, **namespaces;
	const char *device;
	struct command *listed;
	struct command command;
	struct ntap_io io;
	uint32_t transport, size, max_nsid, state;
	uint16_t controller_id, queue_id;
	char nqn[32], address[16];
} hung = { .self = &hung,
	   .namespaces = &hung.self,
	   .device = "Delay0",
	   .listed = &hung.command,
	   .command = { OP_WRITE, .command_id = 9, .nsid = 1, .lba = 77 },
	   .transport = 3,
	   .size = 8192,
	   .max_nsid = 1,
	   .state = 2,
	   .controller_id = 7,
	   .queue_id = 5,
	   .nqn = "nqn.hung",
	   .address = "192.0.2.9" };

#define AT(member) offsetof(struct everything, member)
#define ONLY_IT { AT(self), AT(none) }

NTAP_MAP(tcp_host, ntap_host_map, .root = &ntap_controllers, .next_controller = AT(none),
	 .controller_id = AT(controller_id), .nqn = AT(nqn), .address = AT(address),
	 .queues = ONLY_IT, .queue_id = AT(queue_id), .transport = AT(transport), .taken = ONLY_IT,
	 .queued = { AT(none) }, .request = AT(self), .io = AT(io), .command = AT(command),
	 .size = AT(size))

NTAP_MAP(tcp_target, ntap_target_map, .root = &ntap_targets, .next_target = AT(none),
	 .groups = ONLY_IT, .queues = ONLY_IT, .queue_id = AT(queue_id), .transport = AT(self),
	 .operations = AT(self), .type = AT(transport), .controller = AT(self),
	 .controller_id = AT(controller_id), .subsystem = AT(self), .nqn = AT(nqn),
	 .max_nsid = AT(max_nsid), .namespaces = AT(namespaces), .device = AT(device),
	 .command = AT(listed), .size = AT(size), .io = AT(io), .state = AT(state),
	 .unused = 1 << 0, .buffering = 1 << 1, .fetching = 1 << 2, .executing = 1 << 3,
	 .requests[0] = ONLY_IT)

static void spend(enum place place)
{
	for (uint64_t until_ns = delays_ns[place] ? ntap_now_ns() + delays_ns[place] : 0;
	     until_ns && ntap_now_ns() < until_ns;)
		continue;
}

/* What lay after the struct then was some other member of a request. */
static void forget_revisions(struct ntap_io *io)
{
	io->revision = 0;
	memset(&io->thread, 1, sizeof(*io) - offsetof(struct ntap_io, thread));
}

static void begin(struct end *end, uint64_t listeners, struct ntap_identity identity,
		  const char *device)
{
	struct command command = { identity.opcode, 0, identity.command_id, identity.nsid,
				   .lba = identity.lba };

	if (listeners && !ntap_passes_over(&end->queue, listeners, &command) &&
	    ntap_begin(&end->io, &end->queue, listeners, identity)) {
		end->io.device = device;
		end->io.thread = "worker";
		end->io.buffer = identity.lba << 12;
		if (is_first_revision)
			forget_revisions(&end->io);
		stamped++;
	}
}

static void submit(struct end *host, uint64_t listeners, struct ntap_identity identity)
{
	begin(host, listeners, identity, "192.0.2.1");
	spend(QPAIR);
	ntap_stamp(&host->io, NTAP_ACCEPTED);
	ntap_stamp(&host->io, NTAP_SENT);
	spend(NETWORK);
}

static void serve(struct end *target, uint64_t listeners, struct ntap_identity identity)
{
	begin(target, listeners, identity, "Delay0");
	spend(BUFFER);
	ntap_stamp(&target->io, NTAP_BUFFERED);
	if (identity.opcode == OP_WRITE) {
		ntap_stamp_once(&target->io, NTAP_DATA_ASKED);
		spend(NETWORK);
	}
	ntap_stamp(&target->io, NTAP_DATA_READY);
	spend(BDEV);
	ntap_stamp(&target->io, NTAP_EXECUTED);
	ntap_stamp(&target->io, NTAP_SENT);
}

static void do_io(uint64_t number)
{
	static struct end tcp_host, tcp_target, rdma_host, rdma_target;
	bool is_write = number % 4 == 3;
	uint32_t bytes = is_write ? 131072 : 4096, status = number % 100 == 50 ? FAILED : 0;
	struct ntap_identity identity = {
		.nqn = "nqn.2014-08.org.example:stamper",
		.lba = is_same_block ? 0 : (1ULL << 33) + number,
		.nsid = 1 + number / 64 % 2,
		.controller_id = 7,
		.queue = 3,
		.command_id = is_same_block ? 0 : number % 128,
		.opcode = is_write ? OP_WRITE : OP_READ,
	};

	submit(&tcp_host, ntap_listeners(tcp_host), identity);
	serve(&tcp_target, ntap_listeners(tcp_target), identity);
	ntap_end(tcp_target, &tcp_target.io, bytes, status);
	ntap_end(tcp_host, &tcp_host.io, bytes, status);

	identity.controller_id++;
	submit(&rdma_host, ntap_listeners(rdma_host), identity);
	serve(&rdma_target, ntap_listeners(rdma_target), identity);
	ntap_end(rdma_target, &rdma_target.io, bytes, status);
	ntap_end(rdma_host, &rdma_host.io, bytes, status);
}

static void do_ios(uint64_t count)
{
	stamped = 0;
	for (uint64_t number = 0; number < count; number++)
		do_io(number);
	hung.io.turn++;
}

int main(int argc, char **argv)
{
	uint64_t count = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
	bool lingers = false;
	char line[16];

	for (int i = 2; i < argc; i++) {
		lingers |= strcmp(argv[i], "--linger") == 0;
		is_same_block |= strcmp(argv[i], "--same-block") == 0;
		is_first_revision |= strcmp(argv[i], "--first-revision") == 0;
		if (strcmp(argv[i], "--hang") == 0)
			ntap_controllers = ntap_targets = &hung.self;
		for (enum place place = 0; place < PLACES; place++)
			if (strncmp(argv[i], place_names[place], strlen(place_names[place])) == 0)
				delays_ns[place] =
					1000 * strtoull(strchr(argv[i], '=') + 1, NULL, 10);
	}
	if (!lingers) {
		do_ios(count);
		return 0;
	}
	setlinebuf(stdout);
	puts("ready");
	while (fgets(line, sizeof(line), stdin)) {
		do_ios(count);
		printf("%ld\n", stamped);
	}
	return 0;
}
