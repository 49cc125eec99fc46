/* Sleeps until there is something to do: a signal, events, the end of a process, or a time. */
#pragma once

#include <poll.h>
#include <signal.h>
#include <stdint.h>

#include "runtime/base/error.h"

enum {
	WATCH_SIGNALS,
	WATCH_EVENTS,
	WATCH_MAPPINGS,
	WATCH_FLIGHTS,
	WATCH_PROCESS,
	WATCH_COUNT,
};

struct waiter {
	bool is_open;
	struct pollfd watched[WATCH_COUNT];
	sigset_t earlier_mask;
};

/* From here on, Ctrl-C and SIGTERM only wake the waiter. `process` is 0 or one to watch. */
bool waiter_open(struct waiter *waiter, pid_t process, struct error *error);
void waiter_close(struct waiter *waiter);

/* The descriptors may be -1. Returns false if the run should end. */
bool waiter_sleep(struct waiter *waiter, int events, int mappings, int flights, int64_t until_ns);
