/* Calls: of the script's functions, of built-in ones, and of the print family. */
#include "compiler/elaborate/elaborator.h"
#include "runtime/vm/format.h"

static const struct printer {
	const char *name;
	enum print_channel channel;
	bool has_format;
	const char *ending;
} printers[] = {
	{ "printf", CHANNEL_OUTPUT, true, "" },	    { "print", CHANNEL_OUTPUT, false, "" },
	{ "println", CHANNEL_OUTPUT, false, "\n" }, { "log", CHANNEL_OUTPUT, false, "\n" },
	{ "sprintf", CHANNEL_STRING, true, "" },    { "sprint", CHANNEL_STRING, false, "" },
	{ "warn", CHANNEL_WARNING, false, "" },	    { "error", CHANNEL_ERROR, false, "" },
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

static struct ir_node *with_arguments(struct scope *scope, const struct ast_node *call,
				      size_t first, struct ir_node *made)
{
	for (size_t i = first; i < call->children.count; i++)
		PUSH(scope->elaborator->arena, made->children,
		     lower_expression(scope, call->children.items[i]));
	return made;
}

static void check_format(struct scope *scope, const struct ast_node *call, const char *format)
{
	struct diagnostics *diagnostics = scope->elaborator->diagnostics;
	size_t wanted = 0, given = call->children.count - 1;
	struct conversion conversion;

	for (const char *percent; (percent = strchr(format, '%'));
	     wanted += conversion.letter != '%') {
		format = format_conversion(percent + 1, &conversion);
		if (conversion.letter)
			continue;
		report_error(diagnostics, call->children.items[0]->span,
			     "'%.*s' is not a conversion that ntap knows",
			     (int)strcspn(percent, "\n") < format - percent
				     ? 1
				     : (int)(format - percent),
			     percent);
		add_help(diagnostics,
			 "it has %%d %%i %%u %%o %%x %%X %%p %%c %%s and %%%%, up to %d wide",
			 MAX_FORMAT_WIDTH);
		return;
	}
	if (wanted != given)
		report_error(diagnostics, call->span,
			     "the format takes %zu value%s, but is given %zu", wanted,
			     wanted == 1 ? "" : "s", given);
}

/* Literal pieces go into the format, so that a long message is not cut to a string's limit. */
static void add_piece(struct scope *scope, const struct ast_node *piece, struct ir_node *print,
		      struct text *format)
{
	if (piece->kind == AST_STRING) {
		for (const char *byte = piece->text; *byte; byte++)
			text_repeat(format, *byte, *byte == '%' ? 2 : 1);
	} else if (piece->kind == AST_JOIN && print->channel != CHANNEL_OUTPUT) {
		EACH (side, piece->children)
			add_piece(scope, side, print, format);
	} else {
		text_printf(format, "%%v");
		PUSH(scope->elaborator->arena, print->children, lower_expression(scope, piece));
	}
}

static struct ir_node *lower_print(struct scope *scope, const struct ast_node *call,
				   const struct printer *printer)
{
	struct arena *arena = scope->elaborator->arena;
	struct ir_node *print = IR(arena, call->span, (IR_PRINT, .channel = printer->channel));
	struct text format = { 0 };

	if (!check_argument_count(scope, call, !printer->ending[0],
				  MAX_PRINTED + printer->has_format))
		return placeholder(scope, call->span);
	if (printer->has_format) {
		print->text = constant_string(scope->elaborator, call->children.items[0]);
		if (print->text)
			check_format(scope, call, print->text);
		return with_arguments(scope, call, 1, print);
	}
	EACH (piece, call->children)
		add_piece(scope, piece, print, &format);
	text_printf(&format, "%s", printer->ending);
	print->text = text_finish(&format, arena);
	print->takes_any_type = true;
	if (print->children.count > MAX_PRINTED)
		report_error(scope->elaborator->diagnostics, call->span,
			     "one call prints at most %d values", MAX_PRINTED);
	return print;
}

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

static struct ir_node *lower_builtin(struct scope *scope, const struct ast_node *call,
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

static struct ir_node *unknown_function(struct scope *scope, const struct ast_node *call)
{
	struct elaborator *elaborator = scope->elaborator;
	name_list names = visible_names(elaborator, ITEM_FUNCTION, call->span);
	struct span span = call->span;

	builtin_add_names(elaborator->arena, &names);
	for (size_t i = 0; i < ARRAY_SIZE(printers); i++)
		PUSH(elaborator->arena, names, printers[i].name);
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
	for (size_t i = 0; i < ARRAY_SIZE(printers); i++)
		if (same(printers[i].name, call->text))
			return lower_print(scope, call, &printers[i]);
	return call->text[0] == '@' ? lower_operator(scope, call) : unknown_function(scope, call);
}
