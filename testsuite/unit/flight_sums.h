/* How a profile's figures add up, whatever the traffic was. */
#pragma once

#include "runtime/report/report.h"

uint64_t ended(const struct report_counts *counts);

/* What holds of every report, even while probes run. */
void check_sums(const struct report_profile *profile);
