/*
 * Of two recordings that overlap, one begins within the other. So the first flights of each are
 * looked for in the other; and if that fails, as when both begin with traffic to third parties,
 * stretches from all along them.
 */
#include "runtime/analysis/align.h"

#include "runtime/analysis/fit.h"

enum {
	MOST_NEEDLES = 16,
	HAYSTACK_SPANS = 1 << 17, /* are searched at a time */
	FIRST_LOOK_FLIGHTS = 1 << 19,
	LEAST_PAIRS = 8,
};

struct side {
	const struct end *end;
	bool is_outer;
	struct reader *reader;
	struct span *needles; /* one after another; the last may be short */
	size_t count;
	uint64_t seen; /* flights, in the last search among them */
};

static void take_first_needle(struct side *side)
{
	reader_rewind(side->reader);
	for (side->count = 0; side->count < NEEDLE_SPANS; side->count++)
		if (!end_next_span(side->end, side->reader, side->is_outer,
				   &side->needles[side->count]))
			break;
}

/* The length is not known, so whenever there are too many, every other one goes. */
static void take_spread_needles(struct side *side)
{
	size_t stride = 1;
	struct span span;

	reader_rewind(side->reader);
	side->count = 0;
	for (uint64_t i = 0; end_next_span(side->end, side->reader, side->is_outer, &span); i++) {
		if (i / NEEDLE_SPANS % stride)
			continue;
		if (side->count == (size_t)MOST_NEEDLES * NEEDLE_SPANS) {
			for (size_t kept = 1; kept < MOST_NEEDLES / 2; kept++)
				memcpy(side->needles + kept * NEEDLE_SPANS,
				       side->needles + 2 * kept * NEEDLE_SPANS,
				       NEEDLE_SPANS * sizeof(span));
			side->count /= 2;
			stride *= 2;
		}
		side->needles[side->count++] = span;
	}
}

static bool share_a_clock(const struct source *a, const struct source *b)
{
	return a == b ||
	       (*a->recording->boot_id && same(a->recording->boot_id, b->recording->boot_id) &&
		same(a->recording->machine, b->recording->machine));
}

/* One of their stamps by our clock, if the wall clocks agree. */
static int64_t by_wall_clocks(const struct source *ours, const struct source *theirs, uint64_t ns)
{
	return (int64_t)(ns + theirs->recording->unix_offset_ns - ours->recording->unix_offset_ns);
}

static bool were_made_apart(const struct source *ours, const struct source *theirs)
{
	return by_wall_clocks(ours, theirs, theirs->recording->start_ns) >
		       (int64_t)ours->extent.last_ns ||
	       by_wall_clocks(ours, theirs, theirs->extent.last_ns) < ours->recording->start_ns;
}

static enum fit_outcome better(enum fit_outcome a, enum fit_outcome b)
{
	return a > b ? a : b;
}

static enum fit_outcome try_needles(const struct side *ours, const struct side *theirs,
				    const struct span_index *haystack, struct offset *offset)
{
	static const struct offset none = { .is_exact = true };
	const struct source *here = ours->end->source, *there = theirs->end->source;
	bool is_exact = share_a_clock(here, there);
	size_t fewest = ours->count < theirs->count ? ours->count : theirs->count;
	struct fit_question question = {
		.needle_is_outer = ours->is_outer,
		.haystack = haystack,
		.known = is_exact ? &none : NULL,
		.least_pairs = is_exact		      ? 1
			       : fewest < LEAST_PAIRS ? fewest
						      : LEAST_PAIRS,
		.least_unwitnessed_pairs =
			(fewest < NEEDLE_SPANS / 2 ? fewest : NEEDLE_SPANS / 2) / 4,
		.witnessed_from_ns = by_wall_clocks(here, there, there->recording->start_ns),
		.witnessed_to_ns = by_wall_clocks(here, there, there->extent.last_ns),
	};
	enum fit_outcome outcome = FIT_STRANGERS;

	for (size_t first = 0; first < ours->count && outcome != FIT_FOUND; first += NEEDLE_SPANS) {
		question.needle = ours->needles + first;
		question.count =
			ours->count - first < NEEDLE_SPANS ? ours->count - first : NEEDLE_SPANS;
		outcome = better(outcome, fit_find(&question, offset));
	}
	if (outcome == FIT_FOUND && !ours->is_outer)
		*offset = offset_reversed(*offset);
	return outcome;
}

