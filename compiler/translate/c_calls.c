/* Calls of the script's functions and of built-in ones, and prints. */
#include <assert.h>

#include "compiler/translate/c_writer.h"
#include "runtime/vm/format.h"

static const struct c_value nothing = { "0L", 0 };

/* A string parameter is the caller's copy, which the function may change. */
static const char *function_head(struct c_writer *writer, const struct c_function *written)
{
	const struct ir_function *function = written->function;
	struct text head = { 0 };

	text_printf(&head, "NTAP_INLINE bool %s(struct ntap_hit *hit, u64 *frame, %s *result",
		    written->name, function->result.kind == VALUE_STRING ? "u64" : "long");
	for (size_t i = 0; i < function->parameters; i++) {
		const struct ir_variable *parameter = function->body.variables.items[i];

		text_printf(&head, ", %sv_%s",
			    parameter->type.kind == VALUE_STRING ? "u64 *" : "long ",
			    parameter->name);
	}
	text_printf(&head, ")");
	return text_finish(&head, writer->arena);
}

static const struct c_function *write_function(struct c_file *file,
					       const struct ir_function *function)
{
	EACH (known, file->written)
		if (known->function == function)
			return known;

	struct c_writer writer = c_writer_new(file);
	struct ir_node *fall_off = IR(writer.arena, function->body.code->span, (IR_RETURN));

	writer.function = function;
	c_declare_variables(&writer, &function->body, function->parameters);
	c_statement(&writer, function->body.code);
	c_statement(&writer, fall_off);

	struct c_function *written =
		NEW(writer.arena, struct c_function, function,
		    arena_printf(writer.arena, "function_%zu_%s", file->written.count,
				 function->item->name->text),
		    writer.frame_words, writer.layouts);

	c_finish(&writer, function_head(&writer, written), &file->functions);
	PUSH(writer.arena, file->written, written);
	return written;
}

struct c_value c_call(struct c_writer *writer, const struct ir_node *node)
{
	const struct ir_function *function = node->function;
	const struct c_function *callee = write_function(writer->file, function);
	struct c_value result = c_temporary(writer, (int)width_of(&function->result));
	size_t frame_top = writer->frame_top;
	struct c_value *operands = c_operands(writer, node);
	struct text arguments = { 0 };

	for (size_t i = 0; i < function->parameters; i++) {
		struct c_value passed = operands[i];

		if (passed.words) {
			passed = c_temporary(
				writer, (int)width_of(&function->body.variables.items[i]->type));
			c_store(writer, passed, operands[i]);
		}
		text_printf(&arguments, ", %s", passed.text);
	}
	c_line(writer, "NTAP_TRY(%s(hit, %s, %s%s%s));", callee->name,
	       c_frame_take(writer, callee->frame_words), result.words ? "" : "&", result.text,
	       text_finish(&arguments, writer->arena));
	writer->frame_top = frame_top;
	EACH (layout, callee->layouts)
		c_needs_layout(writer, layout);
	return result;
}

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
	writer->file->uses_streams = true;
	return arena_printf(writer->arena, "ntap_stream_id(%lld /* %s */, %s)",
			    (long long)node->variable->index, node->variable->name, id);
}

struct c_value c_builtin(struct c_writer *writer, const struct ir_node *node)
{
	const struct c_value *operands = c_operands(writer, node);
	struct c_value value = nothing;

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
	case FORM_NONE:
		break;
	}
	assert(!"pass 2 refuses it in a kernel probe");
	return value;
}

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
	return nothing;
}
