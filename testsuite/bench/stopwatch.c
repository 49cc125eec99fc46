/* stopwatch FILE COMMAND...: writes to FILE its nanoseconds, peak resident KiB and CPU time. */
#include <err.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long long monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static long long ns_of(struct timeval time)
{
	return time.tv_sec * 1000000000LL + time.tv_usec * 1000LL;
}

int main(int argc, char **argv)
{
	struct rusage usage;
	int status;

	if (argc < 3)
		errx(2, "usage: stopwatch FILE COMMAND...");

	long long start_ns = monotonic_ns();
	pid_t child = fork();

	if (child == 0) {
		execvp(argv[2], argv + 2);
		err(127, "cannot run %s", argv[2]);
	}
	if (child < 0 || wait4(child, &status, 0, &usage) < 0)
		err(1, "cannot run %s", argv[2]);

	long long elapsed_ns = monotonic_ns() - start_ns;
	FILE *file = fopen(argv[1], "we");

	if (!file)
		err(1, "cannot write %s", argv[1]);
	fprintf(file, "%lld %ld %lld\n", elapsed_ns, usage.ru_maxrss,
		ns_of(usage.ru_utime) + ns_of(usage.ru_stime));
	if (fclose(file) != 0)
		err(1, "cannot write %s", argv[1]);
	return status != 0;
}
