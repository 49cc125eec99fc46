#include "runtime/views/print/table.h"

#include <ctype.h>
#include <strings.h>

#include "runtime/base/escape.h"
#include "runtime/base/json.h"
#include "runtime/base/text.h"
#include "runtime/bpf/abi.h"
#include "runtime/views/print/forms.h"

struct table {
	FILE *out;
	struct json *json; /* NULL for CSV */
	name_list names;
	size_t column;
};

static bool is_taken(name_list names, const char *name)
{
	EACH (taken, names)
		if (strcasecmp(taken, name) == 0)
			return true;
	return false;
}

struct table *table_new(struct arena *arena, FILE *out, enum report_format format,
			name_list columns)
{
	struct table *table = NEW(arena, struct table, .out = out);

	EACH (name, columns) {
		while (is_taken(table->names, name))
			name = arena_printf(arena, "%s_", name);
		PUSH(arena, table->names, name);
	}
	if (format == REPORT_JSON) {
		table->json = NEW(arena, struct json, .out = out);
		return table;
	}
	EACH (name, table->names)
		table_text(table, name);
	table_end_row(table);
	return table;
}

static const char *next_key(struct table *table)
{
	if (!table->column)
		json_open(table->json, NULL, '{');
	return table->names.items[table->column++];
}

void table_literal(struct table *table, const char *literal)
{
	if (table->json) {
		json_put_literal(table->json, next_key(table), literal);
		return;
	}
	if (table->column++)
		putc_unlocked(',', table->out);
	while (literal && *literal)
		putc_unlocked(*literal++, table->out);
}

void table_number(struct table *table, int64_t number)
{
	table_literal(table, number == NTAP_UNKNOWN ? NULL : SIGNED_DIGITS(number));
}

/* Whether it can be a cell of CSV as it is. */
static bool is_plain(const char *text)
{
	if (!isalnum((unsigned char)*text))
		return false;
	while (*text >= ' ' && *text <= '~' && *text != '"' && *text != ',' && *text != ';')
		text++;
	return !*text;
}

void table_text(struct table *table, const char *text)
{
	if (!text || !*text) {
		table_literal(table, NULL);
	} else if (table->json) {
		json_put_text(table->json, next_key(table), text);
	} else if (is_plain(text)) {
		table_literal(table, text);
	} else {
		struct arena *arena = arena_new();

		table_literal(table, escape_csv(arena, text));
		arena_free(arena);
	}
}

void table_delays(struct table *table, delay_list delays)
{
	struct text pairs = { 0 };

	if (table->json) {
		json_put_delays(table->json, next_key(table), delays);
		return;
	}
	EACH (delay, delays)
		text_printf(&pairs, "%s%s=%s", delay_index ? " " : "", delay->cause,
			    DIGITS(delay->lost_ns));
	table_text(table, pairs.bytes);
	text_free(&pairs);
}

bool table_end_row(struct table *table)
{
	if (table->json)
		json_close(table->json, '}');
	else
		putc_unlocked('\n', table->out);
	table->column = 0;
	return !ferror_unlocked(table->out);
}
