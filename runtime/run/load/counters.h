/* The kernel's performance counters, which drive timer.profile and the perf.* points. */
#pragma once

#include <linux/perf_event.h>

#include "runtime/base/error.h"
#include "runtime/bundle/manifest.h"
#include "runtime/system/kernel/running.h"

/* For a site that is_sampling(). */
bool counter_describe(struct running_kernel *kernel, const struct manifest_site *site,
		      struct perf_event_attr *counter, struct error *error);

/* A lack of permission passes, since it says nothing of the machine. Keeps an earlier error. */
bool counter_exists(struct running_kernel *kernel, const struct manifest_site *site,
		    struct error *error);

/* Of an enabled event. Sets errno if not. */
bool counter_is_running(int event);

void counter_explain(const struct manifest_site *site, int error_number, struct error *error);

/* For --counters: puts each CPU's into the map. One that the machine lacks leaves its place empty.
 */
void counters_offer(int map, uint32_t cpus);
