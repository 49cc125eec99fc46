/* What the head of a cell says of its values, worked out alike in BPF and in the runtime. */
#pragma once

#include "runtime/bpf/cells.h"
#include "runtime/bpf/wide.h"

typedef __UINT64_TYPE__ cell_word; /* the runtime's uint64_t, which need not be u64 */

NTAP_INLINE struct wide sum_of(const cell_word *cell)
{
	return wide_add((struct wide){ 0, cell[NTAP_CELL_SUM_WRAPS] },
			wide_signed((s64)cell[NTAP_CELL_SUM]));
}

NTAP_INLINE struct wide squares_of(const cell_word *cell)
{
	return (struct wide){ cell[NTAP_CELL_SQUARES], cell[NTAP_CELL_SQUARES_HIGH] };
}

/* Rounded toward 0. */
NTAP_INLINE s64 mean_of(const cell_word *cell)
{
	struct wide sum = sum_of(cell);
	u64 count = cell[NTAP_CELL_COUNT];

	if ((s64)sum.high < 0)
		return (s64)-wide_divide(wide_subtract(wide_unsigned(0), sum), count).low;
	return (s64)wide_divide(sum, count).low;
}

NTAP_INLINE s64 min_of(const cell_word *cell)
{
	return (s64)ntap_rank(~cell[NTAP_CELL_INVERTED_MIN]);
}

NTAP_INLINE s64 max_of(const cell_word *cell)
{
	return (s64)ntap_rank(cell[NTAP_CELL_MAX]);
}

/*
 * The sample variance, rounded down, or -1 if it is too large. The squares may have wrapped, but
 * those of the distances from the mean come out of them exactly, as long as they themselves fit.
 */
NTAP_INLINE s64 variance_of(const cell_word *cell)
{
	u64 count = cell[NTAP_CELL_COUNT], range = (u64)max_of(cell) - min_of(cell);
	struct wide sum = sum_of(cell), mean = wide_signed(mean_of(cell));
	struct wide rest = wide_subtract(sum, wide_multiply(wide_unsigned(count), mean));
	struct wide spread =
		wide_subtract(squares_of(cell), wide_multiply(mean, wide_add(sum, rest)));
	struct wide excess = wide_divide_up(wide_multiply(rest, rest), count);
	struct wide variance = count > 1 ? wide_divide(wide_subtract(spread, excess), count - 1)
					 : wide_unsigned(0);
	struct wide widest = wide_product(range, range);
	struct wide bound_over_64_bits =
		wide_add(wide_product(widest.high, count),
			 wide_unsigned(wide_product(widest.low, count).high));

	if (bound_over_64_bits.high || variance.high || variance.low >> 63)
		return -1;
	return (s64)variance.low;
}
