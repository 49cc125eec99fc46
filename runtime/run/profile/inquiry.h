/* Sums up why a run's flights were slow: those that the probes send as suspects, and the stuck. */
#pragma once

#include "runtime/report/findings.h"
#include "runtime/report/span.h"
#include "runtime/run/load/object.h"

struct episode;
struct episodes;
struct inquiry;

/* NULL if no pipeline has a cause. All that follow then do nothing. */
struct inquiry *inquiry_new(const struct manifest *manifest);
void inquiry_free(struct inquiry *inquiry);

void inquiry_hear(struct inquiry *inquiry, const struct episode *episode);

/* Those heard so far; never NULL. */
const struct episodes *inquiry_episodes(const struct inquiry *inquiry);

/* Lets the probes know of episodes that are open, or that they did not tell of themselves. */
void inquiry_alert(const struct inquiry *inquiry, struct ntap_state *state);

/* The list lasts until the next call of any of these. */
delay_list inquiry_delays(struct inquiry *inquiry, const struct manifest_pipeline *shape,
			  const struct flight *flight);

/* A FLIGHT_SUSPECT one. It counts when its bank is drained, as its times do. */
void inquiry_add_suspect(struct inquiry *inquiry, const struct flight *flight);
void inquiry_drain(struct inquiry *inquiry, uint32_t bank);

/* Adds what has been drained in the span to the findings of that profile of the manifest's. */
void inquiry_report(struct inquiry *inquiry, enum time_span span, size_t index, struct arena *arena,
		    struct report_profile *profile);

/* Adds a flight that is stuck, whose last stamp is the present, and returns its delays. */
delay_list inquiry_report_stuck(struct inquiry *inquiry, size_t index, const struct flight *flight,
				struct arena *arena, struct report_profile *profile);
