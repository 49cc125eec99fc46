/*
 * Finds what delayed one flight. Its time is cut into stays, and each of its pipeline's causes
 * in turn takes the stays that an episode of its own covers. What is left is unexplained.
 */
#pragma once

#include "runtime/report/episodes.h"
#include "runtime/report/flight.h"

enum {
	MAX_DELAYS = 16,
	MAX_STAYS = 256, /* any more are left unexplained */
};

/* Some of the time that a flight spent between two marks. */
struct stay {
	uint64_t from_ns, to_ns;
	uint32_t mark; /* that ends the span in which it lies */
};

/* A flight at one end, and the time of it that nothing has explained yet. */
struct suspect {
	const struct manifest_pipeline *shape;
	const struct flight *flight;
	uint64_t start_ns, end_ns;
	const char *stages[NTAP_MAX_MARKS]; /* the name to give each mark's */
	size_t count;
	struct stay stays[MAX_STAYS];
};

/* A zeroed one is ready. It serves one flight after another. */
struct inquest {
	size_t count;
	struct charge {
		struct report_delay delay;
		uint64_t longest_ns; /* of its stays; that one gives the stage and the evidence
				      */
	} charges[MAX_DELAYS];
	struct report_delay *order[MAX_DELAYS];
};

void suspect_begin(struct suspect *suspect, const struct manifest_pipeline *shape,
		   const struct flight *flight);

/* Takes that time out of the spans that end at those marks. */
void suspect_excuse(struct suspect *suspect, uint32_t marks, uint64_t from_ns, uint64_t to_ns);

uint64_t suspect_unexplained_ns(const struct suspect *suspect);

/* Episodes, and what they may explain. */
struct testimony {
	const struct episodes *episodes;
	int64_t offset_ns; /* from the suspect's clock to theirs */

	/* Of another machine. They explain only remote time, and only by fields of the identity. */
	bool is_foreign;
};

void inquest_hear(struct inquest *inquest, struct suspect *suspect, struct testimony testimony);

/* Takes over a delay that another inquest has found. */
void inquest_add(struct inquest *inquest, const struct report_delay *delay);

/* The delays that are worth telling. They last until the next hearing, which begins anew. */
delay_list inquest_close(struct inquest *inquest, uint64_t total_ns, bool is_failed);

/* All of the above, for a flight and the episodes of its own machine. */
delay_list inquest_hold(struct inquest *inquest, const struct manifest_pipeline *shape,
			const struct flight *flight, const struct episodes *episodes);

/* It shares the words of causes and stages with the original. */
delay_list delays_copy(struct arena *arena, delay_list delays);

/* Whether a flight that failed did so because of it. */
static inline bool is_fatal(const struct report_delay *delay, uint64_t total_ns)
{
	return delay->lost_ns >= total_ns / 2;
}
