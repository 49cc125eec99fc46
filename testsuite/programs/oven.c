/*
 * A small program with stages of known length.
 *
 *   oven [--orders N] [--mix-us N] [--bake-us N] [--at-once N] [--threads N]
 *        [--unmixed N] [--unbaked N] [--linger-ms N]
 *
 * Even orders have size 4096 and odd ones 512. The first N orders can skip a step.
 */
#include <getopt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define MARK __attribute__((noinline))
#define USE(value) __asm__ volatile("" : : "r"(value) : "memory")

struct recipe {
	const char *name;
	short degrees;
	unsigned int is_sweet : 1;
	int layers : 4;
	struct {
		int grams[3];
	} flour;
	const struct recipe *side;
};

enum setting {
	ORDERS,
	MIX_US,
	BAKE_US,
	AT_ONCE,
	THREADS,
	UNMIXED,
	UNBAKED,
	LINGER_MS,
	SETTINGS
};

static long settings[SETTINGS] = { [ORDERS] = 10, [AT_ONCE] = 1, [THREADS] = 1 };

MARK void order(long id, int size)
{
	USE(id + size);
}

MARK void mixed(long id)
{
	USE(id + 1);
}

MARK void baked(long id)
{
	USE(id + 2);
}

MARK int open_shop(const struct recipe *recipe, signed char mood)
{
	int result = recipe->degrees * mood;

	USE(recipe);
	return result;
}

static void pause_us(long us)
{
	if (us)
		nanosleep(&(struct timespec){ us / 1000000, us % 1000000 * 1000 }, NULL);
}

static void bake_batch(long first, long end)
{
	for (long id = first; id < end; id++)
		order(id, id % 2 ? 512 : 4096);
	pause_us(settings[MIX_US]);
	for (long id = first; id < end; id++)
		if (id >= settings[UNMIXED])
			mixed(id);
	pause_us(settings[BAKE_US]);
	for (long id = first; id < end; id++)
		if (id >= settings[UNBAKED])
			baked(id);
}

static void *work(void *unused)
{
	static long next;
	long first;

	while ((first = __atomic_fetch_add(&next, settings[AT_ONCE], __ATOMIC_RELAXED)) <
	       settings[ORDERS]) {
		long end = first + settings[AT_ONCE];

		bake_batch(first, end < settings[ORDERS] ? end : settings[ORDERS]);
	}
	return unused;
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "orders", 1, NULL, ORDERS },
		{ "mix-us", 1, NULL, MIX_US },
		{ "bake-us", 1, NULL, BAKE_US },
		{ "at-once", 1, NULL, AT_ONCE },
		{ "threads", 1, NULL, THREADS },
		{ "unmixed", 1, NULL, UNMIXED },
		{ "unbaked", 1, NULL, UNBAKED },
		{ "linger-ms", 1, NULL, LINGER_MS },
		{ 0 },
	};

	/* On the stack, since a probe cannot read a page that the program has not yet touched. */
	char cake[] = "cake", jam[] = "jam";
	struct recipe side = { .name = jam };
	struct recipe recipe = { cake, 180, 1, -3, { { 100, 200, 300 } }, &side };
	pthread_t threads[64];

	for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
		if (option >= SETTINGS)
			return 2;
		settings[option] = strtol(optarg, NULL, 10);
	}
	if (settings[THREADS] > 64 || open_shop(&recipe, (signed char)-(argc > 0)) != -180)
		return 2;
	for (long i = 1; i < settings[THREADS]; i++)
		pthread_create(&threads[i], NULL, work, NULL);
	work(NULL);
	for (long i = 1; i < settings[THREADS]; i++)
		pthread_join(threads[i], NULL);
	pause_us(1000 * settings[LINGER_MS]);
	return 0;
}
