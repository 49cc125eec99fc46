/* The manifest as JSON. One table for each struct drives both writing and reading. */
#include "runtime/bundle/manifest.h"

#include <jansson.h>
#include <stdlib.h>

#include "runtime/bundle/upgrade.h"

enum member_type {
	NUMBER,
	ENUM,
	FLAG,
	TEXT,
	OBJECT,
};

struct schema;

struct member {
	const char *key;
	size_t offset;
	enum member_type type;
	bool is_list;
	unsigned int last_enumerator;
	const struct schema *schema;
};

struct schema {
	size_t size;
	const struct member *members; /* up to one with no key */
};

/* What every LIST() of a manifest looks like. */
struct any_list {
	char *items;
	size_t count;
};

static size_t item_size(const struct member *member)
{
	return member->type == NUMBER ? sizeof(int64_t) : sizeof(void *);
}

#define AT(name) .key = #name, .offset = offsetof(OWNER, name)
#define ONE(name, of) { AT(name), .type = (of) }
#define CHOICE(name, last) { AT(name), .type = ENUM, .last_enumerator = (last) }
#define MANY(name, of) { AT(name), .type = (of), .is_list = true }
#define OBJECTS(name, of) { AT(name), .type = OBJECT, .is_list = true, .schema = &(of) }
#define SCHEMA(name, ...)                                                                          \
	static const struct schema name = { sizeof(OWNER),                                         \
					    (const struct member[]){ __VA_ARGS__, { 0 } } }

#define OWNER struct manifest_site
SCHEMA(site, CHOICE(kind, SITE_KERNEL_STATEMENT), ONE(is_return, FLAG), ONE(owner, TEXT),
       ONE(name, TEXT), ONE(build_id, TEXT), ONE(offset, NUMBER), ONE(is_library, FLAG),
       ONE(semaphore, NUMBER), ONE(hz, NUMBER), ONE(is_matched, FLAG), ONE(is_found, FLAG),
       ONE(arguments, NUMBER), ONE(is_sampled, FLAG), ONE(type, NUMBER), ONE(config, NUMBER),
       ONE(period, NUMBER), ONE(needs_registers, FLAG), ONE(length, NUMBER), ONE(symbol, TEXT),
       ONE(copy, NUMBER));
#undef OWNER

#define OWNER struct manifest_layout
SCHEMA(layout, CHOICE(kind, LAYOUT_SYMBOL), ONE(module, TEXT), ONE(scope, TEXT), ONE(name, TEXT),
       ONE(site, NUMBER), ONE(position, NUMBER), CHOICE(type, LAYOUT_STRUCT),
       ONE(struct_name, TEXT), ONE(is_far, FLAG));
#undef OWNER

#define OWNER struct manifest_handler
SCHEMA(handler, ONE(site, NUMBER), MANY(layouts, NUMBER), ONE(is_required_mark, FLAG),
       ONE(is_abort, FLAG), ONE(needs_own_btf, FLAG));
#undef OWNER

#define OWNER struct manifest_choice
SCHEMA(choice, ONE(text, TEXT), ONE(is_optional, FLAG), ONE(is_sufficient, FLAG),
       ONE(handler, NUMBER), OBJECTS(points, choice), ONE(absence, TEXT));
#undef OWNER

#define OWNER struct manifest_hook
SCHEMA(hook, { AT(choice), .type = OBJECT, .schema = &choice }, ONE(loss, TEXT), ONE(stage, TEXT));
#undef OWNER

#define OWNER struct manifest_unit
SCHEMA(unit, ONE(name, TEXT), CHOICE(role, UNIT_HELPER), OBJECTS(hooks, hook),
       MANY(helpers, NUMBER), ONE(help, TEXT), MANY(left_out, TEXT), MANY(witnesses, NUMBER),
       MANY(helped, NUMBER));
#undef OWNER

#define OWNER struct manifest_place
SCHEMA(place, CHOICE(fault, LAST_FAULT), ONE(position, TEXT));
#undef OWNER

#define OWNER struct manifest_histogram
SCHEMA(histogram, CHOICE(kind, HISTOGRAM_FINE), ONE(word, NUMBER), ONE(buckets, NUMBER),
       ONE(low, NUMBER), ONE(step, NUMBER));
