#include "runtime/run/session/waiter.h"

#include <assert.h>
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/base/clock.h"
#include "runtime/base/outlets.h"

static struct pollfd readable(int descriptor)
{
	return (struct pollfd){ .fd = descriptor, .events = POLLIN };
}

bool waiter_open(struct waiter *waiter, pid_t process, bool saves, struct error *error)
{
	sigset_t signals = stop_signals();

	sigaddset(&signals, SIGCHLD);
	if (saves)
		sigaddset(&signals, SIGUSR1);
	sigprocmask(SIG_BLOCK, &signals, &waiter->earlier_mask);
	signal(SIGPIPE, SIG_IGN);
	waiter->is_open = true;
	waiter->signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	waiter->process = process ? (int)syscall(SYS_pidfd_open, process, 0) : -1;
	if (process && waiter->process < 0 && (errno == ESRCH || errno == EINVAL))
		return fail(error, "-x: there is no process %d", process);
	return waiter->signals >= 0 || fail(error, "cannot wait for signals: %s", strerror(errno));
}

static bool take_stop_signals(struct waiter *waiter)
{
	struct signalfd_siginfo signal;
	bool should_stop = false;

	while (read(waiter->signals, &signal, sizeof(signal)) == sizeof(signal)) {
		waiter->should_save |= signal.ssi_signo == SIGUSR1;
		should_stop |= signal.ssi_signo != SIGCHLD && signal.ssi_signo != SIGUSR1;
	}
	if (should_stop)
		outlets_hurry();
	return should_stop;
}

void waiter_close(struct waiter *waiter)
{
	if (!waiter->is_open)
		return;
	take_stop_signals(waiter);
	close(waiter->signals);
	if (waiter->process >= 0)
		close(waiter->process);
	sigprocmask(SIG_SETMASK, &waiter->earlier_mask, NULL);
}

bool waiter_sleep(struct waiter *waiter, const int *descriptors, size_t count, int64_t until_ns)
{
	struct pollfd watched[2 + WAITER_MAX_DESCRIPTORS] = { readable(waiter->process),
							      readable(waiter->signals) };
	int64_t left_ns = until_ns - monotonic_ns();
	struct timespec left = { 0 };

	if (left_ns > 0)
		left = (struct timespec){ left_ns / NS_PER_SECOND, left_ns % NS_PER_SECOND };
	assert(count <= WAITER_MAX_DESCRIPTORS);
	for (size_t i = 0; i < count; i++)
		watched[2 + i] = readable(descriptors[i]);
	ppoll(watched, 2 + count, &left, NULL);
	return !take_stop_signals(waiter) && !watched[0].revents;
}

bool waiter_was_asked_to_save(struct waiter *waiter)
{
	bool should_save = waiter->should_save;

	waiter->should_save = false;
	return should_save;
}
