#include "runtime/record/bytes.h"

enum {
	MAX_NUMBER_BYTES = 10,
	MAX_WORDS_BYTES = 4096,
};

static size_t spell_number(uint64_t number, unsigned char *bytes)
{
	size_t size = 0;

	for (; number >= 0x80; number >>= 7)
		bytes[size++] = (unsigned char)(number | 0x80);
	bytes[size++] = (unsigned char)number;
	return size;
}

void put_number(struct text *out, uint64_t number)
{
	unsigned char bytes[MAX_NUMBER_BYTES];

	text_add(out, bytes, spell_number(number, bytes));
}

void put_section(struct text *out, const void *bytes, size_t size)
{
	put_number(out, size);
	if (size)
		text_add(out, bytes, size);
}

void put_text(struct text *out, const char *text)
{
	put_section(out, text, text ? strlen(text) : 0);
}

void close_section(struct text *out, size_t start)
{
	unsigned char prefix[MAX_NUMBER_BYTES];
	size_t size = out->length - start, prefix_size = spell_number(size, prefix);

	text_add(out, prefix, prefix_size);
	memmove(out->bytes + start + prefix_size, out->bytes + start, size);
	memcpy(out->bytes + start, prefix, prefix_size);
}

uint64_t take_number(struct cursor *in)
{
	uint64_t number = 0;

	for (unsigned int shift = 0; expect(in, bytes_left(in) && shift < 64); shift += 7) {
		unsigned char byte = *in->next++;

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return number;
	}
	return 0;
}

uint64_t take_at_most(struct cursor *in, uint64_t most)
{
	uint64_t number = take_number(in);

	return expect(in, number <= most) ? number : 0;
}

struct cursor take_section(struct cursor *in)
{
	uint64_t size = take_number(in);

	if (!expect(in, size <= bytes_left(in)))
		return *in;
	in->next += size;
	return cursor_over(in->next - size, size);
}

static const char *copy_printable(struct arena *arena, const void *bytes, size_t size)
{
	size_t length = strnlen(bytes, size < MAX_WORDS_BYTES ? size : MAX_WORDS_BYTES);
	char *copy = arena_strndup(arena, bytes, length);

	for (char *byte = copy; *byte; byte++)
		if ((unsigned char)*byte < ' ' || *byte == 0x7f)
			*byte = '?';
	return copy;
}

const char *take_words(struct cursor *in, struct arena *arena)
{
	struct cursor words = take_section(in);

	return copy_printable(arena, words.next, bytes_left(&words));
}

const char *printable(struct arena *arena, const char *text)
{
	return copy_printable(arena, text, strlen(text));
}
