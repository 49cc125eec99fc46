/* One program, attached to its site. */
#pragma once

#include "runtime/run/load/object.h"
#include "runtime/system/kernel/kprobe_count.h"

struct probe {
	const struct manifest_site *site;
	struct bpf_program *program;
	LIST(struct bpf_program *) stand_ins;
	bool is_kprobe;
	LIST(struct bpf_link *) links; /* for each CPU, copy of a function, or stand-in */
	number_list uprobe_links;      /* descriptors */
	number_list events;	       /* descriptors, which the links own */

	/* For misses.h. */
	const struct kprobe_counter *counter; /* where the links do not tell; or NULL */
	const u64 *rescued;		      /* by the stand-ins; or NULL */
	uint64_t module_load;		      /* that a kprobe is in; or 0 */
	uint32_t last_reading;
	uint64_t misses; /* all that have been taken */
	bool counts_misses;
};

/* On failure errno says why, and nothing is attached. */
bool probe_attach(struct probe *probe, const struct probe_target *target,
		  const struct object *object);
void probe_detach(struct probe *probe);
void probe_explain(const struct manifest_site *site, int error_number, struct error *error);

#define NO_KPROBES "this kernel lacks CONFIG_KPROBE_EVENTS"

bool kernel_has_kprobes(void);
