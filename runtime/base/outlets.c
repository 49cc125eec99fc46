#include "runtime/base/outlets.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <termios.h>
#include <unistd.h>

#include "runtime/base/clock.h"
#include "runtime/base/file.h"
#include "runtime/base/thread.h"

#define PATIENCE_NS NS_PER_SECOND
#define RELAYED_PATIENCE_NS (30 * NS_PER_SECOND)

enum {
	GLANCE_MS = 10,
	WIDEST_PIPE_BYTES = 1 << 20, /* what Linux allows any user */
};

struct outlet {
	struct outlet *next;
	const char *name;
	struct stat file;
	int descriptor; /* the watcher's own, which is never replaced */
	bool takes_messages;
	int64_t full_ns; /* since the end was due */

	int overflow; /* what has taken its place; -1 until it is given up */
	char overflow_path[PATH_MAX];
};

static struct {
	bool is_started, is_hurried;
	int64_t patience_ns;
	int signals, timer; /* never read, so one stays readable while the end is due */

	pthread_mutex_t lock; /* over what follows */
	struct outlet *outlets;
	bool has_modes, has_given_up;
	struct stat terminal;
	struct termios modes;
} watch = { .signals = -1, .timer = -1, .lock = PTHREAD_MUTEX_INITIALIZER };

sigset_t stop_signals(void)
{
	struct sigaction hang_up;
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
		sigaddset(&signals, SIGHUP);
	return signals;
}

static bool end_is_due(int wait_ms)
{
	struct pollfd causes[] = { { watch.signals, POLLIN, 0 }, { watch.timer, POLLIN, 0 } };

	return poll(causes, ARRAY_SIZE(causes), wait_ms) > 0;
}

static bool is_full(const struct outlet *outlet)
{
	return poll(&(struct pollfd){ outlet->descriptor, POLLOUT, 0 }, 1, 0) == 0;
}

static bool widen(const struct outlet *outlet, int bytes)
{
	return fcntl(outlet->descriptor, F_GETPIPE_SZ) < bytes &&
	       fcntl(outlet->descriptor, F_SETPIPE_SZ, bytes) >= bytes;
}

static void give_up(struct outlet *outlet)
{
	snprintf(outlet->overflow_path, sizeof(outlet->overflow_path), "%s/ntap-unread-XXXXXX",
		 getenv("TMPDIR") ?: "/tmp");
	outlet->overflow = mkostemp(outlet->overflow_path, O_CLOEXEC | O_APPEND);
	if (outlet->overflow < 0) {
		outlet->overflow_path[0] = '\0';
		outlet->overflow = open("/dev/null", O_WRONLY | O_CLOEXEC);
	}
	if (watch.has_modes && same_file(&outlet->file, &watch.terminal))
		tcsetattr(outlet->descriptor, TCSANOW, &watch.modes);
	__atomic_store_n(&watch.has_given_up, true, __ATOMIC_RELAXED); /* read without the lock */
}

/* The next of the numbers that a folder of /proc lists; 0 at the end. It skips a 0. */
static int next_number(DIR *folder)
{
	int number = 0;

	for (struct dirent *entry; !number && folder && (entry = readdir(folder));)
		number = (int)strtol(entry->d_name, NULL, 10);
	return number;
}

/* A call that is restarted looks its descriptor up again. */
static void restart_blocked_calls(void)
{
	DIR *threads = opendir("/proc/self/task");

	for (int thread; (thread = next_number(threads));)
		tgkill(getpid(), thread, THREAD_NUDGE);
	if (threads)
		closedir(threads);
}

/* It is repeated, since another thread may have been copying a descriptor meanwhile. */
static void replace_descriptors(const struct outlet *outlet)
{
	DIR *descriptors = opendir("/proc/self/fd");
	bool has_replaced = false;
	struct stat file;

	for (int each; (each = next_number(descriptors));)
		if (each != outlet->descriptor && fstat(each, &file) == 0 &&
		    same_file(&file, &outlet->file) &&
		    (fcntl(each, F_GETFL) & O_ACCMODE) != O_RDONLY)
			has_replaced |=
				dup3(outlet->overflow, each,
				     fcntl(each, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0) >= 0;
	if (descriptors)
		closedir(descriptors);
	if (has_replaced)
		restart_blocked_calls();
}

/* Only the time that it is full counts, so a quick reader is never blamed for a slow ntap. */
static void attend(struct outlet *outlet, int64_t elapsed_ns)
{
	/* The other half is for saying what became of the rest. */
	if (outlet->overflow < 0 && is_full(outlet) && !widen(outlet, WIDEST_PIPE_BYTES / 2)) {
		outlet->full_ns += elapsed_ns;
		if (outlet->full_ns >= watch.patience_ns)
			give_up(outlet);
	}
	if (outlet->overflow >= 0)
		replace_descriptors(outlet);
}

static _Noreturn void *keep_watch(void *nothing)
{
	(void)nothing;
	for (;;) {
		if (!end_is_due(-1))
			continue;

		int64_t start_ns = monotonic_ns();

		poll(NULL, 0, GLANCE_MS);
		pthread_mutex_lock(&watch.lock);
		for (struct outlet *outlet = watch.outlets; outlet; outlet = outlet->next)
			attend(outlet, monotonic_ns() - start_ns);
		pthread_mutex_unlock(&watch.lock);
	}
}

/* Returns NULL for what has no reader to wait for, such as a regular file. */
static struct outlet *add_outlet(int descriptor, const char *name)
{
	struct stat file;

	if (!watch.is_started || fstat(descriptor, &file) != 0 ||
	    !(S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode) || isatty(descriptor)))
		return NULL;
	for (struct outlet *known = watch.outlets; known; known = known->next)
		if (same_file(&known->file, &file))
			return known;

	struct outlet *outlet = xcalloc(1, sizeof(*outlet));

	*outlet = (struct outlet){ watch.outlets,
				   memcpy(xcalloc(strlen(name) + 1, 1), name, strlen(name)), file,
				   fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1),
				   .overflow = -1 };
	pthread_mutex_lock(&watch.lock);
	watch.outlets = outlet;
	pthread_mutex_unlock(&watch.lock);
	return outlet;
}

