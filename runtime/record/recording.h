/*
 * What a recording (a .ntr file) says of itself. Besides this it holds flights, and the exact
 * totals of all flights, in increments. docs/recordings.md has the format.
 */
#pragma once

#include "runtime/report/flight.h"

enum {
	RECORDING_FORMAT = 1,
	SAMPLING_HASH = 2, /* two recordings have picked the same flights only if theirs agree */
};

/* For a writer, zero is a fair value of all but the manifest. A reader leaves no text NULL. */
struct recording {
	/* Only its script, pipelines, profiles and keeps_fields are kept. */
	const struct manifest *manifest;
	int64_t idle_pipelines;	      /* a bit for each that this machine could not run */
	int64_t presampled_pipelines; /* and for each whose totals are of the sample alone */

	const char *machine, *arch, *kernel, *boot_id;
	const char *version, *commit; /* ntap's */
	name_list command_line;
	name_list hooks;	 /* those in use, as "fentry nvme_tcp:nvme_tcp_queue_rq" */
	name_list missing_hooks; /* optional ones, and what the figures lack without them */

	int64_t start_ns;	/* when it began, by the clock of the stamps */
	int64_t unix_offset_ns; /* added to a stamp, it gives wall time */
	int64_t sample;		/* 1 flight in this many is FLIGHT_SAMPLED; read as 1 or more */
	int64_t sampling_hash;
	int64_t slower_than_ns; /* 0 for none */
	const char *incident;	/* what set the flight recorder off; empty for another recording */
};

static inline bool recording_has_pipeline(const struct recording *recording, size_t pipeline)
{
	return !(recording->idle_pipelines >> pipeline & 1);
}

/* What the kernel counted in one stretch of time: every flight, whether in the file or not. */
struct recorded_totals {
	/*
	 * It has a profile for each of the manifest's whose pipeline ran, in their order. Its
	 * losses, like the two counts below, are since the recording began.
	 */
	struct report *report;
	uint64_t written[NTAP_MAX_PIPELINES]; /* flights; the writer counts these itself */
	uint64_t lost[NTAP_MAX_PIPELINES]; /* flights that were picked, but are not in the file */
};
