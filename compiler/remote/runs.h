/* The runners on the far machines, from their start to their end. */
#pragma once

#include "compiler/remote/machine.h"

struct far_run {
	struct machine machine;
	name_list words; /* the runner's arguments */
	struct destination recording;

	struct errand errand;
	bool has_started, is_armed, was_stopped;
	int status; /* STATUS_SSH_FAILED if its end was not seen */

	/* A flight recorder's. */
	struct archive *archive; /* here; NULL for any other run */
	bool has_incident;	 /* that its own flights set off */
	bool is_held;		 /* it is saving because another has one */
	name_list saved;	 /* what it said of each file that has not been brought back */
};

typedef LIST(struct far_run *) far_run_list;

/* Give the runner this for -o. Its results then come as output, and its command's as messages. */
#define FAR_RESULTS_PATH "/proc/self/fd/4"

/*
 * The first starts when the others are armed. All are stopped when one ends, or at an interrupt; a
 * second interrupt gives up waiting for them. A runner that fails has said why.
 */
bool runs_attend(struct arena *arena, far_run_list runs, struct destination *results,
		 struct error *error);

/* Lends the runner our terminal. */
bool run_on_terminal(struct far_run *run, struct error *error);
