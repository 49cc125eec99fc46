#include "runtime/views/timeline/slices.h"

#include "runtime/report/fields.h"
#include "runtime/report/units.h"
#include "runtime/views/print/forms.h"

struct side *side_new(struct arena *arena, const struct end *end, const name_list *by)
{
	const struct manifest_pipeline *shape = end->shape;
	struct side *side = NEW(arena, struct side, .rule = track_rule_for(arena, end, by));

	EACH (profile, end->source->recording->manifest->profiles)
		if (profile->pipeline == end->pipeline && !side->title_fields.count)
			side->title_fields = profile->by;
	EACH (stage, shape->stage_of_mark)
		EACH (part, shape->parts)
			if (part->marks >> stage_index & 1)
				side->parts[stage_index] =
					arena_printf(arena, "%s.%s",
						     shape->stages.items[stage]->name, part->name);
	return side;
}

static const struct manifest_pipeline *shape_of(const struct placed_flight *placed)
{
	return placed->side->rule.end->shape;
}

static size_t last_mark(const struct placed_flight *placed)
{
	size_t mark = shape_of(placed)->stage_of_mark.count - 1;

	while (mark && !placed->flight->stamps_ns[mark])
		mark--;
	return mark;
}

static struct stretch between(const struct placed_flight *placed, size_t first, size_t last)
{
	const uint64_t *stamps_ns = placed->flight->stamps_ns;

	return (struct stretch){ stamps_ns[first] + placed->shift_ns,
				 stamps_ns[last] + placed->shift_ns };
}

struct stretch placed_time(const struct placed_flight *placed)
{
	return between(placed, 0, last_mark(placed));
}

/* Viewers colour a slice by its name, so this in a title also sets the flight apart. */
static const char *failure_of(struct arena *arena, const struct placed_flight *placed)
{
	const struct manifest_pipeline *shape = shape_of(placed);

	if (!shape->why_failed.count)
		return "FAILED";

	size_t why = shape->why_failed.items[0];

	return arena_printf(arena, "FAILED: %s",
			    units_field(arena, flight_field_report(arena, shape->fields.items[why],
								   placed->flight->fields[why])));
}

/* A text speaks for itself, as `read` or a function's name does; a number needs its field's name.
 */
static const char *title_of(struct arena *arena, const struct placed_flight *placed)
{
	const struct manifest_pipeline *shape = shape_of(placed);
	name_list words = { 0 };

	EACH (index, placed->side->title_fields) {
		const struct report_field *field = flight_field_report(
			arena, shape->fields.items[index], placed->flight->fields[index]);

		PUSH(arena, words,
		     field->text && field->text[0] ? field->text : units_field(arena, field));
	}
	if (!words.count)
		PUSH(arena, words, shape->name);
	if (placed->flight->flags & FLIGHT_FAILED)
		PUSH(arena, words, failure_of(arena, placed));
	if (placed->delays.count)
		PUSH(arena, words, arena_printf(arena, "(%s)", placed->delays.items[0]->cause));
	return join_names(arena, words, " ", " ");
}

static bool is_shown(const struct manifest_field *field, union flight_value value)
{
	if (field->width)
		return value.text[0];
	return value.number != NTAP_UNKNOWN &&
	       (!field->may_be_key || !is_kernel_address(field->unit, value.number));
}

static void write_names(struct json *json, const struct placed_flight *placed)
{
	size_t named = 0;

	EACH (field, shape_of(placed)->fields) {
		int64_t number = placed->flight->fields[field_index].number;
		const char *name = field->width ? NULL : name_of_value(field, number);

		if (name && !named++)
			json_open(json, "names", '{');
		if (name)
			json_put_text(json, field->name, name);
	}
	if (named)
		json_close(json, '}');
}

static void write_details(struct json *json, const struct placed_flight *placed)
{
	static const struct {
		unsigned int bit;
		const char *name;
	} flags[] = { { FLIGHT_FAILED, "failed" },
		      { FLIGHT_SLOW, "slow" },
		      { FLIGHT_ABORTED, "aborted" },
		      { FLIGHT_CLAMPED, "clamped" } };

	JSON_OBJECT (json, "fields")
		EACH (field, shape_of(placed)->fields) {
			union flight_value value = placed->flight->fields[field_index];

			if (!is_shown(field, value))
				json_put_literal(json, field->name, NULL);
			else if (field->width)
				json_put_text(json, field->name, value.text);
			else
				json_put_signed(json, field->name, value.number);
		}
	write_names(json, placed);
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (placed->flight->flags & flags[i].bit)
			json_put_flag(json, flags[i].name, true);
	if (placed->delays.count)
		json_put_delays(json, "causes", placed->delays);
	if (placed->match)
		json_put_text(json, "match", placed->match);
	if (placed->clocks)
		json_put_signed(json, "clock_doubt_ns", placed->clocks->doubt_ns);
}

static void write_stage(struct json *json, const struct placed_flight *placed, size_t from,
			size_t to)
{
	const struct manifest_pipeline *shape = shape_of(placed);
	const struct manifest_stage *stage = shape->stages.items[shape->stage_of_mark.items[to]];
	struct stretch time = between(placed, from, to);

	events_slice(json, placed->row, time, "stage", stage->name);
	if (placed->is_unjoined && stage->is_remote)
		events_slice(json, placed->row, time, "unjoined", "unjoined");
}

/* Spans of one stage that follow each other are one slice. */
static void write_stages(struct json *json, const struct placed_flight *placed)
{
	const int64_t *stage_of_mark = shape_of(placed)->stage_of_mark.items;
	size_t last = last_mark(placed), began = 0, reached = 0;

	for (size_t mark = 1; mark <= last + 1; mark++) {
		if (mark <= last && !placed->flight->stamps_ns[mark])
			continue;
		if (reached && (mark > last || stage_of_mark[mark] != stage_of_mark[reached])) {
			write_stage(json, placed, began, reached);
			began = reached;
		}
		reached = mark;
	}
}

/* As flight_measure() has it, a part needs the marks at both its ends, and an abort is neither. */
static void write_parts(struct json *json, const struct placed_flight *placed)
{
	const uint64_t *stamps_ns = placed->flight->stamps_ns;
	size_t marks = shape_of(placed)->stage_of_mark.count;
	size_t passed = stamps_ns[marks - 1] ? marks : last_mark(placed);

	for (size_t mark = 1; mark < passed; mark++)
		if (placed->side->parts[mark] && ends_whole_span(shape_of(placed), stamps_ns, mark))
			events_slice(json, placed->row,
				     between(placed, stamped_before(stamps_ns, mark), mark), "part",
				     placed->side->parts[mark]);
}

void slices_write(struct json *json, const struct placed_flight *placed)
{
	struct arena *scratch = arena_new();

	events_open_slice(json, placed->row, placed_time(placed), "flight",
			  title_of(scratch, placed));
	JSON_OBJECT (json, "args")
		write_details(json, placed);
	json_close(json, '}');
	arena_free(scratch);

	/* A call's one stage would only stand between it and its callees. */
	if (placed->side->rule.nests)
		return;
	write_stages(json, placed);
	write_parts(json, placed);
}
