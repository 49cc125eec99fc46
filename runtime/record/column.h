/* A column of numbers, one from each flight of a block, in whichever form is smallest. */
#pragma once

#include "runtime/record/packing.h"

enum {
	MAX_BATCH = 16384, /* flights in a block */
	COLUMN_SLOTS = 2 * MAX_BATCH,
};

/* Room to work in. A zeroed one is ready. */
struct column_coder {
	struct packer packer;
	unsigned char plane[MAX_BATCH];
	uint64_t steps[MAX_BATCH], entries[MAX_BATCH], indexes[MAX_BATCH];
	uint16_t slots[COLUMN_SLOTS]; /* a hash table of entries, each counted from 1 */
};

void put_column(struct column_coder *coder, struct text *out, const uint64_t *values, size_t count);
void take_column(struct column_coder *coder, struct cursor *in, uint64_t *values, size_t count);
