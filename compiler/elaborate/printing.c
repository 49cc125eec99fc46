/* The print family. Each call becomes a format and its values. */
#include "compiler/elaborate/pick.h"
#include "runtime/run/vm/format.h"

/* Stands for %s or %d until types are known. To format_next() it is a conversion with no letter. */
#define ANY_VALUE "%v"

enum printer_shape {
	TAKES_VALUES,
	TAKES_DELIMITER, /* and then values */
	TAKES_FORMAT,
	TAKES_ONE_STRING,
	TAKES_NOTHING,
};

static const struct printer {
	const char *name;
	enum print_channel channel;
	enum printer_shape shape;
	const char *ending;
} printers[] = {
	{ "printf", CHANNEL_OUTPUT, TAKES_FORMAT, "" },
	{ "print", CHANNEL_OUTPUT, TAKES_VALUES, "" },
	{ "println", CHANNEL_OUTPUT, TAKES_VALUES, "\n" },
	{ "printd", CHANNEL_OUTPUT, TAKES_DELIMITER, "" },
	{ "printdln", CHANNEL_OUTPUT, TAKES_DELIMITER, "\n" },
	{ "sprintf", CHANNEL_STRING, TAKES_FORMAT, "" },
	{ "sprint", CHANNEL_STRING, TAKES_VALUES, "" },
	{ "sprintln", CHANNEL_STRING, TAKES_VALUES, "\n" },
	{ "sprintd", CHANNEL_STRING, TAKES_DELIMITER, "" },
	{ "sprintdln", CHANNEL_STRING, TAKES_DELIMITER, "\n" },
	{ "log", CHANNEL_OUTPUT, TAKES_VALUES, "\n" },
	{ "warn", CHANNEL_WARNING, TAKES_VALUES, "" },
	{ "error", CHANNEL_ERROR, TAKES_VALUES, "" },
	{ "system", CHANNEL_COMMAND, TAKES_ONE_STRING, "" },
	{ "switch_file", CHANNEL_NEXT_FILE, TAKES_NOTHING, "" },
};

