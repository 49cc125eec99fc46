/* The block in which a recording describes itself: names with values, all as text. */
#pragma once

#include "runtime/record/packing.h"
#include "runtime/record/recording.h"

void put_description(struct packer *packer, struct text *out, const struct recording *recording);

/* NULL if it makes no sense. */
struct recording *take_description(struct packer *packer, struct cursor *in, struct arena *arena);
