#include "runtime/analysis/tenants.h"

#include <math.h>

#include "runtime/analysis/value_hash.h"

enum {
	MOST_TENANTS = 1 << 12,
	MOST_HABITS = 1 << 15,
	MOST_OCCUPANTS = 1 << 14, /* of one resource */
	STALL_FACTOR = 8,
};

struct occupant {
	uint64_t to_ns;
	float stall_ns; /* far longer than such a flight usually stays */
	uint32_t seat;
};

static report_field_list fields_of(struct arena *arena, const struct end *end, number_list fields,
				   const struct flight *flight)
{
	report_field_list list = { 0 };

	EACH (field, fields)
		PUSH(arena, list,
		     flight_field_report(arena, end->shape->fields.items[field],
					 flight->fields[field]));
	return list;
}

/* A pipeline that names none is a resource by itself. */
static struct resource *resource_of(struct tenancy *tenancy, const struct end *end,
				    const struct flight *flight)
{
	struct arena *arena = tenancy->arena;
	number_list shared = end->shape->shared;
	struct table_key key =
		number_key(shared.count ? end_hash_fields(end, shared, flight) : end->pipeline + 1);
	struct resource *resource = TABLE_GET(tenancy->resources, key);

	if (resource || tenancy->tenant_count == MOST_TENANTS)
		return resource;
	resource = NEW(arena, struct resource, end, .names = fields_of(arena, end, shared, flight));
	return *TABLE_PUT(arena, tenancy->resources, key) = resource;
}

static struct tenant *tenant_of(struct tenancy *tenancy, const struct end *end,
				const struct flight *flight, struct owner owner)
{
	struct arena *arena = tenancy->arena;
	struct resource *resource = resource_of(tenancy, end, flight);

	if (!resource)
		return NULL;

	struct table_key key = number_key(owner.sharer + (uintptr_t)owner.host + owner.is_in_doubt);
	struct tenant *tenant = TABLE_GET(resource->tenants, key);

	if (tenant || tenancy->tenant_count == MOST_TENANTS ||
	    resource->tenants.count == MOST_SEATS)
		return tenant;
	tenancy->tenant_count++;
	tenant = NEW(arena, struct tenant, resource, resource->tenants.count, owner,
		     .sharers = fields_of(arena, end, end->shape->sharers, flight));
	return *TABLE_PUT(arena, resource->tenants, key) = tenant;
}

/* Flights are alike if their profile groups them together, and their sizes are within twice. */
static uint64_t kind_of(const struct end *end, const struct flight *flight)
{
	const struct manifest_pipeline *shape = end->shape;
	int64_t bytes = shape->has_bytes ? flight->fields[shape->bytes_field].number : 0;
	uint64_t kind = hash_word(end->pipeline, bytes > 0 ? __builtin_clzll(bytes) : 0);

	EACH (field, end->kind_fields)
		if (!shape->has_bytes || field != shape->bytes_field)
			kind = hash_value(kind, flight->fields[field],
					  shape->fields.items[field]->width);
	return kind;
}

static struct habit *habit_of(struct tenancy *tenancy, struct tenant *tenant, uint64_t kind)
{
	struct habit *habit = TABLE_GET(tenant->habits, number_key(kind));

	if (habit || tenancy->habit_count == MOST_HABITS)
		return habit;
	tenancy->habit_count++;
	habit = arena_alloc(tenancy->arena, sizeof(*habit));
	return *TABLE_PUT(tenancy->arena, tenant->habits, number_key(kind)) = habit;
}

bool tenancy_place(struct tenancy *tenancy, const struct end *end, const struct flight *flight,
		   struct owner owner, struct tenant_stay *stay)
{
	stay->tenant = tenant_of(tenancy, end, flight, owner);
	stay->habit = stay->tenant && !(flight->flags & (FLIGHT_FAILED | FLIGHT_ABORTED))
			      ? habit_of(tenancy, stay->tenant, kind_of(end, flight))
			      : NULL;
	tenancy->uncounted += !stay->tenant;
	return stay->tenant;
}

static void dismiss(struct resource *resource, uint64_t now_ns)
{
	size_t gone = 0;

	while (gone < resource->occupant_count && resource->occupants[gone].to_ns <= now_ns)
		gone++;
	if (!gone)
		return;
	resource->is_warm = true;
	resource->occupant_count -= gone;
	memmove(resource->occupants, resource->occupants + gone,
		resource->occupant_count * sizeof(struct occupant));
}

