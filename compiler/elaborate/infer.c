/*
 * Type inference. Three facts flow through assignments, calls and array keys until none changes:
 * whether a value is a number or a string, how long a string can be, and what a pointer points to.
 * A last round then reports what does not fit.
 */
#include <assert.h>

#include "compiler/elaborate/inference.h"

enum {
	LABEL_WORDS = 12
};

static const char *kind_name(enum value_kind kind)
{
	return kind == VALUE_STRING ? "a string" : "a number";
}

static bool same_text(const char *a, const char *b)
{
	return a && b ? same(a, b) : a == b;
}

static bool same_ctype(const struct ctype *a, const struct ctype *b)
{
	if (!a || !b)
		return a == b;
	if (a->kind == CTYPE_STRUCT && b->kind == CTYPE_STRUCT)
		return same_text(a->name, b->name) && !a->user == !b->user &&
		       (!a->user || user_structs_agree(a, b)) &&
		       (a->name || (same_text(a->root, b->root) && same_text(a->path, b->path)));
	return a->kind == b->kind && a->size == b->size && a->count == b->count &&
	       same_ctype(a->target, b->target);
}

static void decide(struct inference *inference, struct value_type *type, enum value_kind kind,
		   struct span span)
{
	if (type->kind != VALUE_UNKNOWN || kind == VALUE_UNKNOWN)
		return;
	type->kind = kind;
	type->decided = span;
	inference->has_changed = true;
}

void widen(struct inference *inference, struct value_type *type, size_t words)
{
	words = words < NTAP_STRING_WORDS ? words : NTAP_STRING_WORDS;
	if (words <= type->words)
		return;
	type->words = words;
	inference->has_changed = true;
}

static void defer(struct inference *inference, struct value_type *type, bool is_deferred)
{
	inference->has_changed |= is_deferred && !type->is_deferred;
	type->is_deferred |= is_deferred;
}

static void flow(struct inference *inference, struct value_type *to, const struct value_type *from,
		 struct span span)
{
	decide(inference, to, from->kind, span);
	widen(inference, to, from->words);
	defer(inference, to, from->is_deferred);
	if (!from->ctype || to->is_mixed)
		return;
	if (!to->ctype) {
		to->ctype = from->ctype;
		to->is_user = from->is_user;
		inference->has_changed = true;
	}
	if (from->is_mixed || to->is_user != from->is_user || !same_ctype(to->ctype, from->ctype))
		to->is_mixed = inference->has_changed = true;
}

static void report_mismatch(struct inference *inference, const struct ir_node *node,
			    enum value_kind wanted)
{
	struct diagnostics *diagnostics = inference->elaborator->diagnostics;
	const struct ir_variable *variable = node->kind == IR_VARIABLE ? node->variable : NULL;

	report_error(diagnostics, node->span, "this is %s, but %s is needed here",
		     kind_name(node->type.kind), kind_name(wanted));
	if (wanted == VALUE_STRING && node->type.ctype)
		add_help(diagnostics, "read the string with %suser_string()",
			 node->type.is_user ? "" : "kernel_string() or ");
	else if (variable && variable->type.decided.source)
		add_help(diagnostics, "'%s' became %s at %s:%u", variable->name,
			 kind_name(node->type.kind), variable->type.decided.source->name,
			 span_position(variable->type.decided).line);
}

static void infer(struct inference *inference, struct ir_node *node, enum value_kind wanted);

static bool gives_nothing(const struct ir_node *node)
{
	return (node->kind == IR_CALL && !node->function->has_result && !node->may_give_nothing) ||
	       node->kind == IR_ACCUMULATE ||
	       (node->kind == IR_STATISTIC && node->extractor == EXTRACT_CHART) ||
	       (node->kind == IR_BUILTIN && node->builtin->result == 'v') ||
	       (node->kind == IR_PRINT && node->channel != CHANNEL_STRING);
}

/* SystemTap allows printf("%s", print_stack(s)), and people write it. */
static void give_empty_string(struct elaborator *elaborator, struct ir_node *call)
{
	struct arena *arena = elaborator->arena;

	report_warning(elaborator->diagnostics, call->span,
		       "this call gives no value, so it stands for \"\"");
	*call = *IR(arena, call->span, (IR_SEQUENCE), arena_copy(arena, call, sizeof(*call)),
		    IR(arena, call->span, (IR_STRING, .text = "")));
}

