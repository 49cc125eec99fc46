/* Takes in what probes send one by one: prints, episodes, and flights to record or to examine. */
#pragma once

#include "runtime/run/session/state.h"

/* Before any handler runs. */
void intake_prepare(struct session *session);

/* Once the probes are loaded. */
bool intake_open(struct session *session, struct error *error);

/* What to wake for, besides the events; or -1. */
int intake_descriptor(const struct session *session);

/* Takes in a batch, and returns whether more is waiting. */
bool intake_read_some(struct session *session);

/* Takes all that the probes have counted, after what they sent in the same time. */
bool intake_drain(struct session *session, struct error *error);

/* Tells of the suspects that found the ring full in the span. */
void intake_report_losses(struct session *session, enum time_span span, struct arena *arena,
			  struct report *report);
