/* Which causes are new in a run, and which of the base's are gone. */
#include "runtime/base/names.h"
#include "runtime/compare/comparison.h"
#include "runtime/report/explanation.h"

/* A cause's variants have a finding each, so the one with the same words is preferred. */
static const struct report_finding *like_finding(const struct report *report,
						 const struct report_profile *profile,
						 const struct report_finding *wanted)
{
	const struct report_finding *like = NULL;

	EACH (finding, report->findings)
		if (finding->profile == profile && same(finding->cause, wanted->cause) &&
		    (!like || same(finding->words, wanted->words)))
			like = finding;
	return like;
}

static bool has_looked_for(const struct report_profile *profile, const char *cause)
{
	return profile && has_name(profile->causes, cause);
}

static int compare_changes(const void *first, const void *second)
{
	const struct cause_change *a = *(struct cause_change *const *)first;
	const struct cause_change *b = *(struct cause_change *const *)second;

	return ORDER(a->fate, b->fate)
		       ?: ORDER(finding_ns(b->load ?: b->base), finding_ns(a->load ?: a->base));
}

void contrast_causes(struct arena *arena, const struct report *base, const struct report *load,
		     struct contrast *contrast)
{
	EACH (finding, load->findings) {
		const struct report_profile *other = counterpart(load, finding->profile, base);
		const struct report_finding *earlier = like_finding(base, other, finding);
		enum cause_fate fate = earlier				       ? CAUSE_IN_BOTH
				       : has_looked_for(other, finding->cause) ? CAUSE_NEW
									       : CAUSE_UNSOUGHT;

		PUSH(arena, contrast->causes,
		     NEW(arena, struct cause_change, fate, earlier, finding));
	}
	EACH (finding, base->findings) {
		const struct report_profile *other = counterpart(base, finding->profile, load);
		enum cause_fate fate =
			has_looked_for(other, finding->cause) ? CAUSE_GONE : CAUSE_UNSOUGHT;

		if (!like_finding(load, other, finding))
			PUSH(arena, contrast->causes,
			     NEW(arena, struct cause_change, fate, finding, NULL));
	}
	SORT(contrast->causes, compare_changes);
}
