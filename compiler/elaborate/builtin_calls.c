/* Calls of built-in functions: their arguments and their types. */
#include "compiler/elaborate/inference.h"

static struct ir_variable *stream_log(struct scope *scope, const struct ast_node *name)
{
	struct ir_variable *log =
		name->kind == AST_NAME ? find_variable(scope, name->text, name->span) : NULL;

	if (log && log->kind == VARIABLE_GLOBAL)
		return log;
	report_error(scope->elaborator->diagnostics, name->span,
		     "this must be a global, which stands for the log of arrivals");
	return NULL;
}

struct ir_node *lower_builtin(struct scope *scope, const struct ast_node *call,
			      const struct builtin *builtin)
{
	struct elaborator *elaborator = scope->elaborator;
	struct ir_node *made = IR(elaborator->arena, call->span, (IR_BUILTIN, .builtin = builtin));
	size_t first = builtin->flags & BUILTIN_NAMES_LOG ? 1 : 0;
	size_t count = first + strlen(builtin->parameters);

	if (!check_argument_count(scope, call, count, count))
		return placeholder(scope, call->span);
	if (first)
		made->variable = stream_log(scope, call->children.items[0]);

	/* The length decides how much room the string gets, so it must be known now. */
	if (builtin->form == FORM_READ_STRING && count == 2 &&
	    constant_number(elaborator, call->children.items[1], &made->number) && made->number < 1)
		report_error(elaborator->diagnostics, call->children.items[1]->span,
			     "the length must be 1 or more");
	return with_arguments(scope, call, first, made);
}

/* In bytes, with the NUL. */
static size_t room_for_read(const struct ir_node *call)
{
	const struct ctype *array = child(call, 0)->type.ctype;
	uint64_t length = call->number;

	if (!length && array && array->kind == CTYPE_ARRAY && !child(call, 0)->type.is_mixed)
		length = array->count > 1 ? array->count : 0; /* 0 and 1 mark a flexible one */
	return length && length < NTAP_STRING_BYTES ? length + 1 : NTAP_STRING_BYTES;
}

void infer_builtin(struct inference *inference, struct ir_node *node)
{
	const struct builtin *builtin = node->builtin;
	size_t bytes = builtin->size ?: NTAP_STRING_BYTES;

	EACH (argument, node->children)
		infer_value(inference, argument,
			    builtin->parameters[argument_index] == 's' ? VALUE_STRING
								       : VALUE_NUMBER);
	node->type.kind = builtin->result == 's' ? VALUE_STRING : VALUE_NUMBER;
	if (builtin->form == FORM_READ_STRING) {
		bytes = room_for_read(node);
		if (inference->reports)
			node->number = (int64_t)bytes;
		if (!node->number && !child(node, 0)->type.ctype && !inference->has_settled)
			bytes = 0; /* it may yet turn out to be an array, and widths never shrink */
	}
	if (is_string(node))
		widen(inference, &node->type, (bytes + 7) / 8);
}
