/* A bundle (.nto): an ordinary BPF object file, with a manifest in one more section, and a seal. */
#pragma once

#include "runtime/bundle/manifest.h"

struct bundle {
	const char *bytes;
	size_t size;
	const struct manifest *manifest;
	struct arena *arena;
};

/* Copies the bytes. `name` is for messages. Both take a bundle for any architecture. */
struct bundle *bundle_from_bytes(const char *name, const char *bytes, size_t size,
				 struct error *error);
struct bundle *bundle_from_file(const char *path, struct error *error);
void bundle_free(struct bundle *bundle);
