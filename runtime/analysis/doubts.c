#include "runtime/analysis/doubts.h"

#include "runtime/base/clock.h"
#include "runtime/report/units.h"

enum {
	FAR_SLOWER = 10 /* a sample seldom has the very slowest, which is no news */
};

void doubt(struct arena *arena, struct report *report, const char *kind, uint64_t count,
	   const char *format, ...)
{
	struct text text = { 0 };
	va_list arguments;

	if (!count)
		return;
	va_start(arguments, format);
	text_vprintf(&text, format, arguments);
	va_end(arguments);

	const char *message = text_finish(&text, arena);

	/* Several hosts may have one target. */
	EACH (loss, report->losses)
		if (same(loss->message, message))
			return;
	PUSH(arena, report->losses, NEW(arena, struct report_loss, kind, count, message));
}

static void doubt_stall(struct arena *arena, const struct end *end, const struct ledger *ledger,
			struct report *report)
{
	uint64_t start_ms =
		less(ledger->stall_start_ns, end->source->recording->start_ns) / NS_PER_MS;

	doubt(arena, report, "earlier_stall", ledger->stall_ns > 0,
	      "%s: %s that started before this time were still in flight, and are in no histogram. "
	      "The longest took %s, from %s s into %s.",
	      end->shape->name, end->shape->flights_word, units_time(arena, ledger->stall_ns),
	      units_decimal(arena, (double)start_ms / 1000, 3), end->source->path);
}

void doubt_end(struct arena *arena, const struct scope *scope, const struct ledger *ledger,
	       struct report *report)
{
	const struct end *end = scope->end;
	uint64_t failed = ledger->counted ? failed_count(ledger->counted) : 0;

	doubt_stall(arena, end, ledger, report);
	doubt(arena, report, "unrecorded_slowest",
	      ledger->longest_unrecorded_ns / FAR_SLOWER > ledger->longest_ns,
	      "%s: the slowest of all %s took %s, but %s does not have it, so it is in no histogram. "
	      "'ntap record --slower-than TIME' keeps all that are slow.",
	      end->shape->name, end->shape->flights_word,
	      units_time(arena, ledger->longest_unrecorded_ns), end->source->path);
	if (!end_has_all_flights(end) && failed > ledger->failed)
		doubt(arena, report, "unrecorded_failures", failed - ledger->failed,
		      "%s: %s failed, but %s has only %s of them in its sample. "
		      "'ntap report' of that file alone, with no options, counts them all.",
		      end->shape->name, units_things(arena, failed, end->shape->flights_word),
		      end->source->path, units_count(arena, ledger->failed));
}

static const char *beginning_of(struct arena *arena, const struct source *source)
{
	return units_wall_time(arena, (uint64_t)source->recording->start_ns +
					      source->recording->unix_offset_ns);
}

static void doubt_stuck(struct arena *arena, const struct end *inner, struct report *report)
{
	const struct report_profile *counted =
		end_profile_in(inner, inner->source->totals.report, 0);

	if (!counted || !counted->stuck.count)
		return;
	doubt(arena, report, "stuck_at_other_end", counted->stuck_count,
	      "%s: %s ended with %s stuck, the oldest for %s, in %s. 'ntap report' of that file "
	      "alone lists them.",
	      inner->shape->name, inner->source->path,
	      units_things(arena, counted->stuck_count, counted->flights_word),
	      units_time(arena, counted->stuck.items[0]->age_ns), counted->stuck.items[0]->stage);
}

void doubt_inner_ends(struct arena *arena, const struct view *view, struct report *report)
{
	EACH (end, view->ends) {
		EACH (link, end->links) {
			const struct source *here = end->source, *there = link->inner->source;

			doubt(arena, report, "sampled_gateway", link->inner->is_sampled_gateway,
			      "%s: %s are not followed through the gateway, since %s has only a sample, "
			      "which may lack the one that was waited for. Record the gateway without --sample.",
			      link->inner->shape->name, link->inner->shape->flights_word,
			      there->path);
			if (link->fate != FATE_OUTSIDE)
				doubt_stuck(arena, link->inner, report);
			else
				doubt(arena, report, "different_runs", 1,
				      "%s and %s were not joined: they began at %s and at %s, and their "
				      "flights' times do not show one run. If it is one, set the clocks, or "
				      "record more flights.",
				      here->path, there->path, beginning_of(arena, here),
				      beginning_of(arena, there));
		}
	}
	if (!view->onward.view)
		return;
	EACH (client, view->onward.view->ends)
		doubt_stuck(arena, client, report);
	doubt_inner_ends(arena, view->onward.view, report);
}
