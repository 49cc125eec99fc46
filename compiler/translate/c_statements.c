#include "compiler/translate/c_writer.h"

/* Whether the first statement to use the variable gives it a whole new value. */
static bool begins_by_setting(const struct ir_node *node, const struct ir_variable *variable)
{
	if (node->kind != IR_BLOCK)
		return node->kind == IR_ASSIGN && node->variable == variable &&
		       !ir_uses(child(node, 0), variable);
	EACH (statement, node->children)
		if (ir_uses(statement, variable))
			return begins_by_setting(statement, variable);
	return false;
}

void c_declare(struct c_writer *writer, const struct ir_variable *variable,
	       const struct ir_node *code)
{
	int words = (int)width_of(&variable->type);

	if (!ir_uses(code, variable))
		return;
	if (words)
		c_line(writer, "u64 *v_%s = %s;", variable->name, c_frame_take(writer, words));
	else
		c_line(writer, "long v_%s = 0;", variable->name);
	if (words && !begins_by_setting(code, variable))
		c_line(writer, "ntap_clear(v_%s, %d);", variable->name, words);
	if (variable->kind == VARIABLE_FIELD)
		c_line(writer, "bool set_%s = false;", variable->name);
}

void c_declare_variables(struct c_writer *writer, const struct ir_body *body, size_t first)
{
	for (size_t i = first; i < body->variables.count; i++)
		c_declare(writer, body->variables.items[i], body->code);
}

static void write_if(struct c_writer *writer, const struct ir_node *node)
{
	const struct ir_node *otherwise = child(node, 2);

	c_open(writer, "if (%s)", c_evaluate(writer, child(node, 0)).text);
	c_statement(writer, child(node, 1));
	if (otherwise->kind != IR_BLOCK || otherwise->children.count) {
		c_else(writer);
		c_statement(writer, otherwise);
	}
	c_close(writer);
}

size_t c_open_loop(struct c_writer *writer)
{
	size_t loop = ++writer->temporaries;

	writer->has_loop = true;
	c_line(writer, "_Pragma(\"nounroll\")");
	c_open(writer, "for (long turn_%zu = 0;; turn_%zu++)", loop, loop);

	/* Else clang hoists every string's address out of the loop, and they overflow the stack. */
	c_line(writer, "frame = (u64 *)ntap_opaque((long)frame);");
	return loop;
}

/* The verifier walks every turn, so their number must have a bound that it can see. */
void c_loop_body(struct c_writer *writer, const struct ir_node *node, const struct ir_node *body,
		 size_t loop)
{
	size_t outer = writer->loop;

	writer->file->has_own_loop |= !span_home(node->span)->is_tapset;
	writer->file->can_exit = true;
	c_line(writer, "NTAP_REQUIRE(ntap_opaque(turn_%zu) < %d, %lld);", loop, KERNEL_LOOP_LIMIT,
	       c_place(writer, node, FAULT_LONG_LOOP));
	writer->loop = loop;
	c_statement(writer, body);
	writer->loop = outer;
	c_line(writer, "continue_%zu:;", loop);
}

static void write_loop(struct c_writer *writer, const struct ir_node *node)
{
	size_t loop = c_open_loop(writer);

	c_line(writer, "if (!%s) break;", c_evaluate(writer, child(node, 0)).text);
	c_loop_body(writer, node, child(node, 2), loop);
	c_statement(writer, child(node, 1));
	c_close(writer);
}

static void write_return(struct c_writer *writer, const struct ir_node *node)
{
	int words = (int)width_of(&writer->function->result);
	struct c_value result = { words ? "result" : "*result", words };

	if (node->children.count)
		c_evaluate_into(writer, result, child(node, 0));
	else if (words)
		c_line(writer, "ntap_clear(result, %d);", words);
	else
		c_line(writer, "*result = 0;");
	c_line(writer, "return true;");
}

void c_statement(struct c_writer *writer, const struct ir_node *node)
{
	size_t frame_top = writer->frame_top;

	if (node->kind != IR_BLOCK)
		writer->line = node->span;
	if (node->kind == IR_BLOCK) {
		EACH (statement, node->children)
			c_statement(writer, statement);
	} else if (node->kind == IR_IF) {
		write_if(writer, node);
	} else if (node->kind == IR_LOOP) {
		write_loop(writer, node);
	} else if (node->kind == IR_FOREACH) {
		c_foreach(writer, node);
	} else if (node->kind == IR_TRY) {
		c_try(writer, node);
	} else if (node->kind == IR_REMEMBER || node->kind == IR_RECALL) {
		c_carry(writer, node);
	} else if (node->kind == IR_RETURN) {
		write_return(writer, node);
	} else if (node->kind == IR_BREAK) {
		c_line(writer, "break;");
	} else if (node->kind == IR_CONTINUE) {
		c_line(writer, "goto continue_%zu;", writer->loop);
	} else if (node->kind == IR_NEXT) {
		c_line(writer, "NTAP_NEXT;");
	} else {
		c_evaluate(writer, node);
	}
	writer->frame_top = frame_top;
}