#undef OWNER

#define OWNER struct manifest_global
SCHEMA(global, ONE(name, TEXT), ONE(width, NUMBER), MANY(key_widths, NUMBER),
       ONE(max_entries, NUMBER), ONE(wraps, FLAG), ONE(is_shared, FLAG), ONE(is_settable, FLAG),
       ONE(word, NUMBER), ONE(initial_number, NUMBER), ONE(initial_text, TEXT),
       ONE(is_banked, FLAG), ONE(is_shown, FLAG), ONE(full_place, NUMBER), ONE(is_statistic, FLAG),
       ONE(cell_words, NUMBER), OBJECTS(histograms, histogram));
#undef OWNER

#define OWNER struct manifest_argument
SCHEMA(argument, ONE(position, NUMBER), ONE(global, NUMBER), ONE(has_value, FLAG),
       ONE(value, TEXT));
#undef OWNER

#define OWNER struct manifest_format
SCHEMA(format, CHOICE(channel, CHANNEL_NEXT_FILE), ONE(text, TEXT), MANY(widths, NUMBER),
       ONE(cause, TEXT), ONE(keys, NUMBER));
#undef OWNER

#define OWNER struct manifest_function
SCHEMA(function, ONE(number_parameters, NUMBER), ONE(string_parameters, NUMBER),
       ONE(number_locals, NUMBER), ONE(string_locals, NUMBER), MANY(code, NUMBER));
#undef OWNER

#define OWNER struct manifest_trigger
SCHEMA(trigger, CHOICE(kind, TRIGGER_RING), ONE(period_ns, NUMBER), ONE(function, NUMBER),
       ONE(is_in_jiffies, FLAG), ONE(spread_ns, NUMBER), ONE(drains, FLAG), ONE(format, TEXT),
       ONE(files, TEXT));
#undef OWNER

#define OWNER struct manifest_stage
SCHEMA(stage, ONE(name, TEXT), ONE(meaning, TEXT), ONE(is_remote, FLAG), ONE(advice, TEXT),
       ONE(split_from, TEXT));
#undef OWNER

#define OWNER struct manifest_part
SCHEMA(part, ONE(name, TEXT), ONE(meaning, TEXT), ONE(stage, NUMBER), ONE(marks, NUMBER),
       ONE(advice, TEXT), ONE(is_remote, FLAG));
#undef OWNER

#define OWNER struct manifest_cause
SCHEMA(cause, ONE(episode, TEXT), ONE(name, TEXT), ONE(words, TEXT), ONE(advice, TEXT),
       ONE(marks, NUMBER), MANY(by, NUMBER));
#undef OWNER

#define OWNER struct manifest_value_name
SCHEMA(value_name, ONE(value, NUMBER), ONE(name, TEXT));
#undef OWNER

#define OWNER struct manifest_field
SCHEMA(field, ONE(name, TEXT), ONE(width, NUMBER), CHOICE(unit, UNIT_HEX), ONE(word, NUMBER),
       ONE(sent_word, NUMBER), OBJECTS(names, value_name), ONE(is_derived, FLAG),
       ONE(function, NUMBER));
#undef OWNER

#define OWNER struct manifest_survey
SCHEMA(survey, ONE(function, NUMBER), ONE(owner, TEXT), ONE(build_id, TEXT), ONE(offset, NUMBER),
       ONE(mark, TEXT));
#undef OWNER

#define OWNER struct manifest_pipeline
SCHEMA(pipeline, ONE(name, TEXT), ONE(flights_word, TEXT), ONE(rate_word, TEXT), ONE(unit, NUMBER),
       OBJECTS(stages, stage), MANY(stage_of_mark, NUMBER), ONE(optional_marks, NUMBER),
       OBJECTS(fields, field), ONE(stamps_word, NUMBER), ONE(has_bytes, FLAG), OBJECTS(parts, part),
       MANY(identity, NUMBER), ONE(bytes_field, NUMBER), ONE(counts_failures, FLAG),
       MANY(why_failed, NUMBER), MANY(key_widths, NUMBER), ONE(is_per_process, FLAG),
       OBJECTS(surveys, survey), ONE(has_declarations, FLAG), ONE(is_client, FLAG),
       MANY(tracks, NUMBER), ONE(nests, FLAG), OBJECTS(causes, cause), MANY(shared, NUMBER),
       MANY(sharers, NUMBER), ONE(shared_marks, NUMBER), ONE(polls, FLAG), ONE(poll_marks, NUMBER),
       MANY(forwarded, NUMBER), MANY(forwarders, NUMBER), ONE(forward_marks, NUMBER),
       MANY(servers, NUMBER), ONE(summed_marks, NUMBER), ONE(is_awaited, FLAG));
