/*
 * switch_load MILLISECONDS: two processes hand a byte to and fro through pipes for that long. On a
 * machine with one CPU, each hand-over is a context switch. It prints how many, and the
 * nanoseconds.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	ROUNDS_A_READING = 256 /* of the clock, which is work too */
};

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static _Noreturn void echo(int from, int to)
{
	char byte;

	while (read(from, &byte, 1) == 1 && write(to, &byte, 1) == 1)
		continue;
	_exit(0);
}

int main(int argc, char **argv)
{
	int there[2], back[2];

	if (argc != 2)
		errx(2, "usage: switch_load MILLISECONDS");
	if (pipe(there) != 0 || pipe(back) != 0)
		err(1, "cannot make a pipe");

	pid_t partner = fork();

	if (partner < 0)
		err(1, "cannot start the second process");
	if (!partner) {
		close(there[1]);
		echo(there[0], back[1]);
	}
	close(back[1]);

	long long start_ns = now_ns(), end_ns = start_ns + 1000000 * strtoll(argv[1], NULL, 10);
	long rounds = 0;
	char byte = 0;

	for (; rounds % ROUNDS_A_READING || now_ns() < end_ns; rounds++)
		if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
			errx(1, "the second process has gone");
	printf("%ld %lld\n", 2 * rounds, now_ns() - start_ns);
	close(there[1]);
	waitpid(partner, NULL, 0);
	return 0;
}
