/* Fields that the runtime works out from another, by a function that BPF could not run. */
#include "compiler/elaborate/lower.h"

static void lower_deriving(struct elaborator *elaborator, struct ir_variable *field)
{
	const struct ast_name *function = field->derivation->function;
	const struct ast_node *node = &(struct ast_node){ .span = function->span };
	struct ir_handler *handler = new_handler(elaborator, HANDLER_DERIVING, function->span);
	struct scope *scope = &(struct scope){ elaborator, &handler->body, .handler = handler };

	handler->point = handler->name = field->name;
	add_child(scope, handler->body.code,
		  lower_expression(scope, CALL("@derived", CALL(function->text, CALL("@source")))));
	field->deriving = handler;
}

void use_derived_field(struct elaborator *elaborator, const struct ir_pipeline *pipeline,
		       struct ir_variable *field)
{
	const struct ast_name *written = field->derivation->source;
	struct ir_variable *source =
		field->source ? NULL : find_field(elaborator, pipeline, written);

	if (!source)
		return;
	if (source->derivation) {
		report_error(elaborator->diagnostics, written->span,
			     "'%s' is derived too; derive this from a field that a mark sets",
			     source->name);
		return;
	}
	field->source = use_field(elaborator, pipeline, written);
	require_number(elaborator, source, written);
	lower_deriving(elaborator, field);
	PUSH(elaborator->arena, pipeline->unit->handlers, field->deriving);
}

void refuse_derived_field(struct elaborator *elaborator, const struct ir_variable *field,
			  struct span use)
{
	report_error(elaborator->diagnostics, use,
		     "'%s' is worked out by ntap once a flight has ended, so a probe cannot use it",
		     field->name);
	add_help(elaborator->diagnostics,
		 "group by it, or record and then use --where; a probe can use '%s'",
		 field->derivation->source->text);
}
