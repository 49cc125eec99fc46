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

/* The number stands for the layout of struct ntap_io and for the hash, which tapsets rely on. */
#define NTAP_PROVIDER "ntap_spdk_1"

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

/* tapsets/spdk.ntpm reads this by offset. */
struct ntap_io {
	uint8_t picked; /* a bit for each rate; while it is 0, nothing else is valid */
	uint8_t opcode;
	uint16_t status, controller_id, queue, command_id;
	uint32_t nsid, size;
	uint64_t lba;
	const char *nqn, *device;
	uint64_t stamps_ns[NTAP_MOMENTS];
	uint32_t
		passed_over[NTAP_RATES]; /* I/Os of its queue since the last that the rate picked */
};

/* What both ends know of an I/O. */
struct ntap_identity {
	const char *nqn;
	uint64_t lba; /* the command's words 10 and 11, whatever they mean */
	uint32_t nsid;
	uint16_t controller_id, queue, command_id;
	uint8_t opcode;
};

struct ntap_queue {
	uint64_t listeners, densest; /* as last seen, and the least of their rates */
	uint32_t seen, seen_at_pick[NTAP_RATES];
	bool has_unsent; /* for a transport that sends in batches */

	/* The hash of all that comes before the LBA; by the opcode's low bit, so reads and writes
	 * mix. */
	struct ntap_prefix {
		uint64_t key, hash, lba_mask;
	} prefixes[2];
	uint64_t nqn_sum;
};

union ntap_semaphores {
	uint16_t of_rate[NTAP_RATES];
	uint64_t all;
};

/* A semaphore must be in the file's data, and one copy serves all of a program or a library. */
#define NTAP_PIPELINE(name)                                                                        \
	extern volatile union ntap_semaphores ntap_##name;                                         \
	volatile union ntap_semaphores ntap_##name                                                 \
		__attribute__((weak, used, visibility("hidden"), section(".probes")))

NTAP_PIPELINE(tcp_host);
NTAP_PIPELINE(tcp_target);
NTAP_PIPELINE(rdma_host);
NTAP_PIPELINE(rdma_target);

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

NTAP_RARE uint64_t ntap_sum_text(const char *text)
{
	uint64_t sum = 0;

	for (size_t at = 0, length = strlen(text); at < length; at += 8) {
		uint64_t word = 0;

		memcpy(&word, text + at, length - at < 8 ? length - at : 8);
		sum += word * (ntap_mix(NTAP_SEED, at / 8) | 1);
	}
	return sum;
}

/* As tapsets/nvme.ntp has them. */
static const struct ntap_op {
	const char *name;
	uint8_t opcode;
	bool has_lba;
} ntap_ops[] __attribute__((unused)) = {
	{ "read", 0x02, true },	       { "write", 0x01, true },	       { "flush", 0x00, false },
	{ "discard", 0x09, false },    { "write_zeroes", 0x08, true }, { "compare", 0x05, true },
	{ "zone_append", 0x7d, true }, { "other", 0xff, false },
};

/* The key holds the opcode, the controller's id from bit 16, and the namespace's from bit 32. */
NTAP_RARE void ntap_learn_prefix(struct ntap_queue *queue, uint64_t key, const char *nqn)
{
	struct ntap_prefix *prefix = &queue->prefixes[key & 1];
	const struct ntap_op *op = ntap_ops;

	while (op->opcode != (uint8_t)key && op->opcode != 0xff) {
		op++;
	}
	if (!queue->nqn_sum) {
		queue->nqn_sum = ntap_sum_text(nqn);
	}
	prefix->key = key;
	prefix->lba_mask = op->has_lba ? UINT64_MAX : 0;
	prefix->hash = ntap_mix(ntap_mix(NTAP_SEED, ntap_sum_text(op->name)), queue->nqn_sum);
	prefix->hash = ntap_mix(ntap_mix(prefix->hash, (uint16_t)(key >> 16)), key >> 32);
}

