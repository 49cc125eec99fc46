/* The fields of a few flights. What all share is the best clue, and said once it keeps lines short.
 */
#include "runtime/base/text.h"
#include "runtime/report/text_parts.h"
#include "runtime/report/units.h"

static bool has_field(struct arena *arena, const report_field_list *fields, const char *shown)
{
	EACH (field, *fields)
		if (same(units_field(arena, field), shown))
			return true;
	return false;
}

static bool is_shared(struct arena *arena, field_lists flights, const char *shown)
{
	EACH (fields, flights)
		if (!has_field(arena, fields, shown))
			return false;
	return flights.count > 1;
}

name_list fields_of_its_own(struct arena *arena, field_lists flights, size_t flight)
{
	name_list own = { 0 };

	EACH (field, *flights.items[flight]) {
		const char *shown = units_field(arena, field);

		if (!is_shared(arena, flights, shown))
			PUSH(arena, own, shown);
	}
	return own;
}

void print_shared_fields(struct page *page, field_lists flights, report_field_list said)
{
	name_list shared = { 0 };

	if (!flights.count)
		return;
	EACH (field, *flights.items[0]) {
		const char *shown = units_field(page->arena, field);

		if (is_shared(page->arena, flights, shown) && !has_field(page->arena, &said, shown))
			PUSH(page->arena, shared, shown);
	}
	if (!shared.count)
		return;
	page_begin_line(page, PAGE_INDENT, 2 * PAGE_INDENT);
	page_phrase(page, TONE_PLAIN, "All %zu have", flights.count);
	EACH (field, shared)
		page_phrase(page, TONE_PLAIN, "%s", field);
	page_end_line(page);
}
