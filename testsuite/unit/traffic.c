#include "testsuite/unit/traffic.h"

#include <math.h>
#include <stdlib.h>

#include "runtime/analysis/value_hash.h"
#include "runtime/base/clock.h"

enum {
	MARKS = 6,
	GENERATIONS = 16,
	FIRST_SLOW = 7, /* so early that a fit begins before it */
};

enum field {
	OP,
	SIZE,
	NQN,
	CONTROLLER,
	LBA,
	COMMAND_ID,
	SERIAL,
	FIELDS,
};

/* One tag, with the flight that it has in the air, by the true clock. */
struct lane {
	size_t host, target, tag;
	uint64_t uses, host_ns[MARKS], target_ns[MARKS];
	uint64_t queued_ns;
	bool is_write, is_served;
};

struct simulation {
	const struct traffic *traffic;
	uint64_t random, timing, started, resume_ns;
	double mood;
	uint64_t free_ns[MOST_MACHINES][MOST_CHANNELS];
	struct writer *writers[2 * MOST_MACHINES];
};

struct traffic usual_traffic(unsigned int seed, uint64_t flights)
{
	return (struct traffic){ seed,
				 flights,
				 .depth = 1,
				 .host_count = 1,
				 .target_count = 1,
				 .leg_ns = { 10000, 20000, 60000 },
				 .jitter = 0.2,
				 .targets[0].offset_ns = 1234 * NS_PER_SECOND };
}

static double draw(uint64_t *state)
{
	return (double)(hash_word(0, *state += 0x9e3779b97f4a7c15) >> 11) * 0x1p-53;
}

static double chance(struct simulation *simulation)
{
	return draw(&simulation->random);
}

static uint64_t about(struct simulation *simulation, uint64_t least_ns)
{
	const struct traffic *traffic = simulation->traffic;
	double luck = draw(traffic->timing_seed ? &simulation->timing : &simulation->random);

	return (uint64_t)((double)least_ns * (1 - traffic->jitter * log(1 - luck)));
}

static void add_stage(struct arena *arena, struct manifest_pipeline *shape, const char *name,
		      bool is_remote)
{
	size_t stage = 0;

	while (stage < shape->stages.count && !same(shape->stages.items[stage]->name, name))
		stage++;
	if (stage == shape->stages.count)
		PUSH(arena, shape->stages,
		     NEW(arena, struct manifest_stage, name, "", .is_remote = is_remote));
	PUSH(arena, shape->stage_of_mark, stage);
}

static struct manifest *manifest_of(struct arena *arena, bool is_host, bool declares_sharing)
{
	static const char *const fields[FIELDS] = { "op",  "size",	 "nqn",	  "controller",
						    "lba", "command_id", "serial" };
	static const char *const stages[2][MARKS - 1] = {
		{ "receiving", "write_data", "target_subsystem", "target_subsystem", "answering" },
		{ "queueing", "fabric", "queueing", "fabric", "completing" },
	};
	struct manifest *manifest =
		NEW(arena, struct manifest, .script = "traffic.ntp", .keeps_fields = true);
	struct manifest_profile *profile = NEW(arena, struct manifest_profile, .pipeline = 0);
	struct manifest_pipeline *shape =
		NEW(arena, struct manifest_pipeline, is_host ? "host" : "target", "I/Os", "IOPS",
		    .optional_marks = is_host ? 1 << 2 | 1 << 3 : 1 << 2, .has_bytes = true,
		    .bytes_field = SIZE);

