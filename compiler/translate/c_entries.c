/* The values of @entry, on their way from a call's entry to its return; see runtime/bpf/calls.h. */
#include "compiler/translate/c_writer.h"

size_t c_call_words(const struct translator *translator)
{
	size_t most = 0;

	EACH (handler, translator->site_handlers) {
		size_t words = 1;

		EACH (variable, handler->saved)
			words += width_words(width_of(&variable->type));
		most = words > most ? words : most;
	}
	return most;
}

void c_carry(struct c_writer *writer, const struct ir_node *node)
{
	bool remembers = node->kind == IR_REMEMBER;
	const struct ir_handler *at_return = remembers ? writer->handler->exit : writer->handler;
	const char *frame = c_evaluate(writer, child(node, 0)).text;
	const char *record = c_frame_take(writer, writer->file->call_words);
	const char *call = arena_printf(
		writer->arena, "ntap_call_%s(%s, %s, %s)", remembers ? "remember" : "recall",
		c_site_constant(writer,
				arena_printf(writer->arena, "%lld", (long long)at_return->index)),
		frame, record);
	size_t word = 1;

	c_include(writer->file, "calls");
	if (remembers)
		c_line(writer, "ntap_clear(%s, NTAP_CALL_WORDS);", record);
	else
		c_line(writer, "if (!%s) return false;", call);
	EACH (variable, at_return->saved) {
		struct c_value own = c_variable(writer, variable);
		struct c_value kept = c_word_at(writer, record, word, own.words);

		c_store(writer, remembers ? kept : own, remembers ? own : kept);
		word += width_words(own.words);
	}
	if (remembers)
		c_line(writer, "NTAP_CHECK(%s, %lld);", call,
		       c_place(writer, node, FAULT_CALLS_FULL));
}
