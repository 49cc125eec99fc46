/* Reads the parts of a block of totals that are not summed, but kept or replaced as a whole. */
#pragma once

#include "runtime/record/bytes.h"
#include "runtime/record/recording.h"

report_field_list take_report_fields(struct cursor *in, struct arena *arena,
				     const struct manifest_pipeline *shape);
struct report_flight *take_slow_flight(struct cursor *in, struct arena *arena,
				       const struct manifest_pipeline *shape);

/* A report with nothing counted, but with the flights in the air and the losses so far. */
struct recorded_totals take_standing(struct cursor *in, struct arena *arena,
				     const struct recording *recording);
