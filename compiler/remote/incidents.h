/* Flight recorders on several machines: an incident at one is saved by all, and brought back. */
#pragma once

#include "compiler/remote/runs.h"

/* For the far shell: reads from descriptor 3 what the functions below say, and signals $runner. */
extern const char incident_listener[];

/* Takes a runner's notice. Returns false if it is not to be shown. */
bool incidents_hear(struct far_run *run, const char *words);

/* Has the others save while any has an incident, and all of them after a SIGUSR1. */
void incidents_relay(far_run_list runs);

/* Brings back what it has saved. What cannot be is told of, and stays there. */
void incidents_fetch(struct far_run *run);
