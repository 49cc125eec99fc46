/* The flights of an inner end around the time that the join has reached, in bounded memory. */
#pragma once

#include "runtime/analysis/end.h"
#include "runtime/analysis/stowage.h"

struct window {
	struct end *end;
	struct reader *reader;
	struct span_index index;
	int64_t first_ns, last_ns; /* the starts of all flights read so far lie between these */
	int64_t forgotten_ns;	   /* flights with no partner that started up to then may be gone */
	uint64_t read;

	int64_t covered_ns; /* all that end by then have been read, if they came in any order */
	struct span *spans; /* in the order of the file */
	uint64_t *records;
	size_t count, capacity;
	struct stowage stowage;

	/* Is told of each flight that it drops without a partner. */
	void (*on_single)(void *context, const struct span *span, uint32_t flags);
	void *context;
};

/* What is kept of an inner end's flights. */
struct stowage partner_stowage(const struct end *end);

bool window_open(struct window *window, struct end *end, size_t bytes, struct error *error);

/* Reads on, until it has the flights up to that time. Spans found earlier are then stale. */
void window_reach(struct window *window, int64_t ns);

/* It may lack its identity, which its partner has too. Texts last until the window moves. */
void window_flight(const struct window *window, const struct span *span, struct flight *flight);

/* Reads and drops all that is left. */
void window_drain(struct window *window);
void window_close(struct window *window);
