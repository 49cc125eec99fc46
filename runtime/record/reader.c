#include "runtime/record/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/file.h"
#include "runtime/record/batch.h"
#include "runtime/record/blocks.h"
#include "runtime/record/causes.h"
#include "runtime/record/description.h"
#include "runtime/record/foreign.h"
#include "runtime/record/scanner.h"
#include "runtime/record/totals.h"

enum {
	EPISODE_BYTES = 256 << 20
};

struct reader {
	struct arena *arena;
	const struct recording *recording;
	struct scanner scanner;
	bool has_bad_signature;
	struct selection selection;

	struct batch *batch;
	size_t next; /* in the batch */
	struct flight flight;

	struct extent extent;
	struct episodes episodes;
	bool has_extent; /* and the episodes */

	/* A pass finds no fault in what it does not decode, so the worst pass is the one to tell
	 * of. */
	uint64_t most_damaged_places;
	struct text damage;
	struct column_coder coder;
};

static bool check_file(struct reader *reader, const char *path, struct error *error)
{
	struct stat status;

	if (fstat(reader->scanner.descriptor, &status) != 0)
		return fail(error, "cannot open %s: %s", path, strerror(errno));
	if (S_ISDIR(status.st_mode))
		return fail(error, "%s is a folder, not a recording", path);
	if (!S_ISREG(status.st_mode)) {
		fail(error, "%s is not a regular file", path);
		return with_help(
			error,
			"a recording is read more than once; save it to a file, or pipe it to -");
	}
	reader->scanner.size = status.st_size;
	return status.st_size || fail(error, "%s is empty", path);
}

static bool check_signature(struct reader *reader, const char *path, struct error *error)
{
	unsigned char start[FOREIGN_SAMPLE_BYTES + 1] = { 0 };
	size_t size = scanner_read(&reader->scanner, 0, start, FOREIGN_SAMPLE_BYTES);
	uint32_t format = RECORDING_FORMAT;
	enum signature signature = take_signature(start, size, &format);
	struct block_head head;

	if (!size)
		return fail(error, "cannot read %s: %s", path,
			    strerror(reader->scanner.damage.read_error ?: ENODATA));
	if (signature == SIGNATURE_FOREIGN && !take_block_head(start + SIGNATURE_BYTES, &head))
		return refuse_foreign_file(path, (const char *)start, size, error);
	reader->has_bad_signature = signature != SIGNATURE_INTACT;
	if (format <= RECORDING_FORMAT)
		return true;
	fail(error, "%s is from a newer ntap: it has format %u, and this one reads up to format %d",
	     path, format, RECORDING_FORMAT);
	return with_help(error, "read it with the version that recorded it, or a later one");
}

static struct cursor block_body(const struct reader *reader)
{
	return cursor_over(reader->scanner.body, reader->scanner.head.size);
}

static bool find_description(struct reader *reader, const char *path, struct error *error)
{
	struct scanner *scanner = &reader->scanner;
	bool is_found = false;

	scanner_rewind(scanner);
	while (!is_found && scanner_next(scanner))
		is_found = scanner->head.kind == BLOCK_DESCRIPTION;
	if (is_found) {
		struct cursor body = block_body(reader);

		reader->recording = take_description(&reader->coder.packer, &body, reader->arena);
		scanner->recording = scanner->head.recording;
		scanner->is_bound = true;
	}
	if (reader->recording)
		return true;
	if (scanner->damage.read_error)
		return fail(error, "cannot read %s: %s", path,
			    strerror(scanner->damage.read_error));
	if (!is_found && !scanner->damage.places)
		return fail(error, "%s is truncated: it ends at byte %llu, before its first flight",
			    path, (unsigned long long)scanner->size);
	return fail(error, "%s is corrupt: the description of its pipelines cannot be read", path);
}

