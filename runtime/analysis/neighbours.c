#include "runtime/analysis/neighbours.h"

#include "runtime/analysis/doubts.h"
#include "runtime/analysis/stays.h"
#include "runtime/base/names.h"
#include "runtime/report/neighbours.h"
#include "runtime/report/units.h"

/* Shares of a host's time at a resource. */
#define LEAST_LOST 0.05
#define MOST_UNJUDGED 0.2

/* Of what it lost: the others cannot make a queue half as long again with less. */
#define LEAST_TO_OTHERS (1.0 / 3)

static const char *recorded_name(struct arena *arena, const struct tenant *tenant)
{
	const struct source *host = tenant->owner.host;
	const char *machine = host->recording->machine;

	EACH (other, tenant->resource->tenants)
		if (other != tenant && other->owner.host &&
		    same(other->owner.host->recording->machine, machine))
			return source_full_name(arena, host);
	return *machine ? machine : host->path;
}

static const char *name_of(struct arena *arena, const struct tenant *tenant)
{
	name_list values = { 0 };

	if (tenant->owner.host)
		return recorded_name(arena, tenant);
	if (!tenant->owner.sharer)
		return tenant->owner.is_in_doubt ? "unknown hosts" : "unrecorded hosts";
	EACH (field, tenant->sharers)
		if (field->is_known && !(field->text && !*field->text))
			PUSH(arena, values,
			     field->text ? units_value(arena, field) : units_field(arena, field));
	return join_names(arena, values, " at ", " at ");
}

static uint64_t sum_of_crowds(const uint64_t *ns)
{
	uint64_t sum_ns = 0;

	for (size_t crowd = 0; crowd < CROWDS; crowd++)
		sum_ns += ns[crowd];
	return sum_ns;
}

/* What was lost in each crowd is divided as the time behind was. */
static double lost_to(const struct tenant *tenant, const struct encounters *met,
		      const struct slowdown *slowdown)
{
	double lost_ns = 0;

	for (size_t crowd = 0; crowd < CROWDS; crowd++) {
		double all_ns = 0;

		for (size_t seat = 0; seat < MOST_SEATS; seat++)
			if (tenant->met[seat])
				all_ns += (double)tenant->met[seat]->behind_ns[crowd];
		if (met->behind_ns[crowd])
			lost_ns +=
				slowdown->lost_ns[crowd] * (double)met->behind_ns[crowd] / all_ns;
	}
	return lost_ns;
}

static int compare_neighbours(const void *first, const void *second)
{
	const struct report_neighbour *a = *(struct report_neighbour *const *)first,
				      *b = *(struct report_neighbour *const *)second;

	return ORDER(b->behind_ns, a->behind_ns) ?: strcmp(a->host->name, b->host->name);
}

static void add_neighbours(struct arena *arena, const struct tenant *tenant,
			   const struct slowdown *slowdown, const struct report_resource *resource)
{
	struct report_host *host = resource->hosts.items[tenant->seat];

	EACH (other, resource->hosts) {
		const struct encounters *met = tenant->met[other_index];

		if (met)
			PUSH(arena, host->neighbours,
			     NEW(arena, struct report_neighbour, other, met->count,
				 (double)met->ahead * (double)resource->sample /
					 (double)host->count,
				 sum_of_crowds(met->behind_ns),
				 whole_ns(lost_to(tenant, met, slowdown))));
	}
	SORT(host->neighbours, compare_neighbours);
}

/* Where flights are missing, a moment that seems quiet may not have been, which hides harm. */
static enum harm harm_to(const struct report_host *host, const struct slowdown *slowdown,
			 bool is_partial)
{
	double lost_ns = (double)lost_to_others_ns(host);

	if (host->is_unknown)
		return HARM_UNKNOWN;
	if (lost_ns && lost_ns >= LEAST_LOST * (double)host->stay_ns &&
	    lost_ns >= LEAST_TO_OTHERS * (slowdown->slowed_ns - slowdown->quiet_ns))
		return HARM_SLOWED;
	EACH (neighbour, host->neighbours)
		is_partial |= neighbour->host->is_unknown &&
			      (double)neighbour->behind_ns >= LEAST_LOST * (double)host->stay_ns;
	return is_partial || slowdown->unjudged_ns >=
				       MOST_UNJUDGED * (slowdown->judged_ns + slowdown->unjudged_ns)
		       ? HARM_UNKNOWN
		       : HARM_NONE;
}

static void judge_tenant(struct arena *arena, const struct tenant *tenant,
			 const struct report_resource *resource)
{
	struct report_host *host = resource->hosts.items[tenant->seat];
	struct slowdown slowdown = { 0 };

	EACH (habit, tenant->habits)
		slowdown_add(&slowdown, habit);
	add_neighbours(arena, tenant, &slowdown, resource);
	host->harm = harm_to(host, &slowdown, resource->is_partial);
	if (host->harm != HARM_SLOWED) {
		EACH (neighbour, host->neighbours)
			neighbour->lost_ns = 0;
		return;
	}
	host->slowed = slowdown.slowed;
	host->slowed_ns = whole_ns(slowdown.slowed_ns / (double)slowdown.slowed);
	host->quiet_ns = whole_ns(slowdown.quiet_ns / (double)slowdown.slowed);
}

