/* Arrays that are tables of ntap's own; see runtime/bpf/direct_abi.h. */
#include "compiler/translate/c_writer.h"

void c_declare_direct_array(struct c_file *file, const struct ir_variable *array)
{
	c_include(file, "direct_arrays");
	text_printf(&file->data, "NTAP_DIRECT_ARRAY(array_%lld, %zu, %lld) /* %s */\n",
		    (long long)array->index, value_words(array->global),
		    (long long)(2 * array->global->max_entries + NTAP_WAYS - 1) / NTAP_WAYS,
		    array->name);
}

/* `macro` defines the function, if this is its first call. */
static const char *function_of(struct c_writer *writer, const struct ir_variable *array,
			       const char *macro, const char *verb)
{
	const char *name = arena_printf(writer->arena, "array_%lld", (long long)array->index);
	const char *definition = arena_printf(writer->arena, "%s(%s)\n", macro, name);

	if (c_is_new(writer->file, definition, &(const char *){ name }))
		text_printf(&writer->file->data, "%s", definition);
	return arena_printf(writer->arena, "%s_%s", name, verb);
}

struct c_value c_get_direct(struct c_writer *writer, const struct ir_node *node, const char *key,
			    const char *room)
{
	const struct ir_variable *array = node->variable;
	struct c_value is_present = c_temporary(writer, 0);

	c_line(writer, "ntap_clear(%s, %zu);", room, value_words(array->global));
	c_line(writer, "%s = %s(%s, (void *)%s) != 0;", is_present.text,
	       function_of(writer, array, "NTAP_DIRECT_GET", "get"), key, room);
	return is_present;
}

/* A number goes in and out in a register. */
static struct c_value access_number(struct c_writer *writer, const struct ir_node *node,
				    const struct c_value *operands)
{
	const struct ir_variable *array = node->variable;
	struct c_value number = c_temporary(writer, 0);

	if (node->kind == IR_ASSIGN) {
		c_store(writer, number, operands[1]);
		c_line(writer, "NTAP_CHECK(%s(%s, %s), %lld);",
		       function_of(writer, array, "NTAP_DIRECT_PUT_NUMBER", "put_number"),
		       operands[0].text, number.text, (long long)array->global->full_place);
	} else {
		c_line(writer, "%s = %s(%s);", number.text,
		       function_of(writer, array, "NTAP_DIRECT_GET_NUMBER", "get_number"),
		       operands[0].text);
	}
	return number;
}

struct c_value c_access_direct(struct c_writer *writer, const struct ir_node *node)
{
	const struct ir_variable *array = node->variable;
	const struct c_value *operands = c_operands(writer, node);
	const char *key = operands[0].text;

	if (node->kind == IR_DELETE) {
		c_line(writer, "%s(%s);",
		       function_of(writer, array, "NTAP_DIRECT_DELETE", "delete"), key);
		return (struct c_value){ "0L", 0 };
	}
	if (!array->global->width && node->kind != IR_CONTAINS)
		return access_number(writer, node, operands);

	const char *room = c_frame_take(writer, value_words(array->global));
	struct c_value value = c_word_at(writer, room, 0, array->global->width);

	if (node->kind == IR_ASSIGN) {
		c_store(writer, value, operands[1]);
		c_line(writer, "NTAP_CHECK(%s(%s, (void *)%s), %lld);",
		       function_of(writer, array, "NTAP_DIRECT_PUT", "put"), key, room,
		       (long long)array->global->full_place);
		return value;
	}

	struct c_value is_present = c_get_direct(writer, node, key, room);

	return node->kind == IR_CONTAINS ? is_present : value;
}
