/* Watches for what a plan lacks: modules that come late or come back, and programs with marks. */
#pragma once

#include "runtime/run/load/plan.h"
#include "runtime/run/load/probes.h"

#define LOOKOUT_PERIOD_NS 2000000000LL

struct lookout;

/* Make it before the plan, so that nothing can come unseen between the two. */
struct lookout *lookout_new(const struct manifest *manifest, const struct load_settings *settings);
void lookout_free(struct lookout *lookout);

/* After a plan has failed: whether modules or programs that come later could mend that. */
bool lookout_has_hope(const struct lookout *lookout);

/* What runs from now on. Until then, anything that lets a plan succeed is news. */
void lookout_follow(struct lookout *lookout, const struct plan *plan, const struct probes *probes);

/* Call it once a period. If a new plan would see more, it returns what has come, in words. */
const char *lookout_look(struct lookout *lookout, struct arena *arena);
