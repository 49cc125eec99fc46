/* Ctrl-C, SIGTERM and SIGHUP, held back so that the far end is always tidied. */
#pragma once

#include <signal.h>
#include <stdint.h>

#include "runtime/base/error.h"

struct interrupts {
	int descriptor; /* readable when one is waiting */
	sigset_t earlier_mask;
	int64_t last_ns;
	bool should_save; /* SIGUSR1 has come */
};

/* With `saves`, it holds SIGUSR1 too. */
bool interrupts_hold(struct interrupts *interrupts, bool saves, struct error *error);
void interrupts_release(struct interrupts *interrupts);

/* Whether a new one has come. */
bool interrupts_take(struct interrupts *interrupts);