void infer_value(struct inference *inference, struct ir_node *node, enum value_kind wanted)
{
	if (node->kind == IR_CALL && wanted == VALUE_STRING && gives_nothing(node))
		give_empty_string(inference->elaborator, node);
	infer(inference, node, wanted);
	if (!inference->reports)
		return;
	if (gives_nothing(node))
		report_error(inference->elaborator->diagnostics, node->span,
			     node->kind == IR_ACCUMULATE ? "<<< gives no value"
							 : "this call gives no value");
	else if (wanted != VALUE_UNKNOWN && node->type.kind != wanted &&
		 node->type.kind != VALUE_UNKNOWN)
		report_mismatch(inference, node, wanted);
}

static void infer_into(struct inference *inference, struct ir_node *node, struct value_type *type)
{
	infer_value(inference, node, type->kind);
	flow(inference, type, &node->type, node->span);
}

static void infer_numbers(struct inference *inference, struct ir_node *node)
{
	EACH (operand, node->children)
		infer_value(inference, operand, VALUE_NUMBER);
	node->type.kind = VALUE_NUMBER;
}

static void infer_keys(struct inference *inference, struct ir_node *node)
{
	EACH (key, node->variable->keys)
		if (key_index < node->children.count)
			infer_into(inference, child(node, key_index), key);
}

static void infer_statistic(struct inference *inference, struct ir_node *node)
{
	bool is_text = node->kind == IR_STATISTIC && node->extractor == EXTRACT_CHART_TEXT;

	infer_keys(inference, node);
	for (size_t i = node->variable->keys.count; i < node->children.count; i++)
		infer_value(inference, child(node, i), VALUE_NUMBER);
	node->type.kind = is_text ? VALUE_STRING : VALUE_NUMBER;
	node->type.words = is_text ? NTAP_STRING_WORDS : 0;
}

static void check_not_statistic(struct inference *inference, const struct ir_variable *variable,
				struct span span)
{
	if (!inference->reports || !variable->global || !variable->global->is_statistic)
		return;
	report_error(inference->elaborator->diagnostics, span,
		     "'%s' is a statistic, which has no value of its own", variable->name);
	add_help(inference->elaborator->diagnostics,
		 "add to it with <<<, and read it with @count(), @sum(), @avg() and the like");
}

static void infer_variable(struct inference *inference, struct ir_node *node,
			   enum value_kind wanted)
{
	struct ir_variable *variable = node->variable;

	infer_keys(inference, node);
	if (node->kind != IR_CONTAINS && node->kind != IR_DELETE)
		check_not_statistic(inference, variable, node->span);
	if (node->kind == IR_ASSIGN)
		infer_into(inference, last_child(node), &variable->type);
	if (node->kind == IR_ADD)
		infer_value(inference, last_child(node), VALUE_NUMBER);
	if (node->kind == IR_CONTAINS || node->kind == IR_DELETE) {
		node->type.kind = VALUE_NUMBER;
		return;
	}
	if (node->kind == IR_ADD || inference->has_settled)
		decide(inference, &variable->type, node->kind == IR_ADD ? VALUE_NUMBER : wanted,
		       node->span);
	node->type = variable->type;
	if (node->kind == IR_ADD && is_string(node) && inference->reports)
		report_mismatch(inference, node, VALUE_NUMBER);
}

static void infer_arithmetic(struct inference *inference, struct ir_node *node)
{
	struct ir_node *left = child(node, 0), *right = child(node, 1);

	if (!is_comparison(node->operation)) {
		infer_numbers(inference, node);
		return;
	}

	enum value_kind before = right->type.kind;

	infer_value(inference, left, left->type.kind == VALUE_UNKNOWN ? before : VALUE_UNKNOWN);
	infer_value(inference, right, left->type.kind);
	inference->has_changed |= right->type.kind != before;
	node->type.kind = VALUE_NUMBER;
}

static void infer_call(struct inference *inference, struct ir_node *node, enum value_kind wanted)
{
	struct ir_function *function = node->function;

	EACH (argument, node->children)
		infer_into(inference, argument,
			   &function->body.variables.items[argument_index]->type);
	if (inference->has_settled || !function->has_result)
		decide(inference, &function->result, function->has_result ? wanted : VALUE_NUMBER,
		       node->span);
	node->type = function->result;
}

