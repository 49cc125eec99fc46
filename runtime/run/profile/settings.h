#pragma once

#include "runtime/base/clock.h"
#include "runtime/run/load/settings.h"

#define DEFAULT_FLIGHT_TIMEOUT_NS (300 * NS_PER_SECOND)

struct collector_settings {
	const struct load_settings *load; /* those that the object was loaded with */
	int64_t flight_timeout_ns;
	bool is_watched;	 /* by top or Prometheus, while it runs */
	struct inquiry *inquiry; /* may be NULL */
	bool sums_losses;	 /* a period's are those since the start, as a recording has them */
};