struct reader *reader_open(const char *path, struct error *error)
{
	/* Opening a pipe would otherwise wait for a writer. */
	int descriptor = is_standard(path)
				 ? file_of_standard_input(error)
				 : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);

	if (descriptor < 0) {
		if (!is_standard(path))
			fail(error, "cannot open %s: %s", path, strerror(errno));
		return NULL;
	}

	struct reader *reader = xcalloc(1, sizeof(*reader));
	const char *name = is_standard(path) ? "standard input" : path;

	reader->scanner.descriptor = descriptor;
	reader->arena = arena_new();
	reader->episodes.budget_bytes = EPISODE_BYTES;
	reader->selection = select_everything();
	if (check_file(reader, name, error) && check_signature(reader, name, error) &&
	    find_description(reader, name, error)) {
		reader->batch = batch_new(reader->recording->manifest);
		reader->extent.last_ns = reader->recording->start_ns;
		reader_rewind(reader);
		return reader;
	}
	reader_close(reader);
	return NULL;
}

void reader_close(struct reader *reader)
{
	if (!reader)
		return;
	close(reader->scanner.descriptor);
	free(reader->scanner.body);
	batch_free(reader->batch);
	packer_close(&reader->coder.packer);
	text_free(&reader->damage);
	episodes_free(&reader->episodes);
	arena_free(reader->arena);
	free(reader);
}

const struct recording *reader_recording(const struct reader *reader)
{
	return reader->recording;
}

struct selection select_everything(void)
{
	struct selection selection = { .pipelines = UINT32_MAX, .to_ns = UINT64_MAX };

	memset(selection.fields, 0xff, sizeof(selection.fields));
	return selection;
}

void reader_select(struct reader *reader, const struct selection *selection)
{
	reader->selection = *selection;
	reader_rewind(reader);
}

void reader_rewind(struct reader *reader)
{
	scanner_rewind(&reader->scanner);
	if (reader->has_bad_signature)
		scanner_count_damage(&reader->scanner, 0, SIGNATURE_BYTES);
	reader->next = reader->batch->count = 0;
}

static bool next_block(struct reader *reader)
{
	struct scanner *scanner = &reader->scanner;

	if (scanner_next(scanner))
		return true;
	if (!reader->damage.length || scanner->damage.places > reader->most_damaged_places) {
		reader->most_damaged_places = scanner->damage.places;
		text_clear(&reader->damage);
		damage_describe(&scanner->damage, scanner->size, &reader->damage);
	}
	return false;
}

static void blank_flight(struct flight *flight, const struct manifest *manifest, uint32_t pipeline)
{
	*flight = (struct flight){ .pipeline = pipeline };
	EACH (field, manifest->pipelines.items[pipeline]->fields)
		flight->fields[field_index] =
			field->width ? (union flight_value){ .text = "" }
				     : (union flight_value){ .number = NTAP_UNKNOWN };
}

static bool next_batch(struct reader *reader)
{
	const struct manifest *manifest = reader->recording->manifest;

	reader->next = reader->batch->count = 0;
	while (!reader->batch->count) {
		if (!next_block(reader))
			return false;
		if (reader->scanner.head.kind != BLOCK_FLIGHTS)
			continue;

		struct cursor body = block_body(reader);

		take_batch(&reader->coder, &body, reader->batch, manifest, &reader->selection);
		if (body.is_bad)
			scanner_reject(&reader->scanner);
	}
	blank_flight(&reader->flight, manifest, reader->batch->pipeline);
	return true;
}

const struct flight *reader_next(struct reader *reader)
{
	const struct selection *selection = &reader->selection;
	const struct batch *batch = reader->batch;
	struct flight *flight = &reader->flight;

	while (reader->next < batch->count || next_batch(reader)) {
		batch_get(batch, reader->recording->manifest->pipelines.items[batch->pipeline],
			  selection->fields[batch->pipeline], reader->next++, flight);
		if (flight->stamps_ns[0] >= selection->from_ns &&
		    flight->stamps_ns[0] < selection->to_ns)
			return flight;
	}
	return NULL;
}

