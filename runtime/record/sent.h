/* A flight as the probes sent it, with its fields not yet read. See bpf/flight_stream.h. */
#pragma once

#include "runtime/report/flight.h"

struct sent_flight {
	const struct ntap_lane *head;
	const struct manifest_pipeline *shape;
	size_t lane;	  /* a small number */
	const u64 *words; /* all of the lane's. The stamps come first */
	size_t all_words;
	size_t fresh_words; /* the rest are as in the lane's flight before */
};

/* Fills in the stamps and the fields. Its texts may stay in the words. */
typedef void lane_reader(const struct manifest_pipeline *shape, u64 *words, struct flight *flight);

/* As flight_end_ns(). */
static inline uint64_t sent_end_ns(const struct sent_flight *sent)
{
	size_t mark = sent->shape->stage_of_mark.count - 1;

	while (mark && !sent->words[mark])
		mark--;
	return sent->words[mark];
}
