/*
 * The memory that BPF programs and the runtime share. Both sides include this file, and it is part
 * of the bundle format: a change here is a new format version.
 */
#pragma once

#include "runtime/bpf/buckets.h"

typedef unsigned char u8;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long s64;

#define NTAP_INLINE static inline __attribute__((always_inline))

enum {
	NTAP_MAX_HANDLERS = 8192,
	NTAP_MAX_LAYOUTS = 8192,
	NTAP_MAX_PLACES = 4096,
	NTAP_MAX_PIPELINES = 16,
	NTAP_MAX_PROFILES = 16,
	NTAP_MAX_MARKS = 32,
	NTAP_MAX_ROWS = 2 * NTAP_MAX_MARKS, /* a pipeline's stages, and then its parts */
	NTAP_MAX_FIELDS = 36,		    /* of a pipeline, with its keys */
	NTAP_STRING_BYTES = 256,	    /* with the final NUL */
	NTAP_STRING_WORDS = NTAP_STRING_BYTES / 8,
	NTAP_WAYS = 8,
	NTAP_SCRATCH_LEVELS = 8,
	NTAP_SHARDED_GROUPS = 4,
	NTAP_SPARE_GROUPS =
		4,	   /* of a grouped profile's numbers, which only the runtime gives out */
	NTAP_SPILLS = 512, /* flights of groups with no number, for each profile and bank */
	NTAP_REASONS = 31,
	NTAP_RECENT_GROUPS = 256,
	NTAP_ENDING_WORDS =
		4 + NTAP_MAX_MARKS + NTAP_MAX_ROWS, /* of scratch space, to end a flight */
	NTAP_NEWS_WORDS = 4 + NTAP_MAX_MARKS,	    /* and to tell one that waited for it */
#if defined(NTAP_ARM) || defined(__arm__) /* whose kernel has 240 MiB of addresses for all maps */
	NTAP_RING_BYTES = 4 << 20,
#else
	NTAP_RING_BYTES = 32 << 20, /* for flights, while recording */
#endif
	NTAP_SUSPECT_RING_BYTES = 2 << 20, /* and otherwise, if there are causes */
	NTAP_LEAST_DELAY_NS = 100000, /* less is blamed on no cause, unless the flight failed */
};

/* A number field that no mark has set. */
#define NTAP_UNKNOWN (-0x7fffffffffffffffLL - 1)

/* What the loader found in the running kernel for one of the manifest's layouts. */
struct ntap_layout {
	s64 value;	/* an offset, a size, a value or a position */
	u8 bytes;	/* how many to read */
	u8 left, right; /* the shifts that cut an integer out of them */
};

struct ntap_profile_config {
	u32 first_histogram; /* as for ntap_histogram_index() */
	u32 groups;
};

/* Frozen before loading, so the verifier takes it for constants and drops the code not needed. */
struct ntap_config {
	u32 cpus;
	u32 shards;   /* a power of two, and at least 2 */
	u32 set_mask; /* each pipeline has this many sets, and one more */
	u32 target_pid;
	u64 sample;
	s64 unix_offset_ns;
	u64 pid_namespace_device, pid_namespace_inode; /* 0 in the initial namespace */
	u32 follows_family; /* user probes count only for the runtime's descendants */
	u32 task_parent_offset, task_tgid_offset;
	struct ntap_profile_config profiles[NTAP_MAX_PROFILES];
	u32 has_direct_reads; /* formats 1 to 3 have padding here */

	/* Format 1 has none of these. */
	u64 recorded_sample; /* 1 in this many completed flights is sent; 0 unless recording */
	u64 slower_than_ns;  /* and so is any that takes this long; or 0 */
	u64 page_bytes;
	u32 first_ranks[NTAP_MAX_PROFILES];
#ifdef NTAP_LAYOUTS /* as many as the manifest has; format 1 had room for 512 */
	struct ntap_layout layouts[NTAP_LAYOUTS];
#endif
};

