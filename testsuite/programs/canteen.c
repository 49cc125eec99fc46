/*
 * canteen STOVES: three guests and a kitchen, each a process, for a second. The kitchen has two
 * rooms with so many stoves each, and a dish takes 2 ms on one. Guest 0 orders one dish at a time.
 * Guest 1 orders 16 at a time from the same room, in every other 100 ms, and guest 2 likewise from
 * the other.
 */
#include <err.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MARK(name)                                                                                 \
	__attribute__((noinline)) void name(long guest, long ticket, long room)                    \
	{                                                                                          \
		__asm__ volatile("" : : "r"(guest), "r"(ticket), "r"(room) : "memory");            \
	}

MARK(ordered)
MARK(served)
MARK(heard)
MARK(cooked)

enum {
	GUESTS = 3,
	ROOMS = 2,
	MOST_ORDERS = 64, /* at once, and so the most stoves that matter */
	PARTY = 16,
	DISH_US = 2000,
	TURN_US = 100000,
	OPEN_US = 1000000,
};

struct order {
	long guest, ticket, room, done_us;
};

static long now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void pass(int hatch, const struct order *order)
{
	if (write(hatch, order, sizeof(*order)) < 0)
		err(1, "cannot pass an order");
}

static void dine(int hatch, long guest, long opened_us)
{
	struct order order = { guest, .room = guest == 2 }, back;
	long open = 0;

	for (long us; (us = now_us() - opened_us) < OPEN_US || open;) {
		long wanted = us >= OPEN_US ? 0 : guest ? us / TURN_US % 2 * PARTY : 1;

		for (; open < wanted; open++, order.ticket++) {
			ordered(guest, order.ticket, order.room);
			pass(hatch, &order);
		}
		if (!open) {
			usleep(1000);
			continue;
		}
		if (read(hatch, &back, sizeof(back)) != sizeof(back))
			errx(1, "the kitchen has gone");
		served(guest, back.ticket, back.room);
		open--;
	}
}

static void put_on_stove(struct order *order, long *free_us, long stoves)
{
	long *stove = free_us, us = now_us();

	for (long i = 1; i < stoves; i++)
		stove = free_us[i] < *stove ? &free_us[i] : stove;
	order->done_us = *stove = (*stove > us ? *stove : us) + DISH_US;
}

static void cook(struct pollfd *hatches, long stoves)
{
	long free_us[ROOMS][MOST_ORDERS] = { 0 }, count = 0;
	struct order orders[MOST_ORDERS];

	for (long guests = GUESTS; guests;) {
		struct order *next = orders;

		for (long i = 1; i < count; i++)
			next = orders[i].done_us < next->done_us ? &orders[i] : next;

		long wait_us = count ? next->done_us - now_us() : TURN_US;

		if (wait_us <= 0) {
			cooked(next->guest, next->ticket, next->room);
			pass(hatches[next->guest].fd, next);
			*next = orders[--count];
			continue;
		}
		ppoll(hatches, GUESTS, &(struct timespec){ .tv_nsec = wait_us * 1000 }, NULL);
		for (struct pollfd *hatch = hatches; hatch < hatches + GUESTS; hatch++) {
			struct order *order = &orders[count];

			if (!hatch->revents)
				continue;
			if (read(hatch->fd, order, sizeof(*order)) != sizeof(*order)) {
				hatch->fd = -1;
				guests--;
				continue;
			}
			heard(order->guest, order->ticket, order->room);
			put_on_stove(order, free_us[order->room], stoves);
			count++;
		}
	}
}

int main(int argc, char **argv)
{
	struct pollfd hatches[GUESTS];
	long opened_us = now_us(), stoves = argc == 2 ? strtol(argv[1], NULL, 10) : 0;

	if (stoves < 1 || stoves > MOST_ORDERS)
		errx(2, "usage: canteen STOVES");
	for (long guest = 0; guest < GUESTS; guest++) {
		int ends[2];
		pid_t child;

		if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0 || (child = fork()) < 0)
			err(1, "cannot seat a guest");
		if (!child) {
			dine(ends[1], guest, opened_us);
			return 0;
		}
		close(ends[1]);
		hatches[guest] = (struct pollfd){ ends[0], .events = POLLIN };
	}
	cook(hatches, stoves);
	while (wait(NULL) > 0)
		;
	return 0;
}
