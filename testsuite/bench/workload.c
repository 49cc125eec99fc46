/* workload FLIGHTS [IN_THE_AIR SIZES]: the program that the bench probes. Each flight passes mark0
 * to mark8. */
#include <stdio.h>
#include <stdlib.h>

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
	long flights = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	long in_the_air = argc > 3 ? strtol(argv[2], NULL, 10) : 32;
	long sizes = argc > 3 ? strtol(argv[3], NULL, 10) : 4;

	if (flights <= 0 || in_the_air <= 0 || sizes <= 0) {
		fputs("usage: workload FLIGHTS [IN_THE_AIR SIZES]\n", stderr);
		return 2;
	}
	for (long first = 0; first < flights; first += in_the_air)
		for (size_t mark = 0; mark < sizeof(marks) / sizeof(*marks); mark++)
			for (long id = first; id < first + in_the_air && id < flights; id++)
				marks[mark](id, 4096 * (1 + id % sizes));
	return 0;
}
