/* USDT marks whose arguments are in each kind of place. testsuite/cli/programs.sh knows them. */
#define _SDT_HAS_SEMAPHORES 1
#include <sys/sdt.h>

#define SEMAPHORE(name) volatile unsigned short name##_semaphore __attribute__((section(".probes")))

SEMAPHORE(shop_sizes);
SEMAPHORE(shop_places);
SEMAPHORE(shop_door__open);
SEMAPHORE(bank_door__open);
SEMAPHORE(shop_real);

volatile long sink, one = 1;
int shelf[4] = { 10, -11, 12, -13 };
static long hidden = -5;
const char *label = "text";

__attribute__((noinline)) void sizes(signed char a, unsigned char b, short c, unsigned short d,
				     int e, unsigned int f)
{
	STAP_PROBE6(shop, sizes, a, b, c, d, e, f);
}

__attribute__((noinline)) void places(const int *row, long index)
{
	STAP_PROBE7(shop, places, -3, row[1], row[index], shelf[2], shelf[index], hidden, label);
}

/* The mark is the function's first instruction. */
__attribute__((noinline)) void bank(void)
{
	STAP_PROBE(bank, door__open);
}

int main(void)
{
	sizes((signed char)-one, (unsigned char)-one, (short)-one, (unsigned short)-one, (int)-one,
	      (unsigned int)-one);
	hidden -= one;
	sink = label[one] == 0; /* a probe cannot read a page that nothing has touched */
	places(shelf + one - 1, 3 * one);
	if (shop_door__open_semaphore)
		STAP_PROBE1(shop, door__open, one);
	bank();
	STAP_PROBE1(shop, real, 0.5 * (double)one);
	return 0;
}
