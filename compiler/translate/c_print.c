/* The print family. */
#include "compiler/translate/c_writer.h"
#include "runtime/vm/format.h"

/* Only the values go to the runtime, which formats them. */
struct c_value c_print(struct c_writer *writer, const struct ir_node *node)
{
	struct translator *translator = writer->file->translator;
	const struct c_value *values = c_operands(writer, node);
	int64_t format = add_format(translator, node);
	number_list widths = translator->manifest->formats.items[format]->widths;
	const char *event = arena_printf(writer->arena, "event_%zu", ++writer->temporaries);
	const char *words = arena_printf(writer->arena, "%s->arguments", event);
	size_t word = 0;

	writer->file->prints = writer->file->can_exit = true;
	c_line(writer, "struct ntap_event *%s = ntap_event_begin(%lld, %zu, %lld);", event,
	       (long long)format, total_words(widths), c_place(writer, node, FAULT_LOST_OUTPUT));
	c_open(writer, "if (%s)", event);
	EACH (width, widths) {
		c_store(writer, c_word_at(writer, words, word, width), values[width_index]);
		word += width_words(width);
	}
	c_line(writer, "ntap_event_send(%s);", event);
	c_close(writer);
	if (node->channel == CHANNEL_ERROR)
		c_line(writer, "NTAP_REQUIRE(false, %lld);", c_place(writer, node, FAULT_ERROR));
	return (struct c_value){ "0L", 0 };
}
