/*
 * Stamps a sample of a program's NVMe I/Os, and hands each to ntap through one USDT mark as it
 * ends.
 *
 * Each pipeline has a mark for each of four rates, and each mark a semaphore, which the kernel
 * raises while a tracer is attached. So attaching sets the rate, a tracer that dies leaves nothing
 * behind, and with no tracer the cost is one load and a few tests an I/O.
 *
 * It needs nothing of SPDK. A queue and its I/Os must stay on one thread, and begin zeroed.
 */
#ifndef NTAP_H
#define NTAP_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

/*
 * The number stands for the layout of struct ntap_io and for the hash, which tapsets rely on. The
 * struct may grow at its end, with a new revision.
 */
#define NTAP_PROVIDER "ntap_spdk_1"
#define NTAP_REVISION 1

#define NTAP_INLINE static inline __attribute__((always_inline))
#define NTAP_RARE static __attribute__((noinline, cold, unused))
#define NTAP_SELDOM(condition) __builtin_expect(!!(condition), 0)

enum {
	NTAP_RATES = 4 /* 1 in 1, 10, 100 and 1000 */
};

/* A moment that an I/O does not pass stays 0. */
enum ntap_moment {
	NTAP_STARTED,
	NTAP_ACCEPTED,	 /* the transport has a request for it */
	NTAP_BUFFERED,	 /* a target has buffers for it */
	NTAP_SENT,	 /* a host's command, or a target's answer */
	NTAP_DATA_ASKED, /* of a write */
	NTAP_DATA_READY, /* a host has sent it; a target has all that it needs */
	NTAP_EXECUTED,
	NTAP_ENDED,
	NTAP_MOMENTS
};

/* tapsets/nvme/spdk.ntpm reads this by offset. */
struct ntap_io {
	uint8_t picked; /* a bit for each rate; while it is 0, nothing else is valid */
	uint8_t opcode;
	uint16_t status, controller_id, queue, command_id, revision;
	uint32_t nsid, size;
	uint32_t turn; /* always valid: it tells the I/O from the last one here */
	uint64_t lba;
	const char *nqn, *device;
	uint64_t stamps_ns[NTAP_MOMENTS];
	uint32_t
		passed_over[NTAP_RATES]; /* I/Os of its queue since the last that the rate picked */

	/* From revision 1. */
	const char *thread;
	uint64_t buffer; /* where its data begins */
	uint32_t buffer_size;
	int32_t socket;	   /* a descriptor, or -1 */
	uint32_t unread;   /* bytes that the program has taken from it, and not yet come to */
	uint32_t spare[9]; /* SPDK wants whole cache lines */
};

/* What both ends know of an I/O. */
struct ntap_identity {
	const char *nqn;
	uint64_t lba; /* the command's words 10 and 11, whatever they mean */
	uint32_t nsid;
	uint16_t controller_id, queue, command_id;
	uint8_t opcode;
};

enum ntap_field {
	NTAP_OP,
	NTAP_NQN,
	NTAP_CONTROLLER_ID,
	NTAP_NSID,
	NTAP_LBA,
	NTAP_QUEUE,
	NTAP_COMMAND_ID
};

enum {
	NTAP_USUAL_OPS = 3 /* flush, write and read */
};

struct ntap_queue {
	uint64_t listeners;	/* as last seen */
	uint64_t greatest_hash; /* that any of them wants */

	/* Of an I/O's sum: what its queue and its op give. From memory, a factor takes no load. */
	uint64_t sums[NTAP_USUAL_OPS], lba_factors[NTAP_USUAL_OPS];
	uint64_t nsid_factor, command_id_factor, last_factor;

	uint32_t seen, seen_at_pick[NTAP_RATES];
	uint32_t number; /* the controller's and its own, when the rest was learned */
	uint64_t sum;	 /* of its own fields */
	bool has_unsent; /* for a transport that sends in batches */
};

