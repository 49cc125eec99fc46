/*
 * LLVM aborts at some errors, and is slow to map and to tear down. So it is opened only in a child
 * process, which leaves its results in two memory files.
 */
#include "compiler/compile/clang.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compiler/compile/clang_plugin.h"

enum child_status {
	CHILD_COMPILED = 0,
	CHILD_REFUSED = 1, /* also LLVM's own status after a fatal error */
	CHILD_NO_PLUGIN = 100,
};

/* Clang's parser recurses for each bracket. Linux leaves this much room below any stack. */
enum {
	STACK_BYTES = 120 << 20
};

struct job {
	const char *plugin_path;
	const struct clang_file *files;
	size_t count;
	int object_fd, log_fd;
};

static void set_child_limits(void)
{
	struct rlimit stack;

	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur < STACK_BYTES) {
		stack.rlim_cur = stack.rlim_max < STACK_BYTES ? stack.rlim_max : STACK_BYTES;
		setrlimit(RLIMIT_STACK, &stack);
	}
}

static enum child_status run_child(const struct job *job)
{
	/* If we were started with no standard error, the object may have its number. */
	int object_fd = fcntl(job->object_fd, F_DUPFD, STDERR_FILENO + 1);

	dup2(job->log_fd, STDERR_FILENO);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	set_child_limits();

	void *plugin = dlopen(job->plugin_path, RTLD_LAZY);
	clang_plugin_entry *compile = plugin ? dlsym(plugin, CLANG_PLUGIN_ENTRY) : NULL;

	if (!compile) {
		dprintf(STDERR_FILENO, "%s", dlerror());
		return CHILD_NO_PLUGIN;
	}
	return compile(job->files, job->count, object_fd) ? CHILD_COMPILED : CHILD_REFUSED;
}

static bool read_back(int fd, struct text *text, struct error *error)
{
	char block[16384];
	ssize_t length;

	for (off_t at = 0; (length = pread(fd, block, sizeof(block), at)) > 0; at += length)
		text_add(text, block, (size_t)length);
	return length == 0 || fail(error, "cannot read clang's output: %m");
}

static bool fail_for_plugin(const struct job *job, struct error *error)
{
	struct text reason = { 0 };

	if (read_back(job->log_fd, &reason, error))
		fail(error, "cannot open the embedded clang: %s", text_string(&reason));
	text_free(&reason);
	return with_help(error, "compiling needs ntap-clang.so, and the libclang-cpp and libLLVM "
				"that it was built with");
}

static bool run_job(const struct job *job, struct text *object, struct text *log,
		    struct error *error)
{
	pid_t child = fork();
	int status;

	if (child < 0)
		return fail(error, "cannot start a process for clang: %m");
	if (child == 0)
		_exit(run_child(job));
	while (waitpid(child, &status, 0) < 0)
		if (errno != EINTR)
			return fail(error, "cannot wait for clang: %m");

	if (WIFEXITED(status) && WEXITSTATUS(status) == CHILD_NO_PLUGIN)
		return fail_for_plugin(job, error);
	if (!read_back(job->log_fd, log, error))
		return false;
	if (WIFSIGNALED(status))
		return fail(error, "clang died of signal %d (%s)", WTERMSIG(status),
			    strsignal(WTERMSIG(status)));
	if (WEXITSTATUS(status) == CHILD_REFUSED)
		return fail(error, "clang could not compile the generated C");
	if (WEXITSTATUS(status) != CHILD_COMPILED)
		return fail(error, "clang ended with status %d", WEXITSTATUS(status));
	return read_back(job->object_fd, object, error);
}

bool clang_compile(const char *plugin_path, const struct clang_file *files, size_t count,
		   struct text *object, struct text *log, struct error *error)
{
	struct job job = { .plugin_path = plugin_path, .files = files, .count = count };
	bool ok;

	job.object_fd = memfd_create("clang-object", MFD_CLOEXEC);
	job.log_fd = memfd_create("clang-log", MFD_CLOEXEC);
	if (job.object_fd < 0 || job.log_fd < 0)
		ok = fail(error, "cannot make a memory file for clang: %m");
	else
		ok = run_job(&job, object, log, error);
	if (job.object_fd >= 0)
		close(job.object_fd);
	if (job.log_fd >= 0)
		close(job.log_fd);
	return ok;
}
