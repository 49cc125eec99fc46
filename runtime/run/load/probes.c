#include "runtime/run/load/probes.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/base/clock.h"
#include "runtime/run/load/descriptors.h"
#include "runtime/run/load/fentry.h"
#include "runtime/run/load/omissions.h"
#include "runtime/run/load/programs.h"
#include "runtime/run/load/release.h"
#include "runtime/run/load/uprobe_link.h"
#include "runtime/system/kernel/access.h"
#include "runtime/system/kernel/preemption.h"

enum {
	MAX_AWAITED_PROBES = 48, /* at about a tenth of a second each */
	MAX_SILENT_TARGETS = 200,
	MAX_SITES_WITH_STAND_INS = 64, /* each is loaded and attached several times */
	KERNEL_ENOTSUPP = 524, /* not meant to reach programs, so libc has no words for it */
};

struct job {
	struct arena *arena;
	const struct bundle *bundle;
	const struct plan *plan;
	const struct load_settings *settings;
	struct probes *probes;
	struct error *error;
	struct descriptor_needs descriptors;
};

/* After job->error has been set. Returns whether the run can do without the target. */
static bool give_up(struct job *job, struct probe_target *target)
{
	if (!target->is_needed)
		target->lack = arena_copy(job->arena, job->error, sizeof(*job->error));
	return !target->is_needed;
}

static bool give_up_function(struct job *job, struct probe_target *target)
{
	enum attach_mode mode = job->settings->attach;
	const char *causes = mode == ATTACH_KPROBE ? target->no_kprobe : target->no_fentry;

	if (mode == ATTACH_AUTO && !same(target->no_fentry, target->no_kprobe))
		causes = arena_printf(job->arena, "not by fentry (%s), nor by a kprobe (%s)",
				      target->no_fentry, target->no_kprobe);
	fail(job->error, "cannot probe %s in %s: %s", target->first->name, target->module, causes);
	if (mode != ATTACH_AUTO && !(target->no_fentry && target->no_kprobe))
		with_help(job->error, "try it without --attach");
	else
		with_help(job->error, "the kernel does not let every function be probed; try its "
				      "caller, or a tracepoint");
	return give_up(job, target);
}

static bool is_function(const struct probe_target *target)
{
	return is_in_kernel_code(target->first) && !target->lack;
}

static bool may_use_kprobe(const struct job *job, struct probe_target *target)
{
	if (!target->no_kprobe && !kernel_has_kprobes())
		target->no_kprobe = NO_KPROBES;
	return job->settings->attach != ATTACH_FENTRY && !target->no_kprobe;
}

static bool turn_to_kprobe(struct job *job, struct probe_target *target)
{
	if (!may_use_kprobe(job, target))
		return give_up_function(job, target);
	if (job->settings->verbosity && job->settings->attach == ATTACH_AUTO)
		notice("trying a kprobe on %s, as fentry will not do: %s", target->first->name,
		       target->no_fentry);
	target->uses_kprobe = true;
	return true;
}

static bool choose_mechanism(struct job *job, struct probe_target *target)
{
	if (job->settings->attach == ATTACH_KPROBE)
		return turn_to_kprobe(job, target);
	target->no_fentry = target->no_fentry ?: fentry_objection(job->arena, target);
	return !target->no_fentry || turn_to_kprobe(job, target);
}

static bool may_be_preempted(const struct probe_target *target, struct preemption preemption)
{
	if (target->first->kind == SITE_TRACEPOINT)
		return preemption.of_tracepoints && !target->lack;
	return preemption.of_fentry && is_function(target) && !target->uses_kprobe;
}

static bool needs_every_hit(const struct plan *plan, const struct probe_target *target)
{
	EACH (site, target->sites)
		if (plan->site_needs_every_hit[site])
			return true;
	return false;
}

/* What the script names comes before what a wildcard matches. */
static void assign_stand_ins(const struct job *job)
{
	struct preemption preemption = running_preemption();
	size_t sites = 0;

	for (int matched = false; matched <= true; matched++) {
		EACH (target, job->plan->targets) {
			if (target->is_matched != matched || !needs_every_hit(job->plan, target) ||
			    !may_be_preempted(target, preemption))
				continue;
			sites += target->sites.count;
			target->has_stand_ins = sites <= MAX_SITES_WITH_STAND_INS;
		}
	}
}

