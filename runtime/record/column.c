/*
 * Every form ends in *planes*: the lowest bytes of all the numbers, then their second bytes, and so
 * on. The low planes of a time are noise and are stored as they are; the high ones hold few values,
 * and deflate to a bit or two a flight.
 */
#include "runtime/record/column.h"

enum column_form {
	COLUMN_VALUES,
	COLUMN_STEPS,	   /* the first value, and the difference of each from the one before */
	COLUMN_DICTIONARY, /* the different values, and an index into them for each */
};

/* What planes hold is (value - base) >> shift. */
struct frame {
	uint64_t base;
	unsigned int shift, planes;
};

static unsigned int bits_in(uint64_t number)
{
	return number ? 64 - __builtin_clzll(number) : 0;
}

static struct frame frame_of(const uint64_t *values, size_t count)
{
	struct frame frame = { .base = count ? values[0] : 0 };
	uint64_t used_bits = 0;

	for (size_t i = 0; i < count; i++)
		frame.base = values[i] < frame.base ? values[i] : frame.base;
	for (size_t i = 0; i < count; i++)
		used_bits |= values[i] - frame.base;
	frame.shift = used_bits ? __builtin_ctzll(used_bits) : 0;
	frame.planes = (bits_in(used_bits >> frame.shift) + 7) / 8;
	return frame;
}

/* About what the numbers take as planes. */
static uint64_t cost_in_bits(const uint64_t *values, size_t count)
{
	struct frame frame = frame_of(values, count);
	uint64_t bits = 0;

	for (size_t i = 0; frame.planes && i < count; i++)
		bits += bits_in((values[i] - frame.base) >> frame.shift);
	return bits;
}

static void put_planes(struct column_coder *coder, struct text *out, const uint64_t *values,
		       size_t count)
{
	struct frame frame = frame_of(values, count);

	put_number(out, frame.base);
	put_number(out, frame.shift);
	put_number(out, frame.planes);
	for (unsigned int plane = 0; plane < frame.planes; plane++) {
		for (size_t i = 0; i < count; i++)
			coder->plane[i] = (values[i] - frame.base) >> (frame.shift + 8 * plane);
		pack_plane(&coder->packer, out, coder->plane, count);
	}
}

static void take_planes(struct column_coder *coder, struct cursor *in, uint64_t *values,
			size_t count)
{
	uint64_t base = take_number(in);
	unsigned int shift = take_at_most(in, 63);
	unsigned int planes = take_at_most(in, (64 - shift + 7) / 8);

	for (size_t i = 0; i < count; i++)
		values[i] = base;
	for (; planes; planes--, shift += 8) {
		unpack(&coder->packer, in, coder->plane, count);
		for (size_t i = 0; i < count; i++)
			values[i] += (uint64_t)coder->plane[i] << shift;
	}
}

static void find_steps(struct column_coder *coder, const uint64_t *values, size_t count)
{
	for (size_t i = 1; i < count; i++)
		coder->steps[i - 1] = fold_sign(values[i] - values[i - 1]);
}

/* Returns how many entries there are, or 0 if values repeat too seldom for it to pay. */
static size_t find_dictionary(struct column_coder *coder, const uint64_t *values, size_t count)
{
	size_t entries = 0;

	memset(coder->slots, 0, sizeof(coder->slots));
	for (size_t i = 0; i < count; i++) {
		size_t slot = (values[i] * 0x9e3779b97f4a7c15 >> 48) % COLUMN_SLOTS;

		while (coder->slots[slot] && coder->entries[coder->slots[slot] - 1] != values[i])
			slot = (slot + 1) % COLUMN_SLOTS;
		if (!coder->slots[slot]) {
			if (entries > count / 2)
				return 0;
			coder->entries[entries++] = values[i];
			coder->slots[slot] = entries;
		}
		coder->indexes[i] = coder->slots[slot] - 1;
	}
	return entries;
}

static enum column_form choose_form(struct column_coder *coder, const uint64_t *values,
				    size_t count, size_t *entries)
{
	uint64_t as_values = cost_in_bits(values, count);

	if (as_values <= count)
		return COLUMN_VALUES;
	find_steps(coder, values, count);

	uint64_t as_steps = cost_in_bits(coder->steps, count - 1);
	uint64_t least = as_steps < as_values ? as_steps : as_values;

	/* Deflate does a dictionary's work for numbers of one plane. */
	*entries = frame_of(values, count).planes > 1 ? find_dictionary(coder, values, count) : 0;
	if (*entries &&
	    cost_in_bits(coder->entries, *entries) + count * bits_in(*entries - 1) < least)
		return COLUMN_DICTIONARY;
	return as_steps < as_values ? COLUMN_STEPS : COLUMN_VALUES;
}

void put_column(struct column_coder *coder, struct text *out, const uint64_t *values, size_t count)
{
	size_t entries = 0;

	/* Most columns are constant, and one pass is enough for those. */
	if (count > 1 && memcmp(values, values + 1, (count - 1) * sizeof(*values)) == 0)
		count = 1;

	enum column_form form = choose_form(coder, values, count, &entries);

	put_number(out, form);
	switch (form) {
	case COLUMN_VALUES:
		put_planes(coder, out, values, count);
		break;
	case COLUMN_STEPS:
		put_number(out, values[0]);
		put_planes(coder, out, coder->steps, count - 1);
		break;
	case COLUMN_DICTIONARY:
		put_number(out, entries);
		put_planes(coder, out, coder->entries, entries);
		put_planes(coder, out, coder->indexes, count);
		break;
	}
}

static void take_steps(struct column_coder *coder, struct cursor *in, uint64_t *values,
		       size_t count)
{
	if (!expect(in, count))
		return;
	values[0] = take_number(in);
	take_planes(coder, in, values + 1, count - 1);
	for (size_t i = 1; i < count; i++)
		values[i] = values[i - 1] + unfold_sign(values[i]);
}

static void take_dictionary(struct column_coder *coder, struct cursor *in, uint64_t *values,
			    size_t count)
{
	size_t entries = take_at_most(in, count);

	take_planes(coder, in, coder->entries, entries);
	take_planes(coder, in, values, count);
	for (size_t i = 0; i < count && expect(in, values[i] < entries); i++)
		values[i] = coder->entries[values[i]];
}

void take_column(struct column_coder *coder, struct cursor *in, uint64_t *values, size_t count)
{
	switch ((enum column_form)take_at_most(in, COLUMN_DICTIONARY)) {
	case COLUMN_VALUES:
		take_planes(coder, in, values, count);
		break;
	case COLUMN_STEPS:
		take_steps(coder, in, values, count);
		break;
	case COLUMN_DICTIONARY:
		take_dictionary(coder, in, values, count);
		break;
	}
}
