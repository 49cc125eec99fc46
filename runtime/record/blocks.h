/*
 * The frame of a recording: a signature, and then blocks that each can be checked, and found again
 * after damage, on their own.
 */
#pragma once

#include "runtime/base/error.h"
#include "runtime/record/bytes.h"

enum {
	SIGNATURE_BYTES = 16,
	BLOCK_HEAD_BYTES = 24,
	MAX_BLOCK_BYTES = 32 << 20, /* of its body; also when that is unpacked */
};

/* A reader passes over kinds that it does not know. */
enum block_kind {
	BLOCK_DESCRIPTION = 'D', /* the first; and the last but one, as a spare */
	BLOCK_FLIGHTS = 'F',
	BLOCK_EPISODES = 'P',
	BLOCK_TOTALS = 'T',
	BLOCK_END = 'E',
};

struct block_head {
	unsigned char kind;
	uint32_t recording;	 /* the same in all blocks of one */
	uint32_t number;	 /* from 0 */
	uint32_t size, checksum; /* of the body */
};

uint32_t checksum_of(const void *bytes, size_t size);

void put_signature(struct text *out, uint32_t format);

/* Fills in the head's size and checksum. */
void put_block(struct text *out, struct block_head head, const struct text *body);

/* Whether BLOCK_HEAD_BYTES bytes are an intact head. */
bool take_block_head(const unsigned char *bytes, struct block_head *head);

enum signature {
	SIGNATURE_FOREIGN,
	SIGNATURE_DAMAGED,
	SIGNATURE_INTACT,
};

enum signature take_signature(const unsigned char *bytes, size_t size, uint32_t *format);
