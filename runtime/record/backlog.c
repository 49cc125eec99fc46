#include "runtime/record/backlog.h"

#include <sys/queue.h>

#include "runtime/report/units.h"

enum {
	PAGE_WORDS = 8192,
};

/*
 * The first words of its lane follow it. The rest are as in the lane's flight before, if the page
 * has one, and otherwise 0. So a page can be read or dropped alone.
 */
struct kept_flight {
	uint32_t lane, profiles;
	uint16_t pipeline, flags, count;
	bool is_first_of_lane;
	uint64_t words[];
};

#define HEAD_WORDS (sizeof(struct kept_flight) / 8)

struct lane {
	uint64_t page; /* the number of the one that has its last flight */
	u64 *words;    /* while a page is written */
};

struct page {
	STAILQ_ENTRY(page) link;
	uint64_t number;
	size_t used;
	uint32_t flights[NTAP_MAX_PIPELINES];
	uint64_t words[PAGE_WORDS];
};

/* Flights, in the order of their coming. */
struct reel {
	STAILQ_HEAD(, page) pages;
	struct page *last;
	uint64_t lost[NTAP_MAX_PIPELINES];
};

typedef LIST(struct report_loss *) loss_list;

struct kept_increment {
	STAILQ_ENTRY(kept_increment) link;
	struct reel reel;
	struct packed_report packed;
	struct arena *arena; /* NULL if it has no losses */
	loss_list losses;
};

struct backlog {
	const struct recording *recording;
	lane_reader *read;
	struct lane *lanes;
	size_t lane_count;
	uint64_t pages_made;
	size_t bytes, budget_bytes;
	STAILQ_HEAD(, kept_increment) increments;
	struct reel before_cut, after_cut;
	uint64_t cut_ns;
	uint64_t open_since_ns; /* the end of the last increment */
	uint64_t evicted_ns;	/* and of the last that gave way for want of room */

	/* Of the file, if there is one. */
	struct arena *arena;
	struct report losses;
	uint64_t lost[NTAP_MAX_PIPELINES];
	uint64_t written_ns;
};

static void reel_begin(struct reel *reel)
{
	*reel = (struct reel){ 0 };
	STAILQ_INIT(&reel->pages);
}

/* Leaves the second empty. */
static void reel_append(struct reel *reel, struct reel *more)
{
	STAILQ_CONCAT(&reel->pages, &more->pages);
	reel->last = more->last ?: reel->last;
	for (size_t i = 0; i < NTAP_MAX_PIPELINES; i++)
		reel->lost[i] += more->lost[i];
	reel_begin(more);
}

static void free_first_page(struct backlog *backlog, struct reel *reel)
{
	struct page *page = STAILQ_FIRST(&reel->pages);

	STAILQ_REMOVE_HEAD(&reel->pages, link);
	if (page == reel->last)
		reel->last = NULL;
	backlog->bytes -= sizeof(*page);
	free(page);
}

static void reel_free(struct backlog *backlog, struct reel *reel)
{
	while (!STAILQ_EMPTY(&reel->pages))
		free_first_page(backlog, reel);
}

static size_t own_bytes(const struct kept_increment *increment)
{
	return sizeof(*increment) + increment->packed.in_flight.capacity +
	       increment->packed.sums.capacity;
}

static uint64_t end_of(const struct kept_increment *increment)
{
	return increment->packed.start_ns + increment->packed.duration_ns;
}

/* Returns when it ended. */
static uint64_t free_first_increment(struct backlog *backlog)
{
	struct kept_increment *increment = STAILQ_FIRST(&backlog->increments);
	uint64_t end_ns = end_of(increment);

	STAILQ_REMOVE_HEAD(&backlog->increments, link);
	backlog->bytes -= own_bytes(increment);
	reel_free(backlog, &increment->reel);
	packed_report_free(&increment->packed);
	arena_free(increment->arena);
	free(increment);
	return end_ns;
}

struct backlog *backlog_new(const struct recording *recording, size_t budget_bytes,
			    lane_reader *read)
{
	struct backlog *backlog = xcalloc(1, sizeof(*backlog));

	backlog->recording = recording;
	backlog->read = read;
	backlog->budget_bytes = budget_bytes;
	backlog->open_since_ns = recording->start_ns;
	STAILQ_INIT(&backlog->increments);
	reel_begin(&backlog->before_cut);
	reel_begin(&backlog->after_cut);
	return backlog;
}

