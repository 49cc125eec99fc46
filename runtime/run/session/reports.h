/* Makes reports of what has been drained, and gives each to whoever is to have it. */
#pragma once

#include "runtime/run/session/state.h"

/* Prints, records or shows what has been counted since the last time. */
bool reports_end_period(struct session *session, int64_t end_ns, struct error *error);
bool reports_end_run(struct session *session, int64_t end_ns, struct error *error);

/* As a run ends that another will follow. */
void reports_hand_over(struct session *session, int64_t end_ns);

/* Also while there are no probes. */
void reports_answer_exporter(struct session *session, int64_t now_ns);
