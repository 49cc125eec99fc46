/* Gathers what the kernel has counted of a script's flights into reports. */
#pragma once

#include "runtime/load/object.h"

struct collector;

struct collector *collector_new(struct object *object, const struct manifest *manifest,
				const struct plan *plan, const struct run_options *options,
				struct error *error);
void collector_free(struct collector *collector);

/*
 * Takes what has been counted in a bank that no probe is using, and times out old flights. Call it
 * at least once a minute, before a 32-bit bucket can wrap.
 */
void collector_drain(struct collector *collector, uint32_t bank);

/* Adds a profile to the report for each one that runs, and begins to count afresh. */
void collector_report(struct collector *collector, struct arena *arena, int64_t since_ns,
		      struct report *report);
