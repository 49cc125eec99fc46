/*
 * io_load DISK read|write BYTES DEPTH MILLISECONDS: makes direct I/Os for that long. It prints how
 * many, and the nanoseconds for which the machine's one CPU was busy.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
	MAX_DEPTH = 256,
	BLOCKS = 4096, /* that it goes round */
};

struct load {
	int disk;
	bool writes;
	long bytes, depth, made;
	long long end_ns;
	char *buffer;
};

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* The other files that give it count in hundredths of a second. */
static long long idle_ns(void)
{
	FILE *timers = fopen("/proc/timer_list", "r");
	char line[256];
	long long sum_ns = 0;

	if (!timers)
		err(1, "cannot open /proc/timer_list");
	while (fgets(line, sizeof(line), timers))
		if (strstr(line, ".idle_sleeptime") || strstr(line, ".iowait_sleeptime"))
			sum_ns += strtoll(strchr(line, ':') + 1, NULL, 10);
	fclose(timers);
	return sum_ns;
}

/* Reading the clock is work too, so it is done seldom. */
static bool goes_on(const struct load *load)
{
	return load->made % 64 || now_ns() < load->end_ns;
}

static long next_offset(struct load *load)
{
	return load->made++ % BLOCKS * load->bytes;
}

static void one_at_a_time(struct load *load)
{
	while (goes_on(load))
		if ((load->writes ? pwrite(load->disk, load->buffer, load->bytes, next_offset(load))
				  : pread(load->disk, load->buffer, load->bytes,
					  next_offset(load))) != load->bytes)
			err(1, "an I/O failed");
}

static void submit(struct load *load, aio_context_t context)
{
	struct iocb request = { .aio_lio_opcode = load->writes ? IOCB_CMD_PWRITE : IOCB_CMD_PREAD,
				.aio_fildes = load->disk,
				.aio_buf = (unsigned long)load->buffer,
				.aio_nbytes = load->bytes,
				.aio_offset = next_offset(load) };

	if (syscall(SYS_io_submit, context, 1, &(struct iocb *){ &request }) != 1)
		err(1, "cannot submit an I/O");
}

static void many_at_a_time(struct load *load)
{
	struct io_event events[MAX_DEPTH];
	aio_context_t context = 0;

	if (syscall(SYS_io_setup, load->depth, &context) != 0)
		err(1, "cannot set up asynchronous I/O");
	for (long ended = 0;;) {
		while (load->made - ended < load->depth && goes_on(load))
			submit(load, context);
		if (ended == load->made)
			return;

		long count = syscall(SYS_io_getevents, context, 1, load->depth, events, NULL);

		for (long i = 0; i < count; i++, ended++)
			if (events[i].res != load->bytes)
				errx(1, "an I/O failed");
	}
}

/* One page over and over. Pages that happened to adjoin would be sent in fewer pieces, and cost
 * less. */
static char *scattered_buffer(long bytes)
{
	long page_bytes = sysconf(_SC_PAGESIZE);
	int page = memfd_create("page", 0);
	char *buffer = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page < 0 || buffer == MAP_FAILED || ftruncate(page, page_bytes) != 0)
		err(1, "cannot make a buffer");
	for (long at = 0; at < bytes; at += page_bytes)
		if (mmap(buffer + at, page_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
			 page, 0) == MAP_FAILED)
			err(1, "cannot map a page");
	return buffer;
}

int main(int argc, char **argv)
{
	if (argc != 6)
		errx(2, "usage: io_load DISK read|write BYTES DEPTH MILLISECONDS");

	struct load load = { open(argv[1], O_RDWR | O_DIRECT), strcmp(argv[2], "write") == 0,
			     strtol(argv[3], NULL, 10), .depth = strtol(argv[4], NULL, 10) };

	if (load.disk < 0)
		err(1, "cannot open %s", argv[1]);
	if (load.bytes <= 0 || load.depth <= 0 || load.depth > MAX_DEPTH)
		errx(2, "the size or the depth is out of range");
	load.buffer = scattered_buffer(load.bytes);
	memset(load.buffer, 1, load.bytes);
	if (mlockall(MCL_CURRENT) != 0) /* a page fault would pass for part of an I/O */
		err(1, "cannot lock the memory");

	long long idle_before_ns = idle_ns(), start_ns = now_ns();

	load.end_ns = start_ns + 1000000 * strtoll(argv[5], NULL, 10);
	(load.depth == 1 ? one_at_a_time : many_at_a_time)(&load);

	long long elapsed_ns = now_ns() - start_ns;

	printf("%ld %lld\n", load.made, elapsed_ns - (idle_ns() - idle_before_ns));
	return 0;
}
