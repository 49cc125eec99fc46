#pragma once

#include <stdint.h>

#include "runtime/base/arena.h"

/* Of the cgroup v2 with that id, below where they are mounted: "/system.slice". NULL if it is gone.
 */
const char *cgroup_path(struct arena *arena, uint64_t id);
