/* Finds variables that are used but never set, which is how a misspelt name shows. */
#include "compiler/elaborate/elaborator.h"

static name_list names_in_reach(struct elaborator *elaborator, const struct ir_body *body,
				const struct ir_pipeline *pipeline, struct span span)
{
	name_list names = visible_names(elaborator, ITEM_GLOBAL, span);

	EACH (variable, body->variables)
		if (variable->is_assigned)
			PUSH(elaborator->arena, names, variable->name);
	for (size_t i = 0; pipeline && i < pipeline->variables.count; i++)
		PUSH(elaborator->arena, names, pipeline->variables.items[i]->name);
	return names;
}

static void check_local(struct elaborator *elaborator, const struct ir_variable *local,
			const struct ir_body *body, const struct ir_handler *handler)
{
	struct diagnostics *diagnostics = elaborator->diagnostics;
	const struct ir_pipeline *pipeline = handler ? handler->pipeline : NULL;
	bool is_mark =
		pipeline && (handler->kind == HANDLER_MARK || handler->kind == HANDLER_SURVEY);

	/* An alias offers its variables; a mark that sets one for nothing most likely meant a
	 * field. */
	bool is_wasted = is_mark && !local->is_read && !span_home(local->span)->is_tapset;

	if (local->is_assigned ? !is_wasted : !local->is_read)
		return;

	name_list names = names_in_reach(elaborator, body, pipeline, local->span);

	if (local->is_assigned && !nearest_name(local->name, names))
		return;
	if (local->is_assigned)
		report_warning(diagnostics, local->span,
			       "'%s' is not a key or a field, and is never read", local->name);
	else if (pipeline && !is_mark)
		report_error(diagnostics, local->span, "pipeline '%s' has no stage or field '%s'",
			     pipeline->unit->name, local->name);
	else if (pipeline)
		report_error(diagnostics, local->span, "'%s' is never set", local->name);
	else
		report_warning(diagnostics, local->span, "'%s' is never set, so it is 0 or empty",
			       local->name);
	add_suggestion(diagnostics, local->name, names, NULL);
}

static void check_locals(struct elaborator *elaborator, const struct ir_body *body,
			 const struct ir_handler *handler)
{
	EACH (variable, body->variables)
		if (variable->kind == VARIABLE_LOCAL)
			check_local(elaborator, variable, body, handler);
}

/* A start may have a point for flights that have only part of an identity. */
static bool some_start_sets(const struct ir_pipeline *pipeline, const struct ir_variable *field)
{
	EACH (handler, pipeline->unit->handlers)
		if (handler->mark && handler->mark->flags & MARK_START &&
		    ir_mentions(handler->body.code, field, ir_writes))
			return true;
	return false;
}

static void check_mark(struct elaborator *elaborator, const struct ir_handler *mark)
{
	if (mark->site.place->is_sampled && !mark->pipeline->item->pipeline.identity.count) {
		report_error(elaborator->diagnostics, mark->span,
			     "this mark samples by identity, and pipeline '%s' has none",
			     mark->pipeline->unit->name);
		add_help(elaborator->diagnostics, "add the line: identity FIELD, ...");
	}
	EACH (variable, mark->pipeline->variables) {
		bool is_key = variable->kind == VARIABLE_KEY;

		if (is_key ? ir_mentions(mark->body.code, variable, ir_writes)
			   : !variable->is_identity || !(mark->mark->flags & MARK_START) ||
				     mark->pipeline->inherits_identity ||
				     some_start_sets(mark->pipeline, variable))
			continue;
		report_error(elaborator->diagnostics, mark->span, "this mark does not set '%s', %s",
			     variable->name,
			     is_key ? "the pipeline's key" : "which is part of the identity");
		add_help(elaborator->diagnostics, "set it in the mark's handler: { %s = ... }",
			 variable->name);
	}
}

void check_variables(struct elaborator *elaborator)
{
	EACH (handler, elaborator->handlers) {
		if (handler->kind == HANDLER_NEVER)
			continue;
		check_locals(elaborator, &handler->body, handler);
		if (handler->kind == HANDLER_MARK)
			check_mark(elaborator, handler);
	}
	EACH (function, elaborator->program->functions)
		check_locals(elaborator, &function->body, NULL);
	EACH (pipeline, elaborator->program->pipelines)
		EACH (field, pipeline->variables)
			if (field->kind == VARIABLE_FIELD && field->is_read && !field->is_assigned)
				report_error(elaborator->diagnostics, field->span,
					     "field '%s' is used, but no mark sets it",
					     field->name);
	EACH (global, elaborator->program->globals)
		if (global->item && (global->item->global.size || global->item->global.wraps) &&
		    global->has_shape && !global->keys.count)
			report_error(elaborator->diagnostics, global->span,
				     "'%s' is declared as an array, but is used without keys",
				     global->name);
}
