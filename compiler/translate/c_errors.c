/* try, catch and error(). A fault jumps to the nearest label `failed`; see runtime/bpf/hit.h. */
#include "compiler/translate/c_writer.h"
#include "runtime/base/escape.h"
#include "runtime/run/session/losses.h"

enum {
	SUMMARY_WORDS = 8
};

void c_try(struct c_writer *writer, const struct ir_node *node)
{
	const char *message =
		node->children.count > 2 ? c_evaluate(writer, child(node, 2)).text : NULL;
	size_t number = ++writer->temporaries;

	writer->file->has_try = true;
	c_open(writer, "/* try */");
	c_line(writer, "__label__ failed;");
	c_line(writer, "NTAP_BEGIN_TRY(%s);", message ?: "NULL");
	writer->tries++;
	c_statement(writer, child(node, 0));
	writer->tries--;
	c_line(writer, "goto tried_%zu;", number);
	c_line(writer, "failed:;");
	c_close(writer);
	c_line(writer, "if (!hit->caught) goto failed; /* a function's next */");
	c_open(writer, "/* catch */");
	if (message) {
		writer->file->names_faults = true;
		c_line(writer,
		       "u32 fault = ntap_at_most(place_faults[ntap_at_most(hit->caught - 1, sizeof(place_faults) - 1)], %d);",
		       LAST_FAULT);
		c_line(writer,
		       "if (fault != %d) ntap_copy(%s, %d, fault_summaries[fault].word, %d);",
		       FAULT_ERROR, message, NTAP_STRING_WORDS, SUMMARY_WORDS);
	}
	c_line(writer, "hit->caught = 0;");
	c_statement(writer, child(node, 1));
	c_close(writer);
	c_line(writer, "tried_%zu:;", number);
}

struct c_value c_error(struct c_writer *writer, const struct ir_node *node)
{
	struct ir_node as_string = *node;

	if (!writer->file->translator->program->has_try)
		return c_print(writer, node);
	as_string.channel = CHANNEL_STRING;
	as_string.type = (struct value_type){ VALUE_STRING, .words = NTAP_STRING_WORDS };
	c_open(writer, "if (hit->tries)");

	struct c_value message = c_print(writer, &as_string);

	c_open(writer, "if (hit->message)");
	c_store(writer, (struct c_value){ "hit->message", NTAP_STRING_WORDS }, message);
	c_close(writer);
	c_line(writer, "NTAP_CHECK(false, %lld);", c_place(writer, node, FAULT_ERROR));
	c_close(writer);
	return c_print(writer, node);
}

void c_name_faults(struct c_file *file)
{
	text_printf(&file->data, "static const u8 place_faults[] = {");
	EACH (place, file->translator->manifest->places)
		text_printf(&file->data, " %d,", place->fault);
	text_printf(
		&file->data,
		" 0 };\nstatic const union { char bytes[%d]; u64 word[%d]; } fault_summaries[] = {\n",
		8 * SUMMARY_WORDS, SUMMARY_WORDS);
	for (enum fault_kind kind = FAULT_NONE; kind <= LAST_FAULT; kind++) {
		text_printf(&file->data, "\t{ ");
		text_add_escaped(&file->data, fault_summary(kind), AS_C);
		text_printf(&file->data, " },\n");
	}
	text_printf(&file->data, "};\n");
}
