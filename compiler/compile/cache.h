/*
 * The compile cache. An entry is a bundle followed by the inputs that made it and a checksum, so a
 * hit is never a collision or a damaged file. Any trouble with the cache only means compiling.
 */
#pragma once

#include "runtime/base/text.h"

/* NULL if there is no folder that this user alone can write. */
const char *cache_path(struct arena *arena, const struct text *inputs);

bool cache_load(const char *path, const struct text *inputs, struct text *bundle);
bool cache_store(const char *path, const struct text *inputs, const struct text *bundle);
