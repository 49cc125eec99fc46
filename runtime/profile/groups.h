/* One profile's histograms, from the kernel's banks and shards into a report's groups. */
#pragma once

#include "runtime/load/object.h"
#include "runtime/profile/span.h"

struct groups;

/* From the start of the first flight to the end of the last; both 0 if there was none. */
struct activity {
	int64_t first_ns, last_ns;
};

struct groups *groups_new(struct object *object, const struct manifest *manifest, size_t profile,
			  bool keeps_run, struct error *error);
void groups_free(struct groups *groups);

/* No probe may be using the bank. */
void groups_drain(struct groups *groups, uint32_t bank);

/* Copies what has been drained in the span into the profile, sorted by its fields. */
struct activity groups_report(struct groups *groups, enum time_span span, struct arena *arena,
			      struct report_profile *profile);
