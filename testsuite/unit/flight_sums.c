#include "testsuite/unit/flight_sums.h"

#include "runtime/report/figures.h"
#include "testsuite/unit/rig.h"

uint64_t ended(const struct report_counts *counts)
{
	return counts->completed + incomplete_count(counts) + counts->dropped;
}

void check_sums(const struct report_profile *profile)
{
	uint64_t grouped = 0;

	EACH (group, profile->groups) {
		uint64_t sum_ns = 0;

		for (size_t i = 0; i < profile->stages.count; i++) {
			sum_ns += group->stages[i].sum_ns;
			assert_true(group->stages[i].max_ns <= group->total.max_ns);
		}
		assert_int_equal(sum_ns, group->total.sum_ns);
		assert_int_equal(group->slowest.items[0]->total_ns, group->total.max_ns);
		grouped += group->total.count;
	}
	assert_int_equal(grouped + profile->counts.filtered, profile->counts.completed);
}
