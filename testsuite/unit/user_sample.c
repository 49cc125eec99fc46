/* The program that user_file_test.c builds and traces. That file knows every value passed here. */
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#define NOINLINE __attribute__((noinline))

struct order {
	char tag;
	unsigned int dish : 5;
	int spice : 7;
	union {
		long table;
		struct {
			short floor, room;
		};
	};
	uint8_t seats[2][3];
	struct order *next;
	double price;
	enum {
		REFUNDED = -1,
		PAID
	} state;
};

typedef struct {
	long words[4];
} receipt;

volatile long sink;
volatile long one = 1; /* hides a value from the optimiser */

/* Makes the compiler keep a value in memory, and save its registers around a call. */
NOINLINE void escape(void *memory)
{
	__asm__ volatile("" : : "r"(memory) : "memory");
}

NOINLINE int widths(signed char tiny, unsigned short small, int plain, long wide, bool flag)
{
	escape(0);
	sink = tiny + small + plain + wide + flag;
	return plain;
}

NOINLINE void crowded(long a, double real, long b, long c, long d, long e, long f, long g, long h,
		      short ninth, long tenth)
{
	escape(0);
	sink = a + (long)real + b + c + d + e + f + g + h + ninth + tenth;
}

NOINLINE static void crowded_local(long a, long b, long c, long d, long e, long f, long g, long h,
				   long ninth)
{
	escape(0);
	sink = a + b + c + d + e + f + g + h + ninth;
}

NOINLINE void address_taken(long first, int second)
{
	escape(&first);
	escape(&second);
}

NOINLINE receipt returns_struct(long value)
{
	escape(&value);
	return (receipt){ { value } };
}

NOINLINE void after_struct(receipt paper, long value)
{
	escape(&value);
	sink = paper.words[1];
}

NOINLINE void changed_at_once(long value)
{
	value += 4;
	sink = value * one;
}

void (*volatile unknown_function)(void *) = escape;

NOINLINE void opens_with_loop(long turns)
{
	do
		unknown_function(0);
	while (--turns);
}

NOINLINE void over_aligned(long value)
{
	_Alignas(64) char line[64];

	escape(line);
	sink = value;
}

void *volatile last_frame;

NOINLINE void notes_frame(long value)
{
	char buffer[100];

	escape(buffer);
	last_frame = __builtin_dwarf_cfa();
	sink = value;
}

NOINLINE static void cloned(long fixed, long unused, long varying)
{
	(void)unused;
	sink = fixed * varying;
}

static inline __attribute__((always_inline)) void inlined(long value)
{
	sink = value;
	escape(0);
}

NOINLINE void inlines_twice(long value)
{
	inlined(value);
	inlined(-9);
}

#define FOUR_TIMES(statement) statement, statement, statement, statement

/* A cheap test and a long rest, which gcc makes a ".part" of. */
void split(long value)
{
	if (__builtin_expect(value < 100, 1))
		return;
	FOUR_TIMES(FOUR_TIMES((sink += value, escape(0))));
}

void (*volatile split_pointer)(long) = split;

NOINLINE __attribute__((cold)) void complain(void)
{
	sink = -1;
}

NOINLINE void partly_cold(long value)
{
	if (value == 13) {
		complain();
		escape(0);
		complain();
	}
	sink = value;
}

NOINLINE struct order *takes_order(struct order *order)
{
	sink = order->table;
	return order->next;
}

extern __typeof__(partly_cold) other_name __attribute__((alias("partly_cold")));

static void (*choose(void))(void)
{
	return complain;
}

void indirect(void) __attribute__((ifunc("choose")));

int main(void)
{
	struct order order = { .dish = 21, .spice = -3, .room = 404 };

	/* Lets the test set its breakpoints. */
	raise(SIGSTOP);

	sink = widths((signed char)(-5 * one), (unsigned short)(65000 * one), (int)(-70000 * one),
		      one << 40, one);
	crowded(one, 0.5 * (double)one, 2 * one, 3 * one, 4 * one, 5 * one, 6 * one, 7 * one,
		8 * one, (short)(-9 * one), 10 * one);
	crowded_local(one, one, one, one, one, one, one, 8 * one, 9 * one);
	address_taken(11 * one, (int)(12 * one));
	after_struct(returns_struct(14 * one), 15 * one);
	changed_at_once(16 * one);
	opens_with_loop(3 * one);
	over_aligned(17 * one);
	notes_frame(one);
	notes_frame(one);
	cloned(200, 18 * one, 19 * one);
	cloned(200, 18 * one, 20 * one);
	inlines_twice(21 * one);
	split(22 * one);
	split(122 * one);
	split_pointer(123);
	partly_cold(13 * one);
	escape(&order);
	escape(takes_order(&order));
	return 0;
}
