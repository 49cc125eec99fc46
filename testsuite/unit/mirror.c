#include "testsuite/unit/mirror.h"

#include <math.h>

#include "runtime/analysis/value_hash.h"
#include "runtime/base/clock.h"

enum {
	MARKS = 4,
	BUFFER_BYTES = 24576, /* so that some lie across a round address */
	HOST = 0,
	GATEWAY = 1,
	FIRST_REPLICA = 2,
};

enum field {
	NQN,
	LBA,
	COMMAND_ID,
	OP,
	PID,
	BUFFER,
	BUFFER_SIZE,
	SERIAL,
	LAST,
	DRIVE,
	FIELDS,
};

/* A gateway has both, in this order. */
enum role {
	CLIENT,
	SERVER,
};

static const char *const nqns[REPLICAS] = { "north", "<south>" };

typedef LIST(struct flight *) flight_list;

struct simulation {
	struct arena *arena;
	const struct mirror *mirror;
	uint64_t random;
	flight_list flights[MIRROR_MACHINES];
	LIST(struct episode) stalls; /* at the second replica */
};

struct mirror usual_mirror(unsigned int seed, uint64_t flights)
{
	return (struct mirror){ seed,
				flights,
				.depth = 4,
				.drive_ns = { 100000, 1100000 },
				.write_share = 0.5,
				.offsets_ns = { 0, 77 * NS_PER_SECOND, -500 * NS_PER_SECOND,
						9 * NS_PER_SECOND } };
}

static double chance(struct simulation *simulation)
{
	return (double)(hash_word(0, simulation->random += 0x9e3779b97f4a7c15) >> 11) * 0x1p-53;
}

static uint64_t about(struct simulation *simulation, uint64_t least_ns)
{
	return (uint64_t)((double)least_ns * (1 - 0.2 * log(1 - chance(simulation))));
}

static struct manifest_pipeline *shape_of(struct arena *arena, const char *name, enum role role)
{
	static const char *const fields[FIELDS] = { "nqn",  "lba",    "command_id",  "op",
						    "pid",  "buffer", "buffer_size", "serial",
						    "last", "drive" };
	static const char *const stages[2][MARKS - 1] = {
		[CLIENT] = { "queueing", "fabric", "completing" },
		[SERVER] = { "receiving", "storing", "answering" },
	};
	struct manifest_pipeline *shape =
		NEW(arena, struct manifest_pipeline, name, "I/Os", "IOPS", .has_declarations = true,
		    .is_client = role == CLIENT);

	PUSH(arena, shape->stage_of_mark, 0);
	for (size_t i = 0; i < MARKS - 1; i++) {
		PUSH(arena, shape->stages,
		     NEW(arena, struct manifest_stage, stages[role][i], "",
			 .is_remote = role == CLIENT && i == 1));
		PUSH(arena, shape->stage_of_mark, i);
	}
	for (enum field field = 0; field < FIELDS; field++) {
		PUSH(arena, shape->fields,
		     NEW(arena, struct manifest_field, fields[field],
			 .width = field == NQN || field == OP ? 2 : 0));
		if (field <= OP)
			PUSH(arena, shape->identity, field);
	}
	if (role == CLIENT) {
		PUSH(arena, shape->servers, NQN);
		return shape;
	}
	PUSH(arena, shape->parts,
	     NEW(arena, struct manifest_part, "drive", "", 1, .marks = 1 << 2));
	PUSH(arena, shape->causes,
	     NEW(arena, struct manifest_cause, "stall", "stall", "a stalled drive", "",
		 .marks = 1 << 2));
	PUSH(arena, shape->forwarded, BUFFER);
	PUSH(arena, shape->forwarded, BUFFER_SIZE);
	PUSH(arena, shape->forwarders, PID);
	shape->forward_marks = 1 << 2;
	return shape;
}

static struct manifest *manifest_of(struct arena *arena, size_t machine)
{
	struct manifest *manifest =
		NEW(arena, struct manifest, .script = "mirror.ntp", .keeps_fields = true);

	if (machine <= GATEWAY)
		PUSH(arena, manifest->pipelines,
		     shape_of(arena, machine == HOST ? "host" : "initiator", CLIENT));
	if (machine >= GATEWAY)
		PUSH(arena, manifest->pipelines, shape_of(arena, "target", SERVER));
	for (size_t i = 0; i < manifest->pipelines.count; i++) {
		struct manifest_profile *profile =
			NEW(arena, struct manifest_profile, .pipeline = (int64_t)i);

		PUSH(arena, profile->by, OP);
		PUSH(arena, manifest->profiles, profile);
	}
	return manifest;
}

