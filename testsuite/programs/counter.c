/*
 * counter [MS]: serves an order every millisecond, or that many, until its input ends. A line of
 * input changes the next one: "slow MS" makes it take that long, "burn" makes it fail, and "lose"
 * leaves it unserved. "rush N" serves N at once.
 */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef PROVIDER /* of USDT marks */
#define STAP_SDT_ARG_CONSTRAINT r
#include <sys/sdt.h>
#define FIRE(name) STAP_PROBE2(PROVIDER, name, id, status)
#else
#define FIRE(name) __asm__ volatile("" : : "r"(id), "r"(status) : "memory")
#endif

#define MARK(name)                                                                                 \
	__attribute__((noinline)) void name(long id, long status)                                  \
	{                                                                                          \
		FIRE(name);                                                                        \
	}

MARK(taken)
MARK(served)

static long number_after(const char *line, const char *word)
{
	return strncmp(line, word, strlen(word)) == 0 ? strtol(line + strlen(word), NULL, 10) : 0;
}

int main(int argc, char **argv)
{
	int pause_ms = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;

	setvbuf(stdin, NULL, _IONBF, 0);
	for (long id = 0;; id++) {
		char line[64] = "";

		if (poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, pause_ms) > 0 &&
		    !fgets(line, sizeof(line), stdin))
			return 0;
		for (long left = number_after(line, "rush "); left > 0; left--, id++) {
			taken(id, 0);
			served(id, 0);
		}
		taken(id, 0);
		if (number_after(line, "slow "))
			usleep(1000 * number_after(line, "slow "));
		if (strcmp(line, "lose\n") != 0)
			served(id, strcmp(line, "burn\n") == 0);
	}
}
