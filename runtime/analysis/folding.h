/* Undoes extensions, so that a run with a stage of its own can be held against one without. */
#pragma once

#include "runtime/analysis/run.h"

/* Folds the stages that extensions gave the run's pipelines, and that the other's lack. */
void fold_what_it_lacks(struct arena *arena, struct run *run, const struct run *other);

/* The stage that has its time. */
size_t folded_into(const struct end *end, size_t stage);

/* Moves the times of a flight's folded stages there. */
void fold_rows(const struct end *end, uint64_t *rows_ns);
