/* Finds what a call means. */
#include <fnmatch.h>

#include "compiler/elaborate/lower.h"

#define WRITES "would change what is traced, and ntap never does"
#define NEEDS_LINES "needs DWARF's line tables, which a run does not read"
#define GURU "ntap has no guru mode; system() can run a command"

/* SystemTap's functions that BPF cannot have. A name may have wildcards. */
static const struct {
	const char *name, *cause, *way_out;
} refusals[] = {
	{ "set_kernel_*", WRITES, GURU },
	{ "set_user_*", WRITES, GURU },
	{ "raise", WRITES, GURU },
	{ "panic", WRITES, GURU },
	{ "[mu]delay", WRITES, GURU },
	{ "printk", "writes to the kernel's log, and ntap never does", "use printf" },
	{ "sym*line", NEEDS_LINES, "use symdata(); addr2line can turn its result into lines" },
	{ "usym*line", NEEDS_LINES, "use usymdata(); addr2line can turn its result into lines" },
	{ "symfile", NEEDS_LINES, "use modname()" },
	{ "usymfile", NEEDS_LINES, "use umodname()" },
	{ "print_*backtrace_fileline", NEEDS_LINES, "use print_backtrace() or print_ubacktrace()" },
	{ "get_cycles", "reads a counter that BPF cannot", "use ktime_get_ns()" },
};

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
	context_add_names(elaborator->arena, &names);
	printer_add_names(elaborator->arena, &names);
	if (span.end > span.start + strlen(call->text))
		span.end = span.start + strlen(call->text);
	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++) {
		if (fnmatch(refusals[i].name, call->text, 0) == 0) {
			ERROR(span, "%s() %s", call->text, refusals[i].cause);
			HELP("%s", refusals[i].way_out);
			return placeholder(scope, span);
		}
	}
	report_error(elaborator->diagnostics, span, "unknown function '%s'", call->text);
	add_suggestion(elaborator->diagnostics, call->text, names, NULL);
	return placeholder(scope, span);
}

/* A histogram is printed whole, so it comes alone. */
static struct ir_node *lower_chart(struct scope *scope, const struct ast_node *node)
{
	bool is_text = node->text[0] == 's', ends_line = strstr(node->text, "ln");
	struct ir_node *chart =
		lower_histogram(scope, PART(0), is_text ? EXTRACT_CHART_TEXT : EXTRACT_CHART, NULL);

	if (!ends_line)
		return chart;
	if (is_text)
		return MAKE((IR_JOIN), chart, MAKE((IR_STRING, .text = "\n")));
	return MAKE((IR_SEQUENCE), chart, lower_call(scope, CALL("print", STRING("\n"))));
}

static bool prints_chart(const struct ast_node *node)
{
	const char *name = node->text + (node->text[0] == 's');

	return node->children.count == 1 && is_histogram(PART(0)) &&
	       (same(name, "print") || same(name, "println"));
}

static struct ir_node *as_task(struct scope *scope, const struct ast_node *node,
			       struct ir_node *address)
{
	const struct ctype *task =
		kernel_struct(&scope->elaborator->kernel, KERNEL_PROPER, "task_struct");

	return task ? MAKE((IR_CAST, .type.ctype = pointer_to(scope->elaborator, task)), address)
		    : address;
}

static struct ir_node *lower_known_call(struct scope *scope, const struct ast_node *node)
{
	struct elaborator *elaborator = scope->elaborator;
	const struct ast_item *item = find_function(elaborator, node);
	const char *name = node->text;

	if (item)
		return with_arguments(
			scope, node, 0,
			MAKE((IR_CALL, .function = function_for(scope, item, node->span))));
	if (same(name, "task_current"))
		return as_task(scope, node, lower_builtin(scope, node, builtin_find(name)));
	if (builtin_find(name))
		return lower_builtin(scope, node,
				     builtin_for_word(builtin_find(name),
						      architecture_of(elaborator)->word_bytes));
	if (printer_find(name))
		return prints_chart(node) ? lower_chart(scope, node)
					  : lower_print(scope, node, printer_find(name));
	if (is_context_function(name))
		return lower_context_function(scope, node);
	if (name[0] == '@')
		return lower_operator(scope, node);
	item = find_item(elaborator, ITEM_FUNCTION, name, node->span);
	if (!item)
		return unknown_function(scope, node);
	check_argument_count(scope, node, item->function.parameters.count,
			     item->function.parameters.count);
	return NULL;
}

struct ir_node *lower_call(struct scope *scope, const struct ast_node *call)
{
	unsigned int errors = scope->elaborator->diagnostics->errors;
	struct ir_node *made = lower_known_call(scope, call);

	return made && errors == scope->elaborator->diagnostics->errors
		       ? made
		       : placeholder(scope, call->span);
}
