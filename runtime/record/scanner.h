/* Finds the intact blocks of a file, in order, and keeps account of all else that it meets. */
#pragma once

#include "runtime/record/blocks.h"

struct damage {
	uint64_t places, first_offset; /* where bytes are corrupt, or blocks are missing */
	uint64_t bytes;
	uint64_t surplus_bytes;	  /* after the recording's end */
	bool is_cut, is_finished; /* in the middle of a block; by its writer */
	int read_error;
};

struct scanner {
	int descriptor;
	uint64_t
		size; /* when it was opened, so that every pass over a growing file sees the same */
	bool is_bound; /* to one recording; blocks of any other are damage */
	uint32_t recording;

	uint64_t offset, good_offset; /* of the next block; past the last good one */
	uint64_t next_number;
	struct block_head head;
	unsigned char *body;
	struct damage damage; /* in this pass */
};

/* Returns how many bytes it got. */
size_t scanner_read(struct scanner *scanner, uint64_t offset, void *bytes, size_t size);

void scanner_rewind(struct scanner *scanner);

/* To a block that it gave before. What it then counts as damage means nothing, until a rewind. */
void scanner_return(struct scanner *scanner, uint64_t offset);

/* Fills `head` and `body`, or returns false at the end. */
bool scanner_next(struct scanner *scanner);

void scanner_count_damage(struct scanner *scanner, uint64_t offset, uint64_t bytes);

/* The block that it last gave has a good checksum, but makes no sense. */
void scanner_reject(struct scanner *scanner);

/* Appends nothing if there is none. */
void damage_describe(const struct damage *damage, uint64_t file_size, struct text *words);
