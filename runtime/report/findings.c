#include "runtime/report/findings.h"

#include "runtime/report/group.h"
#include "runtime/report/inquest.h"

enum {
	EVIDENCE_ROOM = 64, /* while it is summed; past that, the least gives way */

	/* What makes a finding matter: a share of its profile's time, of its groups', or a stall.
	 */
	PERCENT_OF_ALL = 5,
	PERCENT_OF_OWN = 20,
	MANY_FLIGHTS = 10,
	STALL_NS = 100000000,
};

void blamed_flight_add_field(struct blamed_flight *flight, const struct manifest_field *field,
			     union flight_value value)
{
	if (flight->fields < ARRAY_SIZE(flight->by))
		flight->by[flight->fields++] = flight_field(field, value);
}

static bool is_same_value(const struct report_field *a, const struct report_field *b)
{
	return same(a->name, b->name) && a->number == b->number &&
	       same(a->text ?: "", b->text ?: "");
}

static void keep_shared(report_field_list *shared, report_field_list others)
{
	size_t kept = 0;

	EACH (field, *shared)
		EACH (other, others)
			if (is_same_value(field, other) && kept <= field_index)
				shared->items[kept++] = field;
	shared->count = kept;
}

/* Returns whether some piece, this one or another, found no room. */
static bool add_evidence(struct arena *arena, evidence_list *list,
			 const struct report_evidence *more)
{
	struct report_evidence *least = NULL;

	EACH (piece, *list) {
		if (same(piece->text, more->text)) {
			piece->count += more->count;
			piece->lost_ns += more->lost_ns;
			return false;
		}
		least = least && least->lost_ns <= piece->lost_ns ? least : piece;
	}

	bool is_full = least && list->count == EVIDENCE_ROOM;

	/* It must be far larger, so that a long run replaces few and its memory stays flat. */
	if (is_full && more->lost_ns / 2 <= least->lost_ns)
		return true;

	struct report_evidence copy = { arena_strdup(arena, more->text), more->count,
					more->lost_ns };

	if (is_full)
		*least = copy;
	else
		PUSH(arena, *list, arena_copy(arena, &copy, sizeof(copy)));
	return is_full;
}

static struct report_finding *finding_like(struct arena *arena, finding_list *findings,
					   const struct report_finding *like)
{
	EACH (finding, *findings)
		if (same(finding->cause, like->cause) && same(finding->words, like->words))
			return finding;

	struct report_finding *added =
		NEW(arena, struct report_finding, .cause = like->cause, .words = like->words,
		    .advice = like->advice, .shared = fields_copy(arena, like->shared));

	PUSH(arena, *findings, added);
	return added;
}

static void add_finding(struct arena *arena, finding_list *findings,
			const struct report_finding *more)
{
	struct report_finding *sum = finding_like(arena, findings, more);

	sum->count += more->count;
	sum->lost_ns += more->lost_ns;
	sum->failed += more->failed;
	sum->waiting += more->waiting;
	sum->waiting_ns += more->waiting_ns;
	if (more->worst_ns > sum->worst_ns)
		sum->worst_ns = more->worst_ns;
	keep_shared(&sum->shared, more->shared);
	sum->more_evidence |= more->more_evidence; /* those without room cannot be told apart */
	EACH (piece, more->evidence)
		sum->more_evidence |= add_evidence(arena, &sum->evidence, piece);
	EACH (stage, more->stages)
		add_evidence(arena, &sum->stages, stage);
}

void findings_add_all(struct arena *arena, finding_list *findings, finding_list more)
{
	EACH (finding, more)
		add_finding(arena, findings, finding);
}

void findings_add_flight(struct arena *arena, finding_list *findings, struct blamed_flight *flight)
{
	struct report_field *by[NTAP_MAX_FIELDS];

	for (size_t i = 0; i < flight->fields; i++)
		by[i] = &flight->by[i];
	EACH (delay, flight->delays) {
		struct report_evidence *seen =
			&(struct report_evidence){ delay->evidence, 1, delay->lost_ns };
		struct report_evidence *stage =
			&(struct report_evidence){ delay->stage, 1, delay->lost_ns };
		struct report_finding own = {
			.cause = delay->cause,
			.words = delay->words,
			.advice = delay->advice,
			.worst_ns = delay->lost_ns,
			.failed = flight->is_failed && is_fatal(delay, flight->total_ns),
			.shared = { by, flight->fields },
			.evidence = { &seen, 1 },
			.stages = { &stage, 1 },
		};

		*(flight->is_waiting ? &own.waiting : &own.count) = 1;
		*(flight->is_waiting ? &own.waiting_ns : &own.lost_ns) = delay->lost_ns;
		add_finding(arena, findings, &own);
	}
}

static int compare_evidence(const void *first, const void *second)
{
	const struct report_evidence *a = *(struct report_evidence *const *)first;
	const struct report_evidence *b = *(struct report_evidence *const *)second;

	return ORDER(b->lost_ns, a->lost_ns) ?: strcmp(a->text, b->text);
}

static int compare_findings(const void *first, const void *second)
{
	const struct report_finding *a = *(struct report_finding *const *)first;
	const struct report_finding *b = *(struct report_finding *const *)second;

	return ORDER(b->lost_ns + b->waiting_ns, a->lost_ns + a->waiting_ns)
		       ?: strcmp(a->profile->pipeline, b->profile->pipeline)
			       ?: strcmp(a->words, b->words);
}

static bool has_values(const struct report_group *group, report_field_list values)
{
	size_t found = 0;

	EACH (value, values)
		EACH (field, group->by)
			found += is_same_value(field, value);
	return found == values.count || group->is_other;
}

static uint64_t time_of_groups_with(const struct report_profile *profile, report_field_list values)
{
	uint64_t sum_ns = 0;

	EACH (group, profile->groups)
		sum_ns += has_values(group, values) ? group->total.sum_ns : 0;
	return sum_ns;
}

static bool matters(const struct report_finding *finding)
{
	uint64_t all_ns = time_of_groups_with(finding->profile, (report_field_list){ 0 });
	uint64_t own_ns = time_of_groups_with(finding->profile, finding->shared);

	return finding->failed || finding->worst_ns >= STALL_NS ||
	       (finding->count && finding->lost_ns >= all_ns / 100 * PERCENT_OF_ALL) ||
	       (finding->count >= MANY_FLIGHTS &&
		finding->lost_ns >= own_ns / 100 * PERCENT_OF_OWN);
}

static void finish(struct report_finding *finding, const struct report_profile *profile)
{
	SORT(finding->evidence, compare_evidence);
	SORT(finding->stages, compare_evidence);
	finding->profile = profile;
	finding->stage = finding->stages.items[0]->text;
	if (finding->evidence.count > REPORT_MAX_EVIDENCE) {
		finding->more_evidence += finding->evidence.count - REPORT_MAX_EVIDENCE;
		finding->evidence.count = REPORT_MAX_EVIDENCE;
	}
}

void findings_choose(struct arena *arena, struct report *report)
{
	report->findings = (finding_list){ 0 };
	EACH (profile, report->profiles) {
		finding_list all = { 0 };

		findings_add_all(arena, &all, profile->findings);
		findings_add_all(arena, &all, profile->waits);
		EACH (finding, all) {
			finish(finding, profile);
			if (matters(finding))
				PUSH(arena, report->findings, finding);
		}
	}
	SORT(report->findings, compare_findings);
}
