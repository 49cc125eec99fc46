/* Pipelines as they are written. Nothing is resolved, so those of other machines show too. */
#include <fnmatch.h>
#include <stdlib.h>

#include "compiler/guide/survey.h"
#include "runtime/base/names.h"

static struct stage_outline *stage_named(struct arena *arena, stage_outline_list *stages,
					 const char *name)
{
	for (size_t i = 0; i < stages->count; i++)
		if (same(stages->items[i].name, name))
			return &stages->items[i];
	PUSH(arena, *stages, ((struct stage_outline){ name, "", .is_optional = true }));
	return &stages->items[stages->count - 1];
}

stage_outline_list outline_stages(struct arena *arena, const struct ast_item *pipeline)
{
	stage_outline_list stages = { 0 };

	EACH (mark, pipeline->pipeline.marks) {
		if (!mark->stage)
			continue;

		struct stage_outline *stage = stage_named(arena, &stages, mark->stage->text);

		stage->is_optional &= (mark->flags & (MARK_OPTIONAL | MARK_AGAIN)) != 0;
		stage->is_remote = mark->flags & MARK_REMOTE;
		if (!stage->comment[0])
			stage->comment = mark_meaning(arena, mark, false);
		if (!mark->part)
			continue;

		struct stage_outline *part = stage_named(
			arena, &stages,
			arena_printf(arena, "%s.%s", mark->stage->text, mark->part->text));

		part->is_optional &= (mark->flags & (MARK_OPTIONAL | MARK_AGAIN)) != 0;
		if (!part->comment[0])
			part->comment = mark_meaning(arena, mark, true);
	}
	return stages;
}

const char *declared_names_text(struct arena *arena, ast_name_list names)
{
	struct text text = { 0 };

	EACH (name, names)
		text_printf(&text, "%s%s%s%s", name_index ? ", " : "", name->text,
			    name->annotation ? ":" : "",
			    name->annotation ? name->annotation->text : "");
	return text_finish(&text, arena);
}

static void add_details(struct arena *arena, const struct ast_item *pipeline, struct text *out)
{
	stage_outline_list stages = outline_stages(arena, pipeline);
	const char *comment = comment_above(arena, pipeline->name->span);

	if (comment[0])
		text_printf(out, "  # %s\n", comment);
	text_printf(out, "  key %s\n", declared_names_text(arena, pipeline->pipeline.keys));
	if (pipeline->pipeline.fields.count)
		text_printf(out, "  field %s\n",
			    declared_names_text(arena, pipeline->pipeline.fields));
	EACH (derived, pipeline->pipeline.derivations)
		text_printf(out, "  field %s  # from %s\n", derived->name->text,
			    derived->source->text);
	EACH (stage, stages)
		text_printf(out, "  %s%sstage %s%s%s\n", stage.is_optional ? "optional " : "",
			    stage.is_remote ? "remote " : "", stage.name,
			    stage.comment[0] ? "  # " : "", stage.comment);
	EACH (cause, pipeline->pipeline.causes)
		if (cause->words)
			text_printf(out, "  cause %s  # %s\n",
				    dotted_name(arena, cause->name, cause->variant), cause->words);
}

bool names_pipelines(const struct ast_point *point)
{
	return same(point->components.items[0]->name, "pipeline") && point_parameter(point, 0) &&
	       point->components.count == (point_ends_with(point, "done") ? 2 : 1);
}

bool list_pipelines(struct elaborator *elaborator, const struct ast_point *point, bool has_details,
		    struct text *out)
{
	const struct ast_node *written = point_parameter(point, 0);
	const char *pattern = constant_string(elaborator, written), *last = NULL;
	name_list names = visible_names(elaborator, ITEM_PIPELINE, point->span);

	if (!pattern)
		return false;
	SORT(names, compare_name_items);
	EACH (name, names) {
		if (fnmatch(pattern, name, 0) != 0 || (last && same(name, last)))
			continue;
		last = name;
		text_printf(out, "pipeline(\"%s\").done\n", name);
		if (has_details)
			add_details(elaborator->arena,
				    with_extensions(elaborator, find_item(elaborator, ITEM_PIPELINE,
									  name, point->span)),
				    out);
	}
	if (last)
		return true;
	report_error(elaborator->diagnostics, written->span, "no pipeline matches '%s'", pattern);
	add_suggestion(elaborator->diagnostics, pattern, names, "the pipelines are");
	return false;
}
