/* A program for testsuite/cli/programs.sh, which knows its values and finds lines by their tags. */
#include <stdio.h>
#include <unistd.h>

#include "till_tax.h"

#define NOINLINE __attribute__((noinline))

struct item {
	short price;
	const char *name;
};

volatile long sink;
volatile long one = 1; /* hides a value from the optimiser */
struct item stock[3] = { { 5, "tea" }, { -7, "refund" }, { 9, "cake" } };
static volatile int drawer = 41; /* till_tax.c has one too */
__thread long per_thread;

NOINLINE void keep(long value)
{
	__asm__ volatile("" : : "r"(value) : "memory");
}

NOINLINE long ring_up(int count)
{
	static volatile int visits = 100;
	long total = 0;

	visits++;
	for (int i = 0; i < count; i++) {
		long total = stock[i].price * one;

		keep(total); /* inner */
		sink += total;
	}
	total = sink;
	keep(total); /* outer */
	return total + visits;
}

/* With optimisation, neither local is anywhere: DWARF says how to work them out. */
NOINLINE long derive(long base, const struct item *item)
{
	long scaled = base * 3 - 20;
	int fixed = -12;

	sink = base; /* derived */
	(void)scaled;
	(void)fixed;
	return item->price;
}

static inline __attribute__((always_inline)) void stamp(long ticket)
{
	keep(ticket); /* stamped */
	sink = 0;
}

NOINLINE void ring_off(long ticket)
{
	stamp(ticket);
	stamp(ticket + one);
}

extern __typeof__(ring_off) __ring_off_alias __attribute__((alias("ring_off")));

NOINLINE long nest(long depth)
{
	long below = depth ? nest(depth - 1) : 0;

	keep(below);
	return below - 2;
}

NOINLINE void forget(long lost)
{
	keep(lost);
	keep(0);
	sink = 1; /* forgotten */
}

int main(int argc, char **argv)
{
	(void)argv;
	keep(stock[one].name[0]); /* a probe cannot read a page that nothing has touched */
	do {
		sink = 0;
		per_thread = ring_up((int)(3 * one)) + drawer;
		per_thread += derive(4 * one, &stock[one]);
		ring_off(70 * one);
		per_thread += nest(2 * one);
		forget(one);
		tax_rate = 20;
		per_thread += tax(500 * one);
	} while (argc > 1 && usleep(10000) == 0);
	return fflush(stdout);
}
