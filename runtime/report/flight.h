/* One completed flight as plain data, and what its time stamps mean. */
#pragma once

#include "runtime/bpf/abi.h"
#include "runtime/bundle/manifest.h"
#include "runtime/report/report.h"

union flight_value {
	int64_t number;	  /* NTAP_UNKNOWN if no mark set it */
	const char *text; /* for a field with a width; owned by whoever delivers the flight */
};

/* A number, or a string that lies in the words. */
static inline union flight_value value_in(int64_t width, const void *words)
{
	return width ? (union flight_value){ .text = words }
		     : (union flight_value){ .number = *(const int64_t *)words };
}

struct flight {
	uint32_t pipeline;
	uint32_t flags;	   /* enum flight_flag */
	uint32_t profiles; /* a bit for each of the manifest's whose filter it passed */

	/*
	 * CLOCK_MONOTONIC, by mark, and never decreasing, but 0 for a mark that it did not pass.
	 * The start has one, and so has at least one other mark. An aborted flight's end is at the
	 * mark that it was waiting for.
	 */
	uint64_t stamps_ns[NTAP_MAX_MARKS];
	union flight_value fields[NTAP_MAX_FIELDS]; /* as the manifest's pipeline lists them */
};

static inline uint64_t flight_end_ns(const struct manifest_pipeline *shape,
				     const struct flight *flight)
{
	size_t mark = shape->stage_of_mark.count - 1;

	while (mark && !flight->stamps_ns[mark])
		mark--;
	return flight->stamps_ns[mark];
}

/* The time up to a mark is its part's if the mark before has a stamp, or either is a wait's. */
static inline bool ends_whole_span(const struct manifest_pipeline *shape, const uint64_t *stamps_ns,
				   size_t mark)
{
	return stamps_ns[mark] && (stamps_ns[mark - 1] || shape->summed_marks >> (mark - 1) & 3);
}

/* The last mark before that one which has a stamp. */
static inline size_t stamped_before(const uint64_t *stamps_ns, size_t mark)
{
	do
		mark--;
	while (mark && !stamps_ns[mark]);
	return mark;
}

/* Whether its remote time may hold a wait for this end to poll. */
static inline bool flight_hides_its_poll(const struct manifest_pipeline *shape,
					 const struct flight *flight)
{
	for (size_t mark = 0; shape->poll_marks >> mark; mark++)
		if (shape->poll_marks >> mark & 1 && flight->stamps_ns[mark])
			return false;
	return shape->polls;
}

/*
 * Returns the total, and fills a time for each of the pipeline's rows (its stages, and then its
 * parts; at most NTAP_MAX_ROWS), or REPORT_NO_SAMPLE. runtime/bpf/stages.h does the same in BPF.
 */
uint64_t flight_measure(const struct manifest_pipeline *shape, const uint64_t *stamps_ns,
			uint64_t *rows_ns);

/* The second copies the text. */
struct report_field flight_field(const struct manifest_field *field, union flight_value value);
struct report_field *flight_field_report(struct arena *arena, const struct manifest_field *field,
					 union flight_value value);

/* `unix_offset_ns` is what turns its stamps into wall time. */
struct report_flight *flight_report(struct arena *arena, const struct manifest_pipeline *shape,
				    const struct flight *flight, int64_t unix_offset_ns);

/* A profile with the pipeline's words, stages and parts, and nothing counted. */
struct report_profile *empty_profile_of(struct arena *arena, const struct manifest_pipeline *shape);
