/* Finds what a call means. */
#include "compiler/elaborate/elaborator.h"

bool check_argument_count(struct scope *scope, const struct ast_node *call, size_t least,
			  size_t most)
{
	size_t count = call->children.count, wanted = count < least ? least : most;

	if (count >= least && count <= most)
		return true;
	report_error(scope->elaborator->diagnostics, call->span,
		     "%s takes %s%zu argument%s, not %zu", call->text,
		     least == most   ? ""
		     : count < least ? "at least "
				     : "at most ",
		     wanted, wanted == 1 ? "" : "s", count);
	return false;
}

struct ir_node *with_arguments(struct scope *scope, const struct ast_node *call, size_t first,
			       struct ir_node *made)
{
	for (size_t i = first; i < call->children.count; i++)
		PUSH(scope->elaborator->arena, made->children,
		     lower_expression(scope, call->children.items[i]));
	return made;
}

static struct ir_node *unknown_function(struct scope *scope, const struct ast_node *call)
{
	struct elaborator *elaborator = scope->elaborator;
	name_list names = visible_names(elaborator, ITEM_FUNCTION, call->span);
	struct span span = call->span;

	builtin_add_names(elaborator->arena, &names);
	printer_add_names(elaborator->arena, &names);
	span.end = span.start + strlen(call->text);
	report_error(elaborator->diagnostics, span, "unknown function '%s'", call->text);
	add_suggestion(elaborator->diagnostics, call->text, names, NULL);
	return placeholder(scope, span);
}

struct ir_node *lower_call(struct scope *scope, const struct ast_node *call)
{
	struct elaborator *elaborator = scope->elaborator;
	const struct ast_item *item = find_item(elaborator, ITEM_FUNCTION, call->text, call->span);
	const struct builtin *builtin = builtin_find(call->text);

	if (item) {
		struct ir_function *function = function_for(elaborator, item);

		check_argument_count(scope, call, function->parameters, function->parameters);
		return with_arguments(
			scope, call, 0,
			IR(elaborator->arena, call->span, (IR_CALL, .function = function)));
	}
	if (builtin)
		return lower_builtin(scope, call, builtin);
	if (printer_find(call->text))
		return lower_print(scope, call, printer_find(call->text));
	return call->text[0] == '@' ? lower_operator(scope, call) : unknown_function(scope, call);
}
