#include "runtime/analysis/accounts.h"

#include "runtime/analysis/names.h"
#include "runtime/report/figures.h"

bool ledger_add(struct ledger *ledger, const struct journey *journey)
{
	const struct pairing *pairing = journey->pairing;
	uint32_t flags = pairing->flight->flags;

	if (!(flags & FLIGHT_SAMPLED))
		return false;

	/* A partner that was kept only for being slow would skew the statistics. */
	enum fate fate = journey->is_sampled ? pairing->fate : FATE_NOT_SAMPLED;

	ledger->sampled++;
	ledger->fates[fate]++;
	ledger->aborted += journey->is_aborted;
	ledger->clamped += journey->is_clamped;
	if (fate < FATE_MATCHED)
		return false;
	ledger->overlapped += journey->is_overlapped;
	if (!ledger->last_end_ns || journey->start_ns < ledger->first_start_ns)
		ledger->first_start_ns = journey->start_ns;
	if (journey->start_ns + journey->total_ns > ledger->last_end_ns)
		ledger->last_end_ns = journey->start_ns + journey->total_ns;
	return true;
}

const char *fate_reason(enum fate fate)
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

static uint64_t larger(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

static const struct report_profile *profile_of(const struct report *report, const struct end *end)
{
	for (size_t i = 0; report && i < report->profiles.count; i++)
		if (same(report->profiles.items[i]->pipeline, end->shape->name))
			return report->profiles.items[i];
	return NULL;
}

static bool is_whole(const struct scope *scope)
{
	return scope->from_ns == 0 && scope->to_ns == UINT64_MAX;
}

/* What the kernel counted in the scope's time, to the nearest increments within it; or NULL. */
static const struct report *totals_of(struct arena *arena, const struct scope *scope)
{
	const struct source *source = scope->end->source;
	struct selection selection = select_everything();

	if (is_whole(scope))
		return source->totals.report;
	selection.from_ns = scope->from_ns;
	selection.to_ns = scope->to_ns;
	reader_select(source->reader, &selection);
	return reader_totals(source->reader, arena).report;
}

/* For part of a recording it is in proportion, as the kernel's counts are by whole increments. */
static uint64_t unsampled_of(const struct scope *scope, const struct ledger *ledger)
{
	const struct end *end = scope->end;
	const struct recorded_totals *totals = &end->source->totals;
	const struct report_profile *all = profile_of(totals->report, end);
	uint64_t sample = end->source->recording->sample;
	uint64_t picked = ledger->sampled + totals->lost[end->pipeline];

	if (sample == 1)
		return 0;
	if (!all || !is_whole(scope))
		return ledger->sampled * (sample - 1);
	return larger(all->counts.completed, picked) - picked + all->counts.unsampled;
}

static void add_unfinished(struct arena *arena, struct report_profile *profile,
			   const struct report_profile *counted)
{
	struct report_counts *counts = &profile->counts;

	counts->dropped += counted->counts.dropped;
	counts->in_flight += counted->counts.in_flight;
	counts->missed_mark += counted->counts.missed_mark;
	counts->restarted += counted->counts.restarted;
	counts->timed_out += counted->counts.timed_out;
	counts->untimed += counted->counts.untimed;
	profile->stuck_count += counted->stuck_count;
	EACH (stuck, counted->stuck)
		if (profile->stuck.count < REPORT_MAX_STUCK)
			PUSH(arena, profile->stuck, stuck);
	EACH (waited, counted->stages) {
		EACH (stage, profile->stages) {
			if (!same(stage->name, waited->name))
				continue;

			struct report_stage *own = arena_copy(arena, stage, sizeof(*stage));

			own->waiting += waited->waiting;
			own->oldest_ns = larger(own->oldest_ns, waited->oldest_ns);
			profile->stages.items[stage_index] = own;
		}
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

static void add_join(struct arena *arena, const struct view *view, const struct ledger *ledger,
		     struct report_profile *profile)
{
	name_list others = { 0 };

	EACH (end, view->ends)
		EACH (link, end->links)
			add_name(arena, &others, link->inner->shape->name);
	if (!profile->join)
		profile->join = NEW(arena, struct report_join,
				    .pipeline = join_names(arena, others, ", ", " and "));
	profile->join->matched += ledger->fates[FATE_MATCHED];
	profile->join->overlapped += ledger->overlapped;
	for (enum fate fate = 0; fate < FATE_MATCHED; fate++)
		unmatched_of(arena, profile->join, fate, false)->count += ledger->fates[fate];
}

/* Several machines' clocks cannot be compared, so the longest of their times stands for all. */
static void add_time(const struct scope *scope, const struct ledger *ledger, struct report *report)
{
	const struct source *source = scope->end->source;
	uint64_t from_ns = source->recording->start_ns, to_ns = ledger->last_end_ns;

	if (source->totals.report)
		to_ns = from_ns + source->totals.report->duration_ns;
	from_ns = larger(from_ns, scope->from_ns);
	to_ns = larger(from_ns, to_ns < scope->to_ns ? to_ns : scope->to_ns);
	if (to_ns - from_ns >= report->duration_ns) {
		report->duration_ns = to_ns - from_ns;
		report->start_unix_ns = from_ns + source->recording->unix_offset_ns;
	}
}

void account_for_end(struct arena *arena, const struct scope *scope, const struct ledger *ledger,
		     struct report_profile *profile, struct report *report)
{
	const struct recording *recording = scope->end->source->recording;
	const struct report_profile *counted = profile_of(totals_of(arena, scope), scope->end);
	struct report_counts *counts = &profile->counts;
	bool is_all = counted && recording->sample == 1 && is_whole(scope);

	if (counted)
		add_unfinished(arena, profile, counted);
	counts->completed += larger(ledger->sampled, is_all ? counted->counts.completed : 0);
	counts->aborted += ledger->aborted;
	counts->clamped += ledger->clamped;
	counts->unsampled += unsampled_of(scope, ledger);
	counts->started =
		counts->completed + incomplete_count(counts) + counts->dropped + counts->in_flight;
	profile->sample = larger(profile->sample, recording->sample);
	profile->slower_than_ns = larger(profile->slower_than_ns, recording->slower_than_ns);
	profile->active_ns =
		larger(profile->active_ns, ledger->last_end_ns - ledger->first_start_ns);
	if (scope->end->links.count)
		add_join(arena, scope->view, ledger, profile);
	add_time(scope, ledger, report);
}

void account_for_inner_ends(struct arena *arena, const struct view *view, struct report_join *join)
{
	end_list seen = { 0 };
	uint64_t counts[FATES] = { 0 };

	EACH (end, view->ends) {
		EACH (link, end->links) {
			bool is_seen = false;

			EACH (inner, seen)
				is_seen |= inner == link->inner;
			PUSH(arena, seen, link->inner);
			for (uint64_t ordinal = 0; !is_seen && ordinal < link->inner->flights;
			     ordinal++)
				counts[end_fate(link->inner, ordinal)]++;
		}
	}
	for (enum fate fate = 0; fate < FATE_MATCHED; fate++)
		unmatched_of(arena, join, fate, true)->count = counts[fate];
}

void account_for_sources(struct arena *arena, const struct run *run, bool adds_losses,
			 struct report *report)
{
	EACH (source, run->sources) {
		PUSH(arena, report->recordings,
		     NEW(arena, struct report_recording, source->path, source->recording->machine,
			 source->damage));
		if (!adds_losses || !source->totals.report)
			continue;
		EACH (loss, source->totals.report->losses)
			PUSH(arena, report->losses,
			     NEW(arena, struct report_loss, loss->kind, loss->count,
				 arena_printf(arena, "%s: %s", source->path, loss->message)));
	}
}
