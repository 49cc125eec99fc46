#include "runtime/record/blocks.h"

#include <endian.h>
#include <zlib.h>

/* As in PNG, a transfer that mangles bytes or line ends is sure to change it. */
static const unsigned char magic[8] = { 0x89, 'N', 'T', 'R', '\r', '\n', 0x1a, '\n' };
static const unsigned char block_magic[3] = { 0x8a, 'N', 'B' };

uint32_t checksum_of(const void *bytes, size_t size)
{
	return crc32_z(0, bytes, size);
}

static void put_word(struct text *out, uint32_t word)
{
	uint32_t little = htole32(word);

	text_add(out, &little, sizeof(little));
}

static uint32_t word_at(const unsigned char *bytes, size_t index)
{
	uint32_t little;

	memcpy(&little, bytes + index * sizeof(little), sizeof(little));
	return le32toh(little);
}

/* A signature and a head each end in a checksum of the rest. */
static void seal(struct text *out, size_t size)
{
	size_t covered = size - sizeof(uint32_t);

	put_word(out, checksum_of(out->bytes + out->length - covered, covered));
}

static bool is_sealed(const unsigned char *bytes, size_t size)
{
	size_t covered = size - sizeof(uint32_t);

	return word_at(bytes + covered, 0) == checksum_of(bytes, covered);
}

void put_signature(struct text *out, uint32_t format)
{
	text_add(out, magic, sizeof(magic));
	put_word(out, format);
	seal(out, SIGNATURE_BYTES);
}

enum signature take_signature(const unsigned char *bytes, size_t size, uint32_t *format)
{
	if (memcmp(bytes, magic, size < sizeof(magic) ? size : sizeof(magic)) != 0)
		return SIGNATURE_FOREIGN;
	if (size < SIGNATURE_BYTES || !is_sealed(bytes, SIGNATURE_BYTES))
		return SIGNATURE_DAMAGED;
	*format = word_at(bytes + sizeof(magic), 0);
	return SIGNATURE_INTACT;
}

void put_block(struct text *out, struct block_head head, const struct text *body)
{
	text_add(out, block_magic, sizeof(block_magic));
	text_add(out, &head.kind, 1);
	put_word(out, head.recording);
	put_word(out, head.number);
	put_word(out, body->length);
	put_word(out, checksum_of(text_string(body), body->length));
	seal(out, BLOCK_HEAD_BYTES);
	text_add(out, text_string(body), body->length);
}

bool take_block_head(const unsigned char *bytes, struct block_head *head)
{
	if (memcmp(bytes, block_magic, sizeof(block_magic)) != 0 ||
	    !is_sealed(bytes, BLOCK_HEAD_BYTES))
		return false;
	*head = (struct block_head){ .kind = bytes[sizeof(block_magic)],
				     .recording = word_at(bytes, 1),
				     .number = word_at(bytes, 2),
				     .size = word_at(bytes, 3),
				     .checksum = word_at(bytes, 4) };
	return head->size <= MAX_BLOCK_BYTES;
}
