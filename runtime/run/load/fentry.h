/* Aims fentry and fexit programs at the function of one module. libbpf would take the first. */
#pragma once

#include <bpf/bpf.h>

#include "runtime/run/load/plan.h"

/* An object with such programs must be loaded between these two, and is aimed at the plan's
 * targets. */
void fentry_begin(const struct manifest *manifest, const struct plan *plan);
void fentry_end(void);

/* Returns whether the plan has a function for the site. */
bool fentry_aim(int64_t site, struct bpf_prog_load_opts *how);

/*
 * Why the kernel would not load the target's programs, or NULL. One refusal fails a whole object,
 * so it is asked beforehand, with programs that only read the same parameters.
 */
const char *fentry_objection(struct arena *arena, const struct probe_target *target);
