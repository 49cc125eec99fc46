/* What the two halves of the hand-written peer share. */
#pragma once

#include "runtime/bpf/buckets.h"

enum {
	MARKS = 9, /* and as many histograms a group: the total's, and the stages' */
	GROUPS = 64,
};

struct histogram {
	unsigned long long sum_ns, min_ns, max_ns;
	unsigned int buckets[NTAP_BUCKETS];
};