#undef OWNER

#define OWNER struct manifest_profile
SCHEMA(profile, ONE(pipeline, NUMBER), MANY(by, NUMBER));
#undef OWNER

#define OWNER struct manifest_types
SCHEMA(types, ONE(module, TEXT), ONE(build_id, TEXT), ONE(btf, TEXT));
#undef OWNER

#define OWNER struct manifest_witness
SCHEMA(witness, ONE(function, TEXT), ONE(member, TEXT), MANY(offsets, NUMBER));
#undef OWNER

#define OWNER struct manifest_program
SCHEMA(program, ONE(symbol, TEXT), ONE(unmarked, TEXT), MANY(releases, TEXT),
       OBJECTS(witnesses, witness));
#undef OWNER

#define OWNER struct manifest
SCHEMA(whole, ONE(format, NUMBER), ONE(arch, TEXT), ONE(script, TEXT), OBJECTS(sites, site),
       OBJECTS(layouts, layout), OBJECTS(handlers, handler), OBJECTS(units, unit),
       OBJECTS(places, place), OBJECTS(globals, global), OBJECTS(arguments, argument),
       OBJECTS(formats, format), OBJECTS(functions, function), OBJECTS(triggers, trigger),
       OBJECTS(pipelines, pipeline), OBJECTS(profiles, profile), MANY(strings, TEXT),
       ONE(keeps_fields, FLAG), ONE(has_counters, FLAG), ONE(version, TEXT), OBJECTS(types, types),
       OBJECTS(programs, program));
#undef OWNER

/* A script's strings are any bytes, and JSON's are Unicode: each byte becomes one code point. */
static json_t *encode_text(const char *bytes)
{
	struct text utf8 = { 0 };

	for (const unsigned char *byte = (const void *)bytes; *byte; byte++) {
		if (*byte < 0x80)
			text_add(&utf8, byte, 1);
		else
			text_printf(&utf8, "%c%c", 0xc0 | *byte >> 6, 0x80 | (*byte & 0x3f));
	}

	json_t *json = json_string(text_string(&utf8));

	text_free(&utf8);
	return json;
}

static const char *decode_text(struct arena *arena, const char *utf8)
{
	char *bytes = arena_strdup(arena, utf8), *end = bytes;

	for (const unsigned char *next = (const void *)utf8; *next; next++) {
		if (*next >= 0xc0)
			*end++ = (char)(*next << 6);
		else if (*next >= 0x80)
			end[-1] = (char)(end[-1] | (*next & 0x3f));
		else
			*end++ = (char)*next;
	}
	*end = '\0';
	return bytes;
}

static json_t *encode_object(const struct schema *schema, const char *object);

/* Returns NULL for 0, false and "", which are left out of an object. */
static json_t *encode_value(const struct member *member, const void *value)
{
	const char *text;

	switch (member->type) {
	case NUMBER:
		return *(const int64_t *)value || member->is_list
			       ? json_integer(*(const int64_t *)value)
			       : NULL;
	case ENUM:
		return json_integer(*(const unsigned int *)value);
	case FLAG:
		return *(const bool *)value ? json_true() : NULL;
	case TEXT:
		text = *(const char *const *)value;
		return text && (*text || member->is_list) ? encode_text(text) : NULL;
	case OBJECT:
		return encode_object(member->schema, *(const char *const *)value);
	}
	return NULL;
}

