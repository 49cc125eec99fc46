/* Expressions, from the syntax tree to the intermediate form. */
#include "compiler/elaborate/lower.h"

enum {
	MAX_NODES = 500 * 1000 /* in all handlers together, each alias's code once for each use */
};

struct ir_node *placeholder(struct scope *scope, struct span span)
{
	return IR(scope->elaborator->arena, span, (IR_BLANK));
}

void add_child(struct scope *scope, struct ir_node *parent, struct ir_node *child)
{
	PUSH(scope->elaborator->arena, parent->children, child);
}

struct ast_node *new_syntax(struct scope *scope, struct ast_node made,
			    const struct ast_node *const *children, size_t count)
{
	for (size_t i = 0; i < count; i++)
		PUSH(scope->elaborator->arena, made.children, (struct ast_node *)children[i]);
	return arena_copy(scope->elaborator->arena, &made, sizeof(made));
}

static struct ir_node *lower_children(struct scope *scope, const struct ast_node *node,
				      struct ir_node *made)
{
	return with_arguments(scope, node, 0, made);
}

static struct ir_node *lower_index(struct scope *scope, const struct ast_node *node)
{
	const struct ast_node *base = PART(0);
	const struct ir_variable *variable =
		base->kind == AST_NAME ? find_variable(scope, base->text, base->span) : NULL;

	/* A local that has been assigned may be a C pointer. */
	if (base->kind == AST_NAME &&
	    (!variable || (variable->kind == VARIABLE_GLOBAL && !find_local(scope, base->text))))
		return lower_read(scope, node, IR_VARIABLE);
	if (node->children.count > 2)
		ERROR(PART(2)->span, "%s takes one index",
		      is_histogram(base) ? "a histogram" : "a C array");
	if (is_histogram(base))
		return lower_histogram(scope, base, EXTRACT_BUCKET,
				       lower_expression(scope, PART(1)));

	struct ir_node *pointer = lower_expression(scope, base);

	return MAKE((IR_ELEMENT), pointer, lower_expression(scope, PART(1)));
}

static struct ir_node *lower_address(struct scope *scope, const struct ast_node *node)
{
	struct ir_node *operand = lower_expression(scope, PART(0));

	if (operand->kind == IR_CAST ||
	    operand->kind == IR_BLANK) /* a struct stands for its address */
		return operand;
	if (!is_unresolved(operand))
		ERROR(node->span,
		      "& takes a $variable, a member of a struct, or an element of a C array");
	operand->wants_address = true;
	return operand;
}

static struct ir_node *decided(struct scope *scope, const struct ast_node *node, bool truth)
{
	return MAKE((IR_NUMBER, .number = truth, .is_decided = true));
}

static struct ir_node *lower_arithmetic(struct scope *scope, const struct ast_node *node)
{
	struct ir_node *made =
		lower_children(scope, node, MAKE((IR_ARITHMETIC, .operation = node->operation)));
	const struct ir_node *left = child(made, 0), *right = child(made, 1);

	if (node->operation == ARITHMETIC_EQUAL && left->kind == IR_NUMBER && right->is_decided)
		return decided(scope, node, left->number == right->number); /* !@defined() */
	return made;
}

/* What @defined has ruled out is not lowered at all, since it may well be a mistake here. */
static struct ir_node *lower_logic(struct scope *scope, const struct ast_node *node)
{
	struct ir_node *left = lower_expression(scope, PART(0));

	if (left->is_decided && left->number == (node->kind == AST_OR))
		return left;

	struct ir_node *right = lower_expression(scope, PART(1));
	struct ir_node *truth = BINARY(ARITHMETIC_UNEQUAL, NUMBER(0), right);

	if (left->is_decided)
		return right->is_decided ? right : truth;
	return node->kind == AST_AND ? MAKE((IR_CONDITIONAL), left, truth, NUMBER(0))
				     : MAKE((IR_CONDITIONAL), left, NUMBER(1), truth);
}

static struct ir_node *lower_conditional(struct scope *scope, const struct ast_node *node)
{
	struct ir_node *condition = lower_expression(scope, PART(0));

	if (condition->is_decided)
		return lower_expression(scope, PART(condition->number ? 1 : 2));
	return with_arguments(scope, node, 1, MAKE((IR_CONDITIONAL), condition));
}

