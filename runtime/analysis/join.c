/*
 * One pass, in step with the inner ends. The offset of each is kept between two bounds, which
 * loosen with time as fast as clocks can drift, and which every pair tightens again. A flight is
 * paired only if just one candidate lies within them. Where they have grown too loose to tell,
 * after a pause or a loss, the flights that come next are fitted afresh.
 */
#include "runtime/analysis/join.h"

#include "runtime/analysis/fit.h"
#include "runtime/analysis/relay.h"
#include "runtime/analysis/window.h"

enum {
	WINDOWS_BYTES = 96 << 20,
	REFIT_LEAST_PAIRS = 4,
	REFIT_PAUSE = 8, /* flights; it doubles with each failure, which keeps the time linear */
	MOST_CANDIDATES = 64,
	TIGHT_FLIGHTS = 64, /* for so many flights' time after a pair, drift is small beside one */
};

struct tracker {
	const struct link *link;
	const struct join *join;
	struct window window;
	struct relay *relay; /* NULL unless that end is a gateway */
	struct offset offset;
	int64_t paired_ns, paired_total_ns; /* the end and the length of the last to confirm it */
	uint64_t next_refit, refit_pause;
};

struct join {
	const struct end *end;
	struct reader *reader;
	uint64_t read;
	struct pairing pairing;
	struct flight partner;
	struct tracker *trackers;
	struct span span;	   /* the flight in hand */
	int64_t first_ns, last_ns; /* all flights so far lie between these */

	/* A second reader looks ahead, when a fit needs it. */
	struct reader *scout;
	struct span ahead[NEEDLE_SPANS];
	size_t ahead_count;
	uint64_t scouted;
};

struct verdict {
	enum fate fate;
	const struct span *partner;
};

static void look_ahead(struct join *join)
{
	size_t passed = 0;

	while (passed < join->ahead_count && join->ahead[passed].ordinal < join->span.ordinal)
		passed++;
	join->ahead_count -= passed;
	memmove(join->ahead, join->ahead + passed, join->ahead_count * sizeof(struct span));
	while (join->scouted < join->span.ordinal &&
	       end_next_span(join->end, join->scout, true, &(struct span){ 0 }))
		join->scouted++;
	while (join->ahead_count < NEEDLE_SPANS &&
	       end_next_span(join->end, join->scout, true, &join->ahead[join->ahead_count]))
		join->ahead[join->ahead_count++].ordinal = join->scouted++;
}

static bool refit(struct join *join, struct tracker *tracker)
{
	struct offset found;

	if (tracker->offset.is_exact || join->span.ordinal < tracker->next_refit)
		return false;
	look_ahead(join);

	struct fit_question question = {
		.needle = join->ahead,
		.count = join->ahead_count,
		.needle_is_outer = true,
		.haystack = &tracker->window.index,
		.known = &tracker->offset,
		.least_pairs = REFIT_LEAST_PAIRS,
	};
	bool is_found = fit_find(&question, &found) == FIT_FOUND;

	if (is_found) {
		offset_narrow(&tracker->offset, found, join->span.to_ns);
		tracker->paired_ns = join->span.to_ns;
		tracker->paired_total_ns = offset_play(&found, found.low.at_ns);
		tracker->refit_pause = REFIT_PAUSE;
	} else if (tracker->refit_pause < NEEDLE_SPANS) {
		tracker->refit_pause *= 2;
	}
	tracker->next_refit = join->span.ordinal + tracker->refit_pause;
	return is_found;
}

/* The inner flights of an identity around some time. */
struct crowd {
	size_t free;   /* have no partner yet */
	size_t likely; /* also meet the span well */
	const struct span *last_likely;
};

static struct crowd crowd_around(const struct tracker *tracker, const struct span *span,
				 int64_t berth_ns)
{
	const struct offset *offset = &tracker->offset;
	struct span_range found = span_index_find(&tracker->window.index, span->identity,
						  earliest_ns(offset, span) - berth_ns,
						  latest_ns(offset, span) + berth_ns);
	struct crowd crowd = { 0 };

	if (found.count > MOST_CANDIDATES)
		return (struct crowd){ found.count, found.count, NULL };
	for (const struct span *other = found.first; found.count--; other++) {
		if (end_fate(tracker->window.end, other->ordinal) == FATE_MATCHED)
			continue;
		crowd.free++;
		if (spans_meet_well(offset, span, other)) {
			crowd.likely++;
			crowd.last_likely = other;
		}
	}
	return crowd;
}

