/* FNV-1a, for tables and file names. It is no defence against anyone. */
#pragma once

#include <stdint.h>
#include <string.h>

static inline uint64_t hash_bytes(const void *bytes, size_t size)
{
	uint64_t hash = 0xcbf29ce484222325;

	for (size_t i = 0; i < size; i++)
		hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
	return hash ^ hash >> 32;
}

static inline uint64_t hash_string(const char *text)
{
	return hash_bytes(text, strlen(text));
}