#ifndef NTAP_GLOBAL_WORDS
#define NTAP_GLOBAL_WORDS /* the manifest says how many */
#endif

struct ntap_state {
	/* Every hit reads this cache line, and almost none writes it. */
	u32 armed;
	u32 bank;
	u32 runtime_tgid; /* as the initial namespace knows it */
	u32 presampled;	  /* a bit for each pipeline that a recording measures only its sample of */
	u64 troubled_ns;  /* when a probe last told of an episode */
	u32 is_troubled;  /* an episode is open */
	u32 unused[9];

	u64 groups_used[NTAP_MAX_PROFILES];
	u64 faults[NTAP_MAX_PLACES];
	u64 globals[NTAP_GLOBAL_WORDS];
};

/* A record in the ring buffer. */
struct ntap_event {
	u32 format; /* or NTAP_WAKE_UP */
	u32 place;
	u64 arguments[];
};

#define NTAP_WAKE_UP 0xffffffffU

/* A slot's state word is a tag (48 bits), a generation (14) and one of these. */
enum ntap_slot_state {
	NTAP_FREE,
	NTAP_BUSY,
	NTAP_LIVE,
	NTAP_OVERDUE, /* live, but counted as timed out; formats 1 and 2 lack it */
};

#define NTAP_STATE_MASK 0x3ULL
#define NTAP_GENERATION_ONE 0x4ULL
#define NTAP_GENERATION_MASK 0xfffcULL
#define NTAP_TAG_MASK (~0xffffULL)

/* In a table of flights, its slots follow it. Formats 1 to 4 have them in a table apart. */
struct ntap_set {
	u64 words[NTAP_WAYS];
};

enum ntap_counter {
	NTAP_STARTED,
	NTAP_COMPLETED,
	NTAP_DROPPED,
	NTAP_MISSED_MARK,
	NTAP_RESTARTED,
	NTAP_ABORTED,
	NTAP_CLAMPED,
	NTAP_UNTIMED,
	NTAP_UNSAMPLED,
	NTAP_REVIVED,
	NTAP_WITHDRAWN,
	NTAP_FILTERED = 16, /* one for each profile */
	NTAP_COUNTERS = NTAP_FILTERED + NTAP_MAX_PROFILES,
};

struct ntap_counters {
	u64 of[NTAP_COUNTERS];
};

NTAP_INLINE u32 ntap_counters_index(u32 cpus, u32 pipeline, u32 bank, u32 cpu)
{
	return (pipeline * 2 + bank) * cpus + cpu;
}

struct ntap_histogram {
	union {
		u64 failed; /* in a total's histogram */
		u64 sum_ns; /* in format 1, which has no bands */
	};
	u64 inverted_min_ns; /* so that zeroed memory is an empty histogram */
	u64 max_ns;

	/* Only a total's histogram keeps these. */
	u64 bytes, first_start_ns, last_end_ns;

	u32 buckets[NTAP_BUCKETS];
	u64 least_ranked_ns; /* a total below it is not among the slowest */
	u64 is_taken;	     /* its block is one handler's own for the moment */
};

/*
 * A block is one histogram for the total and one for each row. Block 0 is the group `other`. The
 * first groups to appear are likely the busiest, and get a block for each shard; the rest get one.
 */
NTAP_INLINE u32 ntap_first_block(u32 shards, u32 group)
{
	if (group < NTAP_SHARDED_GROUPS)
		return 1 + group * shards;
	return 1 + NTAP_SHARDED_GROUPS * (shards - 1) + group;
}

/* Numbers a profile's blocks through both banks. Its bands and slowest flights go by this too. */
NTAP_INLINE u32 ntap_banked_block(struct ntap_profile_config profile, u32 shards, u32 bank,
				  u32 block)
{
	return bank * ntap_first_block(shards, profile.groups) + block;
}

