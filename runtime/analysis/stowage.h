/* Keeps flights of one pipeline in records of one size, with their texts. */
#pragma once

#include "runtime/report/flight.h"

/* A record is the flags, the stamps, and the fields. */
struct stowage {
	const struct manifest_pipeline *shape;
	size_t record_words;
	size_t field_words[NTAP_MAX_FIELDS]; /* where each is in a record; 0 if it is left out */
};

/* It keeps the fields that have a bit. */
struct stowage stowage_for(const struct manifest_pipeline *shape, uint64_t fields);

void stow(const struct stowage *stowage, const struct flight *flight, uint64_t *record);

/* The flight's texts lie in the record. A field that was left out is unknown. */
void unstow(const struct stowage *stowage, const uint64_t *record, struct flight *flight);

static inline uint32_t stowed_flags(const uint64_t *record)
{
	return (uint32_t)record[0];
}
