/*
 * Preloaded into a program that polls with epoll_wait(), it keeps the program from polling for half
 * of the time. DISTRACTION is "spin" or "sleep".
 */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
	SPELL_MS = 100
};

static int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void look_away(void)
{
	int64_t until_ms = now_ms() + SPELL_MS;

	if (strcmp(getenv("DISTRACTION") ?: "", "sleep") == 0)
		usleep(SPELL_MS * 1000);
	while (now_ms() < until_ms)
		continue;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int epoll_wait(int set, struct epoll_event *events, int room, int timeout_ms)
{
	static int64_t due_ms;

	if (now_ms() >= due_ms) {
		look_away();
		due_ms = now_ms() + SPELL_MS;
	}
	return (int)syscall(SYS_epoll_pwait, set, events, room, timeout_ms, NULL, 0);
}