/* A print being put together. */
struct printing {
	struct scope *scope;
	struct ir_node *print;
	struct text format;
	ir_list waiting; /* the call's values */
	size_t taken;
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

static void report_conversion(struct diagnostics *diagnostics, struct span span,
			      const struct conversion *conversion)
{
	int length = (int)(conversion->end - conversion->start);

	report_error(diagnostics, span, "'%.*s' is not a conversion that ntap knows",
		     (int)strcspn(conversion->start, "\n") < length ? 1 : length,
		     conversion->start);
	if (conversion->end[-1] == 'b')
		add_help(diagnostics, "%%b writes 1, 2, 4 or 8 bytes, as in %%4b");
	else if (strchr("mM", conversion->end[-1]))
		add_help(diagnostics, "%%m and %%M read 1 to %d bytes, as in %%.16M",
			 NTAP_STRING_BYTES);
	else
		add_help(
			diagnostics,
			"it has %%d %%i %%u %%o %%x %%X %%p %%c %%s %%b %%m %%M and %%%%, up to %d wide",
			NTAP_MAX_FIELD);
}

static bool check_format(struct scope *scope, const struct ast_node *call, const char *format)
{
	struct diagnostics *diagnostics = scope->elaborator->diagnostics;
	size_t wanted = 0, given = call->children.count - 1;

	for (struct conversion conversion = { .end = format }; format_next(&conversion);) {
		if (!conversion.letter) {
			report_conversion(diagnostics, call->children.items[0]->span, &conversion);
			return false;
		}
		wanted += conversion_stars(&conversion) + 1;
	}
	if (wanted != given)
		report_error(diagnostics, call->span,
			     "the format takes %zu value%s, but is given %zu", wanted,
			     wanted == 1 ? "" : "s", given);
	return wanted == given;
}

static void add_literal(struct printing *printing, const char *text)
{
	for (; *text; text++)
		text_repeat(&printing->format, *text, *text == '%' ? 2 : 1);
}

static void add_value(struct printing *printing, struct ir_node *value)
{
	PUSH(printing->scope->elaborator->arena, printing->print->children, value);
}

static struct ir_node *take_value(struct printing *printing)
{
	return printing->waiting.items[printing->taken++];
}

static bool is_sprintf(const struct ir_node *node)
{
	return node->kind == IR_PRINT && node->channel == CHANNEL_STRING && !is_pick(node);
}

/* A label stays a value, or each point of a wildcard would need its own format, and so its own
 * code. */
static bool is_literal(const struct ir_node *node)
{
	return node->kind == IR_STRING && !node->is_label;
}

static size_t values_if_folded(const struct ir_node *node)
{
	if (node->kind == IR_JOIN)
		return values_if_folded(child(node, 0)) + values_if_folded(child(node, 1));
	return is_sprintf(node) ? node->children.count : !is_literal(node);
}

static void fold(struct printing *printing, struct ir_node *node, const char *conversion)
{
	if (is_literal(node)) {
		add_literal(printing, node->text);
	} else if (node->kind == IR_JOIN) {
		/* A message may join numbers too: error("bad id " . id). */
		EACH (side, node->children)
			fold(printing, side,
			     printing->print->channel == CHANNEL_OUTPUT ? "%s" : conversion);
	} else if (is_sprintf(node)) {
		text_printf(&printing->format, "%s", node->text);
		EACH (value, node->children)
			add_value(printing, value);
	} else {
		text_printf(&printing->format, "%s", conversion);
		add_value(printing, node);
	}
}

/* Literals, joins and sprintfs go into the format, where no string's limit cuts them. */
static void add_piece(struct printing *printing, const char *conversion)
{
	struct ir_node *piece = take_value(printing);
	size_t others = printing->print->children.count + printing->waiting.count - printing->taken;

	if (others + values_if_folded(piece) <= MAX_PRINTED) {
		fold(printing, piece, conversion);
	} else {
		text_printf(&printing->format, "%s", conversion);
		add_value(printing, piece);
	}
}

/* %m and %M are given the bytes, not their address. The read needs a `*` precision too. */
static void add_memory(struct printing *printing, const struct conversion *conversion)
{
	struct arena *arena = printing->scope->elaborator->arena;
	struct ir_node *address = take_value(printing);
	struct span span = address->span;
	int64_t known = conversion->precision == FROM_VALUE ? 0 : conversion->precision;
	struct ir_node *count = IR(arena, span, (IR_NUMBER, .number = known));
	const struct builtin *read =
		conversion->style & NTAP_ALTERNATE ? &user_bytes_builtin : &kernel_bytes_builtin;

	if (!known) {
		ir_list *values = &printing->print->children;
		struct ir_node **star = &values->items[values->count - 1];
		struct ir_variable *held = new_temporary(printing->scope, (*star)->span);

		*star = IR(arena, (*star)->span, (IR_ASSIGN, .variable = held), *star);
		count = IR(arena, span, (IR_VARIABLE, .variable = held));
	}
	add_value(printing,
		  IR(arena, span, (IR_BUILTIN, .builtin = read, .number = known), address, count));
}

static void add_formatted(struct printing *printing, const char *format)
{
	const char *copied = format;

	for (struct conversion conversion = { .end = format }; format_next(&conversion);) {
		bool is_plain = conversion.letter == 's' && conversion.end - conversion.start == 2;

		text_add(&printing->format, copied,
			 (is_plain ? conversion.start : conversion.end) - copied);
		copied = conversion.end;
		for (size_t i = 0; i < conversion_stars(&conversion); i++)
			add_value(printing, take_value(printing));
		if (is_plain)
			add_piece(printing, "%s");
		else if (strchr("mM", conversion.letter))
			add_memory(printing, &conversion);
		else
			add_value(printing, take_value(printing));
	}
	text_printf(&printing->format, "%s", copied);
}

static void add_delimited(struct printing *printing, const char *delimiter, const char *conversion)
{
	for (size_t i = 0; i < printing->waiting.count; i++) {
		add_literal(printing, i ? delimiter : "");
		add_piece(printing, conversion);
	}
}

struct ir_node *lower_print(struct scope *scope, const struct ast_node *call,
			    const struct printer *printer)
{
	struct arena *arena = scope->elaborator->arena;
	size_t first = printer->shape == TAKES_FORMAT || printer->shape == TAKES_DELIMITER;
	size_t least = printer->shape == TAKES_DELIMITER
			       ? 2
			       : printer->shape != TAKES_NOTHING && !printer->ending[0];
	size_t most = printer->shape >= TAKES_ONE_STRING ? least : first + MAX_PRINTED;
	struct ir_node values = { 0 };

	if (!check_argument_count(scope, call, least, most))
		return placeholder(scope, call->span);

	const char *text = first ? constant_string(scope->elaborator, call->children.items[0]) : "";
	bool is_sound = text && (printer->shape != TAKES_FORMAT || check_format(scope, call, text));
	struct printing printing = {
		scope,
		IR(arena, call->span, (IR_PRINT, .channel = printer->channel)),
		.waiting = with_arguments(scope, call, first, &values)->children,
	};

	if (is_sound && printer->shape == TAKES_FORMAT)
		add_formatted(&printing, text);
	else
		add_delimited(&printing, text ?: "",
			      printer->shape == TAKES_ONE_STRING ? "%s" : ANY_VALUE);
	add_literal(&printing, printer->ending);
	printing.print->text = text_finish(&printing.format, arena);
	return printing.print;
}

struct ir_node *print_episode(struct scope *scope, struct span span, ir_list values)
{
	struct arena *arena = scope->elaborator->arena;
	struct printing printing = { scope, .print = IR(arena, span,
							(IR_PRINT, .channel = CHANNEL_EPISODE)) };

