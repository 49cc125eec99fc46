/* Findings, and the time that they leave unexplained, in the words that every view uses. */
#pragma once

#include "runtime/report/report.h"

/* The time of all its measured flights, which a finding's share is taken of. */
uint64_t profile_time_ns(const struct report_profile *profile);

/* That, less what its findings account for. It includes the time that healthy flights take. */
uint64_t unexplained_ns(const struct report *report, const struct report_profile *profile);

/* Its position among the report's profiles. */
size_t profile_of_finding(const struct report *report, const struct report_finding *finding);

static inline uint64_t finding_ns(const struct report_finding *finding)
{
	return finding->lost_ns + finding->waiting_ns;
}

/* "41 I/Os (op=read) lost 8.60 s, 72.0% of all time, to TCP retransmissions", and the stuck ones.
 */
const char *finding_headline(struct arena *arena, const struct report_finding *finding);

/* For a line that may be cut: "41 I/Os lost 8.60 s (72.0%) to WORDS: EVIDENCE" */
const char *finding_in_brief(struct arena *arena, const struct report_finding *finding);

/* "They waited in fabric; the worst lost 412 ms." */
const char *finding_place(struct arena *arena, const struct report_finding *finding);

/* The texts of all its pieces of evidence, with "; " between them. */
const char *finding_evidence(struct arena *arena, const struct report_finding *finding);

/* "TEXT (30 I/Os, 6.10 s)" for so many pieces at most, and then "and 3 more" if there are. */
name_list evidence_phrases(struct arena *arena, const struct report_finding *finding, size_t most);

/* What the findings leave over, or that there are none. NULL if there is nothing to say. */
const char *unexplained_sentence(struct arena *arena, const struct report *report);

/* "lost 204 ms in fabric to TCP retransmissions: EVIDENCE" */
const char *delay_clause(struct arena *arena, const struct report_delay *delay);