union ntap_semaphores {
	uint16_t of_rate[NTAP_RATES];
	uint64_t all;
};

/* A semaphore must be in the file's data, and one copy serves all of a program or a library. */
#define NTAP_SEMAPHORES(name)                                                                      \
	extern volatile union ntap_semaphores ntap_##name;                                         \
	volatile union ntap_semaphores ntap_##name                                                 \
		__attribute__((weak, used, visibility("hidden"), section(".probes")))

NTAP_SEMAPHORES(tcp_host);
NTAP_SEMAPHORES(tcp_target);
NTAP_SEMAPHORES(rdma_host);
NTAP_SEMAPHORES(rdma_target);
NTAP_SEMAPHORES(ran_long);

#define ntap_listeners(pipeline) (ntap_##pipeline.all)

NTAP_INLINE uint64_t ntap_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Sampling. This is the hash of ntap's --sample, so any two ends pick the same I/Os. */

#define NTAP_SEED 0x6e746170ULL

NTAP_INLINE uint64_t ntap_mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93ULL;
	return hash ^ hash >> 32;
}

NTAP_INLINE uint64_t ntap_factor(uint64_t position)
{
	return ntap_mix(NTAP_SEED, position) | 1;
}

NTAP_RARE uint64_t ntap_hash_text(const char *text)
{
	uint64_t sum = 0;

	for (size_t at = 0, length = strlen(text); at < length; at += 8) {
		uint64_t word = 0;

		memcpy(&word, text + at, length - at < 8 ? length - at : 8);
		sum += word * ntap_factor(at / 8);
	}
	return ntap_mix(NTAP_SEED, sum);
}

/* As tapsets/nvme/nvme.ntp has them. */
static const struct ntap_op {
	const char *name;
	uint8_t opcode;
	bool has_lba;
} ntap_ops[] __attribute__((unused)) = {
	{ "read", 0x02, true },	       { "write", 0x01, true },	       { "flush", 0x00, false },
	{ "discard", 0x09, false },    { "write_zeroes", 0x08, true }, { "compare", 0x05, true },
	{ "zone_append", 0x7d, true }, { "other", 0xff, false },
};

NTAP_RARE void ntap_weigh_op(const struct ntap_queue *queue, uint8_t opcode, uint64_t *sum,
			     uint64_t *lba_factor)
{
	const struct ntap_op *op = ntap_ops;

	while (op->opcode != opcode && op->opcode != 0xff) {
		op++;
	}
	*sum = queue->sum + ntap_hash_text(op->name) * ntap_factor(NTAP_OP);
	*lba_factor = op->has_lba ? ntap_factor(NTAP_LBA) : 0;
}

NTAP_RARE void ntap_learn_queue(struct ntap_queue *queue, const struct ntap_identity *identity)
{
	queue->sum = NTAP_SEED + ntap_hash_text(identity->nqn) * ntap_factor(NTAP_NQN) +
		     identity->controller_id * ntap_factor(NTAP_CONTROLLER_ID) +
		     identity->queue * ntap_factor(NTAP_QUEUE);
	for (int opcode = 0; opcode < NTAP_USUAL_OPS; opcode++) {
		ntap_weigh_op(queue, opcode, &queue->sums[opcode], &queue->lba_factors[opcode]);
	}
	queue->nsid_factor = ntap_factor(NTAP_NSID);
	queue->command_id_factor = ntap_factor(NTAP_COMMAND_ID);
	queue->last_factor = 0xd6e8feb86659fd93ULL;
}

NTAP_INLINE uint64_t ntap_hash(const struct ntap_queue *queue, uint64_t sum, uint64_t nsid,
			       uint64_t command_id)
{
	sum += nsid * queue->nsid_factor + command_id * queue->command_id_factor;
	return (sum ^ sum >> 32) * queue->last_factor;
}

