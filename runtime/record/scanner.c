#include "runtime/record/scanner.h"

#include <errno.h>
#include <unistd.h>

enum {
	SEARCH_BYTES = 4096
};

size_t scanner_read(struct scanner *scanner, uint64_t offset, void *bytes, size_t size)
{
	uint64_t left = offset < scanner->size ? scanner->size - offset : 0;
	size_t wanted = size < left ? size : left, got = 0;

	while (got < wanted) {
		ssize_t more = pread(scanner->descriptor, (char *)bytes + got, wanted - got,
				     (off_t)(offset + got));

		if (more < 0)
			scanner->damage.read_error = errno;
		if (more <= 0)
			break;
		got += more;
	}
	return got;
}

void scanner_rewind(struct scanner *scanner)
{
	scanner->offset = scanner->good_offset = SIGNATURE_BYTES;
	scanner->next_number = 0;
	scanner->damage = (struct damage){ 0 };
}

void scanner_return(struct scanner *scanner, uint64_t offset)
{
	scanner_rewind(scanner);
	scanner->offset = scanner->good_offset = offset;
}

void scanner_count_damage(struct scanner *scanner, uint64_t offset, uint64_t bytes)
{
	if (!scanner->damage.places++)
		scanner->damage.first_offset = offset;
	scanner->damage.bytes += bytes;
}

void scanner_reject(struct scanner *scanner)
{
	uint64_t bytes = BLOCK_HEAD_BYTES + scanner->head.size;

	scanner_count_damage(scanner, scanner->offset - bytes, bytes);
}

/* Moves to the next intact head, which is at once unless the file is damaged. */
static bool find_head(struct scanner *scanner)
{
	unsigned char window[SEARCH_BYTES];

	while (scanner->offset + BLOCK_HEAD_BYTES <= scanner->size) {
		size_t got = scanner_read(scanner, scanner->offset, window, sizeof(window));

		for (size_t at = 0; at + BLOCK_HEAD_BYTES <= got; at++, scanner->offset++)
			if (take_block_head(window + at, &scanner->head))
				return true;
		if (got < BLOCK_HEAD_BYTES)
			scanner->offset += sizeof(window); /* a bad sector */
	}
	return false;
}

static bool read_body(struct scanner *scanner, uint64_t offset)
{
	const struct block_head *head = &scanner->head;

	if (head->number < scanner->next_number ||
	    (scanner->is_bound && head->recording != scanner->recording))
		return false;
	scanner->body = xrealloc(scanner->body, head->size);
	return scanner_read(scanner, offset, scanner->body, head->size) == head->size &&
	       checksum_of(scanner->body, head->size) == head->checksum;
}

static void accept_block(struct scanner *scanner, uint64_t start)
{
	if (start > scanner->good_offset || scanner->head.number > scanner->next_number)
		scanner_count_damage(scanner, scanner->good_offset, start - scanner->good_offset);
	scanner->good_offset = scanner->offset;
	scanner->next_number = scanner->head.number + 1ULL;
	if (scanner->head.kind == BLOCK_END) {
		scanner->damage.is_finished = true;
		scanner->damage.surplus_bytes = scanner->size - scanner->offset;
		scanner->offset = scanner->good_offset = scanner->size;
	}
}

/* `cut` is where a block begins that the file is too short for, or else the file's size. */
static void reach_end(struct scanner *scanner, uint64_t cut)
{
	if (scanner->size < scanner->good_offset + BLOCK_HEAD_BYTES)
		cut = scanner->good_offset;
	if (cut > scanner->good_offset)
		scanner_count_damage(scanner, scanner->good_offset, cut - scanner->good_offset);
	scanner->damage.is_cut |= cut < scanner->size;
	scanner->offset = scanner->good_offset = scanner->size;
}

bool scanner_next(struct scanner *scanner)
{
	uint64_t cut = scanner->size;

	/* A bad body is passed over whole: searching it too would let a file cost its size squared.
	 */
	while (find_head(scanner)) {
		uint64_t start = scanner->offset;

		scanner->offset += BLOCK_HEAD_BYTES + scanner->head.size;
		if (scanner->offset > scanner->size) {
			cut = start;
		} else if (read_body(scanner, start + BLOCK_HEAD_BYTES)) {
			accept_block(scanner, start);
			return true;
		}
	}
	reach_end(scanner, cut);
	return false;
}

static const char *joint(const struct text *words)
{
	return words->length ? ", and " : "";
}

void damage_describe(const struct damage *damage, uint64_t file_size, struct text *words)
{
	unsigned long long first = damage->first_offset, bytes = damage->bytes;

	if (damage->read_error)
		text_printf(words, "reading it failed (%s)", strerror(damage->read_error));
	if (damage->places > 1)
		text_printf(
			words,
			"%sit is corrupt in %llu places, from byte %llu on (%llu bytes skipped)",
			joint(words), (unsigned long long)damage->places, first, bytes);
	else if (damage->bytes)
		text_printf(words, "%sit is corrupt at byte %llu (%llu bytes skipped)",
			    joint(words), first, bytes);
	else if (damage->places)
		text_printf(words, "%sblocks are missing at byte %llu", joint(words), first);
	if (damage->is_cut)
		text_printf(words, "%sit is truncated in mid-block, at byte %llu", joint(words),
			    (unsigned long long)file_size);
	else if (!damage->is_finished)
		text_printf(
			words,
			"%sit has no end (it is truncated, or its recorder was killed or is still running)",
			joint(words));
	if (damage->surplus_bytes)
		text_printf(words, "%s%llu bytes after its end were not read", joint(words),
			    (unsigned long long)damage->surplus_bytes);
}
