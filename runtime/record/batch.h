/* A block's worth of one pipeline's flights, held as columns: on their way out, or back in. */
#pragma once

#include "runtime/base/hash_table.h"
#include "runtime/record/column.h"
#include "runtime/record/reader.h"

/* A stamp is below this, so that sums and differences of stamps cannot overflow. */
#define STAMP_LIMIT_NS (1ULL << 62)

enum {
	MAX_BATCH_TEXT = 1 << 17 /* the bytes of one field's different texts */
};

/* The column of a text field holds indexes into one of these. */
struct dictionary {
	struct text texts; /* each with its NUL */
	size_t count;
	uint32_t starts[MAX_BATCH];
};

struct batch {
	uint32_t pipeline;
	size_t count;
	uint64_t first_start_ns, last_end_ns;

	uint64_t *flags, *profiles;
	uint64_t *passed; /* a bit for each mark that has a stamp */
	uint64_t *ends_ns;

	/* By flight: if it passed the mark, the time since the one that it passed before. */
	uint64_t *spans_ns[NTAP_MAX_MARKS];
	size_t span_counts[NTAP_MAX_MARKS]; /* for reading, when they come with no gaps */

	uint64_t *fields[NTAP_MAX_FIELDS];
	struct dictionary *dictionaries[NTAP_MAX_FIELDS];

	/* For writing: the index of each text. The arena lasts for one block. */
	TABLE(uint32_t) indexes[NTAP_MAX_FIELDS];
	struct arena *arena;
	bool has_full_dictionary;
};

/* It has room for any of the manifest's pipelines. */
struct batch *batch_new(const struct manifest *manifest);
void batch_free(struct batch *batch);
struct dictionary *batch_dictionary(struct batch *batch, size_t field);

/* batch_writing.c */

/* Refuses a flight whose stamps break the rules of flight.h. */
bool batch_add(struct batch *batch, const struct manifest_pipeline *shape,
	       const struct flight *flight);
bool batch_is_full(const struct batch *batch);

/* Leaves the batch empty. */
void put_batch(struct column_coder *coder, struct text *out, struct batch *batch,
	       const struct manifest_pipeline *shape);

/* batch_reading.c */

/*
 * Leaves the batch empty if none of the block is selected, or if it makes no sense. Otherwise
 * spans_ns holds not spans but each flight's stamps, at its own index.
 */
void take_batch(struct column_coder *coder, struct cursor *in, struct batch *batch,
		const struct manifest *manifest, const struct selection *selection);

/* Sets only the marks that the pipeline has, and the fields that are selected. */
void batch_get(const struct batch *batch, const struct manifest_pipeline *shape, uint64_t fields,
	       size_t index, struct flight *flight);