/* The verifier may allow a handler in one kind of program and not in the other. */
static bool load(struct job *job)
{
	bool may_retry = false;
	struct error again;

	job->probes->object = object_load(job->bundle, job->plan, job->settings, job->error);
	if (job->probes->object)
		return true;
	EACH (target, job->plan->targets) {
		if (is_function(target) && !target->uses_kprobe && may_use_kprobe(job, target)) {
			target->no_fentry = "the verifier refused it";
			target->uses_kprobe = may_retry = true;
		}
	}
	if (may_retry && job->settings->verbosity)
		notice("trying kprobes, as fentry failed: %s", job->error->cause);
	if (may_retry)
		job->probes->object = object_load(job->bundle, job->plan, job->settings, &again);
	return job->probes->object != NULL;
}

static struct probe new_probe(const struct job *job, const struct probe_target *target, size_t site)
{
	const struct object *object = job->probes->object;
	struct probe probe = {
		job->bundle->manifest->sites.items[site],
		object_site_program(object, site, target->uses_kprobe),
		.is_kprobe = target->uses_kprobe,
		.rescued = target_copies(target) > 1 ? object_rescues(object, site) : NULL,
	};

	for (size_t copy = 1; copy < target_copies(target); copy++)
		PUSH(object->arena, probe.stand_ins, object_stand_in(object, site, copy));
	return probe;
}

/* All of its sites, or none. Returns 0 or an errno. */
static int attach_sites(struct job *job, const struct probe_target *target)
{
	struct probes *probes = job->probes;
	size_t before = probes->count;

	EACH (index, target->sites) {
		struct probe *probe = &probes->each[probes->count];

		*probe = new_probe(job, target, index);
		if (!probe_attach(probe, target, probes->object)) {
			int error_number = errno;

			while (probes->count > before)
				probe_detach(&probes->each[--probes->count]);
			return error_number;
		}
		probes->count++;
	}
	return 0;
}

static const char *function_refusal(struct arena *arena, int error_number)
{
	if (error_number == EINVAL || error_number == EBUSY)
		return "the kernel keeps tracers out of it";
	if (error_number == EILSEQ)
		return "no instruction begins there";
	if (error_number == KERNEL_ENOTSUPP)
		return "this kernel has no fentry, or none for such parameters";
	return arena_strdup(arena, strerror(error_number));
}

/* A function that fentry refuses is added to `retries`. */
static bool attach_target(struct job *job, struct probe_target *target, target_list *retries)
{
	int error_number = attach_sites(job, target);

	if (!error_number)
		return true;
	if (!is_function(target)) {
		probe_explain(target->first, error_number, job->error);
		return target->is_matched && give_up(job, target);
	}
	if (target->uses_kprobe && error_number == EACCES) {
		probe_explain(target->first, error_number, job->error);
		return false;
	}
	if (target->uses_kprobe) {
		target->no_kprobe = function_refusal(job->arena, error_number);
		return give_up_function(job, target);
	}
	target->no_fentry = function_refusal(job->arena, error_number);
	PUSH(job->arena, *retries, target);
	return turn_to_kprobe(job, target);
}

/* Signals are held for the session, but hundreds of probes take too long to be deaf to them. */
static bool check_not_stopped(struct error *error)
{
	sigset_t pending;

	sigpending(&pending);
	return (!sigismember(&pending, SIGINT) && !sigismember(&pending, SIGTERM)) ||
	       fail(error, "stopped while attaching the probes");
}

static bool attach_targets(struct job *job, target_list targets, target_list *retries)
{
	EACH (target, targets)
		if (!target->lack && ((target->is_matched && !check_not_stopped(job->error)) ||
				      !attach_target(job, target, retries)))
			return false;
	return true;
}

static void choose_uprobes(target_list targets)
{
	bool has_links = false, has_asked = false;

	EACH (target, targets) {
		if (!is_breakpoint(target->first))
			continue;
		has_links = has_asked ? has_links : kernel_has_uprobe_links();
		has_asked = true;
		target->uses_uprobe_link = has_links;
	}
}

