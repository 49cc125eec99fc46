#include "compiler/remote/interrupts.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include "runtime/base/clock.h"
#include "runtime/base/outlets.h"

/* timeout(1) signals its child and then the whole group, and means it once. */
#define ECHO_NS (500 * NS_PER_MS)

bool interrupts_hold(struct interrupts *interrupts, bool saves, struct error *error)
{
	sigset_t held = stop_signals();

	if (saves)
		sigaddset(&held, SIGUSR1);
	*interrupts = (struct interrupts){ .descriptor = signalfd(-1, &held,
								  SFD_CLOEXEC | SFD_NONBLOCK) };
	if (interrupts->descriptor < 0)
		return fail(error, "cannot wait for signals: %m");
	sigprocmask(SIG_BLOCK, &held, &interrupts->earlier_mask);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
	return true;
}

void interrupts_release(struct interrupts *interrupts)
{
	interrupts_take(interrupts);
	close(interrupts->descriptor);
	sigprocmask(SIG_SETMASK, &interrupts->earlier_mask, NULL);
}

bool interrupts_take(struct interrupts *interrupts)
{
	struct signalfd_siginfo signal;
	int64_t now_ns = monotonic_ns();
	bool should_stop = false;

	while (read(interrupts->descriptor, &signal, sizeof(signal)) == sizeof(signal))
		*(signal.ssi_signo == SIGUSR1 ? &interrupts->should_save : &should_stop) = true;
	if (!should_stop || now_ns - interrupts->last_ns < ECHO_NS)
		return false;
	interrupts->last_ns = now_ns;
	outlets_hurry();
	return true;
}
