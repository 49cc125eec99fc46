/* Makes up a run from a seed, flight by flight, so that a test can have the same one twice. */
#pragma once

#include "runtime/record/writer.h"

struct made_up_run {
	struct arena *arena;
	struct recording recording;
	struct flight flight;
	unsigned short random[3];
	bool is_nvme;
	uint64_t now_ns, gap_ns; /* the end of the last flight; the mean time to the next */
	char texts[NTAP_MAX_FIELDS][NTAP_STRING_BYTES];
};

/* Up to three pipelines of any shape, whose fields hold values that are hard to store. */
struct made_up_run *run_of_anything(unsigned int seed);

/* An NVMe/TCP host with all its fields: random 4K reads and writes, over 8 TB and 16 queues. */
struct made_up_run *run_of_nvme(unsigned int seed, uint64_t flights_per_second);

void run_free(struct made_up_run *run);

/* It lasts until the next call. */
const struct flight *run_next(struct made_up_run *run);

/* What the kernel would report of the next flights, which also go to the writer unless it is NULL.
 */
struct report *run_count(struct made_up_run *run, struct arena *arena, size_t flights,
			 struct writer *writer);

/* A whole recording. */
bool run_record(struct made_up_run *run, const char *path, size_t increments,
		size_t flights_in_each, struct error *error);
