#include "runtime/session/waiter.h"

#include <errno.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/base/clock.h"

static struct pollfd readable(int descriptor)
{
	return (struct pollfd){ .fd = descriptor, .events = POLLIN };
}

bool waiter_open(struct waiter *waiter, pid_t process, struct error *error)
{
	struct sigaction hang_up;
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGCHLD);
	if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
		sigaddset(&signals, SIGHUP); /* but not under nohup */
	sigprocmask(SIG_BLOCK, &signals, &waiter->earlier_mask);
	signal(SIGPIPE, SIG_IGN);
	waiter->is_open = true;
	waiter->watched[WATCH_SIGNALS] =
		readable(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
	waiter->watched[WATCH_PROCESS] =
		readable(process ? (int)syscall(SYS_pidfd_open, process, 0) : -1);
	if (process && waiter->watched[WATCH_PROCESS].fd < 0 && (errno == ESRCH || errno == EINVAL))
		return fail(error, "-x: there is no process %d", process);
	return waiter->watched[WATCH_SIGNALS].fd >= 0 ||
	       fail(error, "cannot wait for signals: %s", strerror(errno));
}

static bool take_stop_signals(const struct waiter *waiter)
{
	struct signalfd_siginfo signal;
	bool should_stop = false;

	while (read(waiter->watched[WATCH_SIGNALS].fd, &signal, sizeof(signal)) == sizeof(signal))
		should_stop |= signal.ssi_signo != SIGCHLD;
	return should_stop;
}

void waiter_close(struct waiter *waiter)
{
	if (!waiter->is_open)
		return;
	take_stop_signals(waiter);
	close(waiter->watched[WATCH_SIGNALS].fd);
	if (waiter->watched[WATCH_PROCESS].fd >= 0)
		close(waiter->watched[WATCH_PROCESS].fd);
	sigprocmask(SIG_SETMASK, &waiter->earlier_mask, NULL);
}

bool waiter_sleep(struct waiter *waiter, int events, int mappings, int flights, int64_t until_ns)
{
	int64_t left_ns = until_ns - monotonic_ns();
	struct timespec left = { 0 };

	if (left_ns > 0)
		left = (struct timespec){ left_ns / NS_PER_SECOND, left_ns % NS_PER_SECOND };
	waiter->watched[WATCH_EVENTS] = readable(events);
	waiter->watched[WATCH_MAPPINGS] = readable(mappings);
	waiter->watched[WATCH_FLIGHTS] = readable(flights);
	ppoll(waiter->watched, WATCH_COUNT, &left, NULL);
	return !take_stop_signals(waiter) && !waiter->watched[WATCH_PROCESS].revents;
}
