#include "runtime/report/fields.h"

#include "runtime/base/text.h"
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

name_list fields_in_common(struct arena *arena, field_lists flights, report_field_list said)
{
	name_list shared = { 0 };

	if (!flights.count)
		return shared;
	EACH (field, *flights.items[0]) {
		const char *shown = units_field(arena, field);

		if (is_shared(arena, flights, shown) && !has_field(arena, &said, shown))
			PUSH(arena, shared, shown);
	}
	return shared;
}
