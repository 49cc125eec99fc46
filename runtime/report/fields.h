/* The fields of a few flights. What all share is the best clue, and is better said once. */
#pragma once

#include "runtime/report/report.h"

typedef LIST(const report_field_list *) field_lists;

/* Both give NAME=VALUE for each. The second leaves out those that are `said` already. */
name_list fields_of_its_own(struct arena *arena, field_lists flights, size_t flight);
name_list fields_in_common(struct arena *arena, field_lists flights, report_field_list said);
