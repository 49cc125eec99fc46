/*
 * A local file for what the far end will send. It is opened first, so that a run is not wasted on
 * a file that cannot be written, and emptied last, so that one that cannot start destroys nothing.
 */
#pragma once

#include "runtime/base/error.h"
#include "runtime/base/text.h"

struct delivery {
	const char *path; /* NULL for standard output */
	int descriptor;
	bool is_open, is_new, has_begun;
	int failure; /* an errno */
};

bool delivery_open(struct delivery *delivery, const char *path, bool overwrites,
		   struct error *error);

/* Empties `bytes`. After a failure nothing more is written. */
void delivery_add(struct delivery *delivery, struct text *bytes);

/* When this succeeds, all is on the disk. */
bool delivery_finish(struct delivery *delivery, struct error *error);

/* Unless it is finished, closes it, and removes the file if it is new. */
void delivery_abandon(struct delivery *delivery);
