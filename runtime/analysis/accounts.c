#include "runtime/analysis/accounts.h"

#include <sys/param.h>

#include "runtime/base/names.h"
#include "runtime/report/figures.h"

enum {
	MOST_SERVERS = 64
};

struct ledger ledger_of(struct arena *arena, const struct scope *scope)
{
	const struct source *source = scope->end->source;
	const struct report *totals =
		scope_is_whole(scope) ? source->totals.report
				      : source_totals(arena, source, scope->from_ns, scope->to_ns);

	return (struct ledger){ arena, .counted = end_profile_in(scope->end, totals, 0) };
}

static bool is_server(const struct report_server *server, const struct report_field *fields,
		      size_t count)
{
	if (server->fields.count != count)
		return false;
	EACH (field, server->fields) {
		const struct report_field *other = &fields[field_index];

		if (!same(field->name, other->name) || !field->text != !other->text ||
		    (field->text ? !same(field->text, other->text)
				 : field->number != other->number))
			return false;
	}
	return true;
}

static struct report_server *server_of(struct arena *arena, server_list *servers,
				       const struct report_field *fields, size_t count)
{
	EACH (server, *servers)
		if (is_server(server, fields, count))
			return server;
	if (count && servers->count >= MOST_SERVERS)
		return server_of(arena, servers, NULL, 0);

	struct report_server *server = arena_alloc(arena, sizeof(*server));

	for (size_t i = 0; i < count; i++) {
		struct report_field *field = arena_copy(arena, &fields[i], sizeof(*field));

		field->text = field->text ? arena_strdup(arena, field->text) : NULL;
		PUSH(arena, server->fields, field);
	}
	PUSH(arena, *servers, server);
	return server;
}

static void add_followed(struct ledger *ledger, const struct journey *journey)
{
	const struct onward *onward = journey->pairing->onward;
	const struct manifest_pipeline *shape = onward->pairing.end->shape;
	size_t count = MIN(shape->servers.count, NTAP_MAX_FIELDS);
	struct report_field fields[NTAP_MAX_FIELDS];

	ledger->onward.fates[onward->pairing.fate]++;
	ledger->onward.overlapped += journey->onward->is_overlapped;
	if (!count)
		return;
	for (size_t i = 0; i < count; i++) {
		int64_t field = shape->servers.items[i];

		fields[i] = flight_field(shape->fields.items[field],
					 onward->pairing.flight->fields[field]);
	}

	struct report_server *server =
		server_of(ledger->arena, &ledger->onward.servers, fields, count);

	server->count++;
	server->raced += onward->count > 1;
	server->lag_ns += onward->lag_ns;
}

void ledger_add(struct ledger *ledger, const struct journey *journey)
{
	ledger->sampled++;
	ledger->fates[journey->pairing->fate]++;
	ledger->aborted += journey->is_aborted;
	ledger->clamped += journey->is_clamped;
	ledger->failed += journey->is_failed;
	ledger->overlapped += journey->is_overlapped;
	if (journey->onward)
		add_followed(ledger, journey);
	else if (journey->pairing->partner && journey->pairing->other_end->onward.count)
		ledger->onward.unfollowed++;
	if (!ledger->last_end_ns || journey->start_ns < ledger->first_start_ns)
		ledger->first_start_ns = journey->start_ns;
	if (journey->start_ns + journey->total_ns > ledger->last_end_ns)
		ledger->last_end_ns = journey->start_ns + journey->total_ns;
}

void ledger_add_admitted(struct ledger *ledger, const struct scope *scope,
			 const struct journey *journey)
{
	uint64_t *longest_ns = !scope_holds(scope, journey->start_ns) ? &ledger->stall_ns
			       : journey->is_sampled || journey->is_slow
				       ? &ledger->longest_ns
				       : &ledger->longest_unrecorded_ns;

	if (journey->total_ns <= *longest_ns)
		return;
	*longest_ns = journey->total_ns;
	if (longest_ns == &ledger->stall_ns)
		ledger->stall_start_ns = journey->start_ns;
}