NTAP_INLINE bool ntap_is_heard(uint64_t listeners, int rate)
{
	return (uint16_t)(listeners >> 16 * rate) != 0;
}

static const uint64_t ntap_greatest_hashes[NTAP_RATES]
	__attribute__((unused)) = { UINT64_MAX, UINT64_MAX / 10, UINT64_MAX / 100,
				    UINT64_MAX / 1000 };

NTAP_RARE void ntap_learn_listeners(struct ntap_queue *queue, uint64_t listeners)
{
	for (int rate = NTAP_RATES - 1; rate >= 0; rate--) {
		if (!ntap_is_heard(queue->listeners, rate)) {
			queue->seen_at_pick[rate] = queue->seen;
		}
		if (ntap_is_heard(listeners, rate)) {
			queue->greatest_hash = ntap_greatest_hashes[rate];
		}
	}
	queue->listeners = listeners;
}

/* These are null in a program that has none of SPDK's threads. */
struct spdk_thread;
static struct spdk_thread *ntap_get_thread(void) __attribute__((weakref("spdk_get_thread")));
static const char *ntap_get_thread_name(const struct spdk_thread *thread)
	__attribute__((weakref("spdk_thread_get_name")));

NTAP_RARE void ntap_pick(struct ntap_io *io, struct ntap_queue *queue, uint64_t hash)
{
	const struct spdk_thread *thread =
		ntap_get_thread && ntap_get_thread_name ? ntap_get_thread() : NULL;
	uint32_t turn = io->turn;

	memset(io, 0, sizeof(*io));
	io->revision = NTAP_REVISION;
	io->turn = turn;
	io->thread = thread ? ntap_get_thread_name(thread) : NULL;
	io->socket = -1;
	queue->has_unsent = true;
	for (int rate = 0; rate < NTAP_RATES && hash <= ntap_greatest_hashes[rate]; rate++) {
		if (ntap_is_heard(queue->listeners, rate)) {
			io->picked |= 1 << rate;
			io->passed_over[rate] = queue->seen - queue->seen_at_pick[rate] - 1;
			queue->seen_at_pick[rate] = queue->seen;
		}
	}
	io->stamps_ns[NTAP_STARTED] = io->stamps_ns[NTAP_ACCEPTED] = ntap_now_ns();
}

/*
 * All that most I/Os pay while somebody listens. `command` is the 64 bytes of NVMe. After a queue
 * has moved to another controller it may pass over one I/O that it should have picked, on average.
 */
NTAP_INLINE bool ntap_passes_over(struct ntap_queue *queue, uint64_t listeners, const void *command)
{
	const uint8_t *bytes = (const uint8_t *)command;
	uint64_t opcode = bytes[0], lba;
	uint32_t nsid;
	uint16_t command_id;

	if (NTAP_SELDOM(listeners != queue->listeners) || NTAP_SELDOM(opcode >= NTAP_USUAL_OPS)) {
		return false;
	}
	memcpy(&command_id, bytes + 2, sizeof(command_id));
	memcpy(&nsid, bytes + 4, sizeof(nsid));
	memcpy(&lba, bytes + 40, sizeof(lba));
	if (NTAP_SELDOM(ntap_hash(queue, queue->sums[opcode] + lba * queue->lba_factors[opcode],
				  nsid, command_id) <= queue->greatest_hash)) {
		return false;
	}
	queue->seen++;
	return true;
}

/*
 * For each I/O that is not passed over. If it picks the I/O, it returns true, and the caller adds
 * the device, and an earlier start if it knows of one.
 */
NTAP_INLINE bool ntap_begin(struct ntap_io *io, struct ntap_queue *queue, uint64_t listeners,
			    struct ntap_identity identity)
{
	uint32_t number = (uint32_t)identity.controller_id << 16 | identity.queue;
	uint64_t sum, lba_factor;

