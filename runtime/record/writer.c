#include "runtime/record/writer.h"

#include <assert.h>
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/destination.h"
#include "runtime/record/batch.h"
#include "runtime/record/blocks.h"
#include "runtime/record/causes.h"
#include "runtime/record/description.h"
#include "runtime/record/totals.h"

enum {
	EPISODE_BLOCK_BYTES = 1 << 20
};

struct writer {
	char *path;
	struct destination file;
	struct error failure; /* the first */
	struct recording recording;
	struct block_head next;
	struct text description, body, block;
	struct text episodes; /* not yet written */

	struct batch *batches[NTAP_MAX_PIPELINES];
	uint64_t written[NTAP_MAX_PIPELINES], refused[NTAP_MAX_PIPELINES];
	struct column_coder coder;
};

static bool cannot_write(const char *path, struct error *error)
{
	if (errno != EEXIST)
		return fail(error, "cannot write %s: %s", path, strerror(errno));
	fail(error, "%s already exists", path);
	return with_help(error, "choose another name, or overwrite it with --force");
}

/* Writing to a pipe, or to /dev/null, destroys nothing. */
static bool is_stream(const char *path)
{
	struct stat status;

	return is_standard(path) ||
	       (stat(path, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode)));
}

static bool folder_is_writable(const char *path)
{
	struct arena *arena = arena_new();
	int cause = eaccess(dirname(arena_strdup(arena, path)), W_OK | X_OK) == 0 ? 0 : errno;

	arena_free(arena);
	errno = cause;
	return !cause;
}

bool writer_may_open(const char *path, bool overwrites, struct error *error)
{
	struct stat status;

	if (is_stream(path))
		return true;
	if (lstat(path, &status) != 0)
		return (errno == ENOENT && path[0] && folder_is_writable(path)) ||
		       cannot_write(path, error);
	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
		return fail(error, "cannot write %s: it is not a regular file", path);
	errno = EEXIST;
	return overwrites || cannot_write(path, error);
}

static bool is_failed(const struct writer *writer)
{
	return writer->failure.cause[0];
}

static bool write_block(struct writer *writer, enum block_kind kind, const struct text *body)
{
	struct text *block = &writer->block;

	text_clear(block);
	if (!writer->next.number)
		put_signature(block, RECORDING_FORMAT);
	writer->next.kind = kind;
	put_block(block, writer->next, body);
	writer->next.number++;
	if (is_failed(writer))
		return false;
	destination_add(&writer->file, block->bytes, block->length);
	return destination_is_sound(&writer->file, &writer->failure);
}

static bool open_file(struct writer *writer, bool overwrites, struct error *error)
{
	const char *path = writer->path;

	if (!writer_may_open(path, overwrites, error) ||
	    !destination_open(&writer->file, path, CONTENT_RECORDING, error))
		return false;
	if (writer->file.is_new || overwrites || is_stream(path))
		return true;
	errno = EEXIST; /* it was made just after the check */
	return cannot_write(path, error);
}

struct writer *writer_open(const char *path, bool overwrites, const struct recording *recording,
			   struct error *error)
{
	struct writer *writer = xcalloc(1, sizeof(*writer));

	writer->path = memcpy(xcalloc(strlen(path) + 1, 1), path, strlen(path));
	writer->recording = *recording;
	put_description(&writer->coder.packer, &writer->description, recording);
	writer->next.recording = checksum_of(writer->description.bytes, writer->description.length);
	if (open_file(writer, overwrites, &writer->failure) &&
	    write_block(writer, BLOCK_DESCRIPTION, &writer->description)) {
		writer->file.is_new = false; /* from here it is kept, even unfinished */
		return writer;
	}
	*error = writer->failure;
	writer_abandon(writer);
	return NULL;
}

static void write_batch(struct writer *writer, size_t pipeline)
{
	struct batch *batch = writer->batches[pipeline];
	size_t count = batch ? batch->count : 0;

	if (!count)
		return;
	text_clear(&writer->body);
	put_batch(&writer->coder, &writer->body, batch,
		  writer->recording.manifest->pipelines.items[pipeline]);
	if (write_block(writer, BLOCK_FLIGHTS, &writer->body))
		writer->written[pipeline] += count;
}

