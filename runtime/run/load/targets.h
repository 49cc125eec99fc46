/*
 * A target is what is probed, or left out, as one: a tracepoint, or a function with its entry and
 * its return. Those two must be hooked in the same way, since @entry pairs them by their frame.
 */
#pragma once

#include <linux/perf_event.h>

#include "runtime/bpf/stand_in_abi.h"
#include "runtime/bundle/manifest.h"
#include "runtime/run/load/running_marks.h"
#include "runtime/system/kernel/running.h"

struct probe_target {
	const struct manifest_site *first; /* its kind, owner and name are those of all */
	number_list sites;
	bool is_matched;	  /* by wildcards alone */
	bool is_needed;		  /* by a point that is neither such a match nor optional */
	const struct error *lack; /* why it is left out; or NULL */
	bool has_stand_ins;	  /* unless it turns to a kprobe; see bpf/stand_ins.h */

	/* A kernel function, or a statement. */
	const char *module; /* KERNEL_PROPER if its owner is built in */
	uint32_t btf_id;
	const char *symbol;
	number_list addresses;		   /* of each copy; 0 if the kernel hides them */
	const char *no_fentry, *no_kprobe; /* why that way will not do; or NULL */
	bool uses_kprobe;

	bool uses_uprobe_link;		/* of a program's site */
	struct programs *programs;	/* which holds its files */
	place_list places;		/* of a running mark or function */
	struct perf_event_attr counter; /* of a site that samples */
};

typedef LIST(struct probe_target *) target_list;

/* Adds the site to the target that it belongs to, which may be new. */
struct probe_target *targets_add(struct arena *arena, target_list *targets,
				 const struct manifest *manifest, int64_t site);

/* Learns where a kernel function is, and which ways of hooking it would be wrong or unsafe. */
void target_survey(struct probe_target *target, struct arena *arena, struct running_kernel *kernel,
		   const struct manifest *manifest, const struct ntap_layout *answers);

void target_survey_statement(struct probe_target *target, struct arena *arena,
			     struct running_kernel *kernel);

/*
 * Why no probe could run a handler at this kernel function, as the compiler left it no code, or
 * only a clone whose parameters may have moved, or the kernel has no way to hook it; or NULL.
 */
const char *code_objection(struct arena *arena, struct running_kernel *kernel,
			   const struct manifest_site *site, bool reads_parameters);

/* Only attaching would tell for sure. Fentry needs ftrace's direct calls, which arm64 6.1 lacks. */
bool kernel_has_fentry(struct running_kernel *kernel);

/* Of each of its programs: itself, and any stand-ins. */
static inline size_t target_copies(const struct probe_target *target)
{
	return target->has_stand_ins && !target->uses_kprobe ? NTAP_COPIES : 1;
}

/* How it is hooked, in a word, such as "fentry". */
const char *target_mechanism(const struct probe_target *target);

/* A bit for each word of an fentry program's context that the site reads. */
uint32_t site_words(const struct manifest *manifest, const struct ntap_layout *answers,
		    int64_t site);
