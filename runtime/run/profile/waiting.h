/* Puts flights that are still in the air into a report: where they wait, and which are stuck. */
#pragma once

#include "runtime/run/profile/flights.h"
#include "runtime/run/profile/inquiry.h"

struct waiting_room {
	const struct manifest_pipeline *shape;
	struct arena *arena;
	struct report_profile *profile;
	int64_t now_ns;
	struct inquiry *inquiry;
	size_t index; /* the profile's, in the manifest */
};

/* What a flight waits for at present, which its stamps cannot tell. */
struct holdup {
	size_t stage;
	int64_t since_ns; /* or 0 */
	const u64 *slot;  /* with any fields that are known of it */
};

/* NULL if that is not known. */
typedef const struct holdup *holdup_finder(const void *context, const u64 *slot);

/* All of the table's, which it counts as in_flight or overdue. */
void waiting_add_table(struct waiting_room *room, const struct flight_table *table,
		       holdup_finder *find, const void *context);

/* One that has passed no mark, and that the caller counts. */
void waiting_add_found(struct waiting_room *room, const u64 *slot, size_t stage, int64_t since_ns);