	if (NTAP_SELDOM(listeners != queue->listeners || number != queue->number)) {
		ntap_learn_listeners(queue, listeners);
		ntap_learn_queue(queue, &identity);
		queue->number = number;
	}
	if (identity.opcode < NTAP_USUAL_OPS) {
		sum = queue->sums[identity.opcode];
		lba_factor = queue->lba_factors[identity.opcode];
	} else {
		ntap_weigh_op(queue, identity.opcode, &sum, &lba_factor);
	}
	queue->seen++;

	uint64_t hash = ntap_hash(queue, sum + identity.lba * lba_factor, identity.nsid,
				  identity.command_id);

	if (hash > queue->greatest_hash) {
		return false;
	}
	ntap_pick(io, queue, hash);
	io->opcode = identity.opcode;
	io->controller_id = identity.controller_id;
	io->queue = identity.queue;
	io->command_id = identity.command_id;
	io->nsid = identity.nsid;
	io->lba = identity.lba;
	io->nqn = identity.nqn;
	return true;
}

/* Calls `begin`, which gathers the I/O's identity for ntap_begin(), if anybody may want the I/O. */
#define NTAP_IF_HEARD(pipeline, begin, io, queue, request, command)                                \
	do {                                                                                       \
		uint64_t ntap_heard = ntap_listeners(pipeline);                                    \
		if (!NTAP_SELDOM(ntap_heard))                                                      \
			break;                                                                     \
		(io)->turn++;                                                                      \
		if (!ntap_passes_over(queue, ntap_heard, command))                                 \
			begin(io, queue, ntap_heard, request);                                     \
	} while (0)

/* Stamping. */

NTAP_RARE void ntap_stamp_now(struct ntap_io *io, enum ntap_moment moment)
{
	io->stamps_ns[moment] = ntap_now_ns();
}

NTAP_INLINE void ntap_stamp(struct ntap_io *io, enum ntap_moment moment)
{
	if (NTAP_SELDOM(io->picked)) {
		ntap_stamp_now(io, moment);
	}
}

NTAP_INLINE void ntap_stamp_once(struct ntap_io *io, enum ntap_moment moment)
{
	if (NTAP_SELDOM(io->picked) && !io->stamps_ns[moment]) {
		ntap_stamp_now(io, moment);
	}
}

/* A USDT note, written out since sys/sdt.h has one setting of semaphores for a whole file. */
#define NTAP_MARK(name, semaphore, operands, ...)                                                  \
	__asm__ volatile("1: nop\n"                                                                \
			 ".pushsection .note.stapsdt, \"?\", \"note\"\n"                           \
			 ".balign 4\n"                                                             \
			 ".4byte 8, 3f - 2f, 3\n"                                                  \
			 ".asciz \"stapsdt\"\n"                                                    \
			 "2: .8byte 1b, 0, " semaphore "\n"                                        \
			 ".asciz \"" NTAP_PROVIDER "\", \"" name "\", \"" operands "\"\n"          \
			 "3: .balign 4\n"                                                          \
			 ".popsection"                                                             \
			 :                                                                         \
			 : __VA_ARGS__                                                             \
			 : "memory")

#define NTAP_FIRE(pipeline, io, rate, sample)                                                      \
	if ((io)->picked & 1 << (rate))                                                            \
	NTAP_MARK(#pipeline "_" #sample, "ntap_" #pipeline " + 2 * " #rate, "8@%0 8@%1", "r"(io),  \
		  "r"((uint64_t)(io)->passed_over[rate]))

/*
 * For a picked I/O whose message has just been read from its socket, or sent. The kernel knows when
 * that arrived or left, but ntap must ask now, since it remembers only a socket's latest packets.
 */
