/*
 * Writes records to a ring in a shared file, as a program with a trace of its own does.
 *
 *	ringer FILE ENTRIES
 *
 * Each line of its input is "COUNT MICROSECONDS". It then does COUNT jobs that take so long, and
 * answers with a line. Every job has the same id. A negative time leaves the last job unfinished.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum type {
	BEGIN = 1,
	END,
	SEQUEL, /* of a BEGIN */
};

struct entry {
	uint64_t ticks;
	uint32_t type, value;
};

struct trace {
	uint64_t entries, head;
	char kind[16];
	struct entry ring[];
};

static struct trace *trace;

static uint64_t ticks(void)
{
#ifdef __aarch64__
	uint64_t count;

	__asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(count));
	return count;
#else
	return __builtin_ia32_rdtsc();
#endif
}

static int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

__attribute__((noipa)) void begin_job(uint32_t id, uint32_t size)
{
	trace->ring[trace->head % trace->entries] = (struct entry){ ticks(), BEGIN, id };
	trace->ring[(trace->head + 1) % trace->entries] = (struct entry){ 0, SEQUEL, size };
	__atomic_store_n(&trace->head, trace->head + 2, __ATOMIC_RELEASE);
}

__attribute__((noipa)) void end_job(uint32_t id)
{
	trace->ring[trace->head % trace->entries] = (struct entry){ ticks(), END, id };
	__atomic_store_n(&trace->head, trace->head + 1, __ATOMIC_RELEASE);
}

static void work(long count, long microseconds)
{
	while (count-- > 0) {
		begin_job(7, 4096);
		for (int64_t end_ns = now_ns() + 1000 * microseconds; now_ns() < end_ns;)
			continue;
		if (count || microseconds >= 0)
			end_job(7);
	}
}

int main(int count, char **arguments)
{
	size_t entries = count == 3 ? strtoul(arguments[2], NULL, 10) : 0;
	size_t bytes = sizeof(*trace) + entries * sizeof(struct entry);
	int file = entries ? open(arguments[1], O_RDWR | O_CREAT | O_TRUNC, 0600) : -1;
	char line[64], *rest;

	if (file < 0 || ftruncate(file, (off_t)bytes) != 0)
		return 1;
	trace = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	if (trace == MAP_FAILED)
		return 1;
	memset(trace, 0, bytes);
	strcpy(trace->kind, "chores");
	trace->entries = entries;
	while (puts("ready") >= 0 && fflush(stdout) == 0 && fgets(line, sizeof(line), stdin)) {
		long jobs = strtol(line, &rest, 10);

		work(jobs, strtol(rest, NULL, 10));
	}
	return 0;
}
