/* What a pipeline says of why its flights are slow: its causes, and its advice on each stage. */
#include "compiler/elaborate/elaborator.h"

#define ERROR(span, ...) report_error(elaborator->diagnostics, span, __VA_ARGS__)
#define HELP(...) add_help(elaborator->diagnostics, __VA_ARGS__)

/* A stage or a part. */
struct row {
	int64_t marks; /* a bit for each that ends a span of it */
	const char **advice;
};

void report_no_stage(struct elaborator *elaborator, const struct ast_item *pipeline,
		     const struct ast_row *row, name_list names)
{
	const char *sought = dotted_name(elaborator->arena, row->stage, row->part);

	ERROR(span_join(row->stage->span, (row->part ?: row->stage)->span),
	      "pipeline '%s' has no stage '%s'", pipeline->name->text, sought);
	add_suggestion(elaborator->diagnostics, sought, names, "it has");
}

/* After a mistake it has no marks. */
static struct row find_row(struct elaborator *elaborator, const struct ir_pipeline *pipeline,
			   const struct ast_row *written)
{
	struct arena *arena = elaborator->arena;
	const char *sought = dotted_name(arena, written->stage, written->part);
	name_list names = { 0 };

	EACH (stage, pipeline->stages) {
		if (same(stage->name, sought))
			return (struct row){ marks_of_stage(pipeline, stage_index),
					     &stage->advice };
		PUSH(arena, names, stage->name);
	}
	EACH (part, pipeline->parts) {
		const char *name = arena_printf(
			arena, "%s.%s", pipeline->stages.items[part->stage]->name, part->name);

		if (same(name, sought))
			return (struct row){ part->marks, &part->advice };
		PUSH(arena, names, name);
	}
	report_no_stage(elaborator, pipeline->item, written, names);
	return (struct row){ 0 };
}

int64_t marks_of_rows(struct elaborator *elaborator, const struct ir_pipeline *pipeline,
		      ast_row_list rows)
{
	int64_t marks = 0;

	EACH (row, rows)
		marks |= find_row(elaborator, pipeline, row).marks;
	return marks;
}

void add_advice(struct elaborator *elaborator, const struct ir_pipeline *pipeline)
{
	EACH (line, pipeline->item->pipeline.advice) {
		const char **advice = find_row(elaborator, pipeline, line->row).advice;

		if (advice)
			*advice = *advice ? arena_printf(elaborator->arena, "%s %s", *advice,
							 line->text)
					  : line->text;
	}
}

/* The first line of a cause speaks for all. */
static void take_words(struct elaborator *elaborator, const struct ir_pipeline *pipeline,
		       const struct ir_cause *cause)
{
	const struct ast_cause *written = cause->written;
	struct manifest_cause *described = cause->described;

	EACH (earlier, pipeline->causes) {
		if (earlier->episode != cause->episode)
			continue;
		described->words = earlier->described->words;
		described->advice = earlier->described->advice;
		if (written->words && !same(written->words, described->words)) {
			ERROR(written->name->span, "cause '%s' already has other words",
			      described->episode);
			HELP("leave them out here, or name a variant, as in: cause %s.other",
			     described->name);
		}
		return;
	}
	described->words = written->words ?: "";
	described->advice = span_comment(elaborator->arena, written->span);
	if (described->words[0])
		return;
	ERROR(written->name->span, "cause '%s' needs words for the report", described->episode);
	HELP("they follow \"lost 2 s to\", as in: cause %s \"pauses of the collector\"",
	     described->episode);
}

int64_t with_inserted(const struct ir_pipeline *pipeline, int64_t marks)
{
	for (size_t mark = NTAP_MAX_MARKS - 1; mark > 0; mark--)
		if (marks >> mark & 1 && pipeline->marks.items[mark - 1]->is_inserted)
			marks |= 1LL << (mark - 1);
	return marks;
}

static struct ir_cause *lower_cause(struct elaborator *elaborator,
				    const struct ir_pipeline *pipeline, struct ast_cause *written)
{
	struct arena *arena = elaborator->arena;
	const char *name = dotted_name(arena, written->name, written->variant);
	struct ir_cause *cause = NEW(
		arena, struct ir_cause, written, listen_for_episode(elaborator, name),
		.described = NEW(arena, struct manifest_cause, name, .name = written->name->text));

	take_words(elaborator, pipeline, cause);
	cause->described->marks = written->rows.count
					  ? marks_of_rows(elaborator, pipeline, written->rows)
					  : (1LL << pipeline->marks.count) - 2;
	if (HAS(pipeline->declared->pipeline.causes, written))
		cause->described->marks = with_inserted(pipeline, cause->described->marks);
	if (written->by.count > MAX_EPISODE_KEYS)
		ERROR(written->name->span, "a cause may go by at most %d fields", MAX_EPISODE_KEYS);
	EACH (key, written->by) {
		struct ir_variable *field = use_field(elaborator, pipeline, key);

		if (field)
			PUSH(arena, cause->by, field);
	}
	return cause;
}

void add_causes(struct elaborator *elaborator, struct ir_pipeline *pipeline)
{
	EACH (written, pipeline->item->pipeline.causes) {
		if (written_index == MAX_CAUSES) {
			ERROR(written->span, "a pipeline may have at most %d cause lines",
			      MAX_CAUSES);
			return;
		}
		PUSH(elaborator->arena, pipeline->causes,
		     lower_cause(elaborator, pipeline, written));
	}
}
