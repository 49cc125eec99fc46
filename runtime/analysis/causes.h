/* The causes of recorded flights, at both ends of a join, under a view's names for stages. */
#pragma once

#include "runtime/analysis/view.h"

/* Of the flight's time until then. They last until the next call. */
delay_list causes_of(struct view *view, const struct pairing *pairing, uint64_t until_ns);

/* Copies delays that the recorder found by itself, of a flight that has no partner. */
delay_list causes_as_recorded(struct arena *arena, const struct view *view, const struct end *end,
			      delay_list delays);

/* Adds what held the flights that were stuck when the end's recording ended, and at its inner ends.
 */
void causes_add_last_waits(struct arena *arena, const struct view *view, const struct end *end,
			   finding_list *waits);
