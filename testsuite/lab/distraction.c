/*
 * Preloaded into a program that polls with epoll_wait(), it keeps the program from polling for half
 * of the time. DISTRACTION is "spin" or "sleep", in that call, or "spin_in_accept".
 */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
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

static int is_chosen(const char *distraction)
{
	return strcmp(getenv("DISTRACTION") ?: "", distraction) == 0;
}

static void look_away_if_due(void)
{
	static int64_t due_ms;
	int64_t until_ms = now_ms() + SPELL_MS;

	if (now_ms() < due_ms)
		return;
	if (is_chosen("sleep"))
		usleep(SPELL_MS * 1000);
	while (now_ms() < until_ms)
		continue;
	due_ms = now_ms() + SPELL_MS;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int epoll_wait(int set, struct epoll_event *events, int room, int timeout_ms)
{
	if (!is_chosen("spin_in_accept"))
		look_away_if_due();
	return (int)syscall(SYS_epoll_pwait, set, events, room, timeout_ms, NULL, 0);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int accept(int listener, __SOCKADDR_ARG address, socklen_t *length)
{
	if (is_chosen("spin_in_accept"))
		look_away_if_due();
	return accept4(listener, address, length, 0);
}
