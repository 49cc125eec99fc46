/* What the user may choose about a run. */
#pragma once

#include "runtime/run/profile/settings.h"
#include "runtime/run/vm/globals.h"
#include "runtime/views/metrics/address.h"
#include "runtime/views/print/print.h"

/* The flight recorder's. All are 0 unless it runs, and then none is. */
struct watch_settings {
	const char *condition;
	int64_t keep_ns;
	int64_t buffer_bytes, folder_bytes;
};

struct session_settings {
	struct script_inputs inputs;
	struct load_settings load;
	int64_t limit_ns, interval_ns; /* 0 for none */
	int64_t flight_timeout_ns;
	bool ignores_causes;

	const char *output_path;
	enum report_format format;
	bool is_full;	       /* a text report is not kept to one screen */
	bool is_top;	       /* the profiles are shown live */
	struct address listen; /* where they are served to Prometheus; unset if nowhere */

	const char *recording_path; /* a folder, for the flight recorder */
	struct watch_settings watch;
	bool overwrites;
	name_list command_line; /* for the recording to remember */
};

static inline struct session_settings default_session_settings(void)
{
	return (struct session_settings){ .load = default_load_settings(),
					  .flight_timeout_ns = DEFAULT_FLIGHT_TIMEOUT_NS };
}
