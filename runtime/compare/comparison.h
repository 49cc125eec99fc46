/* How other runs differ from a base run: in their times, their tails, their failures and hangs. */
#pragma once

#include "runtime/analysis/summary.h"

struct compared_run {
	const char *name; /* as it was given */
	struct run *run;
	struct summary summary;
	LIST(const struct batches *)
	pooled; /* for each of its groupings, if any has several groups */
};

/* Fills in the rest of an open run. */
bool summarize_compared(struct arena *arena, struct compared_run *compared,
			const struct query *query, struct error *error);

/* Of all the profile's flights; NULL if none was recorded. */
const struct batches *pooled_batches(const struct compared_run *run,
				     const struct report_profile *profile);

enum change_kind {
	CHANGE_NOISE,
	CHANGE_WORSE,
	CHANGE_BETTER,
	CHANGE_UNCERTAIN, /* too few flights to tell, or only one run could measure it */
};

static inline bool is_beyond_noise(enum change_kind kind)
{
	return kind == CHANGE_WORSE || kind == CHANGE_BETTER;
}

/* Of the mean of a stage, a part, or the total. */
struct change {
	const char *name;
	const struct histogram *base, *load; /* NULL if no flight of that run had it */
	double added_ns; /* to the group's mean flight, so that the stages' add up to the total's */
	double noise_ns; /* NAN if it is unknown */
	enum change_kind kind;
	LIST(struct change *) parts;
};

/* Of a group's slowest flights: the share that changed most, or else the slowest 1%. */
struct tail_change {
	uint64_t one_in;
	uint64_t base_ns, load_ns; /* each of them took this or more; 0 if there are none */
	enum change_kind kind;
	const char *stage; /* where most of the difference is, or NULL */
};

/* Of the number of flights that failed, or hung. */
struct count_change {
	uint64_t base, load;
	bool base_is_known, load_is_known;
	enum change_kind kind;
};

struct group_change {
	const struct report_profile *base_profile, *profile;
	const struct report_group *base, *load;
	bool is_all;	 /* it has all of the profile's flights */
	bool is_whole;	 /* and stands for the profile, not for its one group */
	bool is_remixed; /* a whole whose groups have other shares, which moves its times */
	struct change *total;
	LIST(struct change *) stages; /* by time added, most first */
	const struct change **of_row; /* by the rows of `profile`; a part's may be NULL */
	struct tail_change tail;
	struct count_change failed;
};

struct profile_change {
	struct group_change *whole; /* either run's may have no flights */
	bool is_one_group;	    /* so the whole has no times that the group has not */
	bool has_stopped;	    /* it completed no flights, and the base enough to tell */
	struct count_change hung;
};

/* A way in which two runs were not alike, or a reason to doubt one. */
struct remark {
	const char *kind; /* a stable word for programs, such as "hooks" */
	const char *message;
};

/* The gravest come first. */
enum finding_kind {
	FOUND_STOPPED,
	FOUND_HANGS,
	FOUND_FAILURES,
	FOUND_MEAN,
	FOUND_TAIL,
	FOUND_UNEVEN, /* a mean changed much, but within noise */
	FOUND_TOO_FEW,
	FOUND_NOTHING_SHARED,
	FOUND_NO_CHANGE,
};

/* One sentence of a verdict. */
struct finding {
	enum finding_kind kind;
	bool is_worse;
	const struct profile_change *profile; /* for the first two kinds */
	const struct group_change *group;     /* for all but the last two */
	const struct change *stage;	/* the one that a mean's change is blamed on, or NULL */
	const struct report_part *part; /* that is blamed with it, or NULL */
};

/* Those that tell most come first. */
enum cause_fate {
	CAUSE_NEW,
	CAUSE_UNSOUGHT, /* the other of the two runs did not look for it */
	CAUSE_IN_BOTH,
	CAUSE_GONE,
};

/* What the two runs' reports found of one cause. One of them may be NULL. */
struct cause_change {
	enum cause_fate fate;
	const struct report_finding *base, *load;
};

typedef LIST(const struct group_change *) group_change_list;

struct contrast {
	const char *name;
	LIST(struct profile_change *) profiles;
	LIST(struct group_change *) groups; /* by the time added to all their flights, most first */
	LIST(struct cause_change *) causes; /* by fate, and then most time first */
	LIST(struct remark *) remarks;
	LIST(struct finding *) findings; /* the verdict, headline first; never empty */
	const struct finding *breach;	 /* why it fails --fail-above, or NULL */
};

struct comparison {
	const char *base_name;
	double fail_above; /* 0 for none */
	LIST(struct contrast *) contrasts;
};

/* It shares the runs' reports. */
struct contrast *contrast_runs(struct arena *arena, const struct compared_run *base,
			       const struct compared_run *load, double fail_above);

/* The profile of their report that one of ours is held against, or NULL. */
const struct report_profile *counterpart(const struct report *ours,
					 const struct report_profile *profile,
					 const struct report *theirs);

void contrast_causes(struct arena *arena, const struct report *base, const struct report *load,
		     struct contrast *contrast);

/* The wholes that have times of their own, and then the groups. */
group_change_list timed_groups(struct arena *arena, const struct contrast *contrast);

/* The other run's over the base run's. NAN if either lacks it, or the base's is 0. */
double mean_ratio(const struct change *change);
double p99_ratio(const struct change *change);
double tail_ratio(const struct tail_change *tail);

/* Fills in the findings and the breach. */
void reach_verdict(struct arena *arena, struct contrast *contrast, double fail_above);

/* The verdict's finding of that kind, or NULL. */
const struct finding *finding_of(const struct contrast *contrast, enum finding_kind kind);

/* The stage that the verdict blames in that group, or NULL. */
const struct change *blamed_in(const struct contrast *contrast, const struct group_change *group);

void remark(struct arena *arena, struct contrast *contrast, const char *kind, const char *format,
	    ...) PRINTF_LIKE(4, 5);
void remark_on_setup(struct arena *arena, const struct compared_run *base,
		     const struct compared_run *load, struct contrast *contrast);
void remark_on_workload(struct arena *arena, const struct report_profile *base,
			const struct report_profile *load, struct contrast *contrast);

/* op=read size=4K, or the pipeline's name for a profile's only group. */
const char *group_label(struct arena *arena, const struct report_profile *profile,
			const struct report_group *group);
