/* Calls of built-in functions. */
#include <assert.h>

#include "compiler/translate/c_writer.h"

static struct c_value read_memory(struct c_writer *writer, const struct ir_node *node,
				  const char *address)
{
	const struct builtin *builtin = node->builtin;
	const char *is_user = builtin->flags & BUILTIN_READS_USER ? "true" : "false";
	struct c_value value = c_temporary(writer, (int)width_of(&node->type));
	long long place = c_place(writer, node, FAULT_BAD_READ);
	unsigned int shift = 64 - 8 * builtin->size;

	if (value.words) {
		c_line(writer, "ntap_clear(%s, %d);", value.text, value.words);
		c_line(writer, "NTAP_CHECK(ntap_read_string(%s, %lld, %s, %s), %lld);", value.text,
		       (long long)node->number, is_user, address, place);
		return value;
	}
	c_line(writer, "NTAP_CHECK(ntap_read(&%s, %s, %s, %u), %lld);", value.text, is_user,
	       address, builtin->size, place);
	c_line(writer, "%s = ntap_extract(%s, %u, %u, true);", value.text, value.text, shift,
	       shift);
	return value;
}

/* All logs share one table, so a stream's id is mixed with its log's number. */
static const char *stream_id(struct c_writer *writer, const struct ir_node *node, const char *id)
{
	c_include(writer->file, "streams");
	return arena_printf(writer->arena, "ntap_stream_id(%lld /* %s */, %s)",
			    (long long)node->variable->index, node->variable->name, id);
}

struct c_value c_builtin(struct c_writer *writer, const struct ir_node *node)
{
	const struct c_value *operands = c_operands(writer, node);
	struct c_value value = { "0L", 0 };

	switch (node->builtin->form) {
	case FORM_EXPRESSION:
		value.text = node->builtin->c;
		return c_keep(writer, value);
	case FORM_EXECNAME:
		value = c_temporary(writer, (int)width_of(&node->type));
		c_line(writer, "ntap_execname(%s);", value.text);
		return value;
	case FORM_EXIT:
		writer->file->can_exit = true;
		c_line(writer, "ntap_exit();");
		return value;
	case FORM_STRLEN:
		value.text = arena_printf(writer->arena, "ntap_strlen(%s, %s, %d)",
					  c_frame_take(writer, operands[0].words), operands[0].text,
					  operands[0].words);
		return c_keep(writer, value);
	case FORM_READ_NUMBER:
	case FORM_READ_STRING:
		return read_memory(writer, node, operands[0].text);
	case FORM_STREAM_NOTE:
		c_line(writer, "ntap_stream_note(%s, %s, ntap_hit_ns(hit));",
		       stream_id(writer, node, operands[0].text), operands[1].text);
		return value;
	case FORM_STREAM_ARRIVAL:
		value.text =
			arena_printf(writer->arena, "ntap_stream_arrival_ns(%s, %s, %lld)",
				     stream_id(writer, node, operands[0].text), operands[1].text,
				     c_place(writer, node, FAULT_STREAM_OVERRUN));
		return c_keep(writer, value);
	case FORM_SYMBOL:
		return c_symbol_builtin(writer, node, operands);
	case FORM_NONE:
		break;
	}
	assert(!"pass 2 refuses it in a kernel probe");
	return value;
}
