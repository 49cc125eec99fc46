/*
 * Compresses bytes whose count the reader knows. They make a section: an empty one if all are zero,
 * the bytes themselves if they do not shrink, and else a raw deflate stream.
 */
#pragma once

#include "runtime/record/bytes.h"

/* It keeps zlib's state between calls. A zeroed one is ready. */
struct packer {
	struct z_stream_s *deflater, *inflater;
};

void packer_close(struct packer *packer);

/* For bytes that come in runs or are unevenly spread, but repeat no phrases. It is fast. */
void pack_plane(struct packer *packer, struct text *out, const void *bytes, size_t size);
void unpack(struct packer *packer, struct cursor *in, void *bytes, size_t size);

/* For any bytes. Their count goes first. */
void pack_phrases(struct packer *packer, struct text *out, const struct text *phrases);
void unpack_phrases(struct packer *packer, struct cursor *in, struct text *phrases, size_t limit);
