/*
 * A handler's *guard* is its first statements, for as long as their frame fits the stack. Most hits
 * leave there, so a handler with a larger frame takes scratch space only after it.
 */
#include "compiler/translate/c_writer.h"

static bool is_string_variable(const struct ir_variable *variable)
{
	return variable && variable->kind != VARIABLE_GLOBAL && width_of(&variable->type);
}

static bool uses_string_variable(const struct ir_node *node)
{
	EACH (below, node->children)
		if (uses_string_variable(below))
			return true;
	return node->kind == IR_REMEMBER || node->kind == IR_RECALL ||
	       is_string_variable(ir_reads(node)) || is_string_variable(ir_writes(node));
}

void c_extend_guard(struct c_writer *writer)
{
	if (!writer->frame_top && writer->frame_words <= STACK_FRAME_WORDS)
		writer->guard = (struct c_guard){ writer->text.length, writer->frame_words };
}

void c_begin_handler(struct c_writer *writer, variable_list variables, const struct ir_node *code)
{
	const struct ir_node *whole = writer->handler->body.code;
	size_t written = 0;

	EACH (variable, variables)
		if (!is_string_variable(variable))
			c_declare(writer, variable, whole);
	c_extend_guard(writer);
	while (written < code->children.count && !uses_string_variable(child(code, written))) {
		c_statement(writer, child(code, written++));
		c_extend_guard(writer);
	}
	EACH (variable, variables)
		if (is_string_variable(variable))
			c_declare(writer, variable, whole);
	while (written < code->children.count)
		c_statement(writer, child(code, written++));
}

/* A place in the handler that is the same for all of its probe's points, as its code should be. */
static struct span common_span(const struct ir_handler *handler)
{
	const struct ir_node *code = handler->body.code;

	return code->children.count ? last_child(code)->span : handler->span;
}

void c_declare_frame(struct c_writer *writer, const struct ir_handler *handler)
{
	const char *code = text_string(&writer->text);
	bool fits_stack = writer->frame_words <= STACK_FRAME_WORDS;
	struct text whole = { 0 };

	text_printf(&whole, "\tu64 room[%zu], *frame = room;\n",
		    (fits_stack ? writer->frame_words : writer->guard.frame_words) ?: 1);
	if (!fits_stack) {
		c_needs_scratch(writer, handler->span);
		text_printf(&whole, "\tNTAP_MAY_MOVE_TO_SCRATCH;\n");
		text_add(&whole, code, writer->guard.length);
		text_printf(&whole, "\tNTAP_MOVE_TO_SCRATCH(%lld);\n",
			    (long long)add_place(writer->file->translator, common_span(handler),
						 FAULT_NO_SCRATCH));
		code += writer->guard.length;
	}
	text_printf(&whole, "%s", code);
	text_free(&writer->text);
	writer->text = whole;
}
