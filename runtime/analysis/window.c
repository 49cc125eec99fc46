#include "runtime/analysis/window.h"

enum {
	MOST_FLIGHTS = 1 << 17,
	LEAST_FLIGHTS = 1 << 10,
	MARGIN_PARTS = 16, /* this part of it is kept on each side of the time reached */
};

struct stowage partner_stowage(const struct end *end)
{
	const struct manifest_pipeline *shape = end->shape;

	return stowage_for(shape, ~field_bits(shape->identity) | field_bits(shape->sharers) |
					  field_bits(shape->forwarded) |
					  field_bits(shape->forwarders));
}

bool window_open(struct window *window, struct end *end, size_t bytes, struct error *error)
{
	*window = (struct window){ end,
				   end_open(end, false, error),
				   .first_ns = INT64_MAX,
				   .last_ns = INT64_MIN,
				   .forgotten_ns = INT64_MIN,
				   .covered_ns = INT64_MIN,
				   .stowage = partner_stowage(end) };

	size_t fitting =
		bytes / (window->stowage.record_words * sizeof(uint64_t) + 2 * sizeof(struct span));

	window->capacity = fitting > MOST_FLIGHTS    ? MOST_FLIGHTS
			   : fitting < LEAST_FLIGHTS ? LEAST_FLIGHTS
						     : fitting;
	window->spans = xcalloc(window->capacity, sizeof(struct span));
	window->records =
		xcalloc(window->capacity, window->stowage.record_words * sizeof(uint64_t));
	return window->reader;
}

static uint64_t *record_at(const struct window *window, size_t place)
{
	return window->records + place * window->stowage.record_words;
}

static void store(struct window *window, const struct flight *flight)
{
	struct span span = end_span(window->end, flight, false);

	stow(&window->stowage, flight, record_at(window, window->count));
	span.ordinal = window->read++;
	span.place = window->count;
	window->spans[window->count++] = span;
	if (span.from_ns < window->first_ns)
		window->first_ns = span.from_ns;
	if (span.from_ns > window->last_ns)
		window->last_ns = span.from_ns;
}

void window_flight(const struct window *window, const struct span *span, struct flight *flight)
{
	unstow(&window->stowage, record_at(window, span->place), flight);
}

static bool is_single(const struct window *window, size_t place)
{
	return end_fate(window->end, window->spans[place].ordinal) != FATE_MATCHED;
}

/* Keeps the newest flights, and before them those whose partner may yet be a slow one. */
static void make_room(struct window *window, size_t newest, size_t singles)
{
	size_t old = window->count > newest ? window->count - newest : 0, oldest = old, kept = 0;

	while (oldest && singles)
		singles -= is_single(window, --oldest);
	for (size_t place = 0; place < window->count; place++) {
		struct span span = window->spans[place];

		if (place < old && !is_single(window, place))
			continue;
		if (place < oldest) {
			window->on_single(window->context, &span,
					  stowed_flags(record_at(window, place)));
			if (span.from_ns > window->forgotten_ns)
				window->forgotten_ns = span.from_ns;
			continue;
		}
		memmove(record_at(window, kept), record_at(window, place),
			window->stowage.record_words * sizeof(uint64_t));
		span.place = kept;
		window->spans[kept++] = span;
	}
	window->count = kept;
}

static void fill(struct window *window)
{
	size_t margin = window->capacity / MARGIN_PARTS;

	while (window->count < window->capacity) {
		const struct flight *flight = reader_next(window->reader);

		if (!flight) {
			window->covered_ns = INT64_MAX;
			return;
		}
		store(window, flight);
	}
	window->covered_ns = window->spans[window->count - margin].last_ns;
}

void window_reach(struct window *window, int64_t ns)
{
	if (ns <= window->covered_ns)
		return;
	while (ns > window->covered_ns) {
		make_room(window, 2 * window->capacity / MARGIN_PARTS, window->capacity / 2);
		fill(window);
	}
	span_index_fill(&window->index, window->spans, window->count);
}

void window_drain(struct window *window)
{
	for (make_room(window, 0, 0); window->covered_ns != INT64_MAX; make_room(window, 0, 0))
		fill(window);
}

void window_close(struct window *window)
{
	if (window->reader)
		reader_close(window->reader);
	span_index_free(&window->index);
	free(window->spans);
	free(window->records);
}
