/* Answers a bundle's questions about struct members, sizes, enumerators, parameters and symbols. */
#pragma once

#include "runtime/bpf/abi.h"
#include "runtime/bundle/manifest.h"
#include "runtime/system/kernel/running.h"

enum {
	MAX_LISTED_ARGUMENTS = 12, /* of a tracepoint, or for fentry */
};

/* Fails if the kernel lacks the thing, or has it with another type than the script expects. */
bool layout_resolve(struct running_kernel *kernel, const struct manifest *manifest,
		    const struct manifest_layout *question, struct ntap_layout *answer,
		    struct error *error);
