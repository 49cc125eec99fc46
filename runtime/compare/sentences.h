/* What a comparison says in words. Every format takes them from here, so all tell the same. */
#pragma once

#include "runtime/compare/comparison.h"

/* Its group_label(), or "nvme_tcp_host as a whole". */
const char *change_label(struct arena *arena, const struct group_change *group);

const char *contrast_verdict(struct arena *arena, const struct contrast *contrast);

/* "New:", "Gone:" and so on, and the sentence that follows it. */
const char *cause_opening(const struct cause_change *change);
const char *cause_sentence(struct arena *arena, const struct cause_change *change);

/* Of a contrast that has a breach. It has no full stop. */
const char *contrast_failure(struct arena *arena, const struct contrast *contrast,
			     double fail_above);

/* A line under a group's times: "The slowest 1%: 61.3 ms or more, against 2.16 ms (28.4x)". */
struct fact {
	const char *words;
	enum change_kind kind;
};

typedef LIST(struct fact *) fact_list;

/* Its tail, and its failures if either run has any. */
fact_list facts_of_group(struct arena *arena, const struct group_change *group);

/* Its hangs if either run has any, and its failures if no table of times will show them. */
fact_list facts_of_profile(struct arena *arena, const struct profile_change *profile);
