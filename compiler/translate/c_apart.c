/*
 * Large functions that are verified apart from their callers.
 *
 * Inlined, a function is walked again for every path that leads to it, and a large one in a loop or
 * after a system call's dispatch is too much for the verifier. A BPF global function is walked
 * once. It can take only numbers and plain memory, so its result and its parameters begin its
 * frame. They do not nest, since all of a program's calls share 512 bytes of stack.
 */
#include "compiler/translate/c_writer.h"

enum {
	LARGE_BYTES = 12000 /* of C, with what it inlines */
};

/* Before Linux 6.2 a map's key cannot lie in memory that a global function was given. */
static bool needs_caller(const struct ir_node *node)
{
	const struct builtin *builtin = node->builtin;
	const struct manifest_global *global = node->variable ? node->variable->global : NULL;

	if (node->kind == IR_ARGUMENT || node->is_label ||
	    (node->kind == IR_PRINT && node->channel == CHANNEL_ERROR) ||
	    (global && (global->key_widths.count || global->is_statistic || builtin)) ||
	    (builtin && (builtin->form == FORM_SYMBOL || builtin->flags & BUILTIN_TAKES_HIT ||
			 (builtin->c && strstr(builtin->c, "hit")))))
		return true;
	EACH (below, node->children)
		if (needs_caller(below))
			return true;
	return node->kind == IR_CALL && needs_caller(node->function->body.code);
}

static size_t words_of(const struct value_type *type)
{
	return width_words(width_of(type));
}

static size_t head_words(const struct ir_function *function)
{
	size_t words = words_of(&function->result);

	for (size_t i = 0; i < function->parameters; i++)
		words += words_of(&function->body.variables.items[i]->type);
	return words;
}

void c_set_apart(struct c_writer *writer, struct c_function *written)
{
	const struct ir_function *function = written->function;
	const char *name = "apart";
	size_t word = words_of(&function->result);
	struct text arguments = { 0 };

	if (written->bytes < LARGE_BYTES || written->calls_apart ||
	    written->frame_words <= STACK_FRAME_WORDS || needs_caller(function->body.code))
		return;
	for (size_t i = 0; i < function->parameters; i++) {
		const struct value_type *type = &function->body.variables.items[i]->type;

		text_printf(&arguments, ", %s",
			    c_word_at(writer, "frame", word, width_of(type)).text);
		word += words_of(type);
	}
	written->frame_words += word;
	if (c_is_new(writer->file, written->name, &name))
		text_printf(&writer->file->functions,
			    "\nNTAP_APART(%s, %zu, %s(hit, frame + %zu, (void *)frame%s))\n", name,
			    written->frame_words, written->name, word, text_string(&arguments));
	text_free(&arguments);
	written->name = name;
	written->is_apart = true;
	written->bytes = 0;
}

void c_call_apart(struct c_writer *writer, const struct c_function *callee,
		  const struct c_value *operands, struct c_value result)
{
	const struct ir_function *function = callee->function;
	const char *frame = c_frame_take(writer, callee->frame_words);
	size_t word = head_words(function);

	for (size_t i = function->parameters; i-- > 0;) {
		const struct value_type *type = &function->body.variables.items[i]->type;

		word -= words_of(type);
		c_store(writer, c_word_at(writer, frame, word, width_of(type)), operands[i]);
	}
	c_line(writer, "NTAP_CALL_APART(%s, %s);", callee->name, frame);
	c_store(writer, result, c_word_at(writer, frame, 0, result.words));
}
