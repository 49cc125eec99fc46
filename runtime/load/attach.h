/* One program, attached to its site. */
#pragma once

#include "runtime/load/object.h"

struct probe {
	const struct manifest_site *site;
	struct bpf_program *program;
	bool is_kprobe;
	LIST(struct bpf_link *) links; /* for each CPU of a profile, or each copy of a function */
	number_list uprobe_links;      /* descriptors */
	uint64_t misses_seen;
};

/* On failure errno says why, and nothing is attached. */
bool probe_attach(struct probe *probe, const struct probe_target *target,
		  const struct object *object);
void probe_detach(struct probe *probe);
void probe_explain(const struct manifest_site *site, int error_number, struct error *error);

/*
 * How many hits the kernel has skipped since the last call: as the program was already running, or
 * at a kprobe's return, as too many calls were under way.
 */
uint64_t probe_take_misses(struct probe *probe);

/* Whether it can lose returns that probe_take_misses() will not hear of. */
bool probe_misses_unseen(const struct probe *probe);

bool kernel_has_kprobes(void);
