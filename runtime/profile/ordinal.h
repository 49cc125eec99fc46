#pragma once

#include "runtime/base/text.h"
#include "runtime/report/report.h"

/* Which of its pipeline's profiles the one at `index` is, from 1. They all see the same flights. */
static inline size_t report_ordinal(const struct report *report, size_t index)
{
	size_t ordinal = 0;

	for (size_t i = 0; i <= index; i++)
		ordinal += same(report->profiles.items[i]->pipeline,
				report->profiles.items[index]->pipeline);
	return ordinal;
}