/* Only the head of the block's body is read. */
static void extend(struct reader *reader)
{
	struct extent *extent = &reader->extent;
	struct cursor body = block_body(reader);
	struct increment time = { .offset = reader->scanner.offset - BLOCK_HEAD_BYTES -
					    reader->scanner.head.size };

	if (reader->scanner.head.kind == BLOCK_FLIGHTS) {
		take_batch(&reader->coder, &body, reader->batch, reader->recording->manifest,
			   &(struct selection){ 0 });
		time.to_ns = reader->batch->last_end_ns;
	} else if (reader->scanner.head.kind == BLOCK_TOTALS) {
		time.from_ns = take_at_most(&body, STAMP_LIMIT_NS);
		time.to_ns = time.from_ns + take_at_most(&body, STAMP_LIMIT_NS - time.from_ns);
		if (!body.is_bad)
			PUSH(reader->arena, extent->increments, time);
	}
	if (!body.is_bad && time.to_ns > extent->last_ns)
		extent->last_ns = time.to_ns;
}

static void read_episodes(struct reader *reader)
{
	struct cursor body = block_body(reader);
	struct text unpacked = { 0 };

	unpack_phrases(&reader->coder.packer, &body, &unpacked, MAX_BLOCK_BYTES);

	struct cursor episodes = cursor_over(unpacked.bytes, body.is_bad ? 0 : unpacked.length);

	take_episodes(&episodes, &reader->episodes);
	text_free(&unpacked);
	if (body.is_bad || episodes.is_bad)
		scanner_reject(&reader->scanner);
}

static void tally_whole_file(struct reader *reader, struct tally *tally)
{
	reader_rewind(reader);
	while (next_block(reader)) {
		struct cursor body = block_body(reader);

		if (!reader->has_extent)
			extend(reader);
		if (!reader->has_extent && reader->scanner.head.kind == BLOCK_EPISODES)
			read_episodes(reader);
		if (reader->scanner.head.kind != BLOCK_TOTALS)
			continue;
		tally_add(tally, &reader->coder.packer, &body, &reader->selection);
		if (body.is_bad)
			scanner_reject(&reader->scanner);
	}
	reader->has_extent = true;
}

/* A report by intervals asks several times for each, so the flights must not be read again. */
static void tally_known_increments(struct reader *reader, struct tally *tally)
{
	const struct selection *selection = &reader->selection;

	EACH (increment, reader->extent.increments) {
		if (increment.from_ns < selection->from_ns || increment.to_ns > selection->to_ns)
			continue;
		scanner_return(&reader->scanner, increment.offset);
		if (!scanner_next(&reader->scanner) || reader->scanner.head.kind != BLOCK_TOTALS)
			continue;

		struct cursor body = block_body(reader);

		tally_add(tally, &reader->coder.packer, &body, selection);
	}
}

struct recorded_totals reader_totals(struct reader *reader, struct arena *arena)
{
	struct tally *tally = tally_new(arena, reader->recording);
	bool is_part = reader->selection.from_ns || reader->selection.to_ns != UINT64_MAX;

	if (reader->has_extent && is_part)
		tally_known_increments(reader, tally);
	else
		tally_whole_file(reader, tally);
	reader_rewind(reader);
	return tally_finish(tally);
}

struct extent reader_extent(const struct reader *reader)
{
	return reader->extent;
}

const struct episodes *reader_episodes(const struct reader *reader)
{
	return &reader->episodes;
}

size_t extent_increment_at(const struct extent *extent, uint64_t ns)
{
	EACH (increment, extent->increments)
		if (increment.to_ns >= ns)
			return increment_index;
	return extent->increments.count - 1;
}

const char *reader_damage(const struct reader *reader)
{
	return reader->damage.length ? reader->damage.bytes : NULL;
}
