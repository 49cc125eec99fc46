/* Decides, before anything is loaded, which of a bundle's probes this machine can run. */
#pragma once

#include "runtime/run/load/direct_reads.h"
#include "runtime/run/load/running_functions.h"
#include "runtime/run/load/settings.h"
#include "runtime/run/load/targets.h"

/* One that was left out for lack of modules, which may come while the others run. */
struct awaiting_unit {
	const char *name;
	name_list modules;
};

struct plan {
	struct arena *arena;
	struct ntap_config config; /* its task offsets */
	struct ntap_layout *layouts;
	bool *layout_is_known; /* to the VM, which looks up the others itself */
	struct supply *supply; /* of --btf or of the bundle; or NULL */
	struct direct_reads direct_reads;
	bool *handler_is_enabled;
	target_list targets;
	struct mark_finder *marks;
	struct probe_target **target_of_site; /* NULL for a site that is not used */
	bool *site_needs_every_hit;	      /* since more than causes depend on it */
	bool *unit_runs;
	uint32_t presampled_pipelines; /* a bit for each that has only its sample to measure */
	name_list notices;	       /* what is left out, and why */
	name_list missing_hooks;       /* optional ones, and what the figures lack without them */
	LIST(struct awaiting_unit) awaiting_modules;
	declared_file_list declared_files; /* that fit */
	ring_file_list ring_files;	   /* that are read from the start */
	name_list probed_files; /* the routes of those that were found, and have breakpoints */
};

struct plan *plan_make(struct arena *arena, const struct manifest *manifest,
		       const struct load_settings *settings, struct error *error);

/* Whether a point is one of those that its list's wildcard matched. */
bool is_match_of(const struct manifest *manifest, const struct manifest_choice *point,
		 const struct manifest_choice *list);

/* The steps of plan_make(), for a survey of the hooks. */
struct planner *planner_new(struct arena *arena, const struct manifest *manifest,
			    const struct load_settings *settings);
void planner_free(struct planner *planner);
struct running_kernel *planner_kernel(struct planner *planner);

/* Whether the unit can run here, with its helpers. */
bool plan_unit(struct planner *planner, size_t index, struct error *error);

/* Adds the handlers that the choice comes to here, and returns whether there are any. */
bool planner_choose(struct planner *planner, const struct manifest_choice *choice,
		    number_list *chosen, struct error *why);

/* A surveyed target, outside the plan, for the site of a handler that fits. */
struct probe_target *planner_target(struct planner *planner, int64_t handler);
