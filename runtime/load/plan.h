/* Decides, before anything is loaded, which of a bundle's probes this machine can run. */
#pragma once

#include "runtime/bpf/abi.h"
#include "runtime/bundle/manifest.h"

struct plan {
	struct ntap_config config; /* its task offsets */
	struct ntap_layout *layouts;
	bool *handler_is_enabled;
	bool *site_is_used;
	bool *unit_runs;
	name_list notices;	 /* what is left out, and why */
	name_list missing_hooks; /* optional ones, and what the figures lack without them */
};

/* `follows_family` is whether user probes are confined to a command and its descendants. */
struct plan *plan_make(struct arena *arena, const struct manifest *manifest, bool follows_family,
		       struct error *error);
