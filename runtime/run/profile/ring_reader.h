/*
 * Reads one file's rings, and runs each record's program on it.
 *
 * A writer never waits, so records may be overwritten before they are read. The end of one flight
 * could then be taken for that of an earlier one with its key. So records belong to an *era*, which
 * is part of each flight's key, and a new era begins after each gap.
 */
#pragma once

#include "runtime/run/load/probes.h"
#include "runtime/run/profile/ticks.h"

/* What all the readers of a run share. */
struct ring_feed {
	const struct probes *probes;
	struct tick_clock clock;
	int64_t start_ns; /* earlier records are passed over */
	uint32_t eras;
	uint64_t overwritten; /* entries */
	char *copy;
	size_t copy_bytes;
};

struct ring_reader;

/* `is_new` says that the file was made during the run, so that all that it has is wanted. */
struct ring_reader *ring_reader_new(struct ring_feed *feed, const struct ring_file *file,
				    bool is_new);
void ring_reader_free(struct ring_reader *reader);

/* Takes a newer description of its file. */
void ring_reader_update(struct ring_reader *reader, const struct ring_file *file);

/* Returns whether a ring was so full that the next reading should not wait. */
bool ring_reader_read(struct ring_reader *reader);

/* Its low half is the process, as a flight's slot has that of a breakpoint. */
uint64_t ring_reader_era(const struct ring_reader *reader);
