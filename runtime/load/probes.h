/* A loaded object, attached to its sites. */
#pragma once

#include "runtime/load/object.h"

struct probe {
	const struct manifest_site *site;
	struct bpf_program *program;
	LIST(struct bpf_link *) links; /* a profile has one for each CPU */
	uint64_t misses_seen;
};

struct probes {
	struct object *object;
	struct probe *each;
	size_t count;
};

/* Kernel functions are hooked by fentry, or if the kernel will not have that, by kprobes. */
struct probes *probes_attach(const struct bundle *bundle, const struct plan *plan,
			     const struct run_options *options, struct error *error);
void probes_free(struct probes *probes);

/* How many hits the kernel has skipped since the last call, as the program was already running. */
uint64_t probe_take_misses(struct probe *probe);
