/* The few of a kernel's types that one script needs, as BTF that stands alone. */
#pragma once

#include "runtime/system/kernel/types.h"

/*
 * Of each supplied module, the types that have been looked up so far. Without a build-id, a sample
 * of the kernel's functions is kept too, by which another build can be told.
 */
supplied_list kernel_types_excerpt(struct arena *arena, struct kernel_types *types);
