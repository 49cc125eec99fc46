/* What kernel probes could not do, in words. */
#pragma once

#include "runtime/report/report.h"
#include "runtime/report/span.h"
#include "runtime/run/load/probes.h"
#include "runtime/run/vm/output.h"

/* What went wrong, in a few words. */
const char *fault_summary(enum fault_kind kind);

/* Each kind that a running script's report may have. */
name_list loss_kinds(struct arena *arena);

/* `picks_up` says that the run will start again by itself, for a module that comes. */
struct losses *losses_new(struct arena *arena, const struct plan *plan, struct probes *probes,
			  struct output *output, bool picks_up);

/* The probes are disarmed, so a hit that is skipped from here on is no loss. */
void losses_stop(struct losses *losses);

/*
 * Adds to a report that has its profiles the missing hooks, and each fault and skipped hit of the
 * span. A fault that ends the run becomes the script's error instead.
 */
void losses_report(struct losses *losses, enum time_span span, struct arena *arena,
		   struct report *report);
