/* @episode, by which a probe tells of a time in which something held flights up. */
#include "compiler/elaborate/lower.h"
#include "runtime/base/names.h"

static struct ir_episode *episode_named(struct elaborator *elaborator, const char *name)
{
	EACH (known, elaborator->episodes)
		if (same(known->name, name))
			return known;

	struct ir_episode *added = NEW(elaborator->arena, struct ir_episode, .name = name);

	PUSH(elaborator->arena, elaborator->episodes, added);
	return added;
}

static bool tells_of(const struct ast_node *node, const char *name)
{
	if (!node)
		return false;
	if (node->kind == AST_CALL && node->children.count && same(node->text, "@episode"))
		return PART(0)->kind == AST_STRING && same(PART(0)->text, name);
	EACH (below, node->children)
		if (tells_of(below, name))
			return true;
	return false;
}

static bool file_tells_of(const struct ast_file *file, const char *name)
{
	EACH (item, file->items)
		if ((item->kind == ITEM_PROBE && tells_of(item->probe.body, name)) ||
		    (item->kind == ITEM_FUNCTION && tells_of(item->function.body, name)))
			return true;
	return false;
}

/* A user's copy of a tapset takes the place of the original. */
struct ir_episode *listen_for_episode(struct elaborator *elaborator, const char *name)
{
	name_list titles = { 0 };

	EACH (file, elaborator->input->files) {
		const char *title = source_title(file->source);

		if (!file->source->is_tapset || has_name(titles, title) ||
		    !file_tells_of(file, name))
			continue;
		PUSH(elaborator->arena, titles, title);
		PUSH_ONCE(elaborator->arena, elaborator->used_sources, file->source);
	}
	return episode_named(elaborator, name);
}

/* By any pipeline, whether the script uses it or not. */
static name_list declared_causes(struct elaborator *elaborator)
{
	name_list names = { 0 };

	EACH (file, elaborator->input->files)
		EACH (item, file->items)
			if (item->kind == ITEM_PIPELINE || item->kind == ITEM_EXTENSION)
				EACH (cause, item->pipeline.causes)
					add_name(elaborator->arena, &names,
						 dotted_name(elaborator->arena, cause->name,
							     cause->variant));
	return names;
}

static bool check_declared(struct scope *scope, const char *name, struct span span)
{
	name_list names = declared_causes(scope->elaborator);

	if (has_name(names, name))
		return true;
	ERROR(span, "no pipeline has the cause '%s'", name);
	add_suggestion(scope->elaborator->diagnostics, name, names, "the causes are");
	return false;
}

struct ir_node *lower_episode(struct scope *scope, const struct ast_node *node)
{
	struct elaborator *elaborator = scope->elaborator;
	const char *name = constant_string(elaborator, PART(0));

	if (!name || !check_declared(scope, name, PART(0)->span))
		return NULL;

	struct ir_node *telling =
		print_episode(scope, node->span,
			      with_arguments(scope, node, 1, &(struct ir_node){ 0 })->children);

	telling->episode = episode_named(elaborator, name);
	PUSH(elaborator->arena, elaborator->tellings, telling);
	return telling;
}

static bool keys_fit(struct elaborator *elaborator, const struct ir_node *telling,
		     const struct ir_pipeline *pipeline, const struct ir_cause *cause)
{
	struct diagnostics *diagnostics = elaborator->diagnostics;
	size_t wanted = cause->written->by.count;

	if ((size_t)telling->number != wanted) {
		report_error(
			diagnostics, telling->span,
			"in pipeline '%s', cause '%s' goes by %zu field%s, but this gives %lld",
			pipeline->unit->name, cause->episode->name, wanted, wanted == 1 ? "" : "s",
			(long long)telling->number);
		add_help(diagnostics,
			 "after the evidence, give a value for each field that follows 'by'");
		return false;
	}
	EACH (field, cause->by) {
		const struct ir_node *key = child(telling, EPISODE_FIRST_KEY + field_index);

		if (!key->type.kind || !field->type.kind || key->type.kind == field->type.kind)
			continue;
		report_error(diagnostics, key->span,
			     "this is a %s, so it can never equal field '%s' of pipeline '%s'",
			     is_string(key) ? "string" : "number", field->name,
			     pipeline->unit->name);
		return false;
	}
	return true;
}

static void check_telling(struct elaborator *elaborator, const struct ir_node *telling)
{
	EACH (pipeline, elaborator->program->pipelines)
		EACH (cause, pipeline->causes)
			if (cause->episode == telling->episode &&
			    !keys_fit(elaborator, telling, pipeline, cause))
				return;
}

void check_episodes(struct elaborator *elaborator)
{
	EACH (telling, elaborator->tellings)
		check_telling(elaborator, telling);
}