/* SystemTap's procfs probes add their answer to $value. With no file for it, it is printed. */
static struct ir_node *lower_append(struct scope *scope, const struct ast_node *node)
{
	if (PART(0)->kind == AST_CONTEXT && same(PART(0)->text, "value") && scope->owner &&
	    scope->owner->kind == HANDLER_TRIGGER)
		return lower_call(scope, CALL("printf", STRING("%s"), PART(1)));
	return lower_update(scope, node, MAKE((IR_JOIN)), lower_expression(scope, PART(1)));
}

static bool is_within_limit(struct scope *scope, const struct ast_node *node)
{
	if (++scope->elaborator->nodes <= MAX_NODES)
		return true;
	if (!scope->elaborator->is_past_limit && !scope->is_trial) {
		scope->elaborator->is_past_limit = true;
		ERROR(node->span, "with its aliases expanded, the script has more than %d terms",
		      MAX_NODES);
	}
	return false;
}

struct ir_node *lower_expression(struct scope *scope, const struct ast_node *node)
{
	if (!is_within_limit(scope, node))
		return placeholder(scope, node->span);
	if (is_gone_at_return(scope, node))
		return lower_at_entry(scope, node, node->span);
	switch (node->kind) {
	case AST_NUMBER:
		return NUMBER(node->number);
	case AST_STRING:
		return MAKE((IR_STRING, .text = node->text));
	case AST_NAME:
		return lower_name(scope, node);
	case AST_CONTEXT:
		return is_listing(node) ? lower_listing(scope, node, 0)
					: lower_context(scope, node);
	case AST_PRETTY:
		return lower_pretty(scope, node);
	case AST_NUMBER_ARGUMENT:
	case AST_STRING_ARGUMENT:
		return MAKE((IR_VARIABLE, .variable = argument_global(scope->elaborator, node)));
	case AST_ARITHMETIC:
		return lower_arithmetic(scope, node);
	case AST_JOIN:
		return lower_children(scope, node, MAKE((IR_JOIN)));
	case AST_MATCH:
		return lower_call(scope, CALL("@matches", PART(0), PART(1)));
	case AST_AND:
	case AST_OR:
		return lower_logic(scope, node);
	case AST_CONDITIONAL:
		return lower_conditional(scope, node);
	case AST_ASSIGN:
		return lower_assignment(scope, node);
	case AST_UPDATE:
		return lower_update(scope, node,
				    MAKE((IR_ARITHMETIC, .operation = node->operation)),
				    lower_expression(scope, PART(1)));
	case AST_APPEND:
		return lower_append(scope, node);
	case AST_POST_STEP:
		return BINARY(
			ARITHMETIC_SUBTRACT,
			lower_update(scope, node, MAKE((IR_ARITHMETIC)), NUMBER(node->number)),
			NUMBER(node->number));
	case AST_ACCUMULATE:
		return lower_accumulation(scope, node);
	case AST_INDEX:
		return lower_index(scope, node);
	case AST_IN:
		return lower_read(scope, node, IR_CONTAINS);
	case AST_ANY:
		ERROR(node->span, "a * stands for any key only in foreach, delete and in");
		break;
	case AST_CALL:
		return lower_call(scope, node);
	case AST_MEMBER:
		return lower_children(scope, node, MAKE((IR_MEMBER, .text = node->text)));
	case AST_ADDRESS:
		return lower_address(scope, node);
	case AST_BLOCK:
		return lower_block(scope, node);
	case AST_IF:
		return lower_if(scope, node);
	case AST_FOR:
		return lower_for(scope, node);
	case AST_FOREACH:
		return lower_foreach(scope, node);
	case AST_TRY:
		return lower_try(scope, node);
	case AST_BREAK:
	case AST_CONTINUE:
		if (!scope->loops)
			ERROR(node->span, "this is not inside a loop");
		return MAKE((node->kind == AST_BREAK ? IR_BREAK : IR_CONTINUE));
	case AST_NEXT:
		return lower_next(scope, node);
	case AST_RETURN:
		return lower_return(scope, node);
	case AST_DELETE:
		return lower_delete(scope, node);
	}
	return placeholder(scope, node->span);
}

void lower_into(struct scope *scope, struct ir_node *code, const struct ast_node *block,
		const struct trail *trail)
{
	struct diagnostics *diagnostics = scope->elaborator->diagnostics;
	const struct trail *outer = diagnostics->trail;

	diagnostics->trail = trail;
	for (size_t i = 0; block && i < block->children.count; i++) {
		add_child(scope, code, lower_statement(scope, block->children.items[i]));
		last_child(code)->trail = trail;
	}
	diagnostics->trail = outer;
}
