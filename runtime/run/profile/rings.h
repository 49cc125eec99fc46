/*
 * Feeds the records of programs' rings to the script. A ring may hold only some milliseconds, and
 * the main thread can be away for longer, so a thread of its own does the reading.
 */
#pragma once

#include "runtime/run/load/probes.h"
#include "runtime/run/profile/collector.h"
#include "runtime/run/profile/ring_search.h"

struct rings;

/* NULL if the plan reads none. All the other functions take that too. */
struct rings *rings_new(struct ring_search *search, const struct manifest *manifest,
			const struct plan *plan, const struct probes *probes);
void rings_free(struct rings *rings);

/* The probes must be armed, from before the start until after the stop. */
bool rings_start(struct rings *rings, struct error *error);
void rings_stop(struct rings *rings);

/* Follows the files that have come, gone or changed. */
void rings_look(struct rings *rings);

/* Counts as incomplete the flights whose later records were lost. */
void rings_drop_orphans(struct rings *rings, struct collector *collector);

void rings_report_losses(struct rings *rings, enum time_span span, struct arena *arena,
			 struct report *report);
