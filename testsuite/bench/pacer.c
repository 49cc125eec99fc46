/* pacer RATE SECONDS: calls mark0 that often a second, as far as it can, and prints the calls it
 * made. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static __attribute__((noinline, used)) void mark0(long id, long size)
{
	__asm__ volatile("nop" : : "r"(id), "r"(size));
}

static double now_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	void (*volatile mark)(long id, long size) = mark0;
	long calls = 0;

	if (argc != 3) {
		fputs("usage: pacer RATE SECONDS\n", stderr);
		return 2;
	}

	double rate = strtod(argv[1], NULL), seconds = strtod(argv[2], NULL), start = now_seconds();

	for (double elapsed = 0; elapsed < seconds;) {
		if ((double)calls < elapsed * rate)
			mark(calls++, 4096);
		elapsed = now_seconds() - start;
	}
	fprintf(stderr, "calls: %ld\n", calls);
	return 0;
}
