#include "runtime/session/losses.h"

static const struct fault {
	const char *kind; /* NULL for one that ends the run */
	const char *what, *way_out;
} faults[] = {
	[FAULT_BAD_READ] = { "bad_reads", "Memory could not be read",
			     "The handler stopped there; test the pointer first." },
	[FAULT_ARRAY_FULL] = { "array_full", "An array was full",
			       "The handler stopped there; give the array more room: global NAME[SIZE]." },
	[FAULT_LOST_OUTPUT] = { "lost_output", "Output was lost",
				"Print less often, or send it to a file with -o." },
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
	[FAULT_OUT_OF_RANGE] = { .what = "an index is out of range" },
};

const char *fault_summary(enum fault_kind kind)
{
	return faults[kind].what ?: "";
}

static void add_loss(struct arena *arena, struct report *report, const struct fault *fault,
		     uint64_t count, const char *where)
{
	const char *message = arena_printf(arena, "%s %llu time%s at %s. %s", fault->what,
					   (unsigned long long)count, count == 1 ? "" : "s", where,
					   fault->way_out);

	PUSH(arena, report->losses,
	     NEW(arena, struct report_loss, .kind = fault->kind, .count = count,
		 .message = message));
}

/* Most skipped hits at a shared hook are other drivers'. A required mark's would have shown. */
static bool misses_may_matter(const struct manifest *manifest, const struct manifest_site *site,
			      const struct report *report)
{
	EACH (handler, manifest->handlers)
		if (manifest->sites.items[handler->site] == site && !handler->is_required_mark)
			return true;
	EACH (profile, report->profiles)
		if (profile->counts.missed_mark || profile->counts.restarted ||
		    profile->counts.timed_out || profile->stuck_count)
			return true;
	return !report->profiles.count;
}

void losses_take(const struct plan *plan, struct probes *probes, struct output *output,
		 struct loss_tally *tally, struct arena *arena, struct report *report)
{
	static const struct fault missed = {
		"missed_hits", "The kernel skipped a probe",
		"Those hits interrupted another. Any flight whose mark was among them counts as "
		"incomplete, and any whose start was is not counted."
	};
	static const struct fault unseen = {
		"missed_hits", "The kernel skipped a probe",
		"Those hits interrupted another, and its handlers did not see them."
	};

	static const struct fault crowded = {
		"missed_hits", "The kernel skipped a return",
		"A kprobe follows few calls at once, and none that interrupts another; try --attach fentry."
	};

	EACH (message, plan->missing_hooks)
		PUSH(arena, report->losses,
		     NEW(arena, struct report_loss, "missing_hook", 1, message));
	EACH (place, output->manifest->places) {
		const struct fault *fault = &faults[place->fault];

		/* Races with probes that count the same fault. */
		uint64_t count = __atomic_exchange_n(&probes->object->state->faults[place_index], 0,
						     __ATOMIC_RELAXED);

		if (tally && fault->kind)
			count = tally->faults[place_index] += count;
		if (count && fault->kind)
			add_loss(arena, report, fault, count, place->position);
		else if (count && fault->what)
			output_fail(output, (int64_t)place_index, fault->what);
	}
	for (size_t i = 0; i < probes->count; i++) {
		struct probe *probe = &probes->each[i];
		struct tallied_misses fresh = { 0 }, *misses = tally ? &tally->misses[i] : &fresh;
		uint64_t count = misses->count += probe_take_misses(probe);
		const struct fault *fault = probe->is_kprobe && probe->site->is_return ? &crowded
					    : output->manifest->pipelines.count	       ? &missed
										       : &unseen;

		misses->may_matter |=
			count && misses_may_matter(output->manifest, probe->site, report);
		if (misses->may_matter)
			add_loss(arena, report, fault, count, probe->site->name);
	}
}
