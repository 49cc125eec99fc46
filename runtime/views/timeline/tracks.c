#include "runtime/views/timeline/tracks.h"

#include "runtime/analysis/value_hash.h"
#include "runtime/analysis/view.h"
#include "runtime/base/hash_table.h"
#include "runtime/base/names.h"
#include "runtime/report/units.h"

struct track {
	uint32_t group;
	const char *name;
	struct lanes lanes;
};

struct tracks {
	struct arena *arena;
	struct json *out;
	uint32_t last_id; /* of groups and rows alike */
	size_t lane_count;
	TABLE(struct track *) by_hash, named;
};

struct track_rule track_rule_for(struct arena *arena, const struct end *end, const name_list *by)
{
	const struct manifest_pipeline *shape = end->shape;
	struct track_rule rule = { .end = end, .nests = shape->nests };

	if (!by) {
		rule.fields = shape->tracks;
		return rule;
	}
	EACH (name, *by)
		if (field_named(shape, name) != NO_FIELD)
			PUSH(arena, rule.fields, (int64_t)field_named(shape, name));
	EACH (declared, shape->tracks)
		rule.nests &= has_name(*by, shape->fields.items[declared]->name);
	return rule;
}

struct tracks *tracks_new(struct arena *arena, struct json *out)
{
	struct tracks *tracks = arena_alloc(arena, sizeof(*tracks));

	tracks->arena = arena;
	tracks->out = out;
	return tracks;
}

static uint32_t add_group(struct tracks *tracks, const struct end *end, const char *track_name)
{
	const struct recording *recording = end->source->recording;
	struct arena *scratch = arena_new();
	struct text name = { 0 };

	text_printf(&name, "%s on %s", end->shape->name, end->source->machine);
	if (track_name)
		text_printf(&name, ", %s", track_name);
	if (recording->sample > 1)
		text_printf(&name, " (1 in %lld)", (long long)recording->sample);
	events_name_group(tracks->out, ++tracks->last_id, text_finish(&name, scratch));
	arena_free(scratch);
	return tracks->last_id;
}

/* A queue's many lanes are a group, to be folded away; threads have one each, and share a group. */
static struct track *add_track(struct tracks *tracks, struct track_rule *rule, const char *name,
			       bool nests)
{
	if (nests && !rule->group)
		rule->group = add_group(tracks, rule->end, NULL);
	return NEW(tracks->arena, struct track,
		   .group = nests ? rule->group : add_group(tracks, rule->end, name),
		   .name = arena_strdup(tracks->arena, name ?: rule->end->shape->name),
		   .lanes.nests = nests);
}

static struct track *add_track_of(struct tracks *tracks, struct track_rule *rule,
				  const struct flight *flight)
{
	struct arena *scratch = arena_new();
	name_list values = { 0 };

	EACH (field, rule->fields)
		PUSH(scratch, values,
		     units_field(scratch,
				 flight_field_report(scratch, rule->end->shape->fields.items[field],
						     flight->fields[field])));

	struct track *track =
		add_track(tracks, rule, values.count ? join_names(scratch, values, " ", " ") : NULL,
			  rule->nests);

	arena_free(scratch);
	return track;
}

static struct track *track_of(struct tracks *tracks, struct track_rule *rule,
			      const struct flight *flight)
{
	uint64_t hash = hash_word(0, (uintptr_t)rule->end);

	EACH (field, rule->fields)
		hash = hash_value(hash, flight->fields[field],
				  rule->end->shape->fields.items[field]->width);

	struct track *track = TABLE_GET(tracks->by_hash, number_key(hash));

	if (track)
		return track;
	if (tracks->by_hash.count == MOST_TRACKS)
		return rule->other = rule->other ?: add_track(tracks, rule, "other", false);
	track = add_track_of(tracks, rule, flight);
	*TABLE_PUT(tracks->arena, tracks->by_hash, number_key(hash)) = track;
	return track;
}

static struct lane *add_lane(struct tracks *tracks, struct track *track)
{
	size_t number = track->lanes.each.count + 1;

	if (number > MOST_LANES_IN_TRACK || tracks->lane_count == MOST_LANES)
		return NULL;
	tracks->lane_count++;

	struct arena *scratch = arena_new();
	const char *name =
		number > 1 ? arena_printf(scratch, "%s (%zu)", track->name, number) : track->name;

	events_name_row(tracks->out, (struct row){ track->group, ++tracks->last_id }, name);
	arena_free(scratch);
	return lanes_add(tracks->arena, &track->lanes, tracks->last_id);
}

static bool place(struct tracks *tracks, struct track *track, struct stretch time, struct row *row)
{
	struct lane *lane = lanes_find(&track->lanes, time) ?: add_lane(tracks, track);

	if (!lane)
		return false;
	lanes_occupy(&track->lanes, lane, time);
	*row = (struct row){ track->group, lane->id };
	return true;
}

bool tracks_place(struct tracks *tracks, struct track_rule *rule, const struct flight *flight,
		  struct stretch time, struct row *row)
{
	return place(tracks, track_of(tracks, rule, flight), time, row);
}

bool tracks_place_named(struct tracks *tracks, const struct end *end, const char *name,
			struct stretch time, struct row *row)
{
	uint64_t hash = hash_value(hash_word(0, (uintptr_t)end),
				   (union flight_value){ .text = name }, true);
	struct track **track = TABLE_PUT(tracks->arena, tracks->named, number_key(hash));

	*track = *track ?: add_track(tracks, &(struct track_rule){ .end = end }, name, false);
	return place(tracks, *track, time, row);
}
