#include "runtime/run/profile/ring_reader.h"

#include <bpf/bpf.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	MOST_UNFINISHED = 64, /* entries that a writer may be filling past its head */
	URGENT_SHARE = 8,
};

struct listener {
	uint64_t type;
	int program;
};

struct ring_reader {
	struct ring_feed *feed;
	struct arena *arena; /* for the next three */
	struct ring_file file;
	uint64_t *tails; /* of each ring: the entries that have been dealt with */
	LIST(struct listener) listeners;
	bool is_new;
	uint64_t era;
	void *contents; /* only for the programs, whose reads cannot crash if the file is cut short
			 */
};

static void begin_era(struct ring_reader *reader)
{
	reader->era = (uint64_t)++reader->feed->eras << 32 | (uint32_t)reader->file.pid;
}

uint64_t ring_reader_era(const struct ring_reader *reader)
{
	return reader->era;
}

static bool read_at(const struct ring_reader *reader, uint64_t at, void *to, size_t bytes)
{
	return pread(reader->file.descriptor, to, bytes, (off_t)at) == (ssize_t)bytes;
}

/* Races with the writer, and the kernel may copy byte by byte, so two readings must agree in all
 * but the lowest. Each byte of the lesser is then no newer than the head. */
static uint64_t head_of(const struct ring_reader *reader, const struct ring *ring)
{
	uint64_t earlier = 0, later = 0;

	read_at(reader, ring->head_at, &later, sizeof(later));
	for (int tries = 0; tries < 8; tries++) {
		earlier = later;
		read_at(reader, ring->head_at, &later, sizeof(later));
		if (earlier >> 8 == later >> 8)
			break;
	}
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return earlier < later ? earlier : later;
}

static void unmap(struct ring_reader *reader)
{
	if (reader->contents)
		munmap(reader->contents, reader->file.bytes);
	reader->contents = NULL;
}

/* A program cannot fault a page in. Holes are left alone, since filling them takes memory. */
static void map(struct ring_reader *reader)
{
	struct stat status;
	bool is_solid = fstat(reader->file.descriptor, &status) == 0 &&
			status.st_blocks * 512 >= status.st_size / 2;
	void *contents =
		mmap(NULL, reader->file.bytes, PROT_READ,
		     MAP_SHARED | (is_solid ? MAP_POPULATE : 0), reader->file.descriptor, 0);

	reader->contents = contents == MAP_FAILED ? NULL : contents;
}

static void add_listeners(struct ring_reader *reader, struct record_type type)
{
	const struct probes *probes = reader->feed->probes;

	for (size_t i = 0; i < probes->count; i++) {
		const struct manifest_site *site = probes->each[i].site;

		if (site->kind == SITE_RING && same(site->owner, reader->file.format) &&
		    same(site->name, type.name))
			PUSH(reader->arena, reader->listeners,
			     ((struct listener){ type.number,
						 bpf_program__fd(probes->each[i].program) }));
	}
}

void ring_reader_update(struct ring_reader *reader, const struct ring_file *file)
{
	const struct ring_reader old = *reader;
	bool keeps_rings = old.file.pid == file->pid && have_same_rings(&old.file, file);

	if (keeps_rings && have_same_types(&old.file, file))
		return;
	unmap(reader);

	struct arena *arena = arena_new();

	*reader = (struct ring_reader){ old.feed,
					arena,
					{ file->format, "", file->pid, file->descriptor,
					  file->bytes, .entry = file->entry },
					arena_alloc(arena, file->rings.count * sizeof(uint64_t)),
					.is_new = old.is_new && !file->rings.count };
	EACH (ring, file->rings) {
		PUSH(arena, reader->file.rings, ring);
		reader->tails[ring_index] = keeps_rings	 ? old.tails[ring_index]
					    : old.is_new ? 0
							 : head_of(reader, &ring);
	}
	EACH (type, file->types) {
		PUSH(arena, reader->file.types,
		     ((struct record_type){ arena_strdup(arena, type.name), type.number }));
		add_listeners(reader, type);
	}
	if (reader->listeners.count)
		map(reader);
	begin_era(reader);
	arena_free(old.arena);
}

