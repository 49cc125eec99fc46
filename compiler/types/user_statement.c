/*
 * Chooses where a line of the source is probed: at the start of its first statement. When gcc
 * optimises, it marks the start of the copies that it makes of a statement, so all are probed.
 * Other line tables cannot tell a copy from a later piece of the same line.
 */
#include "compiler/types/user_debug.h"

#include <stdlib.h>

struct start {
	struct user_row row;
	size_t order;
};

typedef LIST(struct start) start_list;

static int compare_starts(const void *left, const void *right)
{
	const struct start *a = left, *b = right;

	if (a->row.line != b->row.line)
		return a->row.line < b->row.line ? -1 : 1;
	return (a->order > b->order) - (a->order < b->order);
}

/* In order of line. All the statements of a macro have one position, and count as one. */
static start_list find_starts(struct arena *arena, user_row_list rows)
{
	start_list starts = { 0 };
	struct user_row last = { 0 };

	EACH (row, rows) {
		if (!row.is_statement)
			continue;
		if (row.line != last.line || row.column != last.column)
			PUSH(arena, starts, ((struct start){ row, row_index }));
		last = row;
	}
	if (starts.count)
		qsort(starts.items, starts.count, sizeof(*starts.items), compare_starts);
	return starts;
}

struct function {
	struct user_file *file;
	struct user_instance *instance;
	const char *name;
	user_row_list rows;
	user_site_list *sites;
};

static void add_statement(const struct function *function, struct user_row row)
{
	struct user_debug *debug = function->file->debug;
	struct user_scope *scope = user_new_scope(debug, function->instance);

	/* The line that opens an unoptimised function is probed like it, after the prologue. */
	if (row.address != function->instance->entry)
		scope->probe = row.address;
	scope->view = row.view;
	scope->line = row.line;
	scope->rows = function->rows;

	struct user_site *site = user_new_site(function->file, function->name, scope->probe, scope);

	if (!site)
		return;
	site->line = row.line;
	site->doubt = scope->is_optimised ? DOUBT_OPTIMISED : DOUBT_NONE;
	PUSH(debug->arena, *function->sites, site);
}

static void add_line(const struct function *function, start_list line)
{
	Dwarf_Die *die = &user_outermost(function->instance)->die;
	struct user_row first = line.items[0].row;

	if (!user_is_optimised(die) || !die_producer(die).is_gcc) {
		add_statement(function, first);
		return;
	}
	EACH (start, line)
		if (start.row.column < first.column)
			first = start.row;
	EACH (start, line)
		if (start.row.column == first.column)
			add_statement(function, start.row);
}

void user_add_statements(struct user_file *file, struct user_instance *instance, const char *name,
			 const struct user_pattern *pattern, user_site_list *sites)
{
	struct function function = { file, instance, name, user_rows(file->debug, instance),
				     sites };
	start_list starts = find_starts(file->debug->arena, function.rows);
	int declared = die_line(&instance->die), previous = declared - 1;

	for (size_t first = 0, end = 0; first < starts.count; first = end) {
		int line = starts.items[first].row.line;

		while (end < starts.count && starts.items[end].row.line == line)
			end++;
		if (user_pattern_meets(pattern, declared, pattern->is_nearest ? previous + 1 : line,
				       line))
			add_line(&function, (start_list){ starts.items + first, end - first });
		previous = line;
	}
}
