/* Whether types that were supplied are of the build that runs. Another's would give wrong values.
 */
#pragma once

#include <bpf/btf.h>

#include "runtime/system/kernel/supply.h"

enum build_verdict {
	BUILD_DIFFERS, /* and the error says how */
	BUILD_IS_PLAUSIBLE,
	BUILD_IS_SAME, /* by its build-id */
};

enum build_verdict compare_with_running(const struct supplied_types *types, const struct btf *btf,
					struct error *error);

/* Of a module, or of KERNEL_PROPER. Empty if it has none, or hides it. */
const char *running_build_id(struct arena *arena, const char *module);
