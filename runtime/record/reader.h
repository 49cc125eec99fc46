/*
 * Reads a recording as a stream, in bounded memory. The file is untrusted: what is damaged is
 * passed over, and all that is delivered is sound, with every index in range and stamps as
 * flight.h promises. Several readers may be open on one file, each at its own place.
 */
#pragma once

#include "runtime/record/recording.h"
#include "runtime/report/episodes.h"

struct reader;

/* Fails, with the path and the cause, only if nothing at all can be read. It takes "-". */
struct reader *reader_open(const char *path, struct error *error);
void reader_close(struct reader *reader);

/* It lasts until the reader is closed. */
const struct recording *reader_recording(const struct reader *reader);

/* What a caller does not select is not decoded. At first all is selected. */
struct selection {
	uint32_t pipelines;		     /* a bit for each */
	uint64_t fields[NTAP_MAX_PIPELINES]; /* a bit for each; the others read as unknown, or "" */
	uint64_t from_ns, to_ns;	     /* flights that start in [from, to), by their stamps */
};

struct selection select_everything(void);

/* It also rewinds. */
void reader_select(struct reader *reader, const struct selection *selection);
void reader_rewind(struct reader *reader);

/*
 * The next flight, or NULL after the last. It and its texts last until the next call. Each
 * pipeline's come in the order in which they were written, about that of their ends; pipelines take
 * turns, by up to a second's worth.
 */
const struct flight *reader_next(struct reader *reader);

/*
 * Sums the increments that lie wholly in the selected time, for all pipelines, and rewinds. The
 * report is NULL if there are none. It is in the arena, but shares names with reader_recording().
 */
struct recorded_totals reader_totals(struct reader *reader, struct arena *arena);

/* The time of one block of totals. */
struct increment {
	uint64_t from_ns, to_ns;
	uint64_t offset; /* in the file */
};

struct extent {
	LIST(struct increment) increments;
	uint64_t last_ns; /* when the last increment or flight ended; or the recording's start */
};

/* Ask after reader_totals(). They last until the reader is closed. */
struct extent reader_extent(const struct reader *reader);
const struct episodes *reader_episodes(const struct reader *reader);

/* The first that ends at that time or later, or else the last. There must be one. */
size_t extent_increment_at(const struct extent *extent, uint64_t ns);

/*
 * NULL if the recording is whole; else why it is partial, as "it is truncated in mid-block".
 * Ask after reader_totals(), or after reader_next() has reached the end.
 */
const char *reader_damage(const struct reader *reader);
