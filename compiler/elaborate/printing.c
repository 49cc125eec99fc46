/* The print family. */
#include "compiler/elaborate/inference.h"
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

const struct printer *printer_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(printers); i++)
		if (same(printers[i].name, name))
			return &printers[i];
	return NULL;
}

void printer_add_names(struct arena *arena, name_list *names)
{
	for (size_t i = 0; i < ARRAY_SIZE(printers); i++)
		PUSH(arena, *names, printers[i].name);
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

struct ir_node *lower_print(struct scope *scope, const struct ast_node *call,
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

void infer_print(struct inference *inference, struct ir_node *node)
{
	char *format =
		inference->reports ? arena_strdup(inference->elaborator->arena, node->text) : NULL;
	const char *next = node->text;

	EACH (value, node->children) {
		struct conversion conversion;

		do
			next = format_conversion(strchr(next, '%') + 1, &conversion);
		while (conversion.letter == '%');
		if (!node->takes_any_type) {
			infer_value(inference, value,
				    conversion.letter == 's' ? VALUE_STRING : VALUE_NUMBER);
			continue;
		}
		infer_value(inference, value, VALUE_UNKNOWN);
		if (format)
			format[next - node->text - 1] = is_string(value) ? 's' : 'd';
	}
	node->text = format ?: node->text;
	node->type.kind = node->channel == CHANNEL_STRING ? VALUE_STRING : VALUE_NUMBER;
	node->type.words = NTAP_STRING_WORDS;
}
