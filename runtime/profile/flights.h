/* The runtime's view of a pipeline's flights in the air. runtime/bpf/flights.h explains the table.
 */
#pragma once

#include "runtime/load/object.h"
#include "runtime/profile/flight.h"

struct flight_table {
	const struct manifest_pipeline *shape;
	u64 *state_words;
	const struct table *slots;
	bool is_format_1;
};

/* As far as the manifest names its words. */
size_t slot_bytes(const struct manifest_pipeline *shape);

bool flight_table_open(struct flight_table *table, struct object *object,
		       const struct manifest_pipeline *shape, size_t index, struct error *error);

/* Ends the flights that started before the time, and returns how many there were. */
uint64_t flight_table_expire(struct flight_table *table, int64_t before_ns);

/* Fills in the profile's in_flight, what waits in each of its stages, and what is stuck. */
void flight_table_report(const struct flight_table *table, struct arena *arena,
			 struct report_profile *profile);

/* These read a field from the words that BPF keeps it in. */
union flight_value field_value(const struct manifest_field *field, const u64 *words);
struct report_field *field_report(struct arena *arena, const struct manifest_field *field,
				  const u64 *words);