/* Their flights of our needles' identities, a haystack at a time, until one has the answer. */
static enum fit_outcome search(const struct side *ours, struct side *theirs, uint64_t most_flights,
			       struct offset *offset)
{
	struct span *spans = xcalloc(HAYSTACK_SPANS, sizeof(*spans));
	struct span_index wanted = { 0 }, haystack = { 0 };
	enum fit_outcome outcome = FIT_STRANGERS;
	size_t count = 0, overlap = HAYSTACK_SPANS / 8;

	span_index_fill(&wanted, ours->needles, ours->count);
	reader_rewind(theirs->reader);
	theirs->seen = 0;
	for (bool has_more = true; has_more && outcome != FIT_FOUND;) {
		has_more =
			theirs->seen <= most_flights &&
			end_next_span(theirs->end, theirs->reader, theirs->is_outer, &spans[count]);
		theirs->seen += has_more;
		count += has_more && span_index_has(&wanted, spans[count].identity);
		if (has_more && count < HAYSTACK_SPANS)
			continue;
		span_index_fill(&haystack, spans, count);
		outcome = better(outcome, try_needles(ours, theirs, &haystack, offset));
		memmove(spans, spans + HAYSTACK_SPANS - overlap, overlap * sizeof(*spans));
		count = overlap;
	}
	span_index_free(&wanted);
	span_index_free(&haystack);
	free(spans);
	return outcome;
}

static enum fit_outcome search_each(struct side sides[2], void (*take_needles)(struct side *side),
				    uint64_t most_flights, struct offset *offset)
{
	take_needles(&sides[0]);
	take_needles(&sides[1]);

	enum fit_outcome outcome = search(&sides[0], &sides[1], most_flights, offset);

	return outcome == FIT_FOUND
		       ? outcome
		       : better(outcome, search(&sides[1], &sides[0], most_flights, offset));
}

/* Recordings mostly begin together, so neither is read to its end before both are tried. */
static enum fit_outcome search_both_ways(struct side sides[2], struct offset *offset)
{
	enum fit_outcome outcome =
		search_each(sides, take_first_needle, FIRST_LOOK_FLIGHTS, offset);

	if (outcome != FIT_FOUND &&
	    (sides[0].seen > FIRST_LOOK_FLIGHTS || sides[1].seen > FIRST_LOOK_FLIGHTS))
		outcome =
			better(outcome, search_each(sides, take_first_needle, UINT64_MAX, offset));
	if (outcome != FIT_FOUND && (sides[0].seen > NEEDLE_SPANS || sides[1].seen > NEEDLE_SPANS))
		outcome = better(outcome,
				 search_each(sides, take_spread_needles, UINT64_MAX, offset));
	return outcome;
}

static bool align(const struct end *outer, const struct end *inner, enum fit_outcome *outcome,
		  struct offset *offset, struct error *error)
{
	struct side sides[2] = { { .end = outer, .is_outer = true }, { .end = inner } };
	bool ok = true;

	for (size_t i = 0; i < 2 && ok; i++) {
		sides[i].needles =
			xcalloc((size_t)MOST_NEEDLES * NEEDLE_SPANS, sizeof(struct span));
		sides[i].reader = end_open(sides[i].end, true, error);
		ok = sides[i].reader;
	}
	if (ok)
		*outcome = search_both_ways(sides, offset);
	for (size_t i = 0; i < 2; i++) {
		if (sides[i].reader)
			reader_close(sides[i].reader);
		free(sides[i].needles);
	}
	return ok;
}

static bool has_in_identity(const struct manifest_pipeline *shape,
			    const struct manifest_field *field)
{
	EACH (own, shape->identity)
		if (same(shape->fields.items[own]->name, field->name))
			return !shape->fields.items[own]->width == !field->width;
	return false;
}

static bool may_enclose(const struct end *outer, const struct end *inner, bool within_files)
{
	const struct manifest_pipeline *a = outer->shape, *b = inner->shape;

	if (!outer->remote_marks || outer->is_inner || inner->links.count ||
	    same(a->name, b->name) || (outer->source == inner->source && !within_files))
		return false;
	EACH (field, a->identity)
		if (!has_in_identity(b, a->fields.items[field]))
			return false;
	return a->identity.count && a->identity.count == b->identity.count;
}