static void occupy(struct arena *arena, struct resource *resource, struct occupant newcomer)
{
	size_t place = resource->occupant_count++;

	if (place == resource->occupant_room) {
		struct occupant *old = resource->occupants;

		resource->occupant_room = 2 * place ?: 8;
		resource->occupants = arena_alloc(arena, resource->occupant_room * sizeof(*old));
		if (old)
			memcpy(resource->occupants, old, place * sizeof(*old));
	}
	for (; place && resource->occupants[place - 1].to_ns > newcomer.to_ns; place--)
		resource->occupants[place] = resource->occupants[place - 1];
	resource->occupants[place] = newcomer;
}

/* What one flight finds, by seat. */
struct queue {
	uint32_t ahead[MOST_SEATS];
	uint64_t behind_ns[MOST_SEATS];
	uint64_t stalled_ns; /* in which none left, for far longer than the next to leave usually
				stays */
};

static uint64_t stall_in(uint64_t gap_ns, const struct occupant *next)
{
	return (float)gap_ns > next->stall_ns ? gap_ns : 0;
}

/* Each moment is spent behind the one that leaves next. One that it overtakes has none of them. */
static void look_ahead(const struct resource *resource, uint64_t from_ns,
		       const struct occupant *newcomer, struct queue *queue)
{
	memset(queue->ahead, 0, resource->tenants.count * sizeof(*queue->ahead));
	memset(queue->behind_ns, 0, resource->tenants.count * sizeof(*queue->behind_ns));
	queue->stalled_ns = 0;
	for (size_t i = 0; i < resource->occupant_count; i++) {
		const struct occupant *occupant = &resource->occupants[i];

		queue->ahead[occupant->seat]++;
		if (occupant->to_ns > newcomer->to_ns)
			continue;
		queue->behind_ns[occupant->seat] += occupant->to_ns - from_ns;
		queue->stalled_ns += stall_in(occupant->to_ns - from_ns, occupant);
		from_ns = occupant->to_ns;
	}
	queue->stalled_ns += stall_in(newcomer->to_ns - from_ns, newcomer);
}

static void count_stay(struct arena *arena, const struct tenant_stay *stay,
		       const struct queue *queue)
{
	struct tenant *tenant = stay->tenant;
	const struct resource *resource = tenant->resource;
	uint64_t stay_ns = stay->to_ns - stay->from_ns, others = 0;

	EACH (other, resource->tenants)
		if (other != tenant && !other->owner.is_in_doubt)
			others += queue->ahead[other_index];

	unsigned int crowd = crowd_of(others);

	tenant->count++;
	tenant->stay_ns += stay_ns;
	for (size_t seat = 0; seat < resource->tenants.count; seat++) {
		if (!queue->ahead[seat])
			continue;
		if (!tenant->met[seat])
			tenant->met[seat] = arena_alloc(arena, sizeof(struct encounters));
		tenant->met[seat]->count++;
		tenant->met[seat]->ahead += queue->ahead[seat];
		tenant->met[seat]->behind_ns[crowd] += queue->behind_ns[seat];
	}

	/* A resource that stalls by itself gathers a crowd too, which is then not to blame. */
	if (stay->habit && resource->is_warm && queue->stalled_ns <= stay_ns / 2)
		log_sums_add(&stay->habit->by_crowd[crowd], stay_ns);
}

void tenancy_admit(struct tenancy *tenancy, const struct tenant_stay *stay, bool is_counted)
{
	struct resource *resource = stay->tenant->resource;
	struct occupant newcomer = { stay->to_ns, INFINITY, stay->tenant->seat };
	struct queue queue;

	dismiss(resource, stay->from_ns);
	if (resource->occupant_count == MOST_OCCUPANTS) {
		tenancy->uncounted++;
		return;
	}
	if (stay->habit) {
		log_sums_add(&stay->habit->all, stay->to_ns - stay->from_ns);
		newcomer.stall_ns = (float)(STALL_FACTOR * typical_ns(&stay->habit->all));
	}
	if (is_counted) {
		look_ahead(resource, stay->from_ns, &newcomer, &queue);
		count_stay(tenancy->arena, stay, &queue);
	}
	occupy(tenancy->arena, resource, newcomer);
}