static json_t *encode_list(const struct member *member, const struct any_list *list)
{
	json_t *json = list->count ? json_array() : NULL;

	for (size_t i = 0; i < list->count; i++)
		json_array_append_new(json,
				      encode_value(member, list->items + i * item_size(member)));
	return json;
}

static json_t *encode_object(const struct schema *schema, const char *object)
{
	json_t *json = json_object();

	for (const struct member *member = schema->members; member->key; member++) {
		const void *value = object + member->offset;
		json_t *encoded =
			member->is_list ? encode_list(member, value) : encode_value(member, value);

		if (encoded)
			json_object_set_new(json, member->key, encoded);
	}
	return json;
}

void manifest_encode(const struct manifest *manifest, struct text *json)
{
	json_t *root = encode_object(&whole, (const char *)manifest);
	char *dump = json_dumps(root, JSON_COMPACT | JSON_ENSURE_ASCII);

	text_printf(json, "%s", dump);
	free(dump);
	json_decref(root);
}

static void *decode_object(struct arena *arena, const struct schema *schema, const json_t *json);

/* `json` is NULL for a value that was left out. */
static bool decode_value(struct arena *arena, const struct member *member, const json_t *json,
			 void *value)
{
	int64_t number = json_integer_value(json);

	switch (member->type) {
	case NUMBER:
		*(int64_t *)value = number;
		return !json || json_is_integer(json);
	case ENUM:
		*(unsigned int *)value = (unsigned int)number;
		return json_is_integer(json) && number >= 0 && number <= member->last_enumerator;
	case FLAG:
		*(bool *)value = json_is_true(json);
		return !json || json_is_boolean(json);
	case TEXT:
		*(const char **)value = decode_text(arena, json_string_value(json) ?: "");
		return !json || json_is_string(json);
	case OBJECT:
		*(void **)value = decode_object(arena, member->schema, json);
		return *(void **)value != NULL;
	}
	return false;
}

static bool decode_list(struct arena *arena, const struct member *member, const json_t *json,
			struct any_list *list)
{
	list->count = json_array_size(json);
	list->items = arena_alloc(arena, list->count * item_size(member));
	for (size_t i = 0; i < list->count; i++)
		if (!decode_value(arena, member, json_array_get(json, i),
				  list->items + i * item_size(member)))
			return false;
	return !json || json_is_array(json);
}

static void *decode_object(struct arena *arena, const struct schema *schema, const json_t *json)
{
	if (!json_is_object(json))
		return NULL;

	char *object = arena_alloc(arena, schema->size);

	for (const struct member *member = schema->members; member->key; member++) {
		const json_t *encoded = json_object_get(json, member->key);
		void *value = object + member->offset;

		if (member->is_list ? !decode_list(arena, member, encoded, value)
				    : !decode_value(arena, member, encoded, value))
			return NULL;
	}
	return object;
}

struct manifest *manifest_decode(struct arena *arena, const char *json, size_t length,
				 struct error *error)
{
	json_t *root = json_loadb(json, length, 0, NULL);
	long long version = json_integer_value(json_object_get(root, "format"));
	struct manifest *manifest = version >= 1 && version <= MANIFEST_FORMAT
					    ? decode_object(arena, &whole, root)
					    : NULL;

	json_decref(root);
	if (version > MANIFEST_FORMAT) {
		fail(error, "it has format %lld, and this program reads up to format %d", version,
		     MANIFEST_FORMAT);
		with_help(error, "run it with a newer ntaprun, or compile the script again");
		return NULL;
	}
	if (!manifest) {
		fail(error, "its manifest is corrupt");
		return NULL;
	}
	manifest_upgrade(arena, manifest);
	return manifest_check(manifest, error) ? manifest : NULL;
}

void manifest_drop_causes(const struct manifest *manifest)
{
	EACH (pipeline, manifest->pipelines)
		pipeline->causes.count = 0;
	EACH (unit, manifest->units) {
		size_t kept = 0;

		EACH (helper, unit->helpers) {
			if (HAS(unit->witnesses, helper))
				continue;
			if (helper_index < unit->helped.count)
				unit->helped.items[kept] = unit->helped.items[helper_index];
			unit->helpers.items[kept++] = helper;
		}
		unit->helpers.count = kept;
	}
}
