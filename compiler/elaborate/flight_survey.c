/* A pipeline's survey: code that looks for flights which no mark has started. */
#include "compiler/elaborate/lower.h"

void enlist_survey(struct elaborator *elaborator, struct ir_pipeline *pipeline,
		   struct ir_handler *handler)
{
	const struct manifest_site *place = handler->site.place;

	if (pipeline->item->pipeline.surveyed.count &&
	    (!place || !is_breakpoint(place) || place->is_return || place->is_sampled)) {
		report_error(
			elaborator->diagnostics, handler->span,
			"a survey is in a function of a program, whose types and globals it uses");
		add_help(elaborator->diagnostics, "for the kernel, write: survey { ... }");
	}
	handler->kind = HANDLER_SURVEY;
	handler->site.is_surveyed = true;
	handler->pipeline = pipeline;
	PUSH(elaborator->arena, pipeline->unit->handlers, handler);
}

static void add_kernel_survey(struct elaborator *elaborator, struct ir_pipeline *pipeline,
			      const struct ast_node *body)
{
	struct ir_handler *survey = new_handler(elaborator, HANDLER_SURVEY, body->span);
	struct scope scope = { elaborator, &survey->body, survey, .owner = survey,
			       .site = &survey->site };

	survey->point = survey->name = pipeline->unit->name;
	enlist_survey(elaborator, pipeline, survey);
	lower_into(&scope, survey->body.code, body, NULL);
}

static bool has_mark_in(const struct ir_unit *unit, const char *path)
{
	EACH (handler, unit->handlers)
		if (handler->mark && handler->site.user &&
		    same(handler->site.user->file->path, path))
			return true;
	return false;
}

/* A program that was merely found, and that only the survey does not fit, is still profiled. */
static void add_program_surveys(struct elaborator *elaborator, struct ir_pipeline *pipeline,
				const struct ast_node *body)
{
	expand_points(elaborator, pipeline->item->pipeline.surveyed,
		      &(struct probe_text){ pipeline->unit, body, .pipeline = pipeline });
	EACH (misfit, elaborator->found.misfits)
		if (has_mark_in(pipeline->unit, misfit->path))
			report_warning(elaborator->diagnostics, pipeline->item->name->span,
				       "flights from before the run will be unseen: %s",
				       misfit->why.cause);
	elaborator->found.misfits.count = 0;
}

void add_survey(struct elaborator *elaborator, struct ir_pipeline *pipeline)
{
	const struct ast_node *body = pipeline->item->pipeline.survey;

	if (pipeline->item->pipeline.surveyed.count)
		add_program_surveys(elaborator, pipeline, body);
	else if (body)
		add_kernel_survey(elaborator, pipeline, body);
}

static bool find_stage(struct elaborator *elaborator, const struct ir_pipeline *pipeline,
		       const struct ast_node *written, int64_t *index)
{
	const char *name = constant_string(elaborator, written);
	name_list names = { 0 };

	if (!name)
		return false;
	EACH (stage, pipeline->stages) {
		*index = (int64_t)stage_index;
		if (same(stage->name, name))
			return true;
		PUSH(elaborator->arena, names, stage->name);
	}
	report_error(elaborator->diagnostics, written->span, "pipeline '%s' has no stage '%s'",
		     pipeline->unit->name, name);
	add_suggestion(elaborator->diagnostics, name, names, "it has");
	return false;
}

static bool has_set_keys(struct scope *scope, struct span span)
{
	EACH (key, scope->handler->pipeline->variables) {
		if (key->kind != VARIABLE_KEY || HAS(scope->body->variables, key))
			continue;
		report_error(scope->elaborator->diagnostics, span,
			     "the survey has not set '%s', the pipeline's key", key->name);
		return false;
	}
	return true;
}

struct ir_node *lower_finding(struct scope *scope, const struct ast_node *node,
			      struct ir_node *made)
{
	struct elaborator *elaborator = scope->elaborator;
	bool has_stage = made->builtin->native == NATIVE_FOUND;
	int64_t stage = 0;

	if (scope->function || !scope->handler || scope->handler->kind != HANDLER_SURVEY) {
		report_error(elaborator->diagnostics, node->span,
			     "%s belongs in the survey of a pipeline", node->text);
		return placeholder(scope, node->span);
	}
	if ((has_stage && !find_stage(elaborator, scope->handler->pipeline, PART(0), &stage)) ||
	    !has_set_keys(scope, node->span))
		return placeholder(scope, node->span);
	if (has_stage)
		add_child(scope, made, MAKE((IR_NUMBER, .number = stage)));
	return with_arguments(scope, node, has_stage, made);
}
