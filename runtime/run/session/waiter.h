/* Sleeps until there is something to do: a signal, events, the end of a process, or a time. */
#pragma once

#include <signal.h>
#include <stdint.h>

#include "runtime/base/error.h"

enum {
	WAITER_MAX_DESCRIPTORS = 8
};

struct waiter {
	bool is_open, should_save;
	int signals, process; /* descriptors */
	sigset_t earlier_mask;
};

/* From here on, Ctrl-C and SIGTERM only wake the waiter, and with `saves` so does SIGUSR1.
 * `process` is 0 or one to watch. */
bool waiter_open(struct waiter *waiter, pid_t process, bool saves, struct error *error);
void waiter_close(struct waiter *waiter);

/* The descriptors may be -1. Returns false if the run should end. */
bool waiter_sleep(struct waiter *waiter, const int *descriptors, size_t count, int64_t until_ns);

/* Whether SIGUSR1 has come since the last call. */
bool waiter_was_asked_to_save(struct waiter *waiter);