#define ntap_tell_of_socket(pipeline, io, moment)                                                  \
	NTAP_MARK(#pipeline "_socket", "0", "8@%0 8@%1", "r"(io), "r"((uint64_t)(moment)))

/* A picked I/O has had to wait for a buffer of that pool, and now has all of them. */
#define ntap_tell_of_late_buffer(io, pool, bytes)                                                  \
	NTAP_MARK("got_buffer", "0", "8@%0 8@%1 8@%2", "r"(io), "r"((const char *)(pool)),         \
		  "r"((uint64_t)(bytes)))

/* A poller has just returned after that long. With no name, it was the thread's messages. */
#define ntap_tell_of_long_run(ns, thread, poller)                                                  \
	NTAP_MARK("ran_long", "ntap_ran_long", "8@%0 8@%1 8@%2", "r"((uint64_t)(ns)), "r"(thread), \
		  "r"(poller))

/* Every I/O that began must come here, failed or not. `status_word` is as in a completion. */
#define ntap_end(pipeline, ending, bytes, status_word)                                             \
	do {                                                                                       \
		struct ntap_io *ntap_io = (ending);                                                \
		if (!NTAP_SELDOM(ntap_io->picked))                                                 \
			break;                                                                     \
		ntap_stamp_now(ntap_io, NTAP_ENDED);                                               \
		ntap_io->size = (bytes);                                                           \
		ntap_io->status = (status_word) >> 1 & 0x7ff;                                      \
		NTAP_FIRE(pipeline, ntap_io, 0, 1);                                                \
		NTAP_FIRE(pipeline, ntap_io, 1, 10);                                               \
		NTAP_FIRE(pipeline, ntap_io, 2, 100);                                              \
		NTAP_FIRE(pipeline, ntap_io, 3, 1000);                                             \
		ntap_io->picked = 0;                                                               \
	} while (0)

/*
 * Stuck I/Os. ntap reads them out of the program's own lists, so they cost the program nothing. A
 * map gives it the offsets, which a stripped file has nowhere else. tapsets/nvme/spdk_lists.ntpm
 * reads the members by their positions.
 */

/* Each is the address of a list's head, set by the file that has the list. */
#define NTAP_ROOT(name)                                                                            \
	extern const void *ntap_##name;                                                            \
	const void *ntap_##name __attribute__((weak, used, visibility("hidden")))

NTAP_ROOT(controllers);
NTAP_ROOT(targets);

struct ntap_list {
	uint32_t first, next; /* in the owner, and in an item */
};

struct ntap_host_map {
	uint16_t semaphore; /* means nothing, but any tracer that attaches raises it */
	const void **root;
	uint32_t next_controller, controller_id, nqn, address;
	struct ntap_list queues;
	uint32_t queue_id, transport;
	struct ntap_list taken, queued;
	uint32_t request, io;		   /* in one that is taken */
	uint32_t command, size, queued_ns; /* in a request */
};

enum {
	NTAP_TARGET_LISTS = 5
};

struct ntap_target_map {
	uint16_t semaphore;
	const void **root;
	uint32_t next_target;
	struct ntap_list groups, queues;
	uint32_t queue_id, transport, operations, type, controller;
	uint32_t controller_id, subsystem, nqn, max_nsid, namespaces, device;
	uint32_t command, size, io, state; /* in a request */

	/* A bit for each state. In any other, a request is being answered. */
	uint32_t unused, buffering, preparing, fetching, executing;

	struct ntap_list requests[NTAP_TARGET_LISTS]; /* of a queue; the rest are 0 */
};

/* ntap finds the map as the semaphore of a mark. A constructor is never dropped. */
#define NTAP_MAP(pipeline, type, ...)                                                              \
	extern struct type ntap_##pipeline##_map;                                                  \
	struct type ntap_##pipeline##_map                                                          \
		__attribute__((used, visibility("hidden"))) = { __VA_ARGS__ };                     \
	static __attribute__((constructor)) void ntap_show_##pipeline(void)                        \
	{                                                                                          \
		NTAP_MARK(#pipeline "_map", "ntap_" #pipeline "_map", "", "i"(0));                 \
	}

#endif