static void infer_foreach(struct inference *inference, struct ir_node *node)
{
	struct ir_variable *array = node->variable;

	infer_value(inference, child(node, FOREACH_LIMIT), VALUE_NUMBER);
	infer_keys(inference, child(node, FOREACH_SLICE));
	if (node->has_value)
		check_not_statistic(inference, array, child(node, FOREACH_VALUE)->span);
	for (size_t i = FOREACH_VALUE; i < node->children.count; i++) {
		struct value_type *column = i == FOREACH_VALUE
						    ? &array->type
						    : array->keys.items[i - FOREACH_FIRST_KEY];
		struct ir_node *target = child(node, i);

		flow(inference, &target->variable->type, column, target->span);
		infer_value(inference, target, column->kind);
		decide(inference, column, target->type.kind, target->span);
	}
	infer(inference, child(node, FOREACH_BODY), VALUE_UNKNOWN);
}

static void infer_access(struct inference *inference, struct ir_node *node)
{
	infer_numbers(inference, node);
	if (!resolve_access(inference->elaborator, node, inference->reports))
		return;
	inference->has_changed = true;
	node->type.kind = node->kind == IR_STRING ? VALUE_STRING : VALUE_NUMBER;
}

static void infer_cast(struct inference *inference, struct ir_node *node)
{
	infer_numbers(inference, node);
	if (!inference->reports || !node->pointer || !node->pointer->type.is_mixed)
		return;
	report_error(inference->elaborator->diagnostics, node->pointer->span,
		     "pointers of several types get here");
	add_help(inference->elaborator->diagnostics,
		 "say which is meant: @cast(POINTER, \"STRUCT\")");
}

static void infer_string(struct inference *inference, struct ir_node *node)
{
	node->type.kind = VALUE_STRING;
	widen(inference, &node->type, strlen(node->text) / 8 + 1);
	if (node->is_label) /* alike in all of them, so that they can share their code */
		widen(inference, &node->type,
		      strlen(node->text) < 8L * LABEL_WORDS ? LABEL_WORDS : NTAP_STRING_WORDS);
	if (inference->reports && strlen(node->text) >= NTAP_STRING_BYTES)
		report_error(inference->elaborator->diagnostics, node->span,
			     "a string may have at most %d bytes", NTAP_STRING_BYTES - 1);
}

static void infer_join(struct inference *inference, struct ir_node *node)
{
	EACH (side, node->children) {
		infer_value(inference, side, VALUE_STRING);
		defer(inference, &node->type, side->type.is_deferred);
	}
	node->type.kind = VALUE_STRING;
	widen(inference, &node->type,
	      width_of(&child(node, 0)->type) + width_of(&child(node, 1)->type));
}

static void infer_kind(struct inference *inference, struct ir_node *node, enum value_kind wanted)
{
	switch (node->kind) {
	case IR_BLANK:
		node->type.kind = wanted ?: node->type.kind;
		break;
	case IR_ACCUMULATE:
	case IR_STATISTIC:
		infer_statistic(inference, node);
		break;
	case IR_STRING:
		infer_string(inference, node);
		break;
	case IR_VARIABLE:
	case IR_ASSIGN:
	case IR_ADD:
	case IR_CONTAINS:
	case IR_DELETE:
		infer_variable(inference, node, wanted);
		break;
	case IR_ARITHMETIC:
		infer_arithmetic(inference, node);
		break;
	case IR_JOIN:
		infer_join(inference, node);
		break;
	case IR_CONDITIONAL:
		infer_value(inference, child(node, 0), VALUE_NUMBER);
		infer_into(inference, child(node, 1), &node->type);
		infer_into(inference, child(node, 2), &node->type);
		if (inference->has_settled)
			decide(inference, &node->type, wanted, node->span);
		break;
	case IR_SEQUENCE:
		EACH (step, node->children)
			infer(inference, step, step == last_child(node) ? wanted : VALUE_UNKNOWN);
		node->type = last_child(node)->type;
		break;
	case IR_CALL:
		infer_call(inference, node, wanted);
		break;
	case IR_BUILTIN:
		infer_builtin(inference, node);
		defer(inference, &node->type, node->builtin->flags & BUILTIN_DEFERS);
		break;
	case IR_PRINT:
		infer_print(inference, node);
		break;
	case IR_CONTEXT:
	case IR_MEMBER:
	case IR_ELEMENT:
		infer_access(inference, node);
		break;
	case IR_CAST:
		infer_cast(inference, node);
		break;
	case IR_NUMBER:
	case IR_ARGUMENT:
	case IR_LAYOUT:
	case IR_READ:
	case IR_READ_MEMBER:
	case IR_EXTRACT:
	case IR_REMEMBER:
	case IR_RECALL:
		infer_numbers(inference, node);
		break;
	case IR_IF:
	case IR_LOOP:
		infer_value(inference, child(node, 0), VALUE_NUMBER);
		infer(inference, child(node, 1), VALUE_UNKNOWN);
		infer(inference, child(node, 2), VALUE_UNKNOWN);
		break;
	case IR_FOREACH:
		infer_foreach(inference, node);
		break;
	case IR_RETURN:
		assert(inference->result);
		EACH (value, node->children)
			infer_into(inference, value, inference->result);
		break;
	case IR_BLOCK:
	case IR_TRY:
	case IR_BREAK:
	case IR_CONTINUE:
	case IR_NEXT:
		EACH (statement, node->children)
			infer(inference, statement, VALUE_UNKNOWN);
		break;
	}
}

