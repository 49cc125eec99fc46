/* Probe points that were given on the command line. */
#include "compiler/guide/survey.h"

bool probe_each(struct build *build, name_list points, struct error *error)
{
	struct text script = { 0 };

	EACH (point, points)
		text_printf(&script, "probe %s {}\n", point);
	build->script = source_from_bytes(build->arena, "<input>", text_string(&script),
					  script.length, error);
	text_free(&script);
	return build->script != NULL;
}

const ast_point_list *written_points(struct elaborator *elaborator, size_t probe, size_t probes)
{
	const struct ast_file *script = elaborator->input->files.items[0];
	const struct ast_item *item =
		script->items.count == probes ? script->items.items[probe] : NULL;

	if (item && item->kind == ITEM_PROBE)
		return &item->probe.points;
	report_error(elaborator->diagnostics,
		     item ? item->name->span : (struct span){ .source = script->source },
		     "only a probe point is wanted here");
	add_help(elaborator->diagnostics, "write, for example, 'kernel.function(\"vfs_*\")'");
	return NULL;
}

static void gather(struct arena *arena, const struct ir_choice *choice, handler_list *handlers)
{
	if (choice->handler)
		PUSH(arena, *handlers, choice->handler);
	EACH (point, choice->points)
		gather(arena, point, handlers);
}

/* An alias may stand for `never` only so that scripts from other machines still compile. */
static handler_list those_that_fire(struct arena *arena, handler_list handlers)
{
	handler_list firing = { 0 };

	EACH (handler, handlers)
		if (handler->kind != HANDLER_NEVER)
			PUSH(arena, firing, handler);
	return firing.count ? firing : handlers;
}

/* All of an alias's alternatives are kept, since a variable is of use only if each has it. */
handler_list resolve_points(struct elaborator *elaborator, ast_point_list points)
{
	const struct ir_choice *root = expand_points(elaborator, points, &(struct probe_text){ 0 });
	handler_list handlers = { 0 };

	if (elaborator->diagnostics->errors)
		return handlers;
	EACH (point, root->points) {
		size_t before = handlers.count;

		gather(elaborator->arena, point, &handlers);
		if (point->is_sufficient && handlers.count > before)
			break;
	}
	if (!handlers.count)
		report_error(elaborator->diagnostics, root->span, "no probe point matches this");
	return those_that_fire(elaborator->arena, handlers);
}
