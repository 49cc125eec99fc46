#include "runtime/run/profile/rings.h"

#include "runtime/base/clock.h"
#include "runtime/base/names.h"
#include "runtime/base/thread.h"
#include "runtime/report/units.h"
#include "runtime/run/load/ways.h"
#include "runtime/run/profile/ring_reader.h"

#define PAUSE_NS (2 * NS_PER_MS)

/* A file that a look has listed. */
struct followed {
	int descriptor;
	pid_t pid;
	struct ring_reader *reader; /* NULL if breakpoints see its process */
	bool serves;
	unsigned int idle_looks; /* in a row, at which it had no types of record */
};

struct rings {
	struct arena *arena;
	struct ring_search *search;
	const struct manifest *manifest;
	const struct plan *plan;
	name_list warnings;
	uint64_t overwritten_told;
	uint32_t eras_checked;
	bool has_lost_reader;

	pthread_t thread;
	bool is_running, must_stop;

	/* A plain lock would let a thread that never pauses starve the main one. */
	pthread_mutex_t door, lock; /* of the rest */
	struct ring_feed feed;
	LIST(struct followed) files;
};

static void lock(struct rings *rings)
{
	pthread_mutex_lock(&rings->door);
	pthread_mutex_lock(&rings->lock);
	pthread_mutex_unlock(&rings->door);
}

static void unlock(struct rings *rings)
{
	pthread_mutex_unlock(&rings->lock);
}

struct rings *rings_new(struct ring_search *search, const struct manifest *manifest,
			const struct plan *plan, const struct probes *probes)
{
	bool has_site = false;

	EACH (target, plan->targets)
		has_site |= target->first->kind == SITE_RING;
	if (!search || !has_site)
		return NULL;

	struct arena *arena = arena_new();

	return NEW(arena, struct rings, arena, search, manifest, plan,
		   .door = PTHREAD_MUTEX_INITIALIZER, .lock = PTHREAD_MUTEX_INITIALIZER,
		   .feed = { .probes = probes });
}

static bool read_all(struct rings *rings)
{
	bool is_urgent = false;

	lock(rings);
	EACH (file, rings->files)
		is_urgent |= file.reader && ring_reader_read(file.reader);
	unlock(rings);
	return is_urgent;
}

static void *keep_reading(void *context)
{
	struct rings *rings = context;

	while (!__atomic_load_n(&rings->must_stop, __ATOMIC_RELAXED))
		if (!read_all(rings))
			nanosleep(&(struct timespec){ .tv_nsec = PAUSE_NS }, NULL);
	return NULL;
}

static struct followed *follower_of(struct rings *rings, int descriptor)
{
	for (size_t i = 0; i < rings->files.count; i++)
		if (rings->files.items[i].descriptor == descriptor)
			return &rings->files.items[i];
	return NULL;
}

static void warn(struct rings *rings, const struct ring_file *file, const char *warning)
{
	struct arena *scratch = arena_new();
	const char *sentence = arena_printf(scratch, "Process %d: %s", file->pid, warning);

	if (!has_name(rings->warnings, sentence))
		PUSH(rings->arena, rings->warnings, arena_strdup(rings->arena, sentence));
	arena_free(scratch);
}

static void warn_of_file(struct rings *rings, struct followed *known, const struct ring_file *file)
{
	bool serves = rings_serve_script(rings->manifest, file);

	if (known->serves && !serves)
		warn(rings, file, "it stopped writing the records that ntap reads.");
	known->serves = serves;
	EACH (warning, file->warnings)
		if (serves)
			warn(rings, file, warning);

	/* As after a restart. At its first look, it may only not have got that far. */
	known->idle_looks = file->types.count ? 0 : known->idle_looks + 1;
	if (known->idle_looks == 2 && file->remarks.count)
		warn(rings, file,
		     "it is unseen while it writes none of the records that ntap reads.");
}

