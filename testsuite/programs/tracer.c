/*
 * Stands for a stripped SPDK 26.05 that is a TCP target and its host: it writes a trace file of
 * that layout. lab/spdk_stock has the real one.
 *
 *	tracer FILE on|off
 *
 * For each line of its input it connects a queue, and does 20 reads and 10 large writes. The bdev
 * takes 1 ms, and a write's data 2 ms. An administrator's command is never answered.
 */
#include <fcntl.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	GROUPS = 4,
	ENTRIES = 1024,
	SEQUEL = 64 * GROUPS,

	NEW = 0,
	ASKED,
	EXECUTED,
	COMPLETED,
	BDEV_START = 64,
	SUBMIT = 128,
	COMPLETE,
	SENT = 192,

	ADMIN_QUEUE = 1,
	IO_QUEUE,
	BDEV,
};

struct section {
	uint16_t count, detail;
	char unused[124];
};

struct tracepoint {
	char name[29];
	uint8_t argument_count;
	struct argument {
		char name[15];
		uint8_t bytes;
	} arguments[8];
	char unused[32];
};

static struct trace {
	uint64_t bytes, sections, section_at[7];
	struct section owner_head;
	struct __attribute__((packed)) {
		uint64_t since;
		char type, text[119];
	} owners[4];
	struct section mask_head;
	uint64_t masks[GROUPS];
	struct section tracepoint_head;
	struct tracepoint tracepoints[64 * GROUPS];
	struct section core_head;
	uint64_t history_at[3];
	uint64_t core[3], entries, counters, head;
	struct entry {
		uint64_t ticks;
		uint16_t type, owner;
		uint32_t size;
		uint64_t object, argument;
	} ring[ENTRIES];
} *trace;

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

/* `more` is 22 bytes of further arguments, or NULL. */
static void record(struct entry entry, const void *more)
{
	struct entry *sequel = &trace->ring[(trace->head + 1) % ENTRIES];

	entry.ticks = ticks();
	trace->ring[trace->head % ENTRIES] = entry;
	if (more) {
		sequel->type = SEQUEL;
		memcpy((char *)sequel + offsetof(struct entry, owner), more, 22);
	}
	__atomic_store_n(&trace->head, trace->head + (more ? 2 : 1), __ATOMIC_RELEASE);
}

static void do_io(uint32_t number, int is_write)
{
	uint32_t blocks = is_write ? 256 : 8, status = number == 7 ? 0x281 : 0;
	uint64_t request = 0x1000, pdu = 0x2000, lba = 1000 + number;

	record((struct entry){ 0, SUBMIT, 3, 0, pdu, 0 },
	       (uint32_t[6]){ number, is_write ? 1 : 2, lba, 0, blocks - 1 });
	record((struct entry){ 0, SENT, 0, 0, 0, pdu }, NULL);
	record((struct entry){ 0, NEW, IO_QUEUE, 0, request, 0 }, NULL);
	if (is_write) {
		record((struct entry){ 0, ASKED, IO_QUEUE, 0, request, 0 }, NULL);
		usleep(2000);
	}
	record((struct entry){ 0, BDEV_START, BDEV, blocks, 0x3000, is_write ? 2 : 1 },
	       (uint64_t[3]){ request, lba });
	usleep(1000);
	record((struct entry){ 0, EXECUTED, IO_QUEUE, 0, request, 0 }, NULL);
	record((struct entry){ 0, COMPLETED, IO_QUEUE, 0, request, 0 }, NULL);
	record((struct entry){ 0, COMPLETE, 3, 0, pdu, 0 }, (uint32_t[6]){ number, status << 1 });
}

static void own(int owner, const char *text)
{
	trace->owners[owner].since = ticks();
	snprintf(trace->owners[owner].text, sizeof(trace->owners[owner].text), "%s", text);
}

static void work(void)
{
	own(ADMIN_QUEUE, "192.0.2.2:40000 nqn.2014-08.org.example:tracer 192.0.2.1:4420 qid:0");
	own(IO_QUEUE, "192.0.2.2:40002 nqn.2014-08.org.example:tracer 192.0.2.1:4420 qid:3");
	record((struct entry){ 0, NEW, ADMIN_QUEUE, 0, 0x4000, 0 }, NULL);
	for (int type = NEW; type <= COMPLETED; type++) /* Connect */
		record((struct entry){ 0, type, IO_QUEUE, 0, 0x1000, 0 }, NULL);
	for (uint32_t number = 0; number < 30; number++)
		do_io(number, number % 3 == 0);
}

static void describe(int is_on)
{
	static const struct tracepoint all[] = {
		[NEW] = { "TCP_REQ_NEW" },
		[ASKED] = { "TCP_REQ_AWAIT_R2T_ACK" },
		[EXECUTED] = { "TCP_REQ_EXECUTED" },
		[COMPLETED] = { "TCP_REQ_COMPLETED" },
		[BDEV_START] = { "BDEV_IO_START",
				 3,
				 { { "type", 8 }, { "ctx", 8 }, { "offset", 8 } } },
		[SUBMIT] = { "NVME_TCP_SUBMIT",
			     6,
			     { { "ctx", 8 },
			       { "cid", 4 },
			       { "opc", 4 },
			       { "dw10", 4 },
			       { "dw11", 4 },
			       { "dw12", 4 } } },
		[COMPLETE] = { "NVME_TCP_COMPLETE",
			       3,
			       { { "ctx", 8 }, { "cid", 4 }, { "cpl", 4 } } },
		[SENT] = { "SOCK_REQ_PEND", 1, { { "ctx", 8 } } },
	};

	memset(trace, 0, sizeof(*trace));
	memcpy(trace->tracepoints, all, sizeof(all));
	memset(trace->masks, is_on ? 0xff : 0, sizeof(trace->masks));
	trace->sections = 7;
	trace->section_at[0] = trace->section_at[1] = offsetof(struct trace, owner_head);
	trace->section_at[2] = offsetof(struct trace, mask_head);
	trace->section_at[5] = offsetof(struct trace, tracepoint_head);
	trace->section_at[6] = offsetof(struct trace, core_head);
	trace->owner_head.detail = sizeof(trace->owners[0].text);
	trace->mask_head.count = GROUPS;
	trace->core_head.count = 3;
	trace->history_at[2] = offsetof(struct trace, core);
	trace->entries = ENTRIES;
	own(BDEV, "bdev_Delay0");
	trace->bytes = sizeof(*trace);
}

int main(int count, char **arguments)
{
	int file = count == 3 ? open(arguments[1], O_RDWR | O_CREAT | O_TRUNC, 0600) : -1;

	if (file < 0 || ftruncate(file, sizeof(*trace)) != 0)
		return 1;
	trace = mmap(NULL, sizeof(*trace), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	if (trace == MAP_FAILED)
		return 1;
	describe(strcmp(arguments[2], "on") == 0);
	while (puts("ready") >= 0 && fflush(stdout) == 0 && getchar() != EOF)
		work();
	return 0;
}
