/* Who waited behind whom, in JSON. */
#include "runtime/report/neighbours.h"
#include "runtime/report/units.h"
#include "runtime/views/print/forms.h"

enum {
	AHEAD_PLACES = 4
};

static void put_fields(struct json *json, report_field_list fields)
{
	JSON_OBJECT (json, "fields")
		EACH (field, fields)
			json_put_field(json, field->name, field);
}

static void put_neighbour(struct json *json, struct arena *arena,
			  const struct report_neighbour *neighbour)
{
	JSON_OBJECT (json, NULL) {
		json_put_text(json, "name", neighbour->host->name);
		json_put_unsigned(json, "count", neighbour->count);
		json_put_literal(json, "ahead",
				 units_decimal(arena, neighbour->ahead, AHEAD_PLACES));
		json_put_unsigned(json, "behind_ns", neighbour->behind_ns);
		json_put_unsigned(json, "lost_ns", neighbour->lost_ns);
	}
}

static void put_slowed(struct json *json, const struct report_host *host)
{
	if (host->harm != HARM_SLOWED) {
		json_put_literal(json, "slowed", NULL);
		return;
	}
	JSON_OBJECT (json, "slowed") {
		json_put_text(json, "by", chief_neighbour(host)->host->name);
		json_put_unsigned(json, "count", host->slowed);
		json_put_unsigned(json, "typical_ns", host->slowed_ns);
		json_put_unsigned(json, "quiet_ns", host->quiet_ns);
	}
}

static void put_host(struct json *json, struct arena *arena, const struct report_host *host)
{
	JSON_OBJECT (json, NULL) {
		json_put_text(json, "name", host->name);
		json_put_text(json, "recording", host->path);
		put_fields(json, host->fields);
		json_put_unsigned(json, "count", host->count);
		json_put_unsigned(json, "time_ns", host->stay_ns);
		json_put_text(json, "harm", harm_name(host->harm));
		put_slowed(json, host);
		JSON_ARRAY (json, "behind")
			EACH (neighbour, host->neighbours)
				put_neighbour(json, arena, neighbour);
	}
}

static void put_resource(struct json *json, struct arena *arena,
			 const struct report_resource *resource)
{
	JSON_OBJECT (json, NULL) {
		json_put_text(json, "machine", resource->machine);
		put_fields(json, resource->fields);
		json_put_unsigned(json, "sample", resource->sample);
		json_put_flag(json, "partial", resource->is_partial);
		JSON_ARRAY (json, "hosts")
			EACH (host, resource->hosts)
				put_host(json, arena, host);
	}
}

void json_put_neighbours(struct json *json, struct arena *arena, const struct report *report)
{
	JSON_ARRAY (json, "neighbours")
		EACH (resource, report->resources)
			put_resource(json, arena, resource);
}
