/*
 * The flights that a pipeline's survey finds, and that no mark has started: those that were under
 * way before the run, and those that are held before their start. Only stuck ones count, so an
 * ordinary flight that a survey happens to meet is in no figure.
 */
#pragma once

#include "runtime/run/load/plan.h"
#include "runtime/run/profile/waiting.h"
#include "runtime/run/vm/vm.h"

struct survey;

/* NULL for a pipeline that has none, which the others take too. */
struct survey *survey_new(struct flight_table *table, const struct plan *plan,
			  const struct workload *workload);
void survey_free(struct survey *survey);

/* Replaces what the last one found. Returns how many flights it has ended, as they are gone. */
uint64_t survey_take(struct survey *survey, struct vm *vm);

/* Returns how many it added. */
uint64_t survey_report(const struct survey *survey, struct waiting_room *room);

/* Tells of the flights from before the run, and of a survey that failed; or only of what is new. */
void survey_report_losses(struct survey *survey, bool only_news, struct arena *arena,
			  struct report *report);

/* A holdup_finder, whose context is a survey or NULL. */
const struct holdup *survey_holdup(const void *context, const u64 *slot);