/* A profile's blocks have a table of their own, but formats 1 to 3 have one of all histograms. */
NTAP_INLINE u32 ntap_histogram_index(struct ntap_profile_config profile, u32 rows, u32 banked_block)
{
	return profile.first_histogram + banked_block * (rows + 1);
}

/* What --counters counts. */
enum ntap_counted {
	NTAP_CPU_NS,
	NTAP_SWITCHES,
	NTAP_PAGE_FAULTS,
	NTAP_CYCLES,
	NTAP_INSTRUCTIONS,
	NTAP_CACHE_MISSES,
	NTAP_COUNTED,
	NTAP_FIRST_PERF_COUNTED = NTAP_PAGE_FAULTS, /* the rest are perf events of each CPU */
};

NTAP_INLINE u32 ntap_perf_index(u32 cpu, u32 counted)
{
	return cpu * (NTAP_COUNTED - NTAP_FIRST_PERF_COUNTED) + counted - NTAP_FIRST_PERF_COUNTED;
}

/* Of one row, over the flights for which each is known. A block has these for each of its rows. */
struct ntap_tallies {
	struct ntap_tally {
		u64 sum, count;
	} of[NTAP_COUNTED];
};

/* The values are part of the recording format too. */
enum flight_flag {
	FLIGHT_SAMPLED = 1, /* --sample picked it, so it may enter statistics */
	FLIGHT_SLOW = 2,    /* it took --slower-than or more; it may be sampled as well */
	FLIGHT_ABORTED = 4, /* before its last stage, so its last mark has no stamp */
	FLIGHT_CLAMPED = 8,
	FLIGHT_FAILED = 16, /* by its pipeline's `fail` line; it may have been aborted as well */

	/* These two go only as far as the runtime. */
	FLIGHT_SUSPECT = 32, /* it was in the air during some episode */
	FLIGHT_IN_BANK_1 = 64,
};

/* One of the slowest, as in slowest.h; or one that is spilled, as in groups.h. */
struct ntap_kept_flight {
	u64 flags;
	u64 slot[]; /* with its stamps settled */
};

/* What a profile keeps in each bank beside its histograms. Formats 1 and 2 lack it. */
struct ntap_extras {
	u64 spilled; /* it may count past NTAP_SPILLS */
	u64 unused;
	struct ntap_reason {
		u64 why; /* ^ NTAP_UNKNOWN, so that zeroed memory has none */
		u64 count;
	} reasons[NTAP_REASONS];
	u32 recent_groups[NTAP_RECENT_GROUPS]; /* by their keys' hashes; each number plus 1 */
};

/* Spilled flights follow the slowest in their table. */
NTAP_INLINE u32 ntap_spill_index(struct ntap_profile_config profile, u32 shards, u32 bank,
				 u32 spill)
{
	return ntap_banked_block(profile, shards, 2, 0) * NTAP_WAYS + bank * NTAP_SPILLS + spill;
}

/* A flight on its way to the runtime; see flight_stream.h. */
struct ntap_lane {
	u32 area; /* of scratch space */
	u32 changed_words;
	u32 profiles;
	u8 pipeline, flags;
	u64 words[];
};

struct ntap_ring_state {
	u64 has_woken; /* the runtime, which has not emptied the ring since */
	u64 lost_suspects;
	u64 unused[6];
	u64 lost[NTAP_MAX_PIPELINES]; /* to the recording */
};

/*
 * The mark that a flight is waiting for, after it has reached one. Optional marks come in runs that
 * a flight takes whole or not at all: outside one, expect the next required mark.
 */
NTAP_INLINE u32 ntap_awaited_mark(u32 reached, u32 optional_marks)
{
	u32 mark = reached + 1;

	if (optional_marks >> reached & 1)
		return mark;
	while (mark < NTAP_MAX_MARKS - 1 && (optional_marks >> mark & 1))
		mark++;
	return mark;
}