	PUSH(arena, shape->stage_of_mark, 0);
	for (size_t i = 0; i < MARKS - 1; i++)
		add_stage(arena, shape, stages[is_host][i],
			  same(stages[is_host][i], "fabric") ||
				  same(stages[is_host][i], "write_data"));
	if (!is_host)
		PUSH(arena, shape->parts,
		     NEW(arena, struct manifest_part, "drive", "", 2, .marks = 1 << 4));
	for (enum field field = 0; field < FIELDS; field++) {
		PUSH(arena, shape->fields,
		     NEW(arena, struct manifest_field, fields[field],
			 field == OP	? 2
			 : field == NQN ? 28
					: 0,
			 .unit = field == SIZE ? UNIT_BYTES : UNIT_NONE));
		if (field != SIZE && field != SERIAL)
			PUSH(arena, shape->identity, field);
	}
	if (!is_host && declares_sharing) {
		PUSH(arena, shape->shared, NQN);
		PUSH(arena, shape->sharers, CONTROLLER);
		shape->shared_marks = 1 << 4;
	}
	PUSH(arena, profile->by, OP);
	PUSH(arena, manifest->profiles, profile);
	PUSH(arena, manifest->pipelines, shape);
	return manifest;
}

static uint64_t by_clock(const struct machine *machine, uint64_t ns)
{
	return 100000 * NS_PER_SECOND + ns + machine->offset_ns +
	       (int64_t)((double)ns * machine->drift_ppm / 1e6);
}

static uint64_t later(uint64_t a_ns, uint64_t b_ns)
{
	return a_ns > b_ns ? a_ns : b_ns;
}

static uint64_t next_busy_ns(const struct machine *host, uint64_t ns)
{
	bool is_silent = host->burst_ns && ns / host->burst_ns % 2 == 0;

	return is_silent ? ns - ns % host->burst_ns + host->burst_ns : ns;
}

/* Until it is served, its times are those that it would have on an idle device. */
static void take_off(struct simulation *simulation, struct lane *lane)
{
	const struct traffic *traffic = simulation->traffic;
	const struct machine *machine = &traffic->hosts[lane->host];
	uint64_t device_ns = machine->device_ns ?: traffic->leg_ns[LEG_DEVICE];
	uint64_t extra_ns[LEGS] = { 0 }, *host = lane->host_ns, *target = lane->target_ns;
	uint64_t network_ns = traffic->leg_ns[LEG_NETWORK], started = ++simulation->started;

	if (traffic->slow_every && started % traffic->slow_every == traffic->depth + FIRST_SLOW)
		extra_ns[traffic->slow_leg] = traffic->slow_ns;
	if (traffic->pause_every && started % traffic->pause_every == 0)
		simulation->resume_ns = host[MARKS - 1] + traffic->pause_ns;
	simulation->mood += (chance(simulation) - 0.5) * 0.245 - simulation->mood / 400;
	lane->uses++;
	lane->is_write = chance(simulation) < traffic->write_share;
	lane->is_served = !traffic->channels && !traffic->stall_ns;
	host[0] = next_busy_ns(machine, later(later(host[MARKS - 1], simulation->resume_ns),
					      lane->uses * traffic->pace_ns)) +
		  about(simulation, 3000);
	host[1] = host[0] + about(simulation, traffic->leg_ns[LEG_QUEUE]) + extra_ns[LEG_QUEUE];
	target[0] = host[1] + about(simulation, network_ns);
	target[1] = target[0] + about(simulation, 2000);
	host[2] = lane->is_write ? target[1] + about(simulation, network_ns) : 0;
	host[3] = lane->is_write ? host[2] + about(simulation, 4000) : 0;
	target[2] = lane->is_write ? host[3] + about(simulation, network_ns) : 0;
	target[3] = (target[2] ?: target[1]) + about(simulation, 1000);
	target[4] = target[3] + extra_ns[LEG_DEVICE] +
		    about(simulation,
			  (uint64_t)((double)device_ns * exp(traffic->mood * simulation->mood)));
	target[5] = target[4] + about(simulation, 2000);
	host[4] = target[5] + about(simulation, network_ns) + extra_ns[LEG_NETWORK];
	host[5] = host[4] + about(simulation, 5000);
	if (chance(simulation) < traffic->overlap_share)
		target[5] += 8 * network_ns;
}