static void do_nothing(int signal)
{
	(void)signal;
}

bool outlets_start(struct error *error)
{
	sigset_t signals = stop_signals(), nudge;
	pthread_t watcher;

	if (watch.is_started)
		return true;
	watch.is_started = true;
	watch.patience_ns = getenv(OUTLETS_RELAYED) ? RELAYED_PATIENCE_NS : PATIENCE_NS;
	unsetenv(OUTLETS_RELAYED); /* it does not hold for a command that we start */
	add_outlet(STDOUT_FILENO, "standard output");

	struct outlet *messages = add_outlet(STDERR_FILENO, "standard error");

	if (messages)
		messages->takes_messages = true;
	watch.signals = signalfd(-1, &signals, SFD_CLOEXEC);
	watch.timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	if (watch.signals < 0 || watch.timer < 0)
		return fail(error, "cannot wait for signals: %m");
	sigaction(THREAD_NUDGE,
		  &(struct sigaction){ .sa_handler = do_nothing, .sa_flags = SA_RESTART }, NULL);
	sigemptyset(&nudge);
	sigaddset(&nudge, THREAD_NUDGE);
	sigprocmask(SIG_UNBLOCK, &nudge, NULL);
	return thread_start(&watcher, keep_watch, NULL, error) && pthread_detach(watcher) == 0;
}

int outlets_open(const char *path, int flags, mode_t mode, struct error *error)
{
	struct stat file;
	bool is_fifo = stat(path, &file) == 0 && S_ISFIFO(file.st_mode);
	int descriptor, waited_ms = 0;

	while ((descriptor = open(path, flags | (is_fifo ? O_NONBLOCK : 0), mode)) < 0) {
		if (!is_fifo || errno != ENXIO) {
			fail(error, "cannot write %s: %m", path);
			return -1;
		}
		if (end_is_due(GLANCE_MS)) {
			fail(error, "cannot write %s: it is a FIFO, and nothing reads it", path);
			return -1;
		}
		if ((waited_ms += GLANCE_MS) == 1000)
			notice("waiting for something to read %s", path);
	}
	if (is_fifo)
		fcntl(descriptor, F_SETFL, 0);
	add_outlet(descriptor, path);
	return descriptor;
}

int outlets_reserve_output(void)
{
	static int reserved = -1;

	if (reserved < 0 &&
	    (reserved = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) >= 0)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	return reserved;
}

void outlets_keep_terminal_modes(void)
{
	pthread_mutex_lock(&watch.lock);
	watch.has_modes = fstat(STDOUT_FILENO, &watch.terminal) == 0 &&
			  tcgetattr(STDOUT_FILENO, &watch.modes) == 0;
	pthread_mutex_unlock(&watch.lock);
}

void outlets_limit(int64_t limit_ns)
{
	struct itimerspec once = { .it_value = { limit_ns / NS_PER_SECOND,
						 limit_ns % NS_PER_SECOND } };

	if (!watch.is_hurried)
		timerfd_settime(watch.timer, 0, &once, NULL);
}

void outlets_hurry(void)
{
	outlets_limit(1);
	watch.is_hurried = true;
}

bool outlets_have_given_up(void)
{
	return __atomic_load_n(&watch.has_given_up, __ATOMIC_RELAXED);
}

/* Returns whether the reader has missed anything. */
static bool tell_of_overflow(const struct outlet *outlet)
{
	struct error error = { 0 };
	struct stat file;

	pthread_mutex_lock(&watch.lock);

	int overflow = outlet->overflow;

	pthread_mutex_unlock(&watch.lock);
	if (overflow < 0)
		return false;
	if (!outlet->overflow_path[0]) {
		fail(&error, "%s was not read in time, and its end is lost", outlet->name);
	} else if (fstat(overflow, &file) == 0 && file.st_size) {
		fail(&error, "%s was not read in time; its last %lld bytes are in %s", outlet->name,
		     (long long)file.st_size, outlet->overflow_path);
	} else {
		unlink(outlet->overflow_path);
		return false;
	}
	if (!outlet->takes_messages)
		notice("error: %s", error.cause);
	else if (widen(outlet, WIDEST_PIPE_BYTES) && !is_full(outlet))
		dprintf(outlet->descriptor, "\n%s: error: %s\n", program_invocation_short_name,
			error.cause);
	return true;
}

int outlets_finish(int status)
{
	bool is_whole = true;

	fflush(stdout);

	/* Standard error is last, since what is said of the others goes there. */
	for (struct outlet *outlet = watch.outlets; outlet; outlet = outlet->next)
		if (!outlet->takes_messages && tell_of_overflow(outlet))
			is_whole = false;
	for (struct outlet *outlet = watch.outlets; outlet; outlet = outlet->next)
		if (outlet->takes_messages && tell_of_overflow(outlet))
			is_whole = false;
	return status ?: !is_whole;
}