struct ring_reader *ring_reader_new(struct ring_feed *feed, const struct ring_file *file,
				    bool is_new)
{
	struct ring_reader *reader = xcalloc(1, sizeof(*reader));

	reader->feed = feed;
	reader->is_new = is_new;
	ring_reader_update(reader, file);
	return reader;
}

void ring_reader_free(struct ring_reader *reader)
{
	unmap(reader);
	arena_free(reader->arena);
	free(reader);
}

/* In their order, so that a record which the ring's end has cut in two is whole again. */
static bool copy_entries(struct ring_reader *reader, const struct ring *ring, uint64_t from,
			 uint64_t count)
{
	struct ring_feed *feed = reader->feed;
	uint64_t bytes = reader->file.entry.bytes, place = from % ring->entries;
	uint64_t before_end = count < ring->entries - place ? count : ring->entries - place;

	if (count * bytes > feed->copy_bytes) {
		feed->copy_bytes = count * bytes;
		feed->copy = xrealloc(feed->copy, feed->copy_bytes);
	}
	return read_at(reader, ring->first_at + place * bytes, feed->copy, before_end * bytes) &&
	       (before_end == count ||
		read_at(reader, ring->first_at, feed->copy + before_end * bytes,
			(count - before_end) * bytes));
}

static void run_programs(const struct ring_reader *reader, const struct ring *ring,
			 const char *entry)
{
	const struct entry_shape *shape = &reader->file.entry;
	uint64_t type = 0, ticks;

	memcpy(&type, entry + shape->type_at, shape->type_bytes);
	memcpy(&ticks, entry + shape->ticks_at, sizeof(ticks));
	EACH (listener, reader->listeners) {
		if (listener.type != type)
			continue;

		int64_t ns = tick_clock_ns(&reader->feed->clock, ticks);
		const uint64_t context[RING_WORDS] = {
			[RING_RECORD] = (uintptr_t)entry,
			[RING_FILE] = (uintptr_t)reader->contents,
			[RING_NS] = ns,
			[RING_PID] = reader->file.pid,
			[RING_LABEL] = ring->label,
			[RING_ERA] = reader->era,
		};
		LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = context,
			    .ctx_size_in = sizeof(context));

		if (ns >= reader->feed->start_ns)
			bpf_prog_test_run_opts(listener.program, &run);
	}
}

/* The first entry that the writer cannot have touched again. */
static uint64_t oldest_entry(const struct ring *ring, uint64_t head)
{
	uint64_t margin = ring->entries / 4 < MOST_UNFINISHED ? ring->entries / 4 : MOST_UNFINISHED;

	return head > ring->entries - margin ? head - (ring->entries - margin) : 0;
}

static uint64_t greater(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

/* Returns how many entries were waiting. */
static uint64_t read_ring(struct ring_reader *reader, const struct ring *ring, uint64_t *tail)
{
	uint64_t head = head_of(reader, ring), wanted = *tail;

	*tail = head;
	if (head == wanted || !reader->listeners.count)
		return 0;
	if (head < wanted) { /* its program has begun the file anew */
		wanted = 0;
		begin_era(reader);
	}

	uint64_t copied = greater(wanted, oldest_entry(ring, head));
	uint64_t sound = copy_entries(reader, ring, copied, head - copied)
				 ? greater(copied, oldest_entry(ring, head_of(reader, ring)))
				 : head;

	sound = sound < head ? sound : head;
	if (sound > wanted) {
		__atomic_fetch_add(&reader->feed->overwritten, sound - wanted, __ATOMIC_RELAXED);
		begin_era(reader);
	}
	tick_clock_read(&reader->feed->clock);
	for (uint64_t next = sound; next < head; next++)
		run_programs(reader, ring,
			     reader->feed->copy + (next - copied) * reader->file.entry.bytes);
	return head - wanted;
}

bool ring_reader_read(struct ring_reader *reader)
{
	bool is_urgent = false;

	EACH (ring, reader->file.rings)
		is_urgent |= read_ring(reader, &ring, &reader->tails[ring_index]) >
			     ring.entries / URGENT_SHARE;
	return is_urgent;
}
