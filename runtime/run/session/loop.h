/* The middle of a run: sleeps, and does whatever is due. */
#pragma once

#include "runtime/run/session/state.h"

/* While there are no probes. Returns when the session should end, or with `runs_again` set. */
void loop_await_news(struct session *session);

/* Lets the probes count, and starts the clocks. */
void loop_arm(struct session *session);

/* Returns when the run should end, with the probes disarmed. */
bool loop_run(struct session *session, struct error *error);