static void follow(struct rings *rings, const struct ring_file *file)
{
	struct followed *known = follower_of(rings, file->descriptor);

	if (!known) {
		struct ring_reader *reader =
			ways_may_read(rings->plan, file)
				? ring_reader_new(&rings->feed, file, rings->is_running)
				: NULL;

		PUSH(rings->arena, rings->files,
		     ((struct followed){ file->descriptor, file->pid, .reader = reader }));
		known = &rings->files.items[rings->files.count - 1];
	}
	if (!known->reader)
		return;
	ring_reader_update(known->reader, file);
	warn_of_file(rings, known, file);
}

static bool is_listed(ring_file_list files, int descriptor)
{
	EACH (file, files)
		if (file->descriptor == descriptor)
			return true;
	return false;
}

/* A file outlasts its process, so its last records can still be read. */
static void keep_only(struct rings *rings, ring_file_list files)
{
	size_t kept = 0;

	EACH (known, rings->files) {
		if (is_listed(files, known.descriptor)) {
			rings->files.items[kept++] = known;
		} else if (known.reader) {
			if (rings->is_running)
				ring_reader_read(known.reader);
			ring_reader_free(known.reader);
			rings->has_lost_reader = true;
		}
	}
	rings->files.count = kept;
}

void rings_look(struct rings *rings)
{
	if (!rings)
		return;

	struct arena *arena = arena_new();
	ring_file_list files = ring_search_look(rings->search, arena);

	lock(rings);
	keep_only(rings, files);
	EACH (file, files)
		follow(rings, file);
	unlock(rings);
	arena_free(arena);
}

bool rings_start(struct rings *rings, struct error *error)
{
	if (!rings)
		return true;
	rings->feed.start_ns = monotonic_ns();
	tick_clock_start(&rings->feed.clock);
	rings_look(rings);
	rings->is_running = thread_start(&rings->thread, keep_reading, rings, error);
	return rings->is_running;
}

void rings_stop(struct rings *rings)
{
	if (!rings || !rings->is_running)
		return;
	__atomic_store_n(&rings->must_stop, true, __ATOMIC_RELAXED);
	pthread_join(rings->thread, NULL);
	rings_look(rings);
	read_all(rings);
	rings->is_running = false;
}

void rings_free(struct rings *rings)
{
	if (!rings)
		return;
	rings_stop(rings);
	keep_only(rings, (ring_file_list){ 0 });
	free(rings->feed.copy);
	arena_free(rings->arena);
}

/* The eras that had begun at one moment. */
struct eras {
	uint32_t begun;
	LIST(uint64_t) current;
};

static bool is_over(void *context, uint64_t era)
{
	const struct eras *eras = context;

	return era >> 32 && era >> 32 <= eras->begun && !HAS(eras->current, era);
}

void rings_drop_orphans(struct rings *rings, struct collector *collector)
{
	if (!rings)
		return;

	struct arena *arena = arena_new();
	struct eras eras = { 0 };

	lock(rings);
	eras.begun = rings->feed.eras;
	EACH (file, rings->files)
		if (file.reader)
			PUSH(arena, eras.current, ring_reader_era(file.reader));
	unlock(rings);
	if (eras.begun != rings->eras_checked || rings->has_lost_reader)
		collector_drop_processes(collector, is_over, &eras);
	rings->eras_checked = eras.begun;
	rings->has_lost_reader = false;
	arena_free(arena);
}

void rings_report_losses(struct rings *rings, enum time_span span, struct arena *arena,
			 struct report *report)
{
	if (!rings)
		return;

	uint64_t ever = __atomic_load_n(&rings->feed.overwritten, __ATOMIC_RELAXED);
	uint64_t lost = ever - (span == SPAN_PERIOD ? rings->overwritten_told : 0);

	if (span == SPAN_PERIOD)
		rings->overwritten_told = ever;
	EACH (warning, rings->warnings)
		PUSH(arena, report->losses,
		     NEW(arena, struct report_loss, "missing_hook", 1,
			 arena_strdup(arena, warning)));
	if (lost)
		PUSH(arena, report->losses,
		     NEW(arena, struct report_loss, "overwritten_entries", lost,
			 arena_printf(
				 arena,
				 "A program overwrote %s of its rings before ntap could read them. Their "
				 "flights are missing, and those in the air then are incomplete, so slow "
				 "ones most of all. Give the program larger rings, or ntap a CPU of its own.",
				 units_things(arena, lost, "entries"))));
}
