/* Part of till.c's program, or a library of it. */
#include "till_tax.h"

int tax_rate = 1;
static volatile int drawer = 42;

long tax(long amount)
{
	volatile long due = amount * tax_rate / 100;

	return due + drawer; /* taxed */
}
