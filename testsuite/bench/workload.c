/* workload FLIGHTS: the program that the bench probes. Each flight passes mark0 to mark8. */
#include <stdio.h>
#include <stdlib.h>

enum {
	IN_THE_AIR = 32,
	SIZES = 4
};

/* The assembly keeps each function apart, with its arguments in their registers. */
#define MARK(name)                                                                                 \
	static __attribute__((noinline, used)) void name(long id, long size)                       \
	{                                                                                          \
		__asm__ volatile("nop /* " #name " */" : : "r"(id), "r"(size));                    \
	}

MARK(mark0)
MARK(mark1)
MARK(mark2)
MARK(mark3)
MARK(mark4)
MARK(mark5)
MARK(mark6)
MARK(mark7)
MARK(mark8)

static void (*const marks[])(long id, long size) = { mark0, mark1, mark2, mark3, mark4,
						     mark5, mark6, mark7, mark8 };

int main(int argc, char **argv)
{
	long flights = argc == 2 ? strtol(argv[1], NULL, 10) : 0;

	if (flights <= 0) {
		fputs("usage: workload FLIGHTS\n", stderr);
		return 2;
	}
	for (long first = 0; first < flights; first += IN_THE_AIR)
		for (size_t mark = 0; mark < sizeof(marks) / sizeof(*marks); mark++)
			for (long id = first; id < first + IN_THE_AIR && id < flights; id++)
				marks[mark](id, 4096L << id % SIZES);
	return 0;
}
