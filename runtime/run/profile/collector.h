/* Gathers what the kernel has counted of a script's flights into reports. */
#pragma once

#include "runtime/report/report.h"
#include "runtime/report/span.h"
#include "runtime/run/load/object.h"
#include "runtime/run/profile/settings.h"
#include "runtime/run/vm/vm.h"

struct collector;

struct collector *collector_new(struct object *object, const struct manifest *manifest,
				const struct plan *plan, const struct collector_settings *settings,
				struct error *error);
void collector_free(struct collector *collector);

/* These three take NULL too. The descriptor is readable when the probes want a drain soon. */
int collector_descriptor(const struct collector *collector);
bool collector_wants_drain(struct collector *collector);

/* Looks for flights that no mark has started. The probes must be armed, or their notes go stale. */
void collector_survey(struct collector *collector, struct vm *vm);

/* Counts as incomplete the flights of the processes, or the eras of rings, that are over. */
void collector_drop_processes(struct collector *collector,
			      bool (*is_over)(void *context, uint64_t process), void *context);

/*
 * Takes what has been counted in a bank that no probe is using, and times out old flights. Call it
 * at least once a minute, before a 32-bit bucket can wrap.
 */
void collector_drain(struct collector *collector, uint32_t bank);

/*
 * Adds a profile to the report for each one that runs. The whole run is kept beside the period only
 * for top and --listen; otherwise a report of the whole run is that of one long period.
 */
void collector_report(struct collector *collector, enum time_span span, struct arena *arena,
		      int64_t since_ns, struct report *report);
