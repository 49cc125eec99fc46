#include "runtime/report/verdict.h"

struct verdict verdict_of(const struct report_profile *profile, const struct report_group *group)
{
	struct verdict verdict = { 0 };

	EACH (stage, profile->stages) {
		if (group->stages[stage_index].sum_ns > verdict.stage_ns) {
			verdict.stage = stage;
			verdict.row = stage_index;
			verdict.stage_ns = group->stages[stage_index].sum_ns;
		}
	}
	EACH (part, profile->parts) {
		uint64_t part_ns = group->stages[profile->stages.count + part_index].sum_ns;

		if (profile->stages.items[part->stage] == verdict.stage &&
		    part_ns > verdict.stage_ns / 2) {
			verdict.part = part;
			verdict.part_ns = part_ns;
		}
	}
	return verdict;
}
