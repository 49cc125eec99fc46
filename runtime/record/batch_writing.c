#include "runtime/record/batch.h"

enum {
	SAMPLED_ROWS = 32 /* to tell whether one field is a multiple of another */
};

static uint64_t index_of_text(struct batch *batch, size_t field, const char *text, size_t length)
{
	struct dictionary *dictionary = batch_dictionary(batch, field);
	const uint32_t *known = TABLE_FIND(batch->indexes[field], bytes_key(text, length));

	if (known)
		return *known;
	batch->arena = batch->arena ?: arena_new();
	*TABLE_PUT(batch->arena, batch->indexes[field],
		   bytes_key(arena_copy(batch->arena, text, length), length)) = dictionary->count;
	dictionary->starts[dictionary->count] = dictionary->texts.length;
	text_add(&dictionary->texts, text, length);
	text_add(&dictionary->texts, "", 1);
	batch->has_full_dictionary |=
		dictionary->texts.length + NTAP_STRING_BYTES >= MAX_BATCH_TEXT;
	return dictionary->count++;
}

/* Most texts are those of the flight before. */
static void add_text(struct batch *batch, size_t field, const char *text, size_t room)
{
	const struct dictionary *dictionary = batch->dictionaries[field];
	uint64_t *index = &batch->fields[field][batch->count];

	if (batch->count &&
	    strncmp(dictionary->texts.bytes + dictionary->starts[index[-1]], text, room) == 0)
		*index = index[-1];
	else
		*index = index_of_text(batch, field, text, strnlen(text, room));
}

/* Returns whether they are sound. */
static bool add_stamps(struct batch *batch, const uint64_t *stamps_ns, size_t marks)
{
	uint64_t latest_ns = stamps_ns[0], passed = 1;
	size_t row = batch->count;

	for (size_t mark = 1; mark < marks; mark++) {
		uint64_t stamp_ns = stamps_ns[mark];

		if (!stamp_ns)
			continue;
		if (stamp_ns < latest_ns)
			return false;
		batch->spans_ns[mark][row] = stamp_ns - latest_ns;
		latest_ns = stamp_ns;
		passed |= 1U << mark;
	}
	if (!stamps_ns[0] || passed == 1 || latest_ns >= STAMP_LIMIT_NS)
		return false;
	batch->passed[row] = passed;
	batch->ends_ns[row] = latest_ns;
	if (!row || stamps_ns[0] < batch->first_start_ns)
		batch->first_start_ns = stamps_ns[0];
	if (!row || latest_ns > batch->last_end_ns)
		batch->last_end_ns = latest_ns;
	return true;
}

bool batch_add(struct batch *batch, const struct manifest_pipeline *shape,
	       const struct flight *flight)
{
	struct manifest_field *const *fields = shape->fields.items;
	size_t row = batch->count;

	if (!add_stamps(batch, flight->stamps_ns, shape->stage_of_mark.count))
		return false;
	batch->pipeline = flight->pipeline;
	batch->flags[row] = flight->flags;
	batch->profiles[row] = flight->profiles;
	for (size_t i = 0, count = shape->fields.count; i < count; i++) {
		if (fields[i]->width)
			add_text(batch, i, flight->fields[i].text ?: "", fields[i]->width * 8);
		else
			batch->fields[i][row] = flight->fields[i].number;
	}
	batch->count++;
	return true;
}

bool batch_is_full(const struct batch *batch)
{
	return batch->count == MAX_BATCH || batch->has_full_dictionary;
}

/* What most values are of the other field's, as a sector is 8 times a block's number; or 0. */
static uint64_t common_factor(const uint64_t *values, const uint64_t *others, size_t count)
{
	size_t rows = count < SAMPLED_ROWS ? count : SAMPLED_ROWS;

	for (size_t tried = 0; tried < rows / 4; tried++) {
		uint64_t factor = others[tried] ? values[tried] / others[tried] : 0;
		size_t agreeing = 0;

		for (size_t i = 0; factor && i < rows; i++)
			agreeing += values[i] == others[i] * factor && values[i] != values[tried];
		if (agreeing > rows * 3 / 4)
			return factor;
	}
	return 0;
}

/* It may change the field's column, so the later fields go first. */
static void put_numbers(struct column_coder *coder, struct text *out, struct batch *batch,
			const struct manifest_pipeline *shape, size_t field)
{
	uint64_t *values = batch->fields[field], factor = 0;
	size_t other = field;

	while (!factor && other--)
		if (!shape->fields.items[other]->width)
			factor = common_factor(values, batch->fields[other], batch->count);
	put_number(out, factor);
	if (factor)
		put_number(out, other);
	for (size_t i = 0; factor && i < batch->count; i++)
		values[i] = fold_sign(values[i] - batch->fields[other][i] * factor);
	put_column(coder, out, values, batch->count);
}

static void put_texts(struct column_coder *coder, struct text *out, struct batch *batch,
		      size_t field)
{
	struct dictionary *dictionary = batch->dictionaries[field];

	pack_phrases(&coder->packer, out, &dictionary->texts);
	put_column(coder, out, batch->fields[field], batch->count);
	text_clear(&dictionary->texts);
	dictionary->count = 0;
}

static void put_fields(struct column_coder *coder, struct text *out, struct batch *batch,
		       const struct manifest_pipeline *shape)
{
	struct text sections[NTAP_MAX_FIELDS] = { 0 };

	for (size_t field = shape->fields.count; field--;) {
		if (shape->fields.items[field]->width)
			put_texts(coder, &sections[field], batch, field);
		else
			put_numbers(coder, &sections[field], batch, shape, field);
	}
	for (size_t field = 0; field < shape->fields.count; field++) {
		put_section(out, sections[field].bytes, sections[field].length);
		text_free(&sections[field]);
	}
}

/* Leaves only the spans of the flights that passed the mark, and returns their count. */
static size_t close_gaps(struct batch *batch, size_t mark)
{
	uint64_t *spans_ns = batch->spans_ns[mark];
	size_t count = 0;

	for (size_t row = 0; row < batch->count; row++)
		if (batch->passed[row] >> mark & 1)
			spans_ns[count++] = spans_ns[row];
	return count;
}

static void put_spans(struct column_coder *coder, struct text *out, struct batch *batch,
		      size_t marks)
{
	uint64_t by_any = 0, by_all = ~0ULL;

	for (size_t row = 0; row < batch->count; row++) {
		by_any |= batch->passed[row];
		by_all &= batch->passed[row];
	}
	for (size_t mark = 1; mark < marks; mark++)
		if (by_any >> mark & 1)
			put_column(coder, out, batch->spans_ns[mark],
				   by_all >> mark & 1 ? batch->count : close_gaps(batch, mark));
}

void put_batch(struct column_coder *coder, struct text *out, struct batch *batch,
	       const struct manifest_pipeline *shape)
{
	put_number(out, batch->pipeline);
	put_number(out, batch->count);
	put_number(out, batch->first_start_ns);
	put_number(out, batch->last_end_ns - batch->first_start_ns);
	put_column(coder, out, batch->flags, batch->count);
	put_column(coder, out, batch->profiles, batch->count);
	put_column(coder, out, batch->passed, batch->count);
	put_column(coder, out, batch->ends_ns, batch->count);
	put_spans(coder, out, batch, shape->stage_of_mark.count);
	put_fields(coder, out, batch, shape);
	memset(batch->indexes, 0, sizeof(batch->indexes));
	arena_free(batch->arena);
	batch->arena = NULL;
	batch->count = 0;
	batch->has_full_dictionary = false;
}
