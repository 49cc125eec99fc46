/* What a recording holds of causes: episodes, and in its totals findings and the delays of flights.
 */
#pragma once

#include "runtime/record/bytes.h"
#include "runtime/report/episodes.h"
#include "runtime/report/findings.h"

void put_episode(struct text *out, const struct episode *episode);

/* Up to the end of the bytes, or the first that makes no sense. */
void take_episodes(struct cursor *in, struct episodes *episodes);

/* For a pipeline with no causes, these four take no bytes. */
void put_delays(struct text *out, const struct manifest_pipeline *shape, delay_list delays);
delay_list take_delays(struct cursor *in, struct arena *arena,
		       const struct manifest_pipeline *shape);

void put_findings(struct text *out, const struct manifest_pipeline *shape, finding_list findings);
finding_list take_findings(struct cursor *in, struct arena *arena,
			   const struct manifest_pipeline *shape);