/* Whether the bounds are about as close as flights of this length make them. */
static bool is_tight(const struct tracker *tracker, const struct span *span)
{
	int64_t total_ns = span->to_ns - span->from_ns;
	int64_t usual_ns =
		tracker->paired_total_ns < total_ns ? tracker->paired_total_ns : total_ns;

	return tracker->offset.is_exact ||
	       (offset_play(&tracker->offset, span->to_ns) <= usual_ns + usual_ns / 4 &&
		llabs(span->to_ns - tracker->paired_ns) / TIGHT_FLIGHTS <= usual_ns);
}

/*
 * Loose bounds could hold a neighbour of a partner that was lost. There a candidate counts only if
 * no other of its identity is anywhere near.
 */
static struct verdict judge(const struct tracker *tracker, const struct span *span)
{
	struct crowd within = crowd_around(tracker, span, 0);
	bool is_sure = is_tight(tracker, span);

	if (is_sure ? !within.likely : !within.free)
		return (struct verdict){ FATE_NO_PARTNER, NULL };
	if (is_sure && within.likely == 1)
		return (struct verdict){ FATE_MATCHED, within.last_likely };

	int64_t play_ns = llabs(offset_play(&tracker->offset, span->to_ns));
	int64_t berth_ns = play_ns < INT64_MAX / 32 ? 4 * play_ns : play_ns;

	if (within.likely == 1 && crowd_around(tracker, span, berth_ns).free == 1 &&
	    earliest_ns(&tracker->offset, span) > tracker->window.forgotten_ns)
		return (struct verdict){ FATE_MATCHED, within.last_likely };
	return (struct verdict){ FATE_AMBIGUOUS, NULL };
}

static struct verdict look_up(struct tracker *tracker, const struct span *span, uint32_t flags)
{
	struct window *window = &tracker->window;
	int64_t from_ns = earliest_ns(&tracker->offset, span),
		to_ns = latest_ns(&tracker->offset, span);

	window_reach(window, to_ns);

	struct verdict verdict = judge(tracker, span);

	if (verdict.fate == FATE_NO_PARTNER)
		verdict.fate = from_ns < window->first_ns || to_ns > window->last_ns
				       ? FATE_OUTSIDE
				       : fate_of_single(tracker->join->end, flags, window->end);
	return verdict;
}

/* The other end may have seen an earlier attempt too, but the remote time is that of the last. */
static struct verdict look_up_last_attempt(struct tracker *tracker, const struct flight *flight)
{
	struct span attempt = tracker->join->span;

	attempt.from_ns = end_sending_ns(tracker->join->end, flight);

	struct verdict verdict = judge(tracker, &attempt);

	return verdict.partner ? verdict : (struct verdict){ FATE_AMBIGUOUS, NULL };
}

static struct verdict consult(struct join *join, struct tracker *tracker,
			      const struct flight *flight)
{
	if (tracker->link->fate != FATE_MATCHED)
		return (struct verdict){ tracker->link->fate, NULL };

	struct verdict verdict = look_up(tracker, &join->span, flight->flags);

	if (verdict.fate == FATE_AMBIGUOUS && refit(join, tracker))
		verdict = look_up(tracker, &join->span, flight->flags);
	return verdict.fate == FATE_AMBIGUOUS ? look_up_last_attempt(tracker, flight) : verdict;
}

static void note_doubt(struct tracker *tracker, const struct span *span)
{
	struct span_range found = span_index_find(&tracker->window.index, span->identity,
						  earliest_ns(&tracker->offset, span),
						  latest_ns(&tracker->offset, span));

	for (size_t i = 0; i < found.count && i < MOST_CANDIDATES; i++)
		end_raise_fate(tracker->window.end, found.first[i].ordinal, FATE_AMBIGUOUS);
}

static void pair(struct join *join, struct pairing *pairing, struct flight *partner)
{
	struct span *span = &join->span;
	struct verdict best = { FATE_OUTSIDE, NULL };
	struct tracker *winner = NULL;
	size_t claims = 0;

	for (size_t i = 0; i < join->end->links.count; i++) {
		struct tracker *tracker = &join->trackers[i];
		struct verdict verdict = consult(join, tracker, pairing->flight);

		claims += verdict.fate >= FATE_AMBIGUOUS && tracker->link->fate == FATE_MATCHED;
		if (verdict.fate > best.fate) {
			best = verdict;
			winner = tracker;
		}
	}
	pairing->fate = claims > 1 ? FATE_AMBIGUOUS : best.fate;
	for (size_t i = 0; pairing->fate == FATE_AMBIGUOUS && i < join->end->links.count; i++)
		note_doubt(&join->trackers[i], span);
	if (pairing->fate != FATE_MATCHED || !winner)
		return;
	offset_narrow(&winner->offset, offset_between(span, best.partner), span->to_ns);
	winner->paired_ns = span->to_ns;
	winner->paired_total_ns = span->to_ns - span->from_ns;
	end_raise_fate(winner->window.end, best.partner->ordinal, FATE_MATCHED);
	window_flight(&winner->window, best.partner, partner);
	pairing->other_end = winner->window.end;
	pairing->partner = partner;
	pairing->partner_ordinal = best.partner->ordinal;
	pairing->offset_ns = offset_low(&winner->offset, span->from_ns) +
			     offset_play(&winner->offset, span->from_ns) / 2;
	if (winner->relay)
		pairing->onward = relay_follow(winner->relay, partner);
}