static void infer(struct inference *inference, struct ir_node *node, enum value_kind wanted)
{
	struct diagnostics *diagnostics = inference->elaborator->diagnostics;
	const struct trail *outer = diagnostics->trail;

	diagnostics->trail = node->trail ?: outer;
	infer_kind(inference, node, wanted);
	diagnostics->trail = outer;
}

/* What a wait passes from one pipeline to another. */
static void infer_given(struct inference *inference, variable_list variables)
{
	EACH (variable, variables) {
		EACH (giver, variable->givers) {
			flow(inference, &variable->type, &giver->type, giver->span);
			if (inference->reports && variable->kind != VARIABLE_LOCAL &&
			    variable->type.kind != giver->type.kind)
				report_error(
					inference->elaborator->diagnostics, giver->span,
					"this gives '%s' %s, but in the pipeline that waits it is %s",
					variable->name, kind_name(giver->type.kind),
					kind_name(variable->type.kind));
		}
	}
}

static void infer_round(struct inference *inference)
{
	struct elaborator *elaborator = inference->elaborator;

	inference->has_changed = false;
	EACH (handler, elaborator->handlers)
		infer(inference, handler->body.code, VALUE_UNKNOWN);
	EACH (pipeline, elaborator->program->pipelines) {
		infer_given(inference, pipeline->variables);
		EACH (wait, pipeline->waits)
			infer_given(inference, wait->keys);
	}
	EACH (function, elaborator->program->functions) {
		inference->result = &function->result;
		infer(inference, function->body.code, VALUE_UNKNOWN);
	}
}

static void infer_until_still(struct inference *inference)
{
	do
		infer_round(inference);
	while (inference->has_changed);
}

/* What nothing has decided is a number, and what -G can set must have room for any string. */
static void default_to_numbers(struct inference *inference, variable_list variables)
{
	EACH (variable, variables) {
		decide(inference, &variable->type, VALUE_NUMBER, variable->span);
		EACH (key, variable->keys)
			decide(inference, key, VALUE_NUMBER, variable->span);
		if (variable->global && variable->global->is_settable && !variable->keys.count)
			widen(inference, &variable->type, NTAP_STRING_WORDS);
		if (variable->global)
			widen(inference, &variable->type,
			      strlen(variable->global->initial_text) / 8 + 1);
	}
}

void infer_types(struct elaborator *elaborator)
{
	struct inference inference = { .elaborator = elaborator };
	struct ir_program *program = elaborator->program;

	infer_until_still(&inference);
	inference.has_settled = true;
	infer_until_still(&inference);

	default_to_numbers(&inference, program->globals);
	EACH (pipeline, program->pipelines)
		default_to_numbers(&inference, pipeline->variables);
	EACH (handler, elaborator->handlers)
		default_to_numbers(&inference, handler->body.variables);
	EACH (function, program->functions) {
		default_to_numbers(&inference, function->body.variables);
		decide(&inference, &function->result, VALUE_NUMBER, function->item->name->span);
	}
	infer_until_still(&inference);
	inference.reports = true;
	infer_round(&inference);
}
