/*
 * @variance in a kernel probe. A value that is in the sum but not yet in the squares would make
 * nonsense of it, so such a cell counts its writers, and is copied at a moment when it has none.
 */
#pragma once

#include "runtime/bpf/moments.h"
#include "runtime/bpf/statistics.h"

struct ntap_cell_head {
	cell_word words[NTAP_CELL_HEAD_WORDS];
};

/*
 * A writer that overlaps the copying is either still counted, or has raised the count since. The
 * exchanges change nothing, but keep the reads in order.
 */
NTAP_SHARED int ntap_copy_head(struct ntap_cell_head *copy, struct ntap_cell_head *cell,
			       u64 *writers)
{
	if (!copy || !cell || !writers)
		return false;
#pragma nounroll
	for (int i = 0; i < NTAP_EXTREME_TRIES; i++) {
		u64 count = __sync_val_compare_and_swap(&cell->words[NTAP_CELL_COUNT], 0, 0);

		for (int word = 0; word < NTAP_CELL_HEAD_WORDS; word++)
			copy->words[word] = NTAP_ONCE(cell->words[word]);
		if (!__sync_val_compare_and_swap(writers, 0, 0) &&
		    NTAP_ONCE(cell->words[NTAP_CELL_COUNT]) == count)
			return true;
	}
	return false;
}

/* The result takes the place of the first word. */
NTAP_SHARED int ntap_work_out_variance(struct ntap_cell_head *copy)
{
	if (copy)
		copy->words[0] = variance_of(copy->words);
	return 0;
}
