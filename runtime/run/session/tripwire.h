/* Holds a run's flights to the condition of --when: those that end, and those that are stuck. */
#pragma once

#include "runtime/record/recording.h"
#include "runtime/record/sent.h"
#include "runtime/report/episodes.h"

struct tripwire;

/* All that it is given must outlive it. */
struct tripwire *tripwire_new(struct arena *arena, const char *condition,
			      const struct recording *recording, const struct episodes *episodes,
			      struct error *error);

/* False if its times alone show that it cannot trip it, as they do for most. */
bool tripwire_is_near(const struct tripwire *tripwire, const struct sent_flight *sent,
		      uint64_t end_ns);

/* These two return whether it is tripped. Stuck flights trip it only when there are new ones. */
bool tripwire_try_flight(struct tripwire *tripwire, const struct flight *flight, uint64_t end_ns);
bool tripwire_try_stuck(struct tripwire *tripwire, const struct report *report);

/* Whether some that met the condition were stuck at the last report. */
bool tripwire_has_stuck(const struct tripwire *tripwire);

/* Right after it is tripped: the flight that tripped it, in words; and how long that had taken. */
const char *tripwire_culprit(const struct tripwire *tripwire, struct arena *arena,
			     uint64_t *total_ns);