static void write_episodes(struct writer *writer)
{
	if (!writer->episodes.length)
		return;
	text_clear(&writer->body);
	pack_phrases(&writer->coder.packer, &writer->body, &writer->episodes);
	write_block(writer, BLOCK_EPISODES, &writer->body);
	text_clear(&writer->episodes);
}

void writer_add_episode(struct writer *writer, const struct episode *episode)
{
	put_episode(&writer->episodes, episode);
	if (writer->episodes.length >= EPISODE_BLOCK_BYTES)
		write_episodes(writer);
}

static void write_batches(struct writer *writer)
{
	write_episodes(writer);
	for (size_t i = 0; i < NTAP_MAX_PIPELINES; i++)
		write_batch(writer, i);
}

void writer_add_flight(struct writer *writer, const struct flight *flight)
{
	const struct manifest *manifest = writer->recording.manifest;

	assert(flight->pipeline < manifest->pipelines.count);

	const struct manifest_pipeline *shape = manifest->pipelines.items[flight->pipeline];
	struct batch **batch = &writer->batches[flight->pipeline];

	if (!*batch)
		*batch = batch_new(manifest);
	if (!batch_add(*batch, shape, flight))
		writer->refused[flight->pipeline]++;
	if (batch_is_full(*batch))
		write_batch(writer, flight->pipeline);
}

void writer_add_packed(struct writer *writer, const struct packed_report *packed,
		       const struct recorded_totals *standing)
{
	struct recorded_totals complete = *standing;

	write_batches(writer);
	for (size_t i = 0; i < NTAP_MAX_PIPELINES; i++) {
		complete.written[i] = writer->written[i];
		complete.lost[i] += writer->refused[i];
	}
	text_clear(&writer->body);
	if (put_totals(&writer->coder.packer, &writer->body, writer->recording.manifest, packed,
		       &complete)) {
		write_block(writer, BLOCK_TOTALS, &writer->body);
	} else if (!is_failed(writer)) {
		fail(&writer->failure, "cannot write %s: the histograms are too large",
		     writer->path);
		with_help(&writer->failure, "lower --max-groups");
	}
}

void writer_add_totals(struct writer *writer, const struct recorded_totals *totals)
{
	struct packed_report packed = packed_report_of(&writer->recording, totals->report);

	writer_add_packed(writer, &packed, totals);
	packed_report_free(&packed);
}

bool writer_flush(struct writer *writer, struct error *error)
{
	write_batches(writer);
	if (is_failed(writer))
		*error = writer->failure;
	return !is_failed(writer);
}

uint64_t writer_flights(const struct writer *writer)
{
	uint64_t flights = 0;

	for (size_t i = 0; i < NTAP_MAX_PIPELINES; i++)
		flights += writer->written[i];
	return flights;
}

uint64_t writer_bytes(const struct writer *writer)
{
	return writer->file.bytes;
}

void writer_end(struct writer *writer)
{
	if (writer->next.kind == BLOCK_END)
		return;
	write_batches(writer);
	write_block(writer, BLOCK_DESCRIPTION, &writer->description);
	write_block(writer, BLOCK_END, &(struct text){ 0 });
}

bool writer_close(struct writer *writer, struct error *error)
{
	writer_end(writer);
	if (!is_failed(writer))
		destination_finish(&writer->file, &writer->failure);

	bool ok = writer_flush(writer, error);

	writer_abandon(writer);
	return ok;
}

void writer_abandon(struct writer *writer)
{
	if (!writer)
		return;
	destination_abandon(&writer->file);
	for (size_t i = 0; i < NTAP_MAX_PIPELINES; i++)
		batch_free(writer->batches[i]);
	packer_close(&writer->coder.packer);
	text_free(&writer->description);
	text_free(&writer->body);
	text_free(&writer->episodes);
	text_free(&writer->block);
	free(writer->path);
	free(writer);
}
