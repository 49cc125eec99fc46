#include "runtime/report/onward.h"

#include "runtime/base/names.h"
#include "runtime/base/text.h"
#include "runtime/report/units.h"

const char *onward_summary(struct arena *arena, const struct report_profile *profile)
{
	const struct report_onward *onward = profile->join->onward;
	struct text text = { 0 };

	text_printf(&text, "Followed %s on through %s",
		    units_things(arena, onward->followed, profile->flights_word), onward->pipeline);
	if (onward->unfollowed)
		text_printf(&text, ", and %s not", units_count(arena, onward->unfollowed));
	if (onward->join)
		text_printf(&text, "; %s of them matched at %s",
			    units_count(arena, onward->join->matched), onward->join->pipeline);
	text_printf(&text, ".");
	return text_finish(&text, arena);
}

const char *onward_server_words(struct arena *arena, const struct report_server *server)
{
	name_list fields = { 0 };

	EACH (field, server->fields)
		PUSH(arena, fields, units_field(arena, field));

	const char *name = fields.count ? join_names(arena, fields, " ", " ") : "other servers";

	if (!server->raced)
		return arena_printf(arena, "went to %s", name);

	const char *lag = units_time(arena, server->lag_ns / server->raced);

	if (server->raced == server->count)
		return arena_printf(arena,
				    "waited for %s, which was the last of several by %s on average",
				    name, lag);
	return arena_printf(
		arena,
		"waited for %s, which for %s of them was the last of several, by %s on average",
		name, units_count(arena, server->raced), lag);
}
