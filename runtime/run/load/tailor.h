/*
 * Fits each program to this run, after libbpf has linked it and before the kernel sees it: fills
 * its blanks in, trims it, and aims it at its function.
 */
#pragma once

#include "runtime/run/load/plan.h"

/* Must come before an object is opened, and holds for whatever is loaded until the next call. */
void tailor_to(const struct manifest *manifest, const struct plan *plan);
