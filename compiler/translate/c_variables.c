/* Locals, globals and arrays. A global is shared with the VM from the first time that BPF uses it.
 */
#include "compiler/translate/c_writer.h"
#include "runtime/vm/format.h"

enum {
	CACHE_LINE_WORDS = 8
};

static void share(struct c_file *file, const struct ir_variable *variable)
{
	struct manifest_global *global = variable->global;
	long long words = width_words(global->width);

	if (global->is_shared)
		return;
	global->is_shared = true;
	if (!variable->keys.count) {
		/* Each gets cache lines of its own: a counter must not slow the readers of a
		 * setting. */
		global->word = (int64_t)file->global_words;
		file->global_words +=
			(words + CACHE_LINE_WORDS - 1) / CACHE_LINE_WORDS * CACHE_LINE_WORDS;
		return;
	}
	c_include(file, "arrays");
	text_printf(&file->data, "NTAP_MAP(array_%lld, %s, %zu, %lld, %lld, 0); /* %s */\n",
		    (long long)variable->index, global->wraps ? "BPF_LRU_HASH" : "BPF_HASH",
		    8 * total_words(global->key_widths), 8 * words, (long long)global->max_entries,
		    variable->name);
}

struct c_value c_variable(struct c_writer *writer, const struct ir_variable *variable)
{
	int words = (int)width_of(&variable->type);

	if (variable->kind != VARIABLE_GLOBAL)
		return (struct c_value){ arena_printf(writer->arena, "v_%s", variable->name),
					 words };
	share(writer->file, variable);
	return (struct c_value){ arena_printf(writer->arena, "%s(%lld /* %s */)",
					      words ? "NTAP_GLOBAL_STRING" : "NTAP_GLOBAL",
					      (long long)variable->global->word, variable->name),
				 words };
}

static struct c_value add_atomically(struct c_writer *writer, const char *pointer,
				     struct c_value addend)
{
	const char *amount = c_keep(writer, addend).text;
	const char *sum = arena_printf(writer->arena, "__sync_fetch_and_add(%s, %s) + %s", pointer,
				       amount, amount);

	return c_keep(writer, (struct c_value){ sum, 0 });
}

static struct c_value access_scalar(struct c_writer *writer, const struct ir_node *node)
{
	const struct ir_variable *variable = node->variable;
	struct c_value place = c_variable(writer, variable);

	if (node->kind == IR_VARIABLE)
		return place;
	if (node->kind == IR_ADD)
		return add_atomically(writer, arena_printf(writer->arena, "&%s", place.text),
				      c_evaluate(writer, child(node, 0)));

	struct c_value value = node->kind == IR_ASSIGN ? c_evaluate(writer, child(node, 0))
			       : place.words	       ? c_literal(writer, "")
						       : (struct c_value){ "0L", 0 };

	if (variable->kind == VARIABLE_GLOBAL && !value.words)
		value = c_keep(writer, value);
	c_store(writer, place, value);
	if (variable->kind == VARIABLE_FIELD)
		c_line(writer, "set_%s = true;", variable->name);
	return variable->kind == VARIABLE_GLOBAL ? value : place;
}

static const char *write_key(struct c_writer *writer, number_list widths,
			     const struct c_value *values)
{
	const char *key = c_frame_take(writer, total_words(widths));
	size_t word = 0;

	EACH (width, widths) {
		c_store(writer, c_word_at(writer, key, word, width), values[width_index]);
		word += width_words(width);
	}
	return key;
}

static struct c_value access_element(struct c_writer *writer, const struct ir_node *node)
{
	const struct manifest_global *global = node->variable->global;
	struct c_value *operands = c_operands(writer, node);
	const char *where =
		arena_printf(writer->arena, "&array_%lld, %s", (long long)node->variable->index,
			     write_key(writer, global->key_widths, operands));
	const char *element = arena_printf(writer->arena, "element_%zu", ++writer->temporaries);
	struct c_value stored = c_word_at(writer, element, 0, global->width);

	share(writer->file, node->variable);
	if (node->kind == IR_DELETE || node->kind == IR_CONTAINS) {
		const char *call =
			node->kind == IR_DELETE ? "bpf_map_delete_elem" : "ntap_array_has";

		return c_keep(
			writer,
			(struct c_value){ arena_printf(writer->arena, "%s(%s)", call, where), 0 });
	}
	if (node->kind == IR_VARIABLE) {
		c_line(writer, "const u64 *%s = ntap_array_value(%s);", element, where);
		return c_keep(writer, stored);
	}

	struct c_value value = operands[node->children.count - 1];

	if (!value.words)
		value = c_keep(writer, value);
	c_line(writer, "u64 *%s = ntap_array_place(%s);", element, where);
	c_line(writer, "NTAP_CHECK(%s, %lld);", element, c_place(writer, node, FAULT_ARRAY_FULL));
	if (node->kind == IR_ADD)
		return add_atomically(writer, element, value);
	c_store(writer, stored, value);
	return value;
}

struct c_value c_access(struct c_writer *writer, const struct ir_node *node)
{
	return node->variable->keys.count ? access_element(writer, node)
					  : access_scalar(writer, node);
}
