/*
 * Recursion in several threads, with a known number of calls.
 *
 *   tree THREADS ROUNDS DEPTH
 *
 * In each round a thread calls branch() 2^(DEPTH+1) - 1 times, ping() and pong() DEPTH + 1 times
 * between them, and sample() once, with the round's number less half of ROUNDS.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define MARK __attribute__((noinline, noclone))
#define USE(value) __asm__ volatile("" : "+r"(value) : : "memory")

enum {
	MAX_THREADS = 64
};

struct leaf {
	int weight;
	unsigned short colour;
	const char *name;
	struct {
		long x, y;
	} place;
	const struct leaf *next;
};

long rounds, levels;

MARK int sample(long value)
{
	USE(value);
	return (int)value;
}

/* Returns minus its tag, which no other call in progress has. */
MARK long branch(long depth, long tag)
{
	long result = -tag;

	for (long side = 0; depth && side < 2; side++)
		branch(depth - 1, 2 * tag + side);
	USE(result);
	return result;
}

/* Optimised, these two jump to each other, and so share one frame. */
MARK long pong(long left);

MARK long ping(long left)
{
	USE(left);
	return left ? pong(left - 1) : 0;
}

MARK long pong(long left)
{
	USE(left);
	return left ? ping(left - 1) : 0;
}

MARK long sink(long depth)
{
	long below = depth ? sink(depth - 1) : 0;

	USE(below);
	return below + 1;
}

MARK void grow(const struct leaf *leaf, int age)
{
	USE(leaf);
	USE(age);
}

static void *work(void *thread)
{
	for (long round = 0; round < rounds; round++) {
		sample(round - rounds / 2);
		branch(levels, 1 + ((long)thread << 32));
		ping(levels);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	long count = argc == 4 ? strtol(argv[1], NULL, 10) : -1;
	pthread_t threads[MAX_THREADS];

	if (count < 0 || count > MAX_THREADS) {
		fputs("usage: tree THREADS ROUNDS DEPTH\n", stderr);
		return 2;
	}
	rounds = strtol(argv[2], NULL, 10);
	levels = strtol(argv[3], NULL, 10);
	grow(&(struct leaf){ -3, 65535, "oak", { 1, -2 }, NULL }, -7);
	sink(levels);
	for (long i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, work, (void *)i);
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
