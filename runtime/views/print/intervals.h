/* A recording over time, as text: a row for each interval, and under it what was wrong then. */
#pragma once

#include "runtime/views/print/print.h"

struct interval_table;

/* `began_unix_ns` is when the recording did. */
struct interval_table *interval_table_new(struct arena *arena, FILE *out, struct report_style style,
					  uint64_t began_unix_ns, uint64_t interval_ns);

/* The arena is for scratch. */
void interval_table_add(struct interval_table *table, struct arena *arena,
			const struct report *report);
