/* The folder in which a flight recorder saves its incidents. */
#pragma once

#include <stdint.h>

#include "runtime/base/error.h"

struct archive;

/* It makes the folder if there is none, and refuses one that another recorder is using. */
struct archive *archive_open(const char *folder, uint64_t limit_bytes, struct error *error);
void archive_close(struct archive *archive);

/* A path that is free. From then on, that machine's incidents in the folder are the archive's own.
 */
const char *archive_new_path(struct archive *archive, struct arena *arena, const char *machine,
			     int64_t unix_ns);

/*
 * Removes its own oldest files until the rest leave that much of the limit. It spares the one at
 * `path`, and whatever else is in the folder: a file that has been renamed, or is of another
 * machine.
 */
void archive_make_room(struct archive *archive, const char *path, uint64_t bytes);
