/*
 * diner ORDERS COOKING_US [DISH]: a guest orders one thing at a time from a kitchen, which is
 * another process. Every fourth order is large, and order 7 takes 100 ms longer.
 */
#include <err.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define MARK(name)                                                                                 \
	__attribute__((noinline)) void name(long ticket, long size, const char *dish)              \
	{                                                                                          \
		__asm__ volatile("" : : "r"(ticket), "r"(size), "r"(dish) : "memory");             \
	}

MARK(chosen)
MARK(ordered)
MARK(served)
MARK(eaten)
MARK(heard)
MARK(cooked)

static void cook(int hatch, long cooking_us, const char *dish)
{
	long ticket;

	while (read(hatch, &ticket, sizeof(ticket)) == sizeof(ticket)) {
		heard(ticket, 0, dish);
		usleep(cooking_us + (ticket == 7 ? 100000 : 0));
		cooked(ticket, 0, dish);
		if (write(hatch, &ticket, sizeof(ticket)) < 0)
			err(1, "cannot serve");
	}
}

static void dine(int hatch, long orders, const char *dish)
{
	for (long ticket = 0; ticket < orders; ticket++) {
		long size = ticket % 4 ? 4096 : 65536;

		chosen(ticket, size, dish);
		ordered(ticket, size, dish);
		if (write(hatch, &ticket, sizeof(ticket)) < 0 ||
		    read(hatch, &ticket, sizeof(ticket)) < 0)
			err(1, "cannot order");
		served(ticket, size, dish);
		eaten(ticket, size, dish);
	}
}

int main(int argc, char **argv)
{
	int hatch[2];

	if (argc < 3)
		errx(2, "usage: diner ORDERS COOKING_US [DISH]");
	if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, hatch) != 0)
		err(1, "cannot make a socket");

	char usual[] = "soup"; /* on the stack, since a probe cannot fault a page in */
	const char *dish = argc > 3 ? argv[3] : usual;
	pid_t kitchen = fork();

	if (kitchen < 0)
		err(1, "cannot fork");
	close(hatch[!kitchen]);
	if (kitchen)
		dine(hatch[1], strtol(argv[1], NULL, 10), dish);
	else
		cook(hatch[0], strtol(argv[2], NULL, 10), dish);
	close(hatch[!!kitchen]);
	return kitchen && wait(NULL) < 0;
}
