/*
 * Made-up I/O between hosts and targets, each with a clock and a recording of its own. Both ends
 * of a flight have the same `serial`, which is no part of the identity: it tells the true pairs.
 */
#pragma once

#include "runtime/record/writer.h"

enum {
	MOST_MACHINES = 4, /* of each kind */
	MOST_CHANNELS = 8,
};

enum identities {
	RANDOM_BLOCKS,
	FEW_BLOCKS, /* so that an identity comes again by chance */
	SAME_BLOCK, /* it comes again at every 16th use of a tag */
	SAME_ID,    /* at every use */
};

enum leg {
	LEG_QUEUE,
	LEG_NETWORK, /* each way */
	LEG_DEVICE,
	LEGS,
};

struct machine {
	int64_t offset_ns;
	double drift_ppm;
	double from, to;	 /* the part of the run that it records; `to` is 0 for the end */
	double loss;		 /* of single flights */
	uint64_t blackout_every; /* flights; it then loses a tenth as many in a row */
	int64_t sample, slower_than_ns;
	const char *name, *boot_id, *kernel, *hook;

	/* These are of a host. */
	size_t depth;	    /* unless it is 0, in the place of the traffic's */
	uint64_t burst_ns;  /* unless it is 0: it is silent for so long, then busy, and so on */
	uint64_t device_ns; /* unless it is 0, in the place of the traffic's LEG_DEVICE */
};

struct traffic {
	unsigned int seed;
	uint64_t flights;
	size_t depth, host_count, target_count; /* every host has that depth to every target */
	enum identities identities;
	uint64_t leg_ns[LEGS];
	double jitter;	      /* a leg takes longer by this share on average */
	double mood;	      /* the device's time wanders slowly by this share */
	double write_share;   /* a write fetches its data, so it crosses the network twice */
	double overlap_share; /* of flights whose target is not done when the host is */
	uint64_t pause_every, pause_ns; /* all fall silent, and reconnect */
	uint64_t slow_every, slow_ns;
	enum leg slow_leg;
	uint64_t pace_ns;	  /* each tag is used at most this often, by a fixed timetable */
	unsigned int timing_seed; /* unless it is 0: another run of the same job */
	size_t channels; /* a target's device serves so many at once, in order; 0 for any number */
	uint64_t stall_every_ns, stall_ns; /* so often it finishes nothing for so long */
	bool are_hosts_alike;  /* they have one `controller`, so only blocks and times tell them
				  apart */
	bool declares_sharing; /* shared nqn in target_subsystem.drive by controller */
	bool keeps_visits;
	struct machine hosts[MOST_MACHINES], targets[MOST_MACHINES];
};

/* One host and one target, with no flaw but that their clocks differ. */
struct traffic usual_traffic(unsigned int seed, uint64_t flights);

/* A flight at its target's device, by the true clock. */
struct visit {
	size_t host;
	uint64_t from_ns, to_ns, queued_ns;
};

struct truth {
	name_list paths;	     /* PREFIXhost0.ntr..., and then PREFIXtarget0.ntr... */
	uint64_t pairs;		     /* flights that both ends sampled */
	uint64_t sampled;	     /* that a host did */
	LIST(struct visit *) visits; /* if it keeps_visits */
};

bool traffic_record(struct arena *arena, const struct traffic *traffic, const char *prefix,
		    struct truth *truth, struct error *error);
