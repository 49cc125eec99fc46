/* Decides, before anything is loaded, which of a bundle's probes this machine can run. */
#pragma once

#include "runtime/load/targets.h"

struct plan {
	struct arena *arena;
	struct ntap_config config; /* its task offsets */
	struct ntap_layout *layouts;
	bool *handler_is_enabled;
	target_list targets;
	struct probe_target **target_of_site; /* NULL for a site that is not used */
	bool *unit_runs;
	name_list notices;	 /* what is left out, and why */
	name_list missing_hooks; /* optional ones, and what the figures lack without them */
};

/* `follows_family` is whether user probes are confined to a command and its descendants. */
struct plan *plan_make(struct arena *arena, const struct manifest *manifest, bool follows_family,
		       struct error *error);

/* Whether a point is one of those that its list's wildcard matched. */
bool is_match_of(const struct manifest *manifest, const struct manifest_choice *point,
		 const struct manifest_choice *list);
