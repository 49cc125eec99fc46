/* The report as one line of JSON. Written here because Jansson's integers end at 2^63 - 1. */
#include <inttypes.h>

#include "runtime/base/text.h"
#include "runtime/report/escape.h"
#include "runtime/report/figures.h"
#include "runtime/report/forms.h"

enum {
	JSON_FORMAT = 1
};

struct writer {
	FILE *out;
	struct arena *arena;
	bool needs_comma;
};

/* Here and below, `key` is NULL for an element of an array. */
static void put(struct writer *json, const char *key, const char *literal)
{
	if (json->needs_comma)
		fputc(',', json->out);
	if (key)
		fprintf(json->out, "%s:", escape_json(json->arena, key));
	fputs(literal ? literal : "null", json->out);
	json->needs_comma = true;
}

static void begin(struct writer *json, const char *key, const char *bracket)
{
	put(json, key, bracket);
	json->needs_comma = false;
}

static void end(struct writer *json, const char *bracket)
{
	fputs(bracket, json->out);
	json->needs_comma = true;
}

static void put_integer(struct writer *json, const char *key, uint64_t value)
{
	put(json, key, "");
	fprintf(json->out, "%" PRIu64, value);
}

static void put_string(struct writer *json, const char *key, const char *text)
{
	put(json, key, text ? escape_json(json->arena, text) : NULL);
}

static void put_figures(struct writer *json, figure_list figures)
{
	EACH (figure, figures)
		put(json, figure->name, figure->value);
}

static void put_fields(struct writer *json, const char *key, report_field_list fields)
{
	begin(json, key, "{");
	EACH (field, fields) {
		if (!field->is_known)
			put(json, field->name, NULL);
		else if (field->text)
			put_string(json, field->name, field->text);
		else
			put(json, field->name,
			    arena_printf(json->arena, "%" PRId64, field->number));
	}
	end(json, "}");
}

static void put_times(struct writer *json, const struct histogram *times)
{
	put_figures(json, figures_of_times(json->arena, times));
	begin(json, "buckets", "[");
	for (unsigned int bucket = 0; bucket < NTAP_BUCKETS; bucket++) {
		if (!times->buckets[bucket])
			continue;
		begin(json, NULL, "[");
		put_integer(json, NULL, ntap_bucket_floor(bucket));
		put_integer(json, NULL, times->buckets[bucket]);
		end(json, "]");
	}
	end(json, "]");
}

static void put_group(struct writer *json, const struct report_profile *profile,
		      const struct report_group *group)
{
	figure_list figures = figures_of_group(json->arena, profile, group);

	begin(json, NULL, "{");
	put_fields(json, "by", group->by);
	EACH (figure, figures)
		if (profile->has_bytes || !same(figure->name, "bytes"))
			put(json, figure->name, figure->value);
	begin(json, "total", "{");
	put_times(json, &group->total);
	end(json, "}");
	begin(json, "stages", "[");
	EACH (stage, profile->stages) {
		begin(json, NULL, "{");
		put_string(json, "name", stage->name);
		put(json, "remote", stage->is_remote ? "true" : "false");
		put_times(json, &group->stages[stage_index]);
		end(json, "}");
	}
	end(json, "]");
	end(json, "}");
}

static void put_waiting(struct writer *json, const struct report_stage *stage)
{
	begin(json, NULL, "{");
	put_string(json, "stage", stage->name);
	put_integer(json, "count", stage->waiting);
	put_integer(json, "oldest_ns", stage->oldest_ns);
	end(json, "}");
}

static void put_stuck(struct writer *json, const struct report_stuck *stuck)
{
	begin(json, NULL, "{");
	put_fields(json, "fields", stuck->fields);
	put_integer(json, "age_ns", stuck->age_ns);
	put_string(json, "stage", stuck->stage);
	put_integer(json, "in_stage_ns", stuck->in_stage_ns);
	put_string(json, "last_stage", stuck->last_stage);
	end(json, "}");
}

static void put_profile(struct writer *json, const struct report_profile *profile)
{
	begin(json, NULL, "{");
	put_string(json, "pipeline", profile->pipeline);
	put_figures(json, figures_of_profile(json->arena, profile));
	begin(json, "waiting", "[");
	EACH (stage, profile->stages)
		if (stage->waiting)
			put_waiting(json, stage);
	end(json, "]");
	begin(json, "stuck", "[");
	EACH (stuck, profile->stuck)
		put_stuck(json, stuck);
	end(json, "]");
	begin(json, "groups", "[");
	EACH (group, profile->groups)
		put_group(json, profile, group);
	end(json, "]");
	end(json, "}");
}

static void put_loss(struct writer *json, const struct report_loss *loss)
{
	begin(json, NULL, "{");
	put_string(json, "kind", loss->kind);
	put_integer(json, "count", loss->count);
	put_string(json, "message", loss->message);
	end(json, "}");
}

void report_print_json(FILE *out, struct arena *arena, const struct report *report)
{
	struct writer *json = &(struct writer){ .out = out, .arena = arena };
	name_list warnings = report_warnings(arena, report);

	begin(json, NULL, "{");
	put_integer(json, "format", JSON_FORMAT);
	put_figures(json, figures_of_report(arena, report));
	begin(json, "profiles", "[");
	EACH (profile, report->profiles)
		put_profile(json, profile);
	end(json, "]");
	begin(json, "losses", "[");
	EACH (loss, report->losses)
		put_loss(json, loss);
	end(json, "]");
	begin(json, "warnings", "[");
	EACH (warning, warnings)
		put_string(json, NULL, warning);
	end(json, "]");
	end(json, "}\n");
}
