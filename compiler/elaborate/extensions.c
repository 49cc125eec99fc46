/* `extend`: the lines that other files add to a pipeline, put in their places among its own. */
#include "compiler/elaborate/elaborator.h"
#include "runtime/base/names.h"

#define ERROR(span, ...) report_error(elaborator->diagnostics, span, __VA_ARGS__)
#define HELP(...) add_help(elaborator->diagnostics, __VA_ARGS__)

/* The list is copied first, since the syntax tree shares it. */
#define APPEND(list, more)                                                                         \
	do {                                                                                       \
		__typeof__(list) joined = { 0 };                                                   \
		EACH (each, list)                                                                  \
			PUSH(elaborator->arena, joined, each);                                     \
		EACH (each, more)                                                                  \
			PUSH(elaborator->arena, joined, each);                                     \
		(list) = joined;                                                                   \
	} while (0)

static bool ends_row(const struct ast_mark *mark, const struct ast_row *row)
{
	return mark->stage && same(mark->stage->text, row->stage->text) &&
	       (!row->part || (mark->part && same(mark->part->text, row->part->text)));
}

/*
 * Where the row's time begins. Of a row that comes several times, it is the time that every flight
 * spends there. Returns 0 if there is no such row.
 */
static size_t beginning_of(ast_mark_list marks, const struct ast_row *row)
{
	size_t first = 0, run = 0;

	EACH (mark, marks) {
		if (mark->flags & MARK_ASIDE)
			continue;
		run = ends_row(mark, row) ? run ?: mark_index : 0;
		first = first ?: run;
		if (run && !(mark->flags & MARK_OPTIONAL))
			return run;
	}
	return first;
}

static void refuse_row(struct elaborator *elaborator, const struct ast_item *pipeline,
		       const struct ast_row *row)
{
	name_list names = { 0 };

	EACH (mark, pipeline->pipeline.marks) {
		if (!mark->stage)
			continue;
		add_name(elaborator->arena, &names, mark->stage->text);
		add_name(elaborator->arena, &names,
			 dotted_name(elaborator->arena, mark->stage, mark->part));
	}
	report_no_stage(elaborator, pipeline, row, names);
}

/* It is optional, so that a flight which misses it is still counted, as it was without it. */
static void insert_stage(struct elaborator *elaborator, struct ast_item *pipeline,
			 const struct ast_mark *written)
{
	ast_mark_list marks = pipeline->pipeline.marks;
	size_t place = beginning_of(marks, written->before);
	struct ast_mark *mark = arena_copy(elaborator->arena, written, sizeof(*written));

	if (!place) {
		refuse_row(elaborator, pipeline, written->before);
		return;
	}
	mark->flags |= MARK_OPTIONAL;
	if (same(mark->stage->text, written->before->stage->text))
		mark->flags |= marks.items[place]->flags & MARK_REMOTE;
	pipeline->pipeline.marks = (ast_mark_list){ 0 };
	EACH (other, marks) {
		if (other_index == place)
			PUSH(elaborator->arena, pipeline->pipeline.marks, mark);
		PUSH(elaborator->arena, pipeline->pipeline.marks, other);
	}
}

static void add_mark(struct elaborator *elaborator, struct ast_item *pipeline,
		     struct ast_mark *mark)
{
	if (mark->flags & MARK_START) {
		ERROR(mark->span, "pipeline '%s' already has its start", pipeline->name->text);
	} else if (mark->stage && !mark->before) {
		ERROR(mark->span, "say which stage '%s' takes its time from", mark->stage->text);
		HELP("write: before STAGE stage %s until POINT", mark->stage->text);
	} else if (mark->before && !mark->stage) {
		ERROR(mark->span, "only a stage has a place; leave out 'before'");
	} else if (mark->stage) {
		insert_stage(elaborator, pipeline, mark);
	} else {
		APPEND(pipeline->pipeline.marks, ((ast_mark_list){ &mark, 1 }));
	}
}

static void add_extension(struct elaborator *elaborator, struct ast_item *pipeline,
			  const struct ast_item *extension)
{
	PUSH_ONCE(elaborator->arena, elaborator->used_sources, span_home(extension->name->span));
	APPEND(pipeline->pipeline.fields, extension->pipeline.fields);
	APPEND(pipeline->pipeline.derivations, extension->pipeline.derivations);
	APPEND(pipeline->pipeline.namings, extension->pipeline.namings);
	APPEND(pipeline->pipeline.causes, extension->pipeline.causes);
	APPEND(pipeline->pipeline.advice, extension->pipeline.advice);
	EACH (mark, extension->pipeline.marks)
		add_mark(elaborator, pipeline, mark);
}

struct ast_item *with_extensions(struct elaborator *elaborator, const struct ast_item *declared)
{
	struct ast_item *pipeline = arena_copy(elaborator->arena, declared, sizeof(*declared));
	ast_item_list namesakes = items_named(elaborator, declared->name->text);

	/* The script's come last, so that they can split what a tapset has added. */
	for (int of_tapsets = 1; of_tapsets >= 0; of_tapsets--)
		EACH (item, namesakes)
			if (item->kind == ITEM_EXTENSION &&
			    span_home(item->name->span)->is_tapset == of_tapsets &&
			    find_item(elaborator, ITEM_PIPELINE, item->name->text,
				      item->name->span) == declared)
				add_extension(elaborator, pipeline, item);
	return pipeline;
}
