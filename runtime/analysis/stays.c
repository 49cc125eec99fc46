/*
 * A file has its flights in about the order of their ends. They wait in a ring, sorted by their
 * beginnings, for the slower ones that began before them.
 */
#include "runtime/analysis/stays.h"

enum {
	RING_STAYS = 1 << 19
};

/* One end, with its next flight in hand. */
struct strand {
	const struct end *end;
	struct reader *reader;
	const struct flight *flight; /* NULL after the last */
	uint64_t ordinal, landing_ns;
};

struct sorter {
	struct tenancy *tenancy;
	uint64_t from_ns, to_ns;
	struct tenant_stay *ring;
	uint64_t first, last; /* the ring has [first, last) */
	uint64_t reached_ns;  /* the beginning of the last to leave it */
};

/* The last unbroken run of the shared stages, if it passed any. */
static bool find_stay(const struct end *end, const struct flight *flight, struct tenant_stay *stay)
{
	uint64_t marks = (uint64_t)end->shape->shared_marks ?: ~end->remote_marks;
	uint64_t reached_ns = flight->stamps_ns[0];
	bool was_inside = false;

	stay->to_ns = 0;
	for (size_t mark = 1; mark < end->shape->stage_of_mark.count; mark++) {
		bool is_inside = marks >> mark & 1;

		if (!flight->stamps_ns[mark])
			continue;
		if (is_inside && !was_inside)
			stay->from_ns = reached_ns;
		reached_ns = flight->stamps_ns[mark];
		if (is_inside)
			stay->to_ns = reached_ns;
		was_inside = is_inside;
	}
	return stay->to_ns;
}

static struct tenant_stay *stay_at(const struct sorter *sorter, uint64_t place)
{
	return &sorter->ring[place % RING_STAYS];
}

static void release_first(struct sorter *sorter)
{
	const struct tenant_stay *stay = stay_at(sorter, sorter->first++);

	sorter->reached_ns = stay->from_ns;
	tenancy_admit(sorter->tenancy, stay,
		      stay->from_ns >= sorter->from_ns && stay->from_ns < sorter->to_ns);
}

static void sort_in(struct sorter *sorter, const struct tenant_stay *stay)
{
	if (stay->from_ns < sorter->reached_ns) {
		sorter->tenancy->uncounted++;
		return;
	}

	uint64_t place = sorter->last++;

	for (; place > sorter->first && stay_at(sorter, place - 1)->from_ns > stay->from_ns;
	     place--)
		*stay_at(sorter, place) = *stay_at(sorter, place - 1);
	*stay_at(sorter, place) = *stay;
	if (sorter->last - sorter->first == RING_STAYS)
		release_first(sorter);
}

static void advance(struct strand *strand)
{
	strand->flight = reader_next(strand->reader);
	strand->landing_ns = strand->flight ? end_landing_ns(strand->end, strand->flight) : 0;
}

static struct strand *earliest(struct strand *strands, size_t count)
{
	struct strand *found = NULL;

	for (struct strand *strand = strands; strand < strands + count; strand++)
		if (strand->flight && (!found || strand->landing_ns < found->landing_ns))
			found = strand;
	return found;
}

/* Flights that were kept only for being slow would make a sample's crowds look slow. */
static void sort_all(struct sorter *sorter, struct strand *strands, size_t count,
		     const struct claims *claims)
{
	for (struct strand *next; (next = earliest(strands, count)); next->ordinal++) {
		const struct flight *flight = next->flight;
		struct tenant_stay stay = { 0 };

		if (flight->flags & FLIGHT_SAMPLED && find_stay(next->end, flight, &stay) &&
		    tenancy_place(sorter->tenancy, next->end, flight,
				  claims_owner(claims, next->end, next->ordinal, flight), &stay))
			sort_in(sorter, &stay);
		advance(next);
	}
	while (sorter->first < sorter->last)
		release_first(sorter);
}

static bool open_strand(struct strand *strand, const struct end *end, struct error *error)
{
	const struct manifest_pipeline *shape = end->shape;
	uint64_t fields = field_bits(shape->shared) | field_bits(shape->sharers) |
			  field_bits(end->kind_fields) |
			  (shape->has_bytes ? 1ULL << shape->bytes_field : 0);

	*strand = (struct strand){ end, .reader = end_open_fields(end, fields, error) };
	if (strand->reader)
		advance(strand);
	return strand->reader;
}

bool stays_read(struct tenancy *tenancy, end_list ends, const struct claims *claims,
		uint64_t from_ns, uint64_t to_ns, struct error *error)
{
	struct sorter sorter = { tenancy, from_ns, to_ns,
				 .ring = xcalloc(RING_STAYS, sizeof(struct tenant_stay)) };
	struct strand strands[NTAP_MAX_PIPELINES];
	size_t count = 0;

	while (count < ends.count && open_strand(&strands[count], ends.items[count], error))
		count++;
	if (count == ends.count)
		sort_all(&sorter, strands, count, claims);
	for (size_t i = 0; i < count; i++)
		reader_close(strands[i].reader);
	free(sorter.ring);
	return count == ends.count;
}
