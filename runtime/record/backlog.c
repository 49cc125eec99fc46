#include "runtime/record/backlog.h"

#include <sys/queue.h>

#include "runtime/report/units.h"

enum {
	PAGE_WORDS = 8192,
	LONGEST_FLIGHT_WORDS = 2 + NTAP_MAX_MARKS + NTAP_MAX_FIELDS * (1 + NTAP_STRING_WORDS + 1),
};

/* Its stamps and its fields follow it, and then any texts that the page's last such flight lacked.
 */
struct kept_flight {
	uint16_t words, pipeline;
	uint16_t flags, profiles;
	uint64_t stamps_ns[];
};

struct page {
	STAILQ_ENTRY(page) link;
	size_t used;
	const union flight_value
		*latest[NTAP_MAX_PIPELINES]; /* the fields of each one's last flight */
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

struct backlog *backlog_new(const struct recording *recording, size_t budget_bytes)
{
	struct backlog *backlog = xcalloc(1, sizeof(*backlog));

	backlog->recording = recording;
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

static struct page *page_with_room(struct backlog *backlog, struct reel *reel)
{
	if (reel->last && reel->last->used + LONGEST_FLIGHT_WORDS <= PAGE_WORDS)
		return reel->last;
	backlog->bytes += sizeof(struct page);
	make_room(backlog);
	reel->last = memset(xrealloc(NULL, sizeof(struct page)), 0, offsetof(struct page, words));
	STAILQ_INSERT_TAIL(&reel->pages, reel->last, link);
	return reel->last;
}

void backlog_add_flight(struct backlog *backlog, const struct flight *flight, uint64_t end_ns)
{
	const struct manifest_pipeline *shape =
		backlog->recording->manifest->pipelines.items[flight->pipeline];
	struct page *page = page_with_room(backlog, end_ns < backlog->cut_ns ? &backlog->before_cut
									     : &backlog->after_cut);
	struct kept_flight *kept = (void *)(page->words + page->used);
	const union flight_value *latest = page->latest[flight->pipeline];
	union flight_value *fields = mempcpy(kept->stamps_ns, flight->stamps_ns,
					     shape->stage_of_mark.count * sizeof(uint64_t));
	uint64_t *end = mempcpy(fields, flight->fields, shape->fields.count * sizeof(*fields));

	for (size_t i = 0; i < shape->fields.count; i++) {
		if (!shape->fields.items[i]->width)
			continue;
		if (latest && same(latest[i].text, fields[i].text)) {
			fields[i] = latest[i];
			continue;
		}
		fields[i].text = (char *)end;
		end += (stpcpy((char *)end, flight->fields[i].text) - fields[i].text) / 8 + 1;
	}
	*kept = (struct kept_flight){ end - (uint64_t *)kept, flight->pipeline, flight->flags,
				      flight->profiles };
	page->used += kept->words;
	page->latest[flight->pipeline] = fields;
	page->flights[flight->pipeline]++;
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
		size_t marks = shape->stage_of_mark.count;

		flight.pipeline = kept->pipeline;
		flight.flags = kept->flags;
		flight.profiles = kept->profiles;
		memcpy(flight.stamps_ns, kept->stamps_ns, marks * sizeof(uint64_t));
		memcpy(flight.fields, kept->stamps_ns + marks,
		       shape->fields.count * sizeof(*flight.fields));
		writer_add_flight(writer, &flight);
		at += kept->words;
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
