/*
 * Keeps a slow or stalled reader from holding a run up. An outlet is a pipe, socket or terminal
 * that the process writes to.
 *
 * Writes block as usual, so a reader gets everything, at its own pace, until the end is due: the
 * time limit has passed, or a signal has come. From then a full pipe is widened, which is enough
 * for most pagers. Once an outlet has still been full for a second, a watching thread puts a
 * temporary file in the place of each of its descriptors and interrupts the write, which goes on
 * into the file. So no writer, not even stdio or ncurses, need know, and no byte is lost.
 *
 * Like the signals and the standard descriptors, all this belongs to the whole process.
 */
#pragma once

#include <signal.h>
#include <stdint.h>
#include <sys/types.h>

#include "runtime/base/error.h"

/*
 * Set in the environment of a runner whose reader is another ntap. That one keeps what is unread
 * where the user is, so this one must outwait it, and a slow link too.
 */
#define OUTLETS_RELAYED "NTAP_RELAYED"

/* SIGINT, SIGTERM, and SIGHUP unless under nohup. */
sigset_t stop_signals(void);

/* Watches standard output and error, and for stop signals that are blocked and waiting. */
bool outlets_start(struct error *error);

/* As open(). What it opens is watched too. A FIFO's reader is awaited until the end is due. */
int outlets_open(const char *path, int flags, mode_t mode, struct error *error);

/*
 * Returns what was standard output, to keep for a binary file. From the first call on, whatever
 * else this process or its children print goes to standard error.
 */
int outlets_reserve_output(void);

/* If standard output is a terminal and is given up, it gets back the modes that it has here. */
void outlets_keep_terminal_modes(void);

/* The end is due after this long, counted from the latest call; with 0, never. */
void outlets_limit(int64_t limit_ns);

/* The end is due at once, and for good: call it on taking a stop signal. */
void outlets_hurry(void);

bool outlets_have_given_up(void);

/* The last thing to do: says where any unread output is, and returns the exit status. */
int outlets_finish(int status);
