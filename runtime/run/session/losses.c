#include "runtime/run/session/losses.h"

#include "runtime/base/file.h"
#include "runtime/run/load/bad_reads.h"
#include "runtime/run/load/programs.h"
#include "runtime/run/session/miss_effect.h"

static const struct fault {
	const char *kind; /* NULL for one that ends the run */
	const char *what, *way_out;
} faults[] = {
	[FAULT_BAD_READ] = { "bad_reads", .what = "Memory could not be read" },
	[FAULT_ARRAY_FULL] = { "array_full", "An array was full",
			       "The handler stopped there; give the array more room: global NAME[SIZE]." },
	[FAULT_LOST_OUTPUT] = { "lost_output", "Output was lost",
				"Print less often, or send it to a file with -o." },
	[FAULT_LOST_EPISODE] = { "lost_episodes", "An episode came faster than ntap could read",
				 "The findings may explain too little." },
	[FAULT_NO_SCRATCH] = { "no_scratch", "A handler found no scratch space",
			       "Too many were interrupted on one CPU; probe fewer points." },
	[FAULT_STREAM_OVERRUN] = { "late_arrivals", "An arrival time had been overwritten",
				   "A later one stood in, so the wait after the arrival reads short." },
	[FAULT_DIVISION] = { .what = "division by zero" },
	[FAULT_LONG_LOOP] = { .what = "a loop in a kernel probe ran more than 128 times" },
	[FAULT_ERROR] = { .what = "error() was called" },
	[FAULT_EMPTY_STATISTIC] = { .what = "the statistic is empty; test @count() first" },
	[FAULT_CONTENDED] = { "contended", "A minimum or a maximum could not be updated",
			      "Other CPUs kept changing it; add cpu() to the array's keys." },
	[FAULT_CALLS_FULL] = { "calls_full", "There was no room for a call's @entry values",
			       "Its return was not handled; raise --max-flights." },
	[FAULT_STACKS_FULL] = { "stacks_full", "There was no room for a new backtrace",
				"The handler stopped there; raise --max-stacks." },
	[FAULT_NO_STACK] = { "no_stack", "The kernel could not take a backtrace",
			     "The handler stopped there; take it at another probe point." },
	[FAULT_WIDE_SUM] = { .what = "the sum is too large for @avg in a kernel probe" },
	[FAULT_WIDE_VARIANCE] = { .what = "the variance does not fit in 64 bits; divide the values before <<<" },
	[FAULT_UNSETTLED] = { "unsettled", "A variance could not be read",
			      "Other probes kept adding to it, so the handler stopped there; read it in a timer." },
	[FAULT_OUT_OF_RANGE] = { .what = "an index is out of range" },
};

/* Of one span. */
struct tally {
	uint64_t faults[NTAP_MAX_PLACES];
	struct misses {
		uint64_t count;
		enum miss_effect effect; /* the worst that has been seen */
	} *misses;			 /* for each probe */
};

struct losses {
	const struct plan *plan;
	struct probes *probes;
	struct output *output;
	const volatile uint8_t *bad_reads; /* may be NULL */
	struct tally tallies[SPANS];
	bool has_stopped, picks_up;
};

struct losses *losses_new(struct arena *arena, const struct plan *plan, struct probes *probes,
			  struct output *output, bool picks_up)
{
	struct losses *losses =
		NEW(arena, struct losses, .plan = plan, .probes = probes, .output = output,
		    .bad_reads = bad_reads_map(probes->object), .picks_up = picks_up);

	for (size_t span = 0; span < SPANS; span++)
		losses->tallies[span].misses =
			arena_alloc(arena, probes->count * sizeof(struct misses));
	return losses;
}

name_list loss_kinds(struct arena *arena)
{
	static const char *const others[] = { "missed_hits",	    "missing_hook",
					      "lost_flights",	    "unrecorded_flights",
					      "early_flights",	    "failed_survey",
					      "late_groups",	    "unexamined_flights",
					      "overwritten_entries" };
	name_list kinds = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		PUSH(arena, kinds, others[i]);
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		if (faults[i].kind)
			PUSH(arena, kinds, faults[i].kind);
	return kinds;
}

const char *fault_summary(enum fault_kind kind)
{
	return faults[kind].what ?: "";
}

static const char *times(struct arena *arena, uint64_t count)
{
	return arena_printf(arena, "%llu time%s", (unsigned long long)count, count == 1 ? "" : "s");
}

static void add_loss(struct arena *arena, struct report *report, const struct fault *fault,
		     uint64_t count, const char *where)
{
	const char *message = arena_printf(arena, "%s %s at %s. %s", fault->what,
					   times(arena, count), where, fault->way_out);

	PUSH(arena, report->losses,
	     NEW(arena, struct report_loss, .kind = fault->kind, .count = count,
		 .message = message));
}

/* NULL unless the place is one array's alone. An older bundle counts at each write instead. */
static const struct manifest_global *array_declared_at(const struct manifest *manifest,
						       size_t place)
{
	const struct manifest_global *array = NULL;

	EACH (global, manifest->globals) {
		if (!global->key_widths.count || !(global->is_shared || global->is_banked) ||
		    (size_t)global->full_place != place)
			continue;
		if (array)
			return NULL;
		array = global;
	}
	return array;
}

static void add_fault(const struct losses *losses, size_t index, uint64_t count,
		      struct arena *arena, struct report *report)
{
	const struct manifest *manifest = losses->output->manifest;
	const struct manifest_place *place = manifest->places.items[index];
	const struct manifest_global *array =
		place->fault == FAULT_ARRAY_FULL ? array_declared_at(manifest, index) : NULL;
	struct fault fault = faults[place->fault];

