/* @defined. It is answered while lowering, so that the code which it rules out is never looked at.
 */
#include "compiler/elaborate/lower.h"

enum {
	MAX_ASSIGNMENTS_FOLLOWED = 32
};

/* Types are not inferred yet, so a local has that of the last value that the text gave it. */
static bool resolve_now(struct elaborator *elaborator, struct ir_node *node, int assignments)
{
	if (node->kind == IR_VARIABLE && node->pointer && assignments < MAX_ASSIGNMENTS_FOLLOWED) {
		struct ir_node *value = (struct ir_node *)node->pointer;

		if ((is_unresolved(value) || value->kind == IR_VARIABLE) &&
		    !resolve_now(elaborator, value, assignments + 1))
			return false;
		node->type.ctype = value->type.ctype;
		node->type.is_user = value->type.is_user;
	}
	EACH (below, node->children)
		if ((!assignments || !below_index) && !resolve_now(elaborator, below, assignments))
			return false;
	return !is_unresolved(node) || resolve_access(elaborator, node, false);
}

const struct ir_node *try_lowering(struct scope *scope, const struct ast_node *node)
{
	struct elaborator *elaborator = scope->elaborator;
	struct diagnostics *heard = elaborator->diagnostics,
			   unheard = { .arena = elaborator->arena };
	struct ir_body body = { .code = MAKE((IR_BLOCK)) };
	struct scope trial = *scope;

	EACH (variable, scope->body->variables)
		PUSH(elaborator->arena, body.variables, variable);
	trial.body = &body;
	trial.is_trial = true;
	elaborator->diagnostics = &unheard;

	struct ir_node *made = lower_expression(&trial, node);
	bool is_sound = !unheard.errors && resolve_now(elaborator, made, 0);

	elaborator->diagnostics = heard;
	return is_sound ? made : NULL;
}

struct ir_node *lower_defined(struct scope *scope, const struct ast_node *node)
{

	const struct ir_node *made = try_lowering(scope, PART(0));
	bool is_unknown_name = made && PART(0)->kind == AST_NAME && made->kind == IR_VARIABLE &&
			       made->variable->kind == VARIABLE_LOCAL &&
			       !made->variable->is_assigned;

	return MAKE((IR_NUMBER, .number = made && !is_unknown_name, .is_decided = true));
}

struct ir_node *lower_choose_defined(struct scope *scope, const struct ast_node *node)
{

	return lower_expression(scope, PART(try_lowering(scope, PART(0)) ? 0 : 1));
}

bool fits_program(struct elaborator *elaborator, struct ir_node *code)
{
	EACH (below, code->children)
		if (!fits_program(elaborator, below))
			return false;
	if (!is_unresolved(code) || resolve_now(elaborator, code, 0))
		return true;

	/* Inference may yet give the pointer a type. */
	return code->kind != IR_CONTEXT && !child(code, 0)->type.ctype;
}