NTAP_INLINE bool ntap_is_heard(uint64_t listeners, int rate)
{
	return (uint16_t)(listeners >> 16 * rate) != 0;
}

NTAP_RARE void ntap_learn_listeners(struct ntap_queue *queue, uint64_t listeners)
{
	uint64_t sample = 1000;

	for (int rate = NTAP_RATES - 1; rate >= 0; rate--, sample /= 10) {
		if (!ntap_is_heard(queue->listeners, rate)) {
			queue->seen_at_pick[rate] = queue->seen;
		}
		if (ntap_is_heard(listeners, rate)) {
			queue->densest = sample;
		}
	}
	queue->listeners = listeners;
}

NTAP_RARE void ntap_pick(struct ntap_io *io, struct ntap_queue *queue, uint64_t hash)
{
	uint64_t sample = 1;

	memset(io, 0, sizeof(*io));
	queue->has_unsent = true;
	for (int rate = 0; rate < NTAP_RATES && hash % sample == 0; rate++, sample *= 10) {
		if (ntap_is_heard(queue->listeners, rate)) {
			io->picked |= 1 << rate;
			io->passed_over[rate] = queue->seen - queue->seen_at_pick[rate] - 1;
			queue->seen_at_pick[rate] = queue->seen;
		}
	}
	io->stamps_ns[NTAP_STARTED] = io->stamps_ns[NTAP_ACCEPTED] = ntap_now_ns();
}

/*
 * Call it for each I/O while `listeners` is not 0. If it picks the I/O, it returns true, and the
 * caller adds the device, and an earlier start if it knows of one.
 */
NTAP_INLINE bool ntap_begin(struct ntap_io *io, struct ntap_queue *queue, uint64_t listeners,
			    struct ntap_identity identity)
{
	uint64_t key = identity.opcode | 0x100 | (uint64_t)identity.controller_id << 16 |
		       (uint64_t)identity.nsid << 32;
	const struct ntap_prefix *prefix = &queue->prefixes[identity.opcode & 1];

	if (NTAP_SELDOM(listeners != queue->listeners)) {
		ntap_learn_listeners(queue, listeners);
	}
	if (NTAP_SELDOM(key != prefix->key)) {
		ntap_learn_prefix(queue, key, identity.nqn);
	}
	queue->seen++;

	uint64_t hash = ntap_mix(prefix->hash, identity.lba & prefix->lba_mask);

	hash = ntap_mix(ntap_mix(hash, identity.queue), identity.command_id);
	if (!NTAP_SELDOM(hash % queue->densest == 0)) {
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

/* Calls `begin`, which gathers the I/O's identity for ntap_begin(), if anybody listens. */
#define NTAP_IF_HEARD(pipeline, begin, io, queue, request)                                         \
	do {                                                                                       \
		uint64_t ntap_heard = ntap_listeners(pipeline);                                    \
		if (NTAP_SELDOM(ntap_heard))                                                       \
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

/* A USDT note, written out since sys/sdt.h has one setting of semaphores for a whole source file.
 */
#define NTAP_FIRE(pipeline, io, rate, sample)                                                      \
	if ((io)->picked & 1 << (rate))                                                            \
	__asm__ volatile("1: nop\n"                                                                \
			 ".pushsection .note.stapsdt, \"?\", \"note\"\n"                           \
			 ".balign 4\n"                                                             \
			 ".4byte 8, 3f - 2f, 3\n"                                                  \
			 ".asciz \"stapsdt\"\n"                                                    \
			 "2: .8byte 1b, 0, ntap_" #pipeline " + 2 * " #rate "\n"                   \
			 ".asciz \"" NTAP_PROVIDER "\", \"" #pipeline "_" #sample                  \
			 "\", \"8@%0 8@%1\"\n"                                                     \
			 "3: .balign 4\n"                                                          \
			 ".popsection"                                                             \
			 :                                                                         \
			 : "r"(io), "r"((uint64_t)(io)->passed_over[rate])                         \
			 : "memory")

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

#endif
