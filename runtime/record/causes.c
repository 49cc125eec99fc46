#include "runtime/record/causes.h"

#include "runtime/record/standing.h"
#include "runtime/record/totals.h"
#include "runtime/report/inquest.h"

enum {
	MAX_PIECES = 256 /* of evidence, in one finding */
};

void put_episode(struct text *out, const struct episode *episode)
{
	size_t start = out->length;

	put_text(out, episode->subject);
	put_text(out, episode->evidence);
	put_number(out, episode->from_ns);
	put_number(out, episode->to_ns);
	close_section(out, start);
}

static const char *take_bytes(struct cursor *in, struct arena *arena)
{
	struct cursor text = take_section(in);

	return arena_strndup(arena, (const char *)text.next, bytes_left(&text));
}

void take_episodes(struct cursor *in, struct episodes *episodes)
{
	struct arena *arena = arena_new();

	while (bytes_left(in)) {
		struct cursor own = take_section(in);
		struct episode episode;

		episode.subject = take_bytes(&own, arena);
		episode.evidence = take_bytes(&own, arena);
		episode.from_ns = take_at_most(&own, LAST_EPISODE_NS);
		episode.to_ns = take_at_most(&own, LAST_EPISODE_NS);
		if (expect(in, !own.is_bad))
			episodes_add(episodes, &episode);
	}
	arena_free(arena);
}

static void put_cause(struct text *out, const struct manifest_pipeline *shape, const char *name,
		      const char *words)
{
	size_t line = 0;

	while (!same(shape->causes.items[line]->name, name) ||
	       !same(shape->causes.items[line]->words, words))
		line++;
	put_number(out, line);
}

/* The pipeline has some. */
static const struct manifest_cause *take_cause(struct cursor *in,
					       const struct manifest_pipeline *shape)
{
	return shape->causes.items[take_at_most(in, shape->causes.count - 1)];
}

void put_delays(struct text *out, const struct manifest_pipeline *shape, delay_list delays)
{
	if (has_causes(shape))
		put_number(out, delays.count);
	EACH (delay, delays) {
		put_cause(out, shape, delay->cause, delay->words);
		put_text(out, delay->stage);
		put_text(out, delay->evidence);
		put_number(out, delay->lost_ns);
		put_number(out, delay->first_ns);
		put_number(out, delay->last_ns);
	}
}

delay_list take_delays(struct cursor *in, struct arena *arena,
		       const struct manifest_pipeline *shape)
{
	delay_list delays = { 0 };

	for (size_t left = has_causes(shape) ? take_at_most(in, MAX_DELAYS) : 0; left; left--) {
		const struct manifest_cause *cause = take_cause(in, shape);
		struct report_delay *delay = NEW(arena, struct report_delay, cause->name,
						 cause->words, .advice = cause->advice);

		delay->stage = take_words(in, arena);
		delay->evidence = take_bytes(in, arena);
		delay->lost_ns = take_at_most(in, LAST_EPISODE_NS);
		delay->first_ns = take_at_most(in, LAST_EPISODE_NS);
		delay->last_ns = take_at_most(in, LAST_EPISODE_NS);
		expect(in, delay->first_ns <= delay->last_ns);
		PUSH(arena, delays, delay);
	}
	return delays;
}

static void put_evidence(struct text *out, evidence_list list)
{
	put_number(out, list.count);
	EACH (piece, list) {
		put_text(out, piece->text);
		put_number(out, piece->count);
		put_number(out, piece->lost_ns);
	}
}

static evidence_list take_evidence(struct cursor *in, struct arena *arena,
				   const char *(*take_text)(struct cursor *, struct arena *))
{
	evidence_list list = { 0 };

	for (size_t left = take_at_most(in, MAX_PIECES); left; left--) {
		struct report_evidence *piece =
			NEW(arena, struct report_evidence, .text = take_text(in, arena));

		piece->count = take_number(in);
		piece->lost_ns = take_number(in);
		PUSH(arena, list, piece);
	}
	expect(in, list.count);
	return list;
}

#define FINDING_COUNTS(finding)                                                                    \
	{                                                                                          \
		&(finding)->count,	  &(finding)->lost_ns, &(finding)->worst_ns,               \
		&(finding)->failed,	  &(finding)->waiting, &(finding)->waiting_ns,             \
		&(finding)->more_evidence                                                          \
	}

void put_findings(struct text *out, const struct manifest_pipeline *shape, finding_list findings)
{
	if (has_causes(shape))
		put_number(out, findings.count);
	EACH (finding, findings) {
		const uint64_t *counts[] = FINDING_COUNTS(finding);

		put_cause(out, shape, finding->cause, finding->words);
		for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
			put_number(out, *counts[i]);
		put_report_fields(out, shape, finding->shared);
		put_evidence(out, finding->evidence);
		put_evidence(out, finding->stages);
	}
}

finding_list take_findings(struct cursor *in, struct arena *arena,
			   const struct manifest_pipeline *shape)
{
	finding_list findings = { 0 };

	for (size_t left = has_causes(shape) ? take_at_most(in, shape->causes.count) : 0; left;
	     left--) {
		const struct manifest_cause *cause = take_cause(in, shape);
		struct report_finding *finding =
			NEW(arena, struct report_finding, .cause = cause->name,
			    .words = cause->words, .advice = cause->advice);
		uint64_t *counts[] = FINDING_COUNTS(finding);

		for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
			*counts[i] = take_number(in);
		finding->shared = take_report_fields(in, arena, shape);
		finding->evidence = take_evidence(in, arena, take_bytes);
		finding->stages = take_evidence(in, arena, take_words);
		PUSH(arena, findings, finding);
	}
	return findings;
}
