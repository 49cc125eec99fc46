/*
 * Chooses how each program that ntap has found is traced, so that none is seen twice. Its own marks
 * come first, since they sample. Then come its rings, which cost it no breakpoint, and last its
 * functions. A breakpoint is in a file, so it is spared only if all its processes have rings.
 */
#pragma once

#include "runtime/run/load/plan.h"

struct ways *ways_new(struct arena *arena, const struct manifest *manifest,
		      const struct load_settings *settings, struct mark_finder *marks);

/* These three say why not. The first is for a running mark, or a running function. */
place_list ways_places(struct ways *ways, const struct manifest_site *site, struct error *error);
bool ways_allow_function(struct ways *ways, const struct manifest_site *site, struct error *error);
bool ways_have_record(struct ways *ways, const struct manifest_site *site, struct error *error);

bool ways_read_rings(struct ways *ways);

/* Once the plan has its targets: tells it what is read, what is probed and what is refused. */
void ways_finish(struct ways *ways, struct plan *plan);

/* If there can be no plan: adds to the way out what the programs' rings would need. */
void ways_advise(struct ways *ways, struct error *error);

/* Whether no breakpoint of the plan sees the file's process, which may have come after it. */
bool ways_may_read(const struct plan *plan, const struct ring_file *file);

/* Whether some probe or pipeline has all that it needs in them. */
bool rings_serve_script(const struct manifest *manifest, const struct ring_file *rings);
