/* Rows of cells, as CSV under a header or as JSON lines. It is made for millions of them. */
#pragma once

#include "runtime/views/print/print.h"

struct table;

/* A name that an earlier column has, in any case, gets a `_` after it. */
struct table *table_new(struct arena *arena, FILE *out, enum report_format format,
			name_list columns);

/* Each fills the next cell. NTAP_UNKNOWN, an empty text and NULL are unknown. */
void table_number(struct table *table, int64_t number);
void table_text(struct table *table, const char *text);
void table_literal(struct table *table, const char *literal);

/* A list of objects in JSON, and CAUSE=NS for each in CSV. */
void table_delays(struct table *table, delay_list delays);

static inline void table_flag(struct table *table, bool flag)
{
	table_literal(table, flag ? "true" : "false");
}

/* Returns false once the output has failed. */
bool table_end_row(struct table *table);
