#include "runtime/record/description.h"

#include <stdlib.h>

enum {
	MAX_DESCRIPTION_BYTES = 1 << 20,
	MAX_LIST_BYTES = 128 << 10, /* so that a long command line cannot make a file unreadable */
	PIPELINES_FORMAT = 2,	    /* of a recording's manifest, whatever its bundle's is */
};

/* The largest that leaves room to add a stamp. */
#define MAX_MAGNITUDE (INT64_MAX / 2)

enum entry_type {
	NUMBER,
	TEXT,
	TEXTS, /* the name comes once for each */
};

#define ENTRY(name, type) { #name, offsetof(struct recording, name), type }

static const struct entry {
	const char *name;
	size_t offset;
	enum entry_type type;
} entries[] = {
	ENTRY(version, TEXT),	       ENTRY(commit, TEXT),
	ENTRY(machine, TEXT),	       ENTRY(arch, TEXT),
	ENTRY(kernel, TEXT),	       ENTRY(boot_id, TEXT),
	ENTRY(command_line, TEXTS),    ENTRY(hooks, TEXTS),
	ENTRY(missing_hooks, TEXTS),   ENTRY(idle_pipelines, NUMBER),
	ENTRY(start_ns, NUMBER),       ENTRY(unix_offset_ns, NUMBER),
	ENTRY(sample, NUMBER),	       ENTRY(sampling_hash, NUMBER),
	ENTRY(slower_than_ns, NUMBER), ENTRY(presampled_pipelines, NUMBER),
	ENTRY(incident, TEXT),
};

static void put_pair(struct text *out, const char *name, const char *value)
{
	put_text(out, name);
	put_text(out, value);
}

static void put_texts(struct text *out, const char *name, const name_list *texts)
{
	size_t start = out->length;

	EACH (text, *texts) {
		bool fits = out->length - start + strlen(text) < MAX_LIST_BYTES;

		put_pair(out, name, fits ? text : "...");
		if (!fits)
			return;
	}
}

static void put_entry(struct text *out, const struct entry *entry, const void *value)
{
	char digits[24];

	switch (entry->type) {
	case NUMBER:
		snprintf(digits, sizeof(digits), "%lld", (long long)*(const int64_t *)value);
		put_pair(out, entry->name, digits);
		break;
	case TEXT:
		put_pair(out, entry->name, *(const char *const *)value);
		break;
	case TEXTS:
		put_texts(out, entry->name, value);
		break;
	}
}

static void put_manifest(struct text *out, const struct manifest *whole)
{
	struct arena *arena = arena_new();
	struct manifest kept = { .format = PIPELINES_FORMAT,
				 .script = whole->script,
				 .profiles = whole->profiles,
				 .keeps_fields = whole->keeps_fields };
	struct text json = { 0 };

	EACH (pipeline, whole->pipelines) {
		struct manifest_pipeline *copy = arena_copy(arena, pipeline, sizeof(*pipeline));

		copy->unit = (int64_t)pipeline_index;
		copy->surveys.count = 0;
		PUSH(arena, kept.pipelines, copy);
		PUSH(arena, kept.units, NEW(arena, struct manifest_unit, .name = pipeline->name));
	}
	manifest_encode(&kept, &json);
	put_pair(out, "manifest", text_finish(&json, arena));
	text_free(&json);
	arena_free(arena);
}

void put_description(struct packer *packer, struct text *out, const struct recording *recording)
{
	struct text pairs = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(entries); i++)
		put_entry(&pairs, &entries[i], (const char *)recording + entries[i].offset);
	put_manifest(&pairs, recording->manifest);
	pack_phrases(packer, out, &pairs);
	text_free(&pairs);
}

static void take_entry(struct cursor *in, struct arena *arena, const struct entry *entry,
		       void *value)
{
	const char *text = take_words(in, arena);
	int64_t *number = value;
	char *end;

	switch (entry->type) {
	case NUMBER:
		*number = strtoll(text, &end, 10);
		expect(in, !*end && *number >= -MAX_MAGNITUDE && *number <= MAX_MAGNITUDE);
		break;
	case TEXT:
		*(const char **)value = text;
		break;
	case TEXTS:
		PUSH(arena, *(name_list *)value, text);
		break;
	}
}

static void make_printable(struct arena *arena, const char **first, const char **second)
{
	*first = printable(arena, *first);
	if (second)
		*second = printable(arena, *second);
}

static struct manifest *take_manifest(struct cursor *in, struct arena *arena)
{
	struct cursor json = take_section(in);
	struct error ignored;
	struct manifest *manifest =
		manifest_decode(arena, (const char *)json.next, bytes_left(&json), &ignored);

	if (!manifest)
		return NULL;
	make_printable(arena, &manifest->script, NULL);
	EACH (pipeline, manifest->pipelines) {
		make_printable(arena, &pipeline->name, NULL);
		make_printable(arena, &pipeline->flights_word, &pipeline->rate_word);
		EACH (stage, pipeline->stages) {
			make_printable(arena, &stage->name, &stage->meaning);
			make_printable(arena, &stage->advice, &stage->split_from);
		}
		EACH (part, pipeline->parts) {
			make_printable(arena, &part->name, &part->meaning);
			make_printable(arena, &part->advice, NULL);
		}
		EACH (cause, pipeline->causes) {
			make_printable(arena, &cause->episode, &cause->name);
			make_printable(arena, &cause->words, &cause->advice);
		}
		EACH (field, pipeline->fields) {
			make_printable(arena, &field->name, NULL);
			EACH (value, field->names)
				make_printable(arena, &value->name, NULL);
		}
	}
	return manifest;
}

static void take_pair(struct cursor *in, struct arena *arena, struct recording *recording)
{
	const char *name = take_words(in, arena);

	if (same(name, "manifest")) {
		recording->manifest = take_manifest(in, arena);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(entries); i++) {
		if (same(name, entries[i].name)) {
			take_entry(in, arena, &entries[i], (char *)recording + entries[i].offset);
			return;
		}
	}
	take_section(in);
}

struct recording *take_description(struct packer *packer, struct cursor *in, struct arena *arena)
{
	struct recording *recording = arena_alloc(arena, sizeof(*recording));
	struct text unpacked = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(entries); i++)
		if (entries[i].type == TEXT)
			*(const char **)((char *)recording + entries[i].offset) = "";
	unpack_phrases(packer, in, &unpacked, MAX_DESCRIPTION_BYTES);

	struct cursor pairs = cursor_over(unpacked.bytes, unpacked.length);

	while (bytes_left(&pairs))
		take_pair(&pairs, arena, recording);
	text_free(&unpacked);
	recording->sample = recording->sample ?: 1;
	return expect(in, !pairs.is_bad && recording->manifest && recording->sample > 0 &&
				  recording->start_ns >= 0 && recording->slower_than_ns >= 0)
		       ? recording
		       : NULL;
}