	if (place->fault == FAULT_BAD_READ)
		fault.way_out =
			bad_reads_advice(arena, losses->bad_reads ? losses->bad_reads[index] : 0);
	if (array) {
		fault.what = arena_printf(arena, "Array '%s' was full", array->name);
		fault.way_out = arena_printf(
			arena, "The handler stopped each time; give it more room: global %s[%lld].",
			array->name, 4LL * array->max_entries);
	}
	add_loss(arena, report, &fault, count, place->position);
}

static void gather(struct losses *losses)
{
	struct probes *probes = losses->probes;

	EACH (place, losses->output->manifest->places) {
		const struct fault *fault = &faults[place->fault];

		/* Races with probes that count the same fault. */
		uint64_t count = __atomic_exchange_n(&probes->object->state->faults[place_index], 0,
						     __ATOMIC_RELAXED);

		for (size_t span = 0; fault->kind && span < SPANS; span++)
			losses->tallies[span].faults[place_index] += count;
		if (!count || fault->kind || !fault->what || losses->output->error.cause[0])
			continue;
		output_fail(losses->output, (int64_t)place_index, fault->what);
		losses->output->awaits_message = place->fault == FAULT_ERROR;
	}
	for (size_t i = 0; !losses->has_stopped && i < probes->count; i++) {
		uint64_t count = probe_take_misses(&probes->each[i]);

		for (size_t span = 0; span < SPANS; span++)
			losses->tallies[span].misses[i].count += count;
	}
}

void losses_stop(struct losses *losses)
{
	gather(losses);
	losses->has_stopped = true;
}

static struct fault fault_of_a_miss(struct arena *arena, const struct probe *probe,
				    enum miss_effect effect)
{
	static const char *const effects[] = {
		[MISS_BLURS] = "No flight is lost, but as many may have time in the wrong stage.",
		[MISS_INCOMPLETE] =
			"A flight whose mark was among them is incomplete, or seems stuck.",
		[MISS_UNCOUNTED] = "A flight that began there is missing from every count.",
		[MISS_UNHANDLED] = "Its handlers did not see them.",
	};

	if (probe->is_kprobe && probe->site->is_return)
		return (struct fault){
			"missed_hits", "The kernel skipped a return",
			"A kprobe follows few calls at once, and none that interrupts another; try --attach fentry."
		};
	return (struct fault){ "missed_hits", "The kernel skipped a probe",
			       arena_printf(arena,
					    "Those hits came while it was busy with another. %s",
					    effects[effect]) };
}

static void add_misses(const struct losses *losses, const struct probe *probe,
		       struct misses *misses, struct arena *arena, struct report *report)
{
	if (!misses->count)
		return;

	enum miss_effect effect =
		miss_effect(losses->output->manifest, losses->plan, probe->site, report);

	misses->effect = effect > misses->effect ? effect : misses->effect;
	if (misses->effect == MISS_HARMLESS)
		return;

	struct fault fault = fault_of_a_miss(arena, probe, misses->effect);

	add_loss(arena, report, &fault, misses->count, probe->site->name);
}

static bool are_loaded(struct arena *arena, name_list modules)
{
	EACH (module, modules)
		if (!file_exists(arena_printf(arena, "/sys/module/%s", module)))
			return false;
	return true;
}

/* Fentry and tracepoints keep their modules loaded, but kprobes do not. */
static name_list modules_lost(struct arena *arena, const struct probes *probes)
{
	name_list modules = { 0 };

	for (size_t i = 0; i < probes->count; i++) {
		const struct probe *probe = &probes->each[i];
		bool is_known = false;

		EACH (module, modules)
			is_known |= same(module, probe->site->owner);
		if (!is_known && probe_is_orphaned(probe))
			PUSH(arena, modules, probe->site->owner);
	}
	return modules;
}

static void add_missing_hooks(const struct losses *losses, struct arena *arena,
			      struct report *report)
{
	const struct plan *plan = losses->plan;
	name_list messages = programs_unseen(losses->probes->programs, arena);
	name_list unloaded = modules_lost(arena, losses->probes);
	const char *way_out = losses->picks_up ? "ntap picks that up by itself." : "Start again.";

	EACH (message, plan->missing_hooks)
		PUSH(arena, messages, message);
	EACH (unit, plan->awaiting_modules)
		if (are_loaded(arena, unit.modules))
			PUSH(arena, messages,
			     arena_printf(
				     arena,
				     "%s is not profiled, since its modules came after the start. %s",
				     unit.name, way_out));
	EACH (module, unloaded)
		PUSH(arena, messages,
		     arena_printf(
			     arena,
			     "Module %s was unloaded, and its kprobes have seen nothing since, "
			     "even if it is back. %s",
			     module, way_out));
	EACH (message, messages)
		PUSH(arena, report->losses,
		     NEW(arena, struct report_loss, "missing_hook", 1, message));
}

void losses_report(struct losses *losses, enum time_span span, struct arena *arena,
		   struct report *report)
{
	const struct manifest *manifest = losses->output->manifest;
	const struct probes *probes = losses->probes;
	struct tally *tally = &losses->tallies[span];

	gather(losses);
	add_missing_hooks(losses, arena, report);
	for (size_t place = 0; place < manifest->places.count; place++)
		if (tally->faults[place])
			add_fault(losses, place, tally->faults[place], arena, report);
	for (size_t i = 0; i < probes->count; i++)
		add_misses(losses, &probes->each[i], &tally->misses[i], arena, report);
	if (span == SPAN_PERIOD) {
		memset(tally->faults, 0, sizeof(tally->faults));
		memset(tally->misses, 0, probes->count * sizeof(*tally->misses));
	}
}