static uint64_t by_clock(const struct mirror *mirror, size_t machine, uint64_t ns)
{
	return 100000 * NS_PER_SECOND + ns + mirror->offsets_ns[machine] +
	       (int64_t)((double)ns * mirror->drifts_ppm[machine] / 1e6);
}

static void add_flight(struct simulation *simulation, size_t machine, enum role role,
		       struct flight flight, const uint64_t *true_ns)
{
	const struct mirror *mirror = simulation->mirror;

	if (hash_word(0, flight.fields[LBA].number) > UINT64_MAX / (mirror->samples[machine] ?: 1))
		return;
	flight.pipeline = machine == GATEWAY ? role : 0;
	flight.profiles = 1U << flight.pipeline;
	flight.flags = FLIGHT_SAMPLED;
	for (size_t mark = 0; mark < MARKS; mark++)
		flight.stamps_ns[mark] = by_clock(mirror, machine, true_ns[mark]);
	PUSH(simulation->arena, simulation->flights[machine],
	     arena_copy(simulation->arena, &flight, sizeof(flight)));
}

struct outcome {
	uint64_t end_ns;
	int64_t replica, drive_ns;
};

static struct outcome go_to_replica(struct simulation *simulation, struct flight flight,
				    size_t replica, uint64_t now_ns)
{
	const struct mirror *mirror = simulation->mirror;
	uint64_t client[MARKS], server[MARKS];
	bool stalls = replica == 1 && mirror->stall_every &&
		      flight.fields[SERIAL].number % mirror->stall_every == mirror->stall_every - 1;

	flight.fields[NQN].text = nqns[replica];
	flight.fields[LBA].number = 8 * (int64_t)(chance(simulation) * 0x1p30);
	flight.fields[BUFFER].number += mirror->is_unrelated ? 1LL << 40 : 0;
	client[0] = now_ns + about(simulation, 1000);
	client[1] = client[0] + about(simulation, 5000);
	server[0] = client[1] + about(simulation, 20000);
	server[1] = server[0] + about(simulation, 2000);
	server[2] = server[1] + about(simulation, mirror->drive_ns[replica]) +
		    (stalls ? 20 * NS_PER_MS : 0);
	server[3] = server[2] + about(simulation, 2000);
	client[2] = server[3] + about(simulation, 20000);
	client[3] = client[2] + about(simulation, 3000);
	add_flight(simulation, GATEWAY, CLIENT, flight, client);
	add_flight(simulation, FIRST_REPLICA + replica, SERVER, flight, server);

	uint64_t from_ns = by_clock(mirror, FIRST_REPLICA + replica, server[1]);
	uint64_t to_ns = by_clock(mirror, FIRST_REPLICA + replica, server[2]);

	if (stalls)
		PUSH(simulation->arena, simulation->stalls,
		     ((struct episode){ "stall", "it stood still", from_ns,
					from_ns + 20 * NS_PER_MS }));
	return (struct outcome){ client[3], (int64_t)replica, (int64_t)(to_ns - from_ns) };
}

static struct outcome forward(struct simulation *simulation, struct flight flight, uint64_t now_ns)
{
	const struct mirror *mirror = simulation->mirror;
	bool is_write = same(flight.fields[OP].text, "write");

	if (chance(simulation) < mirror->local_share)
		return (struct outcome){ now_ns + about(simulation, 30000), .replica = -1 };
	if (!is_write && chance(simulation) >= mirror->split_share)
		return go_to_replica(simulation, flight, chance(simulation) < 0.5, now_ns);

	struct outcome first = go_to_replica(simulation, flight, 0, now_ns);

	flight.fields[BUFFER].number += is_write ? 0 : BUFFER_BYTES / 2;

	struct outcome second = go_to_replica(simulation, flight, 1, now_ns);

	/* A tie would have no truth. */
	second.replica = llabs((int64_t)(second.end_ns - first.end_ns)) < 2 ? NTAP_UNKNOWN : 1;
	return second.end_ns + 2 > first.end_ns ? second : first;
}

