/* The runtime's view of a pipeline's flights in the air. runtime/bpf/flights.h explains the table.
 */
#pragma once

#include "runtime/report/flight.h"
#include "runtime/run/load/object.h"

struct flight_table {
	const struct manifest_pipeline *shape;
	struct table sets;
	char *slots; /* the first of the first set */
	size_t slot_bytes, bytes_to_next_set, bytes_to_next_way;
	const struct bundle_traits *traits;
	bool sees_processes; /* its flights have a process, by the id that ntap knows it by */
};

/* As far as the manifest names its words. */
size_t slot_bytes(const struct manifest_pipeline *shape);

bool flight_table_open(struct flight_table *table, struct object *object,
		       const struct manifest_pipeline *shape, size_t index, struct error *error);

/* Times out the flights that started before the time, and returns how many had not been yet. */
uint64_t flight_table_expire(struct flight_table *table, int64_t before_ns);

/* Forgets some flights, and returns how many of them had not timed out. */
uint64_t flight_table_drop(struct flight_table *table,
			   bool (*is_gone)(void *context, const u64 *slot), void *context);

/* Shows a copy of each flight's slot. */
void flight_table_visit(const struct flight_table *table,
			void (*visit)(void *context, const u64 *slot, bool is_overdue),
			void *context);

/* These read a field from the words that BPF keeps it in. */
union flight_value field_value(const struct manifest_field *field, const u64 *words);
struct report_field *field_report(struct arena *arena, const struct manifest_field *field,
				  const u64 *words);

/* Its strings stay in the kept one. */
struct flight kept_flight(const struct manifest_pipeline *shape,
			  const struct ntap_kept_flight *kept);