void backlog_free(struct backlog *backlog)
{
	if (!backlog)
		return;
	backlog_forget(backlog, UINT64_MAX);
	reel_free(backlog, &backlog->before_cut);
	reel_free(backlog, &backlog->after_cut);
	for (size_t i = 0; i < backlog->lane_count; i++)
		free(backlog->lanes[i].words);
	free(backlog->lanes);
	arena_free(backlog->arena);
	free(backlog);
}

/* Returns whether it had a page to lose. */
static bool thin(struct backlog *backlog, struct reel *reel)
{
	const struct page *page = STAILQ_FIRST(&reel->pages);

	if (!page)
		return false;
	for (size_t i = 0; i < NTAP_MAX_PIPELINES; i++)
		reel->lost[i] += page->flights[i];
	free_first_page(backlog, reel);
	return true;
}

/* The oldest goes. Returns false if nothing can. */
static bool make_some_room(struct backlog *backlog)
{
	struct kept_increment *increment;

	if (!backlog->arena && !STAILQ_EMPTY(&backlog->increments)) {
		backlog->evicted_ns = free_first_increment(backlog);
		return true;
	}
	STAILQ_FOREACH(increment, &backlog->increments, link)
	if (thin(backlog, &increment->reel))
		return true;
	return thin(backlog, &backlog->before_cut) || thin(backlog, &backlog->after_cut);
}

static void make_room(struct backlog *backlog)
{
	while (backlog->bytes > backlog->budget_bytes && make_some_room(backlog))
		continue;
}

static struct page *page_with_room(struct backlog *backlog, struct reel *reel, size_t words)
{
	if (reel->last && reel->last->used + words <= PAGE_WORDS)
		return reel->last;
	backlog->bytes += sizeof(struct page);
	make_room(backlog);
	reel->last = memset(xrealloc(NULL, sizeof(struct page)), 0, offsetof(struct page, words));
	reel->last->number = ++backlog->pages_made;
	STAILQ_INSERT_TAIL(&reel->pages, reel->last, link);
	return reel->last;
}

static struct lane *lane_numbered(struct backlog *backlog, size_t number)
{
	if (number >= backlog->lane_count)
		backlog->lanes = xrealloc(backlog->lanes, (number + 1) * sizeof(struct lane));
	while (number >= backlog->lane_count)
		backlog->lanes[backlog->lane_count++] = (struct lane){ 0 };
	return &backlog->lanes[number];
}

void backlog_add_flight(struct backlog *backlog, const struct sent_flight *sent, uint64_t end_ns)
{
	const struct ntap_lane *head = sent->head;
	struct lane *lane = lane_numbered(backlog, sent->lane);

	if (!(head->flags & (FLIGHT_SAMPLED | FLIGHT_SLOW))) {
		lane->page = 0;
		return;
	}

	struct reel *reel = end_ns < backlog->cut_ns ? &backlog->before_cut : &backlog->after_cut;
	struct page *page = page_with_room(backlog, reel, HEAD_WORDS + sent->all_words);
	struct kept_flight *kept = (void *)(page->words + page->used);
	bool is_first = lane->page != page->number;
	size_t count = is_first ? sent->all_words : sent->fresh_words;

	while (is_first && count && !sent->words[count - 1])
		count--;
	*kept = (struct kept_flight){
		sent->lane,	head->profiles,
		head->pipeline, head->flags & ~(FLIGHT_SUSPECT | FLIGHT_IN_BANK_1),
		count,		is_first
	};
	memcpy(kept->words, sent->words, count * 8);
	lane->page = page->number;
	page->used += HEAD_WORDS + count;
	page->flights[head->pipeline]++;
}

void backlog_cut(struct backlog *backlog, uint64_t now_ns)
{
	reel_append(&backlog->before_cut, &backlog->after_cut);
	backlog->cut_ns = now_ns;
}

static struct report_loss *copy_loss(struct arena *arena, const struct report_loss *loss)
{
	return NEW(arena, struct report_loss, arena_strdup(arena, loss->kind), loss->count,
		   arena_strdup(arena, loss->message));
}