	PUSH(arena, printing.waiting, values.items[EPISODE_FIRST_KEY]);
	EACH (value, values) {
		if (value_index == EPISODE_FIRST_KEY)
			continue;
		text_printf(&printing.format, "%s",
			    value_index < EPISODE_FIRST_KEY ? "%d" : ANY_VALUE);
		add_value(&printing, value);
	}
	printing.print->number = (int64_t)printing.print->children.count - EPISODE_FIRST_KEY;
	add_piece(&printing, ANY_VALUE);
	printing.print->text = text_finish(&printing.format, arena);
	return printing.print;
}

static size_t longest_field(const struct conversion *conversion, const struct ir_node *value)
{
	size_t precision = conversion->precision == FROM_VALUE ? NTAP_MAX_FIELD
			   : conversion->precision == ABSENT   ? 0
							       : conversion->precision;
	size_t string = is_string(value) ? 8 * width_of(&value->type) - 1 : 0;
	size_t digits = conversion->style & NTAP_HEX	 ? 16
			: conversion->style & NTAP_OCTAL ? 22
							 : 20;

	if (conversion->letter == 'c')
		return conversion->style & NTAP_ALTERNATE ? 4 : 1;
	if (conversion->letter && strchr("bmM", conversion->letter))
		return conversion->letter == 'M' ? 2 * precision : precision;
	if (value->type.kind == VALUE_NUMBER)
		return (precision > digits ? precision : digits) + 2;
	if (value->type.is_deferred &&
	    (conversion->precision != ABSENT || conversion->width != ABSENT))
		return NTAP_STRING_BYTES; /* the VM expands it, and BPF does not cut it */
	return conversion->precision != ABSENT && precision < string ? precision : string;
}

static void infer_result(struct inference *inference, struct ir_node *node)
{
	size_t longest = strlen(node->text), next = 0;

	for (struct conversion conversion = { .end = node->text }; format_next(&conversion);) {
		next += conversion_stars(&conversion);

		const struct ir_node *value = child(node, next++);
		int64_t field = (int64_t)longest_field(&conversion, value);
		int64_t width = conversion.width == FROM_VALUE ? NTAP_MAX_FIELD : conversion.width;

		longest += (field > width ? field : width) - (conversion.end - conversion.start);
		if (value->type.is_deferred && !node->type.is_deferred)
			node->type.is_deferred = inference->has_changed = true;
	}
	widen(inference, &node->type, longest / 8 + 1);
}

void infer_print(struct inference *inference, struct ir_node *node)
{
	char *format =
		inference->reports ? arena_strdup(inference->elaborator->arena, node->text) : NULL;
	size_t next = 0;

	node->type.kind = node->channel == CHANNEL_STRING ? VALUE_STRING : VALUE_NUMBER;
	if (is_pick(node)) {
		infer_pick(inference, node);
		return;
	}
	for (struct conversion conversion = { .end = node->text }; format_next(&conversion);) {
		for (size_t i = 0; i < conversion_stars(&conversion); i++)
			infer_value(inference, child(node, next++), VALUE_NUMBER);

		struct ir_node *value = child(node, next++);

		infer_value(inference, value,
			    !conversion.letter		       ? VALUE_UNKNOWN
			    : strchr("smM", conversion.letter) ? VALUE_STRING
							       : VALUE_NUMBER);
		if (format && !conversion.letter)
			format[conversion.end - node->text - 1] = is_string(value) ? 's' : 'd';
	}
	if (is_string(node))
		infer_result(inference, node);
	node->text = format ?: node->text;
}