/* Flights come here in the order in which they reach their devices. */
static void serve(struct simulation *simulation, struct lane *lane)
{
	const struct traffic *traffic = simulation->traffic;
	uint64_t *channels = simulation->free_ns[lane->target], *free_ns = channels;

	for (size_t i = 1; i < traffic->channels; i++)
		free_ns = channels[i] < *free_ns ? &channels[i] : free_ns;
	lane->queued_ns = later(*free_ns, lane->target_ns[3]) - lane->target_ns[3];

	uint64_t late_ns = lane->queued_ns;
	uint64_t phase_ns = (lane->target_ns[4] + late_ns) % (traffic->stall_every_ns ?: 1);

	if (phase_ns < traffic->stall_ns)
		late_ns += traffic->stall_ns - phase_ns + about(simulation, 1000);
	for (size_t mark = 4; mark < MARKS; mark++) {
		lane->target_ns[mark] += late_ns;
		lane->host_ns[mark] += late_ns;
	}
	if (traffic->channels)
		*free_ns = lane->target_ns[4];
	lane->is_served = true;
}

static uint64_t next_event_ns(const struct lane *lane)
{
	return lane->is_served ? lane->host_ns[MARKS - 1] : lane->target_ns[3];
}

static struct lane *next_to_land(struct simulation *simulation, struct lane *lanes, size_t count)
{
	for (;;) {
		struct lane *next = lanes;

		for (struct lane *lane = lanes; lane < lanes + count; lane++)
			next = next_event_ns(lane) < next_event_ns(next) ? lane : next;
		if (next->is_served)
			return next;
		serve(simulation, next);
	}
}

static struct flight flight_of(struct simulation *simulation, const struct lane *lane,
			       uint64_t serial)
{
	static const char *const nqns[MOST_MACHINES] = { "nqn.2014-08.org.example:north",
							 "nqn.2014-08.org.example:east",
							 "nqn.2014-08.org.example:south",
							 "nqn.2014-08.org.example:west" };
	static const double blocks[SAME_ID + 1] = { [RANDOM_BLOCKS] = 1 << 30, [FEW_BLOCKS] = 256 };
	enum identities identities = simulation->traffic->identities;
	struct flight flight = { .profiles = 1 };

	flight.fields[OP].text = lane->is_write ? "write" : "read";
	flight.fields[SIZE].number = lane->is_write ? 65536 : 4096;
	flight.fields[NQN].text = nqns[lane->target];
	flight.fields[CONTROLLER].number =
		simulation->traffic->are_hosts_alike ? 1 : (int64_t)lane->host + 1;
	flight.fields[LBA].number = 8 * (int64_t)(chance(simulation) * blocks[identities]);
	flight.fields[COMMAND_ID].number =
		(int64_t)(lane->tag | (identities == SAME_ID ? 0 : lane->uses % GENERATIONS) << 12);
	flight.fields[SERIAL].number = (int64_t)serial;
	return flight;
}

/* Returns whether the machine has it in its sample. */
static bool record(struct simulation *simulation, const struct machine *machine,
		   struct writer *writer, struct flight flight, const uint64_t *true_ns)
{
	uint64_t serial = flight.fields[SERIAL].number, every = machine->blackout_every;
	uint64_t hash =
		hash_word(flight.fields[LBA].number << 20, flight.fields[COMMAND_ID].number);
	double progress = (double)serial / (double)simulation->traffic->flights;

	if (progress < machine->from || (machine->to > 0 && progress >= machine->to) ||
	    chance(simulation) < machine->loss || (every && serial % every >= every - every / 10))
		return false;
	for (size_t mark = 0; mark < MARKS; mark++)
		flight.stamps_ns[mark] = true_ns[mark] ? by_clock(machine, true_ns[mark]) : 0;
	flight.flags = hash <= UINT64_MAX / (machine->sample ?: 1) ? FLIGHT_SAMPLED : 0;
	if (machine->slower_than_ns &&
	    true_ns[MARKS - 1] - true_ns[0] >= (uint64_t)machine->slower_than_ns)
		flight.flags |= FLIGHT_SLOW;
	if (flight.flags)
		writer_add_flight(writer, &flight);
	return flight.flags & FLIGHT_SAMPLED;
}