static int compare_hosts(const void *first, const void *second)
{
	const struct report_host *a = *(struct report_host *const *)first,
				 *b = *(struct report_host *const *)second;

	return ORDER(lost_to_others_ns(b), lost_to_others_ns(a)) ?: strcmp(a->name, b->name);
}

/* It is left out unless one host found another there. */
static void add_resource(struct arena *arena, const struct resource *resource, bool is_partial,
			 struct report *report)
{
	const struct recording *recording = resource->end->source->recording;
	struct report_resource *shown = NEW(arena, struct report_resource, recording->machine,
					    resource->names, resource->end->shape->flights_word,
					    recording->sample, .is_partial = is_partial);
	bool have_met = false;

	EACH (tenant, resource->tenants)
		PUSH(arena, shown->hosts,
		     NEW(arena, struct report_host, name_of(arena, tenant),
			 tenant->owner.host ? tenant->owner.host->path : NULL,
			 tenant->owner.host || tenant->owner.sharer ? tenant->sharers
								    : (report_field_list){ 0 },
			 tenant->owner.is_in_doubt, tenant->count, .stay_ns = tenant->stay_ns));
	EACH (tenant, resource->tenants)
		judge_tenant(arena, tenant, shown);
	EACH (host, shown->hosts)
		have_met |= !host->is_unknown && chief_neighbour(host);
	SORT(shown->hosts, compare_hosts);
	if (have_met)
		PUSH(arena, report->resources, shown);
}

static bool lacks_flights(const struct end *end)
{
	const struct report_profile *counted = end_profile_in(end, end->source->totals.report, 0);

	return !end_has_all_flights(end) ||
	       (counted && (counted->counts.filtered || counted->counts.dropped));
}

static bool account_for_target(struct arena *arena, const struct query *query, end_list ends,
			       const struct claims *claims, struct report *report,
			       struct error *error)
{
	const struct end *first = ends.items[0];
	struct tenancy tenancy = { .arena = arena };
	struct scope scope = { .to_ns = UINT64_MAX };
	bool is_partial = false;

	if (first->is_inner && (query->from || query->to)) {
		scope = (struct scope){ .from_ns = UINT64_MAX };
		EACH (end, ends)
			claims_widen(claims, end, &scope.from_ns, &scope.to_ns);
	} else if (!scope_of_end(query, first, &scope, error)) {
		return false;
	}
	if (!stays_read(&tenancy, ends, claims, scope.from_ns, scope.to_ns, error))
		return false;
	EACH (end, ends)
		is_partial |= lacks_flights(end);
	EACH (resource, tenancy.resources)
		add_resource(arena, resource, is_partial || tenancy.uncounted, report);
	doubt(arena, report, "uncounted_neighbours", tenancy.uncounted,
	      "%s: the account of who waited behind whom had no room for %s of %s.",
	      first->shape->name,
	      units_things(arena, tenancy.uncounted, first->shape->flights_word),
	      first->source->path);
	return true;
}

/* Most joins are of one host that had the target to itself, and need no further pass. */
static bool may_have_neighbours(const struct claims *claims, end_list ends)
{
	size_t hosts = 0;

	EACH (end, ends)
		hosts += claims_hosts(claims, end);
	EACH (end, ends)
		for (uint64_t ordinal = 0; hosts == 1 && ordinal < end->flights; ordinal++)
			hosts += end_fate(end, ordinal) != FATE_MATCHED &&
				 end_fate(end, ordinal) != FATE_OUTSIDE;
	return hosts > 1 || (hosts && !ends.items[ends.count - 1]->is_inner);
}

static bool is_grouped_by_sharers(const struct query *query, end_list ends)
{
	EACH (end, ends)
		EACH (field, end->shape->sharers)
			EACH (name, query->by)
				if (same(name, end->shape->fields.items[field]->name))
					return true;
	return false;
}

/* Those that were joined come first. */
static end_list serving_ends(struct arena *arena, const struct run *run,
			     const struct source *source)
{
	end_list ends = { 0 };

	EACH (lead, run->leads)
		EACH (link, lead->links)
			if (link->inner->source == source)
				PUSH_ONCE(arena, ends, link->inner);
	EACH (lead, run->leads)
		if (lead->source == source && lead->shape->shared.count && !lead->links.count)
			PUSH(arena, ends, lead);
	return ends;
}

bool account_for_neighbours(struct arena *arena, const struct run *run, const struct query *query,
			    const struct claims *claims, struct report *report, struct error *error)
{
	if (query->where)
		return true;
	EACH (source, run->sources) {
		end_list ends = serving_ends(arena, run, source);

		if (ends.count &&
		    (is_grouped_by_sharers(query, ends) || may_have_neighbours(claims, ends)) &&
		    !account_for_target(arena, query, ends, claims, report, error))
			return false;
	}
	return true;
}