/* A client says that it is one, or always waits for its server and then goes on. */
static int outerness(const struct end *end)
{
	uint32_t last_mark = 1U << (end->shape->stage_of_mark.count - 1);

	if (end->remote_marks & ~end->shape->optional_marks & ~last_mark || end->shape->is_client)
		return 3;
	return end->remote_marks & ~end->shape->optional_marks ? 2 : end->remote_marks != 0;
}

struct couple {
	struct end *outer, *inner;
	enum fit_outcome outcome;
};

static int compare_couples(const void *first, const void *second)
{
	const struct couple *a = *(struct couple *const *)first,
			    *b = *(struct couple *const *)second;

	return (outerness(b->outer) - outerness(b->inner)) - (outerness(a->outer) - outerness(a->inner))
		       ?: strcmp(a->outer->shape->name, b->outer->shape->name)
		       ?: strcmp(a->outer->source->path, b->outer->source->path)
		       ?: strcmp(a->inner->shape->name, b->inner->shape->name)
		       ?: strcmp(a->inner->source->path, b->inner->source->path);
}

typedef LIST(struct couple *) couple_list;

/* The likeliest first, whatever the order of the files. */
static couple_list couples_of(struct arena *arena, end_list ends, bool within_files)
{
	couple_list couples = { 0 };

	EACH (outer, ends)
		EACH (inner, ends)
			if (outer->has_flights && inner->has_flights &&
			    may_enclose(outer, inner, within_files))
				PUSH(arena, couples,
				     NEW(arena, struct couple, outer, inner, FIT_NONE));
	if (couples.count)
		qsort(couples.items, couples.count, sizeof(struct couple *), compare_couples);
	return couples;
}

static bool are_known_strangers(couple_list couples, const struct couple *couple)
{
	EACH (other, couples)
		if (other->outer == couple->inner && other->inner == couple->outer)
			return other->outcome == FIT_STRANGERS;
	return false;
}

static enum fate fate_of(const struct couple *couple)
{
	switch (couple->outcome) {
	case FIT_FOUND:
		return FATE_MATCHED;
	case FIT_UNPROVEN:
		return FATE_OUTSIDE;
	case FIT_AMBIGUOUS:
		return FATE_AMBIGUOUS;
	case FIT_NONE:
	case FIT_STRANGERS:
		break;
	}
	return were_made_apart(couple->outer->source, couple->inner->source) ? FATE_OUTSIDE
									     : FATE_NO_PARTNER;
}

static void add_link(struct arena *arena, const struct couple *couple, struct offset offset)
{
	PUSH(arena, couple->outer->links,
	     NEW(arena, struct link, couple->inner, fate_of(couple), offset));
	couple->inner->is_inner = true;
}

static void ignore_in_identities(end_list ends, const char *name)
{
	EACH (end, ends)
		EACH (field, end->shape->identity)
			if (same(end->shape->fields.items[field]->name, name))
				end->ignored_identity |= 1ULL << field;
}

/* An end has one identity for all its partners, so what one of them never knows, all do without. */
static void ignore_what_is_unknown(end_list ends, const struct end *end)
{
	if (end->unknown_identity == field_bits(end->shape->identity))
		return;
	EACH (field, end->shape->identity)
		if (end->unknown_identity >> field & 1)
			ignore_in_identities(ends, end->shape->fields.items[field]->name);
}

bool align_ends(struct arena *arena, end_list ends, bool within_files, struct error *error)
{
	couple_list couples = couples_of(arena, ends, within_files);

	EACH (couple, couples) {
		ignore_what_is_unknown(ends, couple->outer);
		ignore_what_is_unknown(ends, couple->inner);
	}
	EACH (couple, couples) {
		struct offset offset = { 0 };

		if (!may_enclose(couple->outer, couple->inner, within_files) ||
		    are_known_strangers(couples, couple))
			continue;
		if (!align(couple->outer, couple->inner, &couple->outcome, &offset, error))
			return false;
		if (couple->outcome >= FIT_AMBIGUOUS)
			add_link(arena, couple, offset);
	}

	/* Those that should have met, and did not, are accounted for as such. */
	EACH (couple, couples)
		if (may_enclose(couple->outer, couple->inner, within_files) &&
		    outerness(couple->outer) > outerness(couple->inner) &&
		    (!couple->outer->links.count || !couple->inner->is_inner))
			add_link(arena, couple, (struct offset){ 0 });
	return true;
}
