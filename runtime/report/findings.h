/* Sums the delays of flights into findings, and picks the findings that matter. */
#pragma once

#include "runtime/report/flight.h"

/* What a finding needs to know of a flight. */
struct blamed_flight {
	delay_list delays;
	uint64_t total_ns;
	bool is_failed, is_waiting;

	/* The fields that its profile groups by. */
	size_t fields;
	struct report_field by[NTAP_MAX_FIELDS];
};

void blamed_flight_add_field(struct blamed_flight *flight, const struct manifest_field *field,
			     union flight_value value);

/* Both copy what they keep, but for the words of causes, stages and fields. */
void findings_add_flight(struct arena *arena, finding_list *findings, struct blamed_flight *flight);
void findings_add_all(struct arena *arena, finding_list *findings, finding_list more);

/* Makes the report's list from those of its profiles. */
void findings_choose(struct arena *arena, struct report *report);
