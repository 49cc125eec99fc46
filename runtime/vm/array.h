/*
 * A script's array, as the VM sees it: in this process, or in a BPF map if kernel probes share it.
 * Keys and values are words, laid out as in BPF.
 */
#pragma once

#include "runtime/bundle/manifest.h"

struct array;

/* A copy of an array: `count` rows, each a key and then its value. */
struct rows {
	uint64_t *words;
	size_t count, row_words;
};

/* `map` is a BPF map's descriptor, or -1. */
struct array *array_new(const struct manifest_global *shape, int map);
void array_free(struct array *array);

/* Leaves `value` alone if the key is absent. */
bool array_get(struct array *array, const uint64_t *key, uint64_t *value);

/* Fails if the array is full. */
bool array_set(struct array *array, const uint64_t *key, const uint64_t *value);
void array_delete(struct array *array, const uint64_t *key);
void array_clear(struct array *array);

/* `order` is as for OP_FOREACH_BEGIN. The caller frees the words. */
struct rows array_rows(struct array *array, int64_t order);