static void note_single(void *context, const struct span *span, uint32_t flags)
{
	const struct tracker *tracker = context;
	const struct join *join = tracker->join;
	struct offset back = offset_reversed(tracker->offset);
	enum fate fate = tracker->link->fate;

	if (fate == FATE_MATCHED &&
	    (latest_ns(&back, span) < join->first_ns || earliest_ns(&back, span) > join->last_ns))
		fate = FATE_OUTSIDE;
	else if (fate == FATE_MATCHED)
		fate = fate_of_single(tracker->window.end, flags, join->end);
	end_raise_fate(tracker->window.end, span->ordinal, fate);
}

static bool open_trackers(struct join *join, size_t bytes, struct error *error)
{
	EACH (link, join->end->links) {
		struct tracker *tracker = &join->trackers[link_index];

		*tracker = (struct tracker){ link,
					     join,
					     .offset = link->offset,
					     .paired_ns = link->offset.low.at_ns,
					     .paired_total_ns = offset_play(&link->offset,
									    link->offset.low.at_ns),
					     .refit_pause = REFIT_PAUSE };

		size_t share = bytes / join->end->links.count;

		if (!window_open(&tracker->window, link->inner, share, error) ||
		    (link->inner->onward.count && link->fate == FATE_MATCHED &&
		     !relay_open(&tracker->relay, link->inner, share, error)))
			return false;
		tracker->window.on_single = note_single;
		tracker->window.context = tracker;
	}
	if (join->end->links.count)
		join->scout = end_open(join->end, true, error);
	return join->scout || !join->end->links.count;
}

bool join_open(struct join **join, const struct end *end, size_t bytes, struct error *error)
{
	*join = xcalloc(1, sizeof(**join));
	(*join)->end = end;
	(*join)->reader = end_open(end, false, error);
	(*join)->trackers = xcalloc(end->links.count + 1, sizeof(struct tracker));
	(*join)->first_ns = INT64_MAX;
	(*join)->last_ns = INT64_MIN;
	return (*join)->reader && open_trackers(*join, bytes, error);
}

const struct pairing *join_next(struct join *join)
{
	const struct flight *flight = reader_next(join->reader);

	if (!flight)
		return NULL;
	join->pairing = (struct pairing){ join->end, .flight = flight, .fate = FATE_ALONE };
	if (!join->end->links.count || end_stayed_home(join->end, flight))
		return &join->pairing;
	join->span = end_span(join->end, flight, true);
	join->span.ordinal = join->read++;
	if (join->span.from_ns < join->first_ns)
		join->first_ns = join->span.from_ns;
	if (join->span.to_ns > join->last_ns)
		join->last_ns = join->span.to_ns;
	pair(join, &join->pairing, &join->partner);
	return &join->pairing;
}

static void note_damage(struct arena *arena, struct source *source, const struct reader *reader)
{
	if (!source->damage && reader_damage(reader))
		source->damage = arena_strdup(arena, reader_damage(reader));
}

void join_close(struct arena *arena, struct join *join, bool is_finished)
{
	EACH (link, join->end->links) {
		struct window *window = &join->trackers[link_index].window;

		if (is_finished) {
			window_drain(window);
			link->inner->flights = window->read;
			note_damage(arena, link->inner->source, window->reader);
		}
		window_close(window);
		relay_close(arena, join->trackers[link_index].relay, is_finished);
	}
	if (is_finished)
		note_damage(arena, join->end->source, join->reader);
	if (join->scout)
		reader_close(join->scout);
	if (join->reader)
		reader_close(join->reader);
	free(join->trackers);
	free(join);
}

bool join_end(struct arena *arena, const struct end *end, pairing_visitor *visit, void *context,
	      struct error *error)
{
	struct join *join;
	bool ok = join_open(&join, end, WINDOWS_BYTES, error);

	for (const struct pairing *pairing; ok && (pairing = join_next(join));)
		ok = visit(context, pairing);
	join_close(arena, join, ok);
	return ok;
}
