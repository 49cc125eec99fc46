/* Prints the intermediate form: each node as (kind details children...), a statement to a line. */
#include "compiler/elaborate/ir.h"
#include "runtime/base/escape.h"

static const char *const kind_names[] = {
	[IR_ASSIGN] = "set",	[IR_ADD] = "add",	    [IR_CONTAINS] = "in",
	[IR_VARIABLE] = "get",	[IR_JOIN] = "join",	    [IR_CONDITIONAL] = "?:",
	[IR_SEQUENCE] = "then", [IR_PRINT] = "print",	    [IR_ARGUMENT] = "argument",
	[IR_LAYOUT] = "layout", [IR_READ] = "read",	    [IR_READ_MEMBER] = "member",
	[IR_EXTRACT] = "bits",	[IR_BLOCK] = "block",	    [IR_IF] = "if",
	[IR_LOOP] = "loop",	[IR_FOREACH] = "foreach",   [IR_DELETE] = "delete",
	[IR_BREAK] = "break",	[IR_CONTINUE] = "continue", [IR_NEXT] = "next",
	[IR_RETURN] = "return", [IR_BLANK] = "blank",	    [IR_ACCUMULATE] = "<<<",
	[IR_TRY] = "try",	[IR_REMEMBER] = "remember", [IR_RECALL] = "recall",
};

static void print_type(struct text *out, const struct value_type *type)
{
	if (type->kind == VALUE_STRING)
		text_printf(out, "string[%lld]", 8LL * width_of(type));
	else
		text_printf(out, "long");
}

static void print_head(struct text *out, const struct ir_node *node)
{
	const struct manifest_layout *layout = node->layout;

	if (node->kind == IR_ARITHMETIC)
		text_printf(out, "%s", arithmetic_symbol(node->operation));
	else if (node->kind == IR_STATISTIC)
		text_printf(out, "%s", node->text);
	else if (node->kind == IR_CALL)
		text_printf(out, "%s", node->function->item->name->text);
	else
		text_printf(out, "%s",
			    node->builtin ? node->builtin->name : kind_names[node->kind]);
	if (node->variable)
		text_printf(out, " %s", node->variable->name);
	if (layout)
		text_printf(out, " %s%s%s", layout->scope,
			    layout->scope[0] && layout->name[0] ? "." : "", layout->name);
	else if (node->kind >= IR_ARGUMENT && node->kind <= IR_EXTRACT)
		text_printf(out, " %lld", (long long)node->number);
	if (node->kind == IR_PRINT) {
		text_printf(out, " ");
		text_add_escaped(out, node->text, AS_C);
	}
}

static void print_node(struct text *out, const struct ir_node *node, int depth)
{
	if (node->kind == IR_NUMBER) {
		text_printf(out, "%lld", (long long)node->number);
	} else if (node->kind == IR_STRING) {
		text_add_escaped(out, node->text, AS_C);
	} else if (node->kind == IR_CAST) {
		print_node(out, child(node, 0), depth);
	} else if (node->kind == IR_VARIABLE && !node->children.count) {
		text_printf(out, "%s", node->variable->name);
	} else {
		text_printf(out, "(");
		print_head(out, node);
		EACH (below, node->children) {
			text_printf(out, node->kind == IR_BLOCK ? "\n" : " ");
			text_repeat(out, '\t', node->kind == IR_BLOCK ? depth + 1 : 0);
			print_node(out, below, depth + (node->kind == IR_BLOCK));
		}
		text_printf(out, ")");
	}
}

static void print_variable(struct text *out, const char *title, const struct ir_variable *variable)
{
	text_printf(out, "%s %s", title, variable->name);
	EACH (key, variable->keys) {
		text_printf(out, key_index ? ", " : "[");
		print_type(out, key);
	}
	text_printf(out, "%s: ", variable->keys.count ? "]" : "");
	if (variable->global && variable->global->is_statistic)
		text_printf(out, "statistic");
	else
		print_type(out, &variable->type);
	if (variable->global && variable->global->is_banked)
		text_printf(out, ", banked");
	text_printf(out, "\n");
}

static void print_handlers(struct text *out, handler_list handlers)
{
	static const char *const titles[] = {
		[HANDLER_PROBE] = "probe",    [HANDLER_MARK] = "mark",
		[HANDLER_DONE] = "probe",     [HANDLER_FILTER] = "filter",
		[HANDLER_TRIGGER] = "probe",  [HANDLER_SURVEY] = "survey",
		[HANDLER_DERIVING] = "field",
	};

	EACH (handler, handlers) {
		text_printf(out, "%s %s ", titles[handler->kind], handler->point);
		print_node(out, handler->body.code, 0);
		text_printf(out, "\n");
	}
}

void ir_print(const struct ir_program *program, struct text *out)
{
	EACH (global, program->globals)
		print_variable(out, "global", global);
	EACH (function, program->functions) {
		text_printf(out, "function %s ", function->item->name->text);
		print_node(out, function->body.code, 0);
		text_printf(out, "\n");
	}
	EACH (pipeline, program->pipelines) {
		text_printf(out, "pipeline %s\n", pipeline->unit->name);
		EACH (variable, pipeline->variables)
			if (variable->is_stored)
				print_variable(out,
					       variable->kind == VARIABLE_KEY ? "\tkey" : "\tfield",
					       variable);
		EACH (stage, pipeline->stages)
			text_printf(out, "\tstage %s\n", stage->name);
		EACH (part, pipeline->parts)
			text_printf(out, "\tpart %s.%s\n",
				    pipeline->stages.items[part->stage]->name, part->name);
	}
	EACH (unit, program->units)
		print_handlers(out, unit->handlers);
	print_handlers(out, program->triggers);
}