void backlog_add_totals(struct backlog *backlog, const struct recorded_totals *totals)
{
	struct kept_increment *increment = xcalloc(1, sizeof(*increment));

	reel_begin(&increment->reel);
	reel_append(&increment->reel, &backlog->before_cut);
	for (size_t i = 0; i < NTAP_MAX_PIPELINES; i++)
		increment->reel.lost[i] += totals->lost[i];
	increment->packed = packed_report_of(backlog->recording, totals->report);
	EACH (loss, totals->report->losses) {
		increment->arena = increment->arena ?: arena_new();
		PUSH(increment->arena, increment->losses, copy_loss(increment->arena, loss));
	}
	STAILQ_INSERT_TAIL(&backlog->increments, increment, link);
	backlog->open_since_ns = end_of(increment);
	backlog->bytes += own_bytes(increment);
	make_room(backlog);
}

void backlog_forget(struct backlog *backlog, uint64_t before_ns)
{
	while (!STAILQ_EMPTY(&backlog->increments) &&
	       end_of(STAILQ_FIRST(&backlog->increments)) <= before_ns)
		free_first_increment(backlog);
}

struct reach backlog_begin_file(struct backlog *backlog, uint64_t from_ns)
{
	backlog_forget(backlog, from_ns);
	backlog->arena = arena_new();
	backlog->losses = (struct report){ 0 };
	memset(backlog->lost, 0, sizeof(backlog->lost));
	backlog->written_ns = 0;

	const struct kept_increment *first = STAILQ_FIRST(&backlog->increments);

	return (struct reach){ first ? first->packed.start_ns : backlog->open_since_ns,
			       backlog->evicted_ns > from_ns };
}

/* A missing hook is told of in every increment, and is still one. */
void backlog_add_loss(struct backlog *backlog, const struct report_loss *loss)
{
	EACH (known, backlog->losses.losses) {
		if (same(known->message, loss->message)) {
			known->count += same(loss->kind, "missing_hook") ? 0 : loss->count;
			return;
		}
	}
	PUSH(backlog->arena, backlog->losses.losses, copy_loss(backlog->arena, loss));
}

static void write_page(const struct backlog *backlog, const struct page *page,
		       struct writer *writer)
{
	struct flight flight = { 0 };

	for (size_t at = 0; at < page->used;) {
		const struct kept_flight *kept = (const void *)(page->words + at);
		const struct manifest_pipeline *shape =
			backlog->recording->manifest->pipelines.items[kept->pipeline];
		struct lane *lane = &backlog->lanes[kept->lane];

		if (kept->is_first_of_lane) {
			free(lane->words);
			lane->words = xcalloc(pipeline_lane_words(shape), 8);
		}
		memcpy(lane->words, kept->words, kept->count * sizeof(*kept->words));
		flight.pipeline = kept->pipeline;
		flight.flags = kept->flags;
		flight.profiles = kept->profiles;
		backlog->read(shape, lane->words, &flight);
		writer_add_flight(writer, &flight);
		at += HEAD_WORDS + kept->count;
	}
}

static void write_totals(struct backlog *backlog, const struct kept_increment *increment,
			 struct writer *writer)
{
	struct arena *arena = backlog->arena;

	EACH (loss, increment->losses)
		backlog_add_loss(backlog, loss);

	struct report losses = { 0 };
	struct recorded_totals standing = { .report = &losses };

	EACH (loss, backlog->losses.losses)
		PUSH(arena, losses.losses, loss);
	EACH (pipeline, backlog->recording->manifest->pipelines) {
		uint64_t lost = standing.lost[pipeline_index] = backlog->lost[pipeline_index] +=
			increment->reel.lost[pipeline_index];

		if (lost)
			PUSH(arena, losses.losses,
			     NEW(arena, struct report_loss, "unrecorded_flights", lost,
				 arena_printf(
					 arena,
					 "%s: %s found no room, and are only in the histograms. Raise --buffer.",
					 pipeline->name,
					 units_things(arena, lost, pipeline->flights_word))));
	}
	writer_add_packed(writer, &increment->packed, &standing);
}

bool backlog_write_some(struct backlog *backlog, struct writer *writer)
{
	struct kept_increment *increment = STAILQ_FIRST(&backlog->increments);

	if (!increment)
		return false;
	if (STAILQ_EMPTY(&increment->reel.pages)) {
		write_totals(backlog, increment, writer);
		backlog->written_ns = free_first_increment(backlog);
	} else {
		write_page(backlog, STAILQ_FIRST(&increment->reel.pages), writer);
		free_first_page(backlog, &increment->reel);
	}
	return true;
}

uint64_t backlog_written_ns(const struct backlog *backlog)
{
	return backlog->written_ns;
}

void backlog_end_file(struct backlog *backlog)
{
	arena_free(backlog->arena);
	backlog->arena = NULL;
}