/* It follows a number of flights. */
static const char *fate_reason(enum fate fate)
{
	static const char *const reasons[FATES] = {
		[FATE_OUTSIDE] = "fell outside the time that both ends recorded",
		[FATE_NO_PARTNER] = "had no partner at the other end",
		[FATE_LOST] = "had no partner at the other end, whose recording lost some",
		[FATE_NOT_SAMPLED] = "had no partner in the other end's sample, which differs",
		[FATE_AMBIGUOUS] = "could not be told from others of the same identity",
	};

	return reasons[fate];
}

/* For part of a recording it is in proportion, as the kernel's counts are by whole increments. */
static uint64_t unsampled_of(const struct scope *scope, const struct ledger *ledger)
{
	const struct end *end = scope->end;
	const struct recorded_totals *totals = &end->source->totals;
	const struct report_profile *all = end_profile_in(end, totals->report, 0);
	uint64_t sample = end->source->recording->sample;
	uint64_t picked = ledger->sampled + totals->lost[end->pipeline];

	if (sample == 1)
		return 0;
	if (!all || !scope_is_whole(scope))
		return ledger->sampled * (sample - 1);
	return less(all->counts.completed, picked) + all->counts.unsampled;
}

static void add_unfinished(struct report_counts *counts, const struct report_counts *counted)
{
	counts->dropped += counted->dropped;
	counts->missed_mark += counted->missed_mark;
	counts->restarted += counted->restarted;
	counts->timed_out += counted->timed_out;
	counts->untimed += counted->untimed;
}

/* An overdue flight is counted once, when it times out; if that was earlier, it is not carried in.
 */
static void add_airborne(struct report_counts *counts, const struct scope *scope,
			 const struct ledger *ledger)
{
	const struct report_counts *airborne = &ledger->airborne->counts;
	struct report_counts counted =
		ledger->counted ? ledger->counted->counts : (struct report_counts){ 0 };
	uint64_t revived = counted.revived - less(counted.revived, counted.timed_out);

	counts->in_flight += airborne->in_flight;
	counts->overdue += airborne->overdue;
	counts->revived += revived;
	if (scope_is_whole(scope)) {
		counts->found += counted.found;
		counts->carried_in += counted.carried_in;
	} else {
		counts->carried_in +=
			revived + less(airborne->carried_in,
				       less(airborne->overdue, counted.timed_out - revived));
	}
}

static struct report_unmatched *unmatched_of(struct arena *arena, struct report_join *join,
					     enum fate fate, bool is_other_end)
{
	EACH (unmatched, join->unmatched)
		if (same(unmatched->kind, fate_name(fate)) &&
		    unmatched->is_other_end == is_other_end)
			return unmatched;
	PUSH(arena, join->unmatched,
	     NEW(arena, struct report_unmatched, fate_name(fate), 0, fate_reason(fate),
		 is_other_end));
	return join->unmatched.items[join->unmatched.count - 1];
}

static void add_join(struct arena *arena, const struct view *view, const uint64_t *fates,
		     uint64_t overlapped, struct report_join **join)
{
	name_list others = { 0 };

	EACH (end, view->ends)
		EACH (link, end->links)
			add_name(arena, &others, link->inner->shape->name);
	if (!others.count)
		return;
	if (!*join)
		*join = NEW(arena, struct report_join,
			    .pipeline = join_names(arena, others, ", ", " and "));
	(*join)->matched += fates[FATE_MATCHED];
	(*join)->overlapped += overlapped;
	for (enum fate fate = 0; fate < FATE_MATCHED; fate++)
		unmatched_of(arena, *join, fate, false)->count += fates[fate];
}

static int compare_servers(const void *first, const void *second)
{
	const struct report_server *a = *(struct report_server *const *)first,
				   *b = *(struct report_server *const *)second;

	return ORDER(b->lag_ns, a->lag_ns) ?: ORDER(b->count, a->count);
}

static void add_server(struct arena *arena, server_list *servers, const struct report_server *added)
{
	struct report_field fields[NTAP_MAX_FIELDS];

	EACH (field, added->fields)
		fields[field_index] = *field;

	struct report_server *server = server_of(arena, servers, fields, added->fields.count);

	server->count += added->count;
	server->raced += added->raced;
	server->lag_ns += added->lag_ns;
}

