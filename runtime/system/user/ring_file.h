/* A file that a running program writes rings of records to, as a tapset has described it. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "runtime/base/error.h"

/* What all the rings hold. A record begins in one entry, and may go on in the next few. */
struct entry_shape {
	uint64_t bytes;
	uint64_t type_at, type_bytes;
	uint64_t ticks_at; /* 64 bits of the processor's counter */
};

/* It has one writer. Its head, of 64 bits, counts the entries that were ever finished. */
struct ring {
	uint64_t head_at, first_at, entries;
	int64_t label;
};

struct record_type {
	const char *name;
	uint64_t number;
};

struct ring_file {
	const char *format;
	const char *name; /* as its process knows it */
	pid_t pid;
	int descriptor;
	uint64_t bytes;

	struct entry_shape entry;
	LIST(struct ring) rings;
	LIST(struct record_type) types; /* that the program is writing, and that are of use */
	bool yields;			/* to breakpoints, if the program can have those */
	name_list remarks, warnings;	/* the second are for a report that comes from it */
};

typedef LIST(const struct ring_file *) ring_file_list;

/* The file is not to be trusted, and its description comes from it. */
bool ring_file_check(const struct ring_file *file, struct error *error);

bool ring_file_has_type(const struct ring_file *file, const char *format, const char *name);

/* Whether two descriptions of a file have the same rings, and the same types of record. */
bool have_same_rings(const struct ring_file *a, const struct ring_file *b);
bool have_same_types(const struct ring_file *a, const struct ring_file *b);
