/*
 * Writes a recording. It needs no kernel, so tests can make one up. What has been flushed can be
 * read whatever becomes of the writer. After a failure nothing more is written, and the next
 * writer_flush() or writer_close() tells.
 */
#pragma once

#include "runtime/record/recording.h"
#include "runtime/report/episodes.h"

struct writer;

/* Whether writer_open() would refuse the path, so that a command can say so before it works. */
bool writer_may_open(const char *path, bool overwrites, struct error *error);

/* The recording's manifest must outlive the writer. A failure leaves no new file. */
struct writer *writer_open(const char *path, bool overwrites, const struct recording *recording,
			   struct error *error);

/* Its texts are copied. One whose stamps break the rules of flight.h is counted as lost. */
void writer_add_flight(struct writer *writer, const struct flight *flight);
void writer_add_episode(struct writer *writer, const struct episode *episode);

/* Adds the totals of the time since the last call, after all flights so far. */
void writer_add_totals(struct writer *writer, const struct recorded_totals *totals);

/* A report's time and profiles, in the few bytes that a recording has for them. */
struct packed_report {
	uint64_t start_ns, duration_ns;
	struct text in_flight, sums;
};

struct packed_report packed_report_of(const struct recording *recording,
				      const struct report *report);
void packed_report_free(struct packed_report *packed);

/* As writer_add_totals(), for a report that has been kept so. Of `standing`, it takes the losses.
 */
void writer_add_packed(struct writer *writer, const struct packed_report *packed,
		       const struct recorded_totals *standing);

bool writer_flush(struct writer *writer, struct error *error);

/* Those that have reached the file. */
uint64_t writer_flights(const struct writer *writer);
uint64_t writer_bytes(const struct writer *writer);

/* Marks the recording as whole. Nothing may be added after it. */
void writer_end(struct writer *writer);

/* Ends the recording, if that is still to do, and frees the writer in any case. */
bool writer_close(struct writer *writer, struct error *error);

/* Frees a writer, or NULL, and leaves its recording unfinished. */
void writer_abandon(struct writer *writer);