static void add_onward(struct arena *arena, const struct view *view,
		       const struct onward_ledger *ledger, struct report_join *join)
{
	name_list clients = { 0 };

	EACH (end, view->ends)
		add_name(arena, &clients, end->shape->name);
	if (!join->onward)
		join->onward = NEW(arena, struct report_onward,
				   .pipeline = join_names(arena, clients, ", ", " and "));
	for (enum fate fate = 0; fate < FATES; fate++)
		join->onward->followed += ledger->fates[fate];
	join->onward->unfollowed += ledger->unfollowed;
	add_join(arena, view, ledger->fates, ledger->overlapped, &join->onward->join);
	EACH (server, ledger->servers)
		add_server(arena, &join->onward->servers, server);
	SORT(join->onward->servers, compare_servers);
}

/* Several machines' clocks cannot be compared, so the longest of their times stands for all. */
static void add_time(const struct scope *scope, struct report *report)
{
	const struct source *source = scope->end->source;
	uint64_t from_ns = MAX((uint64_t)source->recording->start_ns, scope->from_ns);
	uint64_t duration_ns = less(MIN(source->extent.last_ns, scope->to_ns), from_ns);

	if (duration_ns >= report->duration_ns) {
		report->duration_ns = duration_ns;
		report->start_unix_ns = from_ns + source->recording->unix_offset_ns;
	}
}

void account_for_end(struct arena *arena, const struct scope *scope, const struct ledger *ledger,
		     struct report_profile *profile, struct report *report)
{
	const struct recording *recording = scope->end->source->recording;
	const struct report_profile *counted = ledger->counted;
	struct report_counts *counts = &profile->counts;
	bool is_all = counted && recording->sample == 1 && scope_is_whole(scope);

	if (counted)
		add_unfinished(counts, &counted->counts);
	add_airborne(counts, scope, ledger);
	airborne_merge(arena, profile, ledger->airborne);
	counts->completed += MAX(ledger->sampled, is_all ? counted->counts.completed : 0);
	counts->aborted += ledger->aborted;
	counts->clamped += ledger->clamped;
	counts->unsampled += unsampled_of(scope, ledger);
	counts->started = less(counts->completed + incomplete_count(counts) + counts->dropped +
				       counts->in_flight,
			       counts->carried_in);
	profile->sample = MAX(profile->sample, (uint64_t)recording->sample);
	profile->slower_than_ns = MAX(profile->slower_than_ns, (uint64_t)recording->slower_than_ns);
	profile->active_ns = MAX(profile->active_ns, ledger->last_end_ns - ledger->first_start_ns);
	if (scope->end->links.count)
		add_join(arena, scope->view, ledger->fates, ledger->overlapped, &profile->join);
	if (profile->join && scope->view->onward.view)
		add_onward(arena, scope->view->onward.view, &ledger->onward, profile->join);
	add_time(scope, report);
}

void account_for_inner_ends(struct arena *arena, const struct view *view, struct report_join *join)
{
	end_list seen = { 0 };
	uint64_t counts[FATES] = { 0 };

	EACH (end, view->ends) {
		EACH (link, end->links) {
			if (HAS(seen, link->inner))
				continue;
			PUSH(arena, seen, link->inner);
			for (uint64_t ordinal = 0; ordinal < link->inner->flights; ordinal++)
				counts[end_fate(link->inner, ordinal)]++;
		}
	}
	for (enum fate fate = 0; fate < FATE_MATCHED; fate++)
		unmatched_of(arena, join, fate, true)->count = counts[fate];
	if (!join->onward)
		return;
	EACH (client, view->onward.view->ends)
		for (uint64_t ordinal = 0; ordinal < client->flights; ordinal++)
			join->onward->unclaimed += end_fate(client, ordinal) != FATE_MATCHED;
	if (join->onward->join)
		account_for_inner_ends(arena, view->onward.view, join->onward->join);
}

void account_for_sources(struct arena *arena, const struct run *run, bool adds_losses,
			 struct report *report)
{
	EACH (source, run->sources) {
		PUSH(arena, report->recordings,
		     NEW(arena, struct report_recording, source->path, source->recording->machine,
			 source->damage, source->recording->incident));
		if (!adds_losses || !source->totals.report)
			continue;
		EACH (loss, source->totals.report->losses)
			PUSH(arena, report->losses,
			     NEW(arena, struct report_loss, loss->kind, loss->count,
				 arena_printf(arena, "%s: %s", source->path, loss->message)));
	}
}
