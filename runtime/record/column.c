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

enum {
	SAMPLE_SIZE = 256
};

#define GOLDEN_RATIO 0x9e3779b97f4a7c15 /* of 2^64; its multiples spread evenly */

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
	uint64_t first = count ? values[0] : 0, least = first, most = first, changing_bits = 0;

#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++) {
		least = values[i] < least ? values[i] : least;
		most = values[i] > most ? values[i] : most;
		changing_bits |= values[i] ^ first;
	}

	unsigned int shift = changing_bits ? __builtin_ctzll(changing_bits) : 0;

	return (struct frame){ least, shift, (bits_in((most - least) >> shift) + 7) / 8 };
}

/* Numbers from all over a column, by which its form is chosen. */
struct sample {
	size_t count;
	uint64_t values[SAMPLE_SIZE], steps[SAMPLE_SIZE];
};

/* The places wander, so as not to fall in step with a pattern. There are at least two values. */
static void take_sample(struct sample *sample, const uint64_t *values, size_t count)
{
	size_t stride = (count - 2) / SAMPLE_SIZE + 1;

	sample->count = (count - 1) / stride;
	for (size_t i = 0; i < sample->count; i++) {
		const uint64_t *at = values + 1 + i * stride + (i * GOLDEN_RATIO >> 32) % stride;

		sample->values[i] = at[0];
		sample->steps[i] = fold_sign(at[0] - at[-1]);
	}
}

/* About what one of the numbers takes as planes, and how many of those there are. */
struct cost {
	double bits;
	unsigned int planes;
};

static struct cost cost_of(const uint64_t *values, size_t count)
{
	struct frame frame = frame_of(values, count);
	uint64_t bits = 0;

	for (size_t i = 0; i < count; i++)
		bits += bits_in((values[i] - frame.base) >> frame.shift);
	return (struct cost){ (double)bits / (double)count, frame.planes };
}

static void put_planes(struct column_coder *coder, struct text *out, const uint64_t *values,
		       size_t count)
{
	struct frame frame = frame_of(values, count);

	put_number(out, frame.base);
	put_number(out, frame.shift);
	put_number(out, frame.planes);
	for (unsigned int plane = 0; plane < frame.planes; plane++) {
#pragma GCC unroll 4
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

/* Returns how many entries there are, or 0 if there would be more than the most. */
static size_t find_dictionary(struct column_coder *coder, const uint64_t *values, size_t count,
			      size_t most)
{
	size_t entries = 0, slot_mask = (2UL << bits_in(most)) - 1;

	memset(coder->slots, 0, (slot_mask + 1) * sizeof(*coder->slots));
	for (size_t i = 0; i < count; i++) {
		size_t slot = values[i] * GOLDEN_RATIO >> 48 & slot_mask;

		while (coder->slots[slot] && coder->entries[coder->slots[slot] - 1] != values[i])
			slot = (slot + 1) & slot_mask;
		if (!coder->slots[slot]) {
			if (entries == most)
				return 0;
			coder->entries[entries++] = values[i];
			coder->slots[slot] = entries;
		}
		coder->indexes[i] = coder->slots[slot] - 1;
	}
	return entries;
}

/* How many entries a dictionary can have, and still take fewer bits for each number than these. */
static size_t most_entries(size_t count, double entry_bits, double bits_to_beat)
{
	size_t most = 0;

	for (unsigned int index_bits = 1; 1UL << index_bits <= count; index_bits++) {
		double room = (bits_to_beat - index_bits) * (double)count / entry_bits;
		size_t entries = 1UL << index_bits;

		if (room < (double)entries)
			entries = room > 0 ? (size_t)room : 0;
		most = entries > most ? entries : most;
	}
	return most < count / 2 ? most : count / 2;
}

static enum column_form choose_form(struct column_coder *coder, const uint64_t *values,
				    size_t count, size_t *entries)
{
	struct sample sample;

	if (count < 2)
		return COLUMN_VALUES;
	take_sample(&sample, values, count);

	struct cost as_values = cost_of(sample.values, sample.count);

	if (as_values.bits <= 1)
		return COLUMN_VALUES;

	double as_steps = cost_of(sample.steps, sample.count).bits;
	double least = as_steps < as_values.bits ? as_steps : as_values.bits;

	/* Deflate does a dictionary's work for numbers of one plane. */
	if (as_values.planes > 1)
		*entries = find_dictionary(coder, values, count,
					   most_entries(count, as_values.bits, least));
	if (*entries)
		return COLUMN_DICTIONARY;
	return as_steps < as_values.bits ? COLUMN_STEPS : COLUMN_VALUES;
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
		find_steps(coder, values, count);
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
