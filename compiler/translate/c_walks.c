/* foreach, and `in` and delete over many elements; see runtime/bpf/walks.h. */
#include "compiler/translate/c_writer.h"
#include "runtime/base/names.h"
#include "runtime/run/vm/format.h"

enum {
	FLAG_WORDS = 2 /* that a walk's state begins with */
};

/* As struct selection has it: 0 for none, 1 for the value, 2 for the first key; negative to
 * descend. */
struct sorting {
	int64_t order;
	enum extractor extractor; /* of a statistic's value */
};

static size_t sorted_words(const struct manifest_global *array, struct sorting sorting)
{
	return llabs(sorting.order) == 1 ? width_words(array->width) : 0;
}

static void write_matching(struct text *out, const char *name, number_list widths,
			   unsigned int any_keys)
{
	size_t word = 0;

	text_printf(
		out,
		"NTAP_INLINE bool %s_matches(const u64 *key, const u64 *pattern)\n{\n\treturn true",
		name);
	EACH (width, widths) {
		if (!(any_keys >> width_index & 1))
			text_printf(out, " && !ntap_strings_differ(key + %zu, pattern + %zu, %lld)",
				    word, word, (long long)width_words(width));
		word += width_words(width);
	}
	text_printf(out, ";\n}\n");
}

static void write_steps(struct text *out, const char *sides, size_t word, int64_t width)
{
	for (int64_t i = 0; i < width_words(width); i++)
		text_printf(out, "\tNTAP_COMPARE(NTAP_%s_RANK, %s, %zu);\n",
			    width ? "STRING" : "NUMBER", sides, word++);
}

/* By what was asked for, and then by the keys, as in the VM. */
static void write_order(struct text *out, const char *name, const struct manifest_global *array,
			struct sorting sorting)
{
	bool descends = sorting.order < 0;
	size_t word = 0;

	text_printf(out, "NTAP_INLINE const u64 *%s_sorted(u64 *value, u64 *figure)\n{\n", name);
	if (array->is_statistic && sorted_words(array, sorting))
		text_printf(out, "\t*figure = ntap_cell_%s(value);\n\treturn figure;\n}\n",
			    c_extractor_name(sorting.extractor));
	else
		text_printf(out, "\treturn value;\n}\n");
	text_printf(
		out,
		"NTAP_INLINE bool %s_is_before(const u64 *a, const u64 *x, const u64 *b, const u64 *y)\n{\n",
		name);
	if (sorted_words(array, sorting))
		write_steps(out, descends ? "y, x" : "x, y", 0, array->width);
	EACH (width, array->key_widths) {
		if (llabs(sorting.order) == (int64_t)width_index + 2)
			write_steps(out, descends ? "b, a" : "a, b", word, width);
		word += width_words(width);
	}
	word = 0;
	EACH (width, array->key_widths) {
		write_steps(out, "a, b", word, width);
		word += width_words(width);
	}
	text_printf(out, "\treturn false;\n}\n");
}

static const char *define_walk(struct c_file *file, const struct ir_node *slice, const char *action,
			       struct sorting sorting)
{
	const struct manifest_global *shape = slice->variable->global;
	struct arena *arena = file->translator->arena;
	long long array = slice->variable->index;
	const char *name = arena_printf(arena, "walk_%lld_%s_%x_%x_%d", array, action,
					slice->any_keys, (uint8_t)sorting.order, sorting.extractor);

	if (has_name(file->walks, name))
		return name;
	PUSH(arena, file->walks, name);
	c_include(file, "walks");
	if (shape->is_statistic)
		c_include(file, "statistics");
	text_printf(&file->functions, "\nNTAP_WALK_STATE(%s, %zu, %zu);\n", name,
		    total_words(shape->key_widths), sorted_words(shape, sorting));
	write_matching(&file->functions, name, shape->key_widths, slice->any_keys);
	write_order(&file->functions, name, shape, sorting);
	text_printf(&file->functions, "NTAP_WALK_%s(%s, array_%lld)\n", action, name, array);
	return name;
}

/* Returns the call that takes the next step, and where that leaves the key that it found. */
static const char *begin_walk(struct c_writer *writer, const struct ir_node *slice,
			      const char *action, struct sorting sorting, const char **found)
{
	const struct manifest_global *array = slice->variable->global;
	const struct c_value *keys = c_operands(writer, slice);
	size_t words = total_words(array->key_widths) + sorted_words(array, sorting);
	const char *state = c_frame_take(writer, FLAG_WORDS);

	c_key(writer, slice->variable, slice->children.count ? keys : NULL);
	*found = c_frame_take(writer, 2 * words);
	c_line(writer, "ntap_clear(%s, %d);", state, FLAG_WORDS);
	c_line(writer, "ntap_clear(%s, %zu);", *found, 2 * words);
	return arena_printf(writer->arena, "%s((void *)%s)",
			    define_walk(writer->file, slice, action, sorting), state);
}

struct c_value c_slice(struct c_writer *writer, const struct ir_node *node)
{
	struct ir_node slice = *node;
	const char *found;

	if (!node->children.count)
		slice.any_keys = (1U << node->variable->keys.count) - 1;
	return c_keep(writer,
		      (struct c_value){ begin_walk(writer, &slice,
						   node->kind == IR_DELETE ? "DELETE" : "CONTAINS",
						   (struct sorting){ 0 }, &found),
					0 });
}

void c_foreach(struct c_writer *writer, const struct ir_node *node)
{
	const struct manifest_global *array = node->variable->global;
	const char *limit = c_keep(writer, c_evaluate(writer, child(node, FOREACH_LIMIT))).text,
		   *key;
	const char *step = begin_walk(writer, child(node, FOREACH_SLICE), "FOREACH",
				      (struct sorting){ node->number, node->extractor }, &key);
	size_t loop = c_open_loop(writer), word = 0;

	c_line(writer, "if (ntap_opaque(turn_%zu) >= %s || !%s) break;", loop, limit, step);
	EACH (width, array->key_widths) {
		c_store(writer,
			c_variable(writer, child(node, FOREACH_FIRST_KEY + width_index)->variable),
			c_word_at(writer, key, word, width));
		word += width_words(width);
	}
	if (node->has_value) {
		const char *value = arena_printf(writer->arena, "ntap_array_value(&array_%lld, %s)",
						 (long long)node->variable->index, key);

		c_store(writer, c_variable(writer, child(node, FOREACH_VALUE)->variable),
			c_word_at(writer, value, 0, array->width));
	}
	c_loop_body(writer, node, child(node, FOREACH_BODY), loop);
	c_close(writer);
}
