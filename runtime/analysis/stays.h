/* One pass over a target's flights, in the order in which they reached their shared resources. */
#pragma once

#include "runtime/analysis/align.h"
#include "runtime/analysis/tenants.h"

/* The ends are of one recording. Stays are counted if they begin in [from, to). */
bool stays_read(struct tenancy *tenancy, end_list ends, const struct claims *claims,
		uint64_t from_ns, uint64_t to_ns, struct error *error);
