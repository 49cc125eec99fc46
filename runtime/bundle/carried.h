/* The types that a bundle carries, for a kernel that has no BTF. */
#pragma once

#include "runtime/bundle/manifest.h"
#include "runtime/system/kernel/types.h"

/* Puts in the manifest as much of the supply as the loader will ask for. */
void carry_types(struct arena *arena, struct manifest *manifest, struct supply *supply);

/* What --btf gave, which may be NULL; or else what is carried, if this kernel has need of it. */
struct supply *choose_supply(struct arena *arena, const struct manifest *manifest,
			     struct supply *given);