/* These have turned to kprobes, and the programs that fentry refused stay open. */
static bool attach_retries(struct job *job, target_list retries)
{
	struct descriptor_needs needs = job->descriptors;
	target_list none = { 0 };
	size_t copies = 1;

	EACH (target, retries) {
		copies = target->has_stand_ins ? NTAP_COPIES : copies;
		needs.open += copies * target->sites.count;
	}
	needs.open += copies * needs.maps;
	return descriptors_check(needs, job->plan->targets, job->error) &&
	       object_load_more(job->probes->object, job->bundle->manifest, retries, job->error) &&
	       attach_targets(job, retries, &none);
}

static bool attach_all(struct job *job)
{
	target_list retries = { 0 };

	choose_uprobes(job->plan->targets);
	EACH (target, job->plan->targets)
		if (is_function(target) && !choose_mechanism(job, target))
			return false;
	assign_stand_ins(job);
	if (!omissions_check(job->bundle->manifest, job->plan, job->error) ||
	    !descriptors_check(job->descriptors, job->plan->targets, job->error) || !load(job) ||
	    !attach_targets(job, job->plan->targets, &retries) ||
	    (retries.count && !attach_retries(job, retries)))
		return false;
	return omissions_check(job->bundle->manifest, job->plan, job->error);
}

/* The links of an older kernel's kprobes do not tell what those skip. */
static void count_hidden_misses(const struct job *job)
{
	struct probes *probes = job->probes;
	name_list names = { 0 };

	for (size_t i = 0; i < probes->count; i++) {
		struct probe *probe = &probes->each[i];

		if (!probe_misses_unseen(probe))
			continue;
		if (!probes->counter && !names.count)
			probes->counter = kprobe_counter_new(job->plan->supply);
		probe->counter = probes->counter;
		if (probe_misses_unseen(probe))
			PUSH(job->arena, names, probe->site->name);
	}
	if (names.count)
		notice("warning: counts at %s may be short: a kprobe skips a hit that interrupts "
		       "another, and this kernel does not tell how often",
		       some_names(job->arena, names));
}

struct probes *probes_attach(const struct bundle *bundle, const struct plan *plan,
			     const struct load_settings *settings, struct error *error)
{
	struct error cause = { 0 }; /* what is merely left out must not reach the caller */
	struct probes *probes = xcalloc(1, sizeof(*probes));
	struct job job = {
		plan->arena, bundle, plan, settings, probes, &cause, .descriptors = { 0 }
	};
	int64_t start_ns = monotonic_ns();

	probes->is_verbose = settings->verbosity;
	probes->each = xcalloc(bundle->manifest->sites.count, sizeof(*probes->each));
	if (plan->targets.count > MAX_SILENT_TARGETS)
		notice("attaching to %zu places, which takes a while", plan->targets.count);
	descriptors_raise_limit();
	probes->programs = programs_hold(plan->arena, bundle->manifest, plan->targets, settings);
	EACH (target, plan->targets)
		target->programs = probes->programs;
	job.descriptors = descriptors_count(bundle);
	fentry_begin(bundle->manifest, plan);

	bool ok = attach_all(&job);

	fentry_end();
	programs_release(probes->programs);
	if (!ok) {
		*error = cause;
		check_lockdown(error);
		probes_free(probes);
		return NULL;
	}
	omissions_tell(plan, settings->verbosity);
	count_hidden_misses(&job);
	if (settings->verbosity)
		notice("loading and attaching took %lld ms",
		       (monotonic_ns() - start_ns) / NS_PER_MS);
	return probes;
}

static void tell_of_skips(const struct probe *probe)
{
	if (probe->rescued && *probe->rescued)
		notice("stand-ins took %llu hits at %s, which the kernel would have skipped",
		       *probe->rescued, probe->site->name);
	if (probe->misses)
		notice("no handler ran for %llu hits at %s", (unsigned long long)probe->misses,
		       probe->site->name);
}

void probes_free(struct probes *probes)
{
	if (!probes)
		return;

	for (size_t i = 0; probes->is_verbose && i < probes->count; i++)
		tell_of_skips(&probes->each[i]);

	size_t programs = probes->count;

	for (size_t i = 0; i < probes->count; i++)
		programs += probes->each[i].stand_ins.count;

	int holder = programs > MAX_AWAITED_PROBES ? release_in_background() : -1;

	for (size_t i = 0; i < probes->count; i++)
		probe_detach(&probes->each[i]);
	if (holder >= 0)
		close(holder);
	kprobe_counter_free(probes->counter);
	object_free(probes->object);
	free(probes->each);
	free(probes);
}
