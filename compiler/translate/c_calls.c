/* Calls of the script's functions. */
#include "compiler/translate/c_writer.h"

/* The verifier walks each turn, so a loop makes a function larger than it looks. */
enum {
	LOOP_WEIGHT = 2
};

/* A string parameter is the caller's copy, which the function may change. */
static const char *parameter_list(struct c_writer *writer, const struct ir_function *function)
{
	struct text head = { 0 };

	text_printf(&head, "struct ntap_hit *hit, u64 *frame, %s *result",
		    function->result.kind == VALUE_STRING ? "u64" : "long");
	for (size_t i = 0; i < function->parameters; i++) {
		const struct ir_variable *parameter = function->body.variables.items[i];

		text_printf(&head, ", %sv_%s",
			    parameter->type.kind == VALUE_STRING ? "u64 *" : "long ",
			    parameter->name);
	}

	return text_finish(&head, writer->arena);
}

static bool ends_in_return(const struct ir_node *node)
{
	if (node->kind == IR_BLOCK)
		return node->children.count && ends_in_return(last_child(node));
	return node->kind == IR_RETURN;
}

static const struct c_function *write_function(const struct c_writer *caller,
					       const struct ir_function *function)
{
	struct c_file *file = caller->file;

	EACH (known, file->written)
		if (known->function == function)
			return known;

	struct c_writer writer = c_writer_new(file);
	struct ir_node *fall_off = IR(writer.arena, function->body.code->span, (IR_RETURN));

	writer.function = function;
	writer.site = caller->site; /* one that uses these has no other caller */
	writer.arguments = caller->arguments;
	c_declare_variables(&writer, &function->body, function->parameters);
	c_statement(&writer, function->body.code);
	if (!ends_in_return(function->body.code))
		c_statement(&writer, fall_off);

	size_t bytes =
		(writer.text.length + writer.inlined_bytes) * (writer.has_loop ? LOOP_WEIGHT : 1);
	const char *name =
		c_define(&writer, "NTAP_INLINE",
			 arena_printf(writer.arena, "function_%s", function->item->name->text),
			 parameter_list(&writer, function), &file->functions);
	struct c_function *written =
		NEW(writer.arena, struct c_function, function, name, writer.frame_words,
		    writer.layouts, bytes, .calls_apart = writer.calls_apart);

	c_set_apart(&writer, written);
	PUSH(writer.arena, file->written, written);
	return written;
}

bool c_may_change(const struct ir_node *node, const struct ir_variable *variable)
{
	if (node->kind == IR_FOREACH || node->kind == IR_TRY)
		return ir_uses(node, variable);
	EACH (below, node->children)
		if (c_may_change(below, variable))
			return true;
	return ir_writes(node) == variable;
}

/* A variable of the caller's can stand for its copy, if the function leaves it alone. */
static bool can_lend(const struct ir_node *operand, const struct ir_function *function,
		     const struct ir_variable *parameter)
{
	return operand->kind == IR_VARIABLE && operand->variable->kind != VARIABLE_GLOBAL &&
	       width_of(&operand->variable->type) == width_of(&parameter->type) &&
	       !c_may_change(function->body.code, parameter);
}

static void call_inline(struct c_writer *writer, const struct ir_node *node,
			const struct c_function *callee, struct c_value result)
{
	const struct ir_function *function = callee->function;
	const struct c_value *operands = c_operands(writer, node);
	struct text arguments = { 0 };

	for (size_t i = 0; i < function->parameters; i++) {
		const struct ir_variable *parameter = function->body.variables.items[i];
		struct c_value passed = operands[i];

		if (passed.words && !can_lend(child(node, i), function, parameter)) {
			passed = c_temporary(writer, (int)width_of(&parameter->type));
			c_store(writer, passed, operands[i]);
		}
		text_printf(&arguments, ", %s", passed.text);
	}
	c_line(writer, "NTAP_TRY(%s(hit, %s, %s%s%s));", callee->name,
	       c_frame_take(writer, callee->frame_words), result.words ? "" : "&", result.text,
	       text_finish(&arguments, writer->arena));
}

struct c_value c_call(struct c_writer *writer, const struct ir_node *node, struct c_value result)
{
	const struct c_function *callee = write_function(writer, node->function);
	size_t frame_top = writer->frame_top;

	if (callee->is_apart)
		c_call_apart(writer, callee, c_operands(writer, node), result);
	else
		call_inline(writer, node, callee, result);
	writer->frame_top = frame_top;
	writer->inlined_bytes += callee->bytes;
	writer->calls_apart |= callee->is_apart || callee->calls_apart;
	EACH (layout, callee->layouts)
		c_needs_layout(writer, layout);
	return result;
}
