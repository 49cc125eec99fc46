/* Where a group's time went. Every form for people names the same stage and the same part. */
#pragma once

#include "runtime/report/report.h"

struct verdict {
	const struct report_stage *stage; /* the one with the most time; NULL if none took any */
	const struct report_part *part;	  /* the one with over half of that, or NULL */
	size_t row;			  /* the stage's */
	uint64_t stage_ns, part_ns;	  /* summed over the group's flights */
};

struct verdict verdict_of(const struct report_profile *profile, const struct report_group *group);