static size_t depth_of(const struct traffic *traffic, size_t host)
{
	return traffic->hosts[host].depth ?: traffic->depth;
}

static void simulate(struct arena *arena, struct simulation *simulation, struct truth *truth)
{
	const struct traffic *traffic = simulation->traffic;
	size_t count = 0;

	for (size_t host = 0; host < traffic->host_count; host++)
		count += depth_of(traffic, host) * traffic->target_count;

	struct lane *lanes = arena_alloc(arena, count * sizeof(*lanes)), *lane = lanes;

	for (size_t pair = 0; pair < traffic->host_count * traffic->target_count; pair++) {
		size_t host = pair % traffic->host_count;

		for (size_t tag = 0; tag < depth_of(traffic, host); tag++) {
			*lane = (struct lane){ host, pair / traffic->host_count, .tag = tag };
			take_off(simulation, lane++);
		}
	}
	for (uint64_t serial = 0; serial < traffic->flights; serial++) {
		struct lane *next = next_to_land(simulation, lanes, count);
		struct flight flight = flight_of(simulation, next, serial);
		bool at_host = record(simulation, &traffic->hosts[next->host],
				      simulation->writers[next->host], flight, next->host_ns);
		bool at_target = record(simulation, &traffic->targets[next->target],
					simulation->writers[traffic->host_count + next->target],
					flight, next->target_ns);

		truth->sampled += at_host;
		truth->pairs += at_host && at_target;
		if (traffic->keeps_visits)
			PUSH(arena, truth->visits,
			     NEW(arena, struct visit, next->host, next->target_ns[3],
				 next->target_ns[4], next->queued_ns));
		take_off(simulation, next);
	}
}

static struct writer *open_writer(struct arena *arena, const struct traffic *traffic, size_t nth,
				  const char *prefix, struct truth *truth, struct error *error)
{
	bool is_host = nth < traffic->host_count;
	size_t index = is_host ? nth : nth - traffic->host_count;
	const struct machine *machine = is_host ? &traffic->hosts[index] : &traffic->targets[index];
	struct recording *recording =
		NEW(arena, struct recording, manifest_of(arena, is_host, traffic->declares_sharing),
		    .machine = machine->name ?: machine->boot_id
				       ?: arena_printf(arena, "%s%zu", is_host ? "host" : "target",
						       index),
		    .kernel = machine->kernel, .boot_id = machine->boot_id,
		    .start_ns = (int64_t)by_clock(machine, 0) - (int64_t)nth,
		    .unix_offset_ns = 1700000000 * NS_PER_SECOND, .sample = machine->sample,
		    .sampling_hash = SAMPLING_HASH, .slower_than_ns = machine->slower_than_ns);

	if (machine->hook)
		PUSH(arena, recording->hooks, machine->hook);
	PUSH(arena, truth->paths,
	     arena_printf(arena, "%s%s%zu.ntr", prefix, is_host ? "host" : "target", index));
	return writer_open(truth->paths.items[nth], true, recording, error);
}

bool traffic_record(struct arena *arena, const struct traffic *traffic, const char *prefix,
		    struct truth *truth, struct error *error)
{
	struct simulation simulation = { traffic, .random = hash_word(1, traffic->seed),
					 .timing = hash_word(2, traffic->timing_seed) };
	size_t machines = traffic->host_count + traffic->target_count;
	bool ok = true;

	*truth = (struct truth){ 0 };
	for (size_t i = 0; i < machines && ok; i++) {
		simulation.writers[i] = open_writer(arena, traffic, i, prefix, truth, error);
		ok = simulation.writers[i];
	}
	if (ok)
		simulate(arena, &simulation, truth);
	for (size_t i = 0; i < machines && simulation.writers[i]; i++)
		ok = writer_close(simulation.writers[i], error) && ok;
	return ok;
}