/* Each tag has a buffer, next to that of another. Two processes use the same addresses. */
static uint64_t do_io(struct simulation *simulation, size_t tag, uint64_t serial, uint64_t now_ns)
{
	struct flight flight = { 0 };
	uint64_t client[MARKS], server[MARKS];

	flight.fields[NQN].text = "volume";
	flight.fields[LBA].number = 8 * (int64_t)(chance(simulation) * 0x1p30);
	flight.fields[COMMAND_ID].number = (int64_t)tag;
	flight.fields[OP].text =
		chance(simulation) < simulation->mirror->write_share ? "write" : "read";
	flight.fields[PID].number = 100 + (int64_t)tag % 2;
	flight.fields[BUFFER].number = 0x200000000000 + (int64_t)tag / 2 * BUFFER_BYTES;
	flight.fields[BUFFER_SIZE].number = BUFFER_BYTES;
	flight.fields[SERIAL].number = (int64_t)serial;
	client[0] = now_ns + about(simulation, 3000);
	client[1] = client[0] + about(simulation, 10000);
	server[0] = client[1] + about(simulation, 20000);
	server[1] = server[0] + about(simulation, 2000);

	struct outcome outcome = forward(simulation, flight, server[1]);

	server[2] = outcome.end_ns + about(simulation, 1000);
	server[3] = server[2] + about(simulation, 2000);
	client[2] = server[3] + about(simulation, 20000);
	client[3] = client[2] + about(simulation, 5000);
	add_flight(simulation, GATEWAY, SERVER, flight, server);
	flight.fields[LAST].number = outcome.replica;
	flight.fields[DRIVE].number = outcome.drive_ns;
	add_flight(simulation, HOST, CLIENT, flight, client);
	return client[3];
}

static void simulate(struct simulation *simulation)
{
	const struct mirror *mirror = simulation->mirror;
	uint64_t *free_ns = arena_alloc(simulation->arena, mirror->depth * sizeof(*free_ns)),
		 now_ns = 0;
	struct flight rebuild = {
		.fields = { [OP].text = "write", [PID] = { 100 }, [BUFFER] = { 0x1ffffffff000 } }
	};

	for (uint64_t serial = 0; serial < mirror->flights; serial++) {
		size_t tag = 0;

		for (size_t other = 1; other < mirror->depth; other++)
			tag = free_ns[other] < free_ns[tag] ? other : tag;
		free_ns[tag] = do_io(simulation, tag, serial, free_ns[tag]);
	}
	for (uint64_t i = 0; i < mirror->rebuilds; i++)
		now_ns = go_to_replica(simulation, rebuild, 0, now_ns).end_ns;
}

static int compare_ends(const void *first, const void *second)
{
	const struct flight *a = *(struct flight *const *)first,
			    *b = *(struct flight *const *)second;

	return ORDER(a->stamps_ns[MARKS - 1], b->stamps_ns[MARKS - 1]);
}

static bool write_machine(struct simulation *simulation, size_t machine, const char *name,
			  const char *path, struct error *error)
{
	const struct mirror *mirror = simulation->mirror;
	struct recording recording = { manifest_of(simulation->arena, machine),
				       .machine = name,
				       .start_ns = (int64_t)by_clock(mirror, machine, 0),
				       .unix_offset_ns = 1700000000 * NS_PER_SECOND,
				       .sample = mirror->samples[machine],
				       .sampling_hash = SAMPLING_HASH };
	struct writer *writer = writer_open(path, true, &recording, error);

	if (!writer)
		return false;
	EACH (stall, simulation->stalls)
		if (machine == FIRST_REPLICA + 1)
			writer_add_episode(writer, &stall);
	SORT(simulation->flights[machine], compare_ends);
	EACH (flight, simulation->flights[machine])
		writer_add_flight(writer, flight);
	return writer_close(writer, error);
}

bool mirror_record(struct arena *arena, const struct mirror *mirror, name_list *paths,
		   struct error *error)
{
	static const char *const names[MIRROR_MACHINES] = { "host", "gateway", "replica0",
							    "replica1" };
	struct simulation simulation = { arena, mirror, .random = hash_word(1, mirror->seed) };

	simulate(&simulation);
	for (size_t machine = 0; machine < MIRROR_MACHINES; machine++) {
		PUSH(arena, *paths, arena_printf(arena, "%s.ntr", names[machine]));
		if (!write_machine(&simulation, machine, names[machine], paths->items[machine],
				   error))
			return false;
	}
	return true;
}
