/* The rows of the line table that belong to one copy of a function. */
#include "compiler/types/user_debug.h"

#include <limits.h>

#include "runtime/base/text.h"

struct reading {
	struct arena *arena;
	struct user_instance *instance;
	struct user_table table;
	const char *file_name;
	int first_line, line_limit;
	user_row_list rows;
};

bool user_open_table(Dwarf_Die *die, struct user_table *table)
{
	Dwarf_Die unit;

	return dwarf_diecu(die, &unit, NULL, NULL) &&
	       dwarf_getsrclines(&unit, &table->lines, &table->count) == 0;
}

/* Past the table's end it is higher than any other. */
uint64_t user_row_address(struct user_table table, size_t index)
{
	Dwarf_Addr address = UINT64_MAX;

	if (index < table.count)
		dwarf_lineaddr(dwarf_onesrcline(table.lines, index), &address);
	return address;
}

size_t user_first_row_from(struct user_table table, uint64_t address)
{
	size_t low = 0, high = table.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (user_row_address(table, middle) < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Units spell the folders of one file in different ways. */
static bool is_in_file(const struct reading *reading, const char *path)
{
	return path && same(basename(path), reading->file_name);
}

/*
 * DWARF does not say where a function's source ends. Only the functions that share its code could
 * be mistaken for it, so the next of them in the file is limit enough. A lambda lies within it.
 */
static void find_line_limit(struct reading *reading, struct user_instance *other)
{
	int line = die_line(&other->die);

	if (line > reading->first_line && line < reading->line_limit &&
	    !same(die_name(&other->die) ?: "", "operator()") &&
	    is_in_file(reading, die_source(reading->arena, &other->die)))
		reading->line_limit = line;
	EACH (inner, other->inlined)
		find_line_limit(reading, inner);
}

static bool has_begun(struct user_instance *instance, const struct user_row *row)
{
	return row->address != instance->entry ||
	       row->view >= die_number(&instance->die, DW_AT_GNU_entry_view, 0);
}

/* A function may be inlined in itself, and then the two have the same lines. */
static bool is_of_inner_copy(const struct reading *reading, struct user_instance *outer,
			     const struct user_row *row)
{
	EACH (inner, outer->inlined) {
		if (row->address != inner->entry && dwarf_haspc(&inner->die, row->address) != 1)
			continue;

		int line = die_line(&inner->die);

		if (line >= reading->first_line && line <= row->line && has_begun(inner, row) &&
		    is_in_file(reading, die_source(reading->arena, &inner->die)))
			return true;
		if (is_of_inner_copy(reading, inner, row))
			return true;
	}
	return false;
}

static bool is_own(const struct reading *reading, Dwarf_Line *line, const struct user_row *row)
{
	return row->line >= reading->first_line && row->line < reading->line_limit &&
	       is_in_file(reading, dwarf_linesrc(line, NULL, NULL)) &&
	       has_begun(reading->instance, row) &&
	       !is_of_inner_copy(reading, reading->instance, row);
}

/* With `takes_end`, it adds the statements that follow the last instruction, having none left. */
static void add_range(struct reading *reading, uint64_t start, uint64_t end, bool takes_end)
{
	struct user_table table = reading->table;
	uint64_t view = 0;

	for (size_t i = user_first_row_from(table, start); i < table.count; i++) {
		Dwarf_Line *line = dwarf_onesrcline(table.lines, i);
		struct user_row row = { user_row_address(table, i), .view = view };
		bool ends_sequence = false;

		dwarf_lineendsequence(line, &ends_sequence);
		if (ends_sequence)
			continue;
		dwarf_lineno(line, &row.line);
		dwarf_linecol(line, &row.column);
		dwarf_linebeginstatement(line, &row.is_statement);
		row.has_code = user_row_address(table, i + 1) != row.address;
		view = row.has_code ? 0 : view + 1;
		if (row.address > end || (row.address == end && (!takes_end || row.has_code)))
			return;
		if (is_own(reading, line, &row))
			PUSH(reading->arena, reading->rows, row);
		else if (row.address == end && row.is_statement &&
			 has_begun(reading->instance, &row))
			return;
	}
}

user_row_list user_rows(struct user_debug *debug, struct user_instance *instance)
{
	const char *source = die_source(debug->arena, &instance->die);
	struct user_instance *function = user_outermost(instance);
	struct reading reading = { debug->arena, instance, .first_line = die_line(&instance->die),
				   .line_limit = INT_MAX };
	Dwarf_Addr base, start, end;
	bool has_entry = false;

	if (!source || !user_open_table(&instance->die, &reading.table))
		return reading.rows;
	reading.file_name = basename(source);
	find_line_limit(&reading, function);
	for (ptrdiff_t at = 0; (at = dwarf_ranges(&instance->die, at, &base, &start, &end)) > 0;) {
		add_range(&reading, start, end,
			  instance->caller && dwarf_haspc(&function->die, end) == 1);
		has_entry |= instance->entry >= start && instance->entry <= end;
	}
	if (!has_entry && dwarf_haspc(&function->die, instance->entry) == 1)
		add_range(&reading, instance->entry, instance->entry, true);
	return reading.rows;
}
