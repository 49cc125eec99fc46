/* Expressions. Each writes the statements that it needs, and gives a C expression for its value. */
#include <assert.h>

#include "compiler/translate/c_writer.h"
#include "runtime/base/escape.h"
#include "runtime/run/vm/arithmetic.h"

enum {
	FEW_OPERANDS = 8
};

#define NUMBER(...) ((struct c_value){ arena_printf(writer->arena, __VA_ARGS__), 0 })

static struct c_value padded_literal(struct c_writer *writer, const char *text, int words)
{
	struct c_file *file = writer->file;
	const char *name = "literal";

	if (c_is_new(file, arena_printf(writer->arena, "%d %s", words, text), &name)) {
		text_printf(&file->data, "NTAP_LITERAL(%s, %d, ", name, words);
		text_add_escaped(&file->data, text, AS_C);
		text_printf(&file->data, ");\n");
	}
	return (struct c_value){ arena_printf(writer->arena, "%s.word", name), words };
}

struct c_value c_literal(struct c_writer *writer, const char *text)
{
	return padded_literal(writer, text, (int)strlen(text) / 8 + 1);
}

/* Many numbers at once would crowd BPF's stack, so they wait in the frame. */
static struct c_value park(struct c_writer *writer, struct c_value number)
{
	struct c_value place = c_word_at(writer, c_frame_take(writer, 1), 0, 0);

	c_store(writer, place, number);
	return place;
}

/* C leaves the order open, so an operand is copied if a later one could change it. */
struct c_value *c_operands(struct c_writer *writer, const struct ir_node *node)
{
	struct c_value *values = arena_alloc(writer->arena, node->children.count * sizeof(*values));
	size_t last_changer = 0;

	for (size_t i = 1; i < node->children.count; i++)
		if (ir_effects(child(node, i)) & (EFFECT_LOCAL | EFFECT_GLOBAL))
			last_changer = i;
	EACH (operand, node->children) {
		values[operand_index] = c_evaluate(writer, operand);
		if (operand->kind == IR_NUMBER || operand->kind == IR_STRING)
			continue;
		if (node->children.count > FEW_OPERANDS && !values[operand_index].words)
			values[operand_index] = park(writer, values[operand_index]);
		else if (operand_index < last_changer)
			values[operand_index] = c_keep(writer, values[operand_index]);
	}
	return values;
}

/* The shorter string ends within its words, so the longer one's other words cannot matter. */
static struct c_value compare_strings(struct c_writer *writer, enum arithmetic operation,
				      const struct c_value *sides)
{
	bool is_equality = operation == ARITHMETIC_EQUAL || operation == ARITHMETIC_UNEQUAL;

	return c_keep(writer,
		      NUMBER("%s(%s, %s, %d) %s 0",
			     is_equality ? "ntap_strings_differ" : "ntap_strings_order",
			     sides[0].text, sides[1].text,
			     sides[0].words < sides[1].words ? sides[0].words : sides[1].words,
			     arithmetic_symbol(operation)));
}

static struct c_value divide(struct c_writer *writer, const struct ir_node *node,
			     const struct c_value *sides)
{
	const struct ir_node *written = child(node, 1);
	struct c_value divisor = sides[1];

	if (written->kind != IR_NUMBER || !written->number) {
		divisor = c_keep(writer, divisor);
		writer->file->can_exit = true;
		c_line(writer, "NTAP_REQUIRE(%s, %lld);", divisor.text,
		       c_place(writer, node, FAULT_DIVISION));
	}
	return NUMBER("ntap_%s(%s, %s)", node->operation == ARITHMETIC_DIVIDE ? "divide" : "modulo",
		      sides[0].text, divisor.text);
}

static long long layout_of(struct c_writer *writer, const struct ir_node *node)
{
	struct manifest_layout layout = *node->layout;

	layout.site = node->kind == IR_ARGUMENT ? writer->site : 0;

	int64_t index = add_layout(writer->file->translator, &layout, node->span);

	c_needs_layout(writer, index);
	return index;
}

static const char *named_layout(struct c_writer *writer, const struct ir_node *node)
{
	return arena_printf(writer->arena, "%lld /* %s */", layout_of(writer, node),
			    node->layout->name[0] ? node->layout->name : "size");
}

/* Whether it adds a member's offset, or a struct's size. */
static bool adds_layout(const struct ir_node *node)
{
	if (node->kind != IR_ARITHMETIC || node->operation != ARITHMETIC_ADD ||
	    child(node, 1)->kind != IR_LAYOUT)
		return false;
	return child(node, 1)->layout->kind == LAYOUT_MEMBER ||
	       child(node, 1)->layout->kind == LAYOUT_SIZE;
}

static struct c_value arithmetic(struct c_writer *writer, const struct ir_node *node)
{
	if (adds_layout(node)) {
		const char *base = c_evaluate(writer, child(node, 0)).text;

		return c_keep(writer, NUMBER("ntap_plus_layout(%s, %s)", base,
					     named_layout(writer, child(node, 1))));
	}

	const struct c_value *sides = c_operands(writer, node);
	enum arithmetic operation = node->operation;
	const char *symbol = arithmetic_symbol(operation);

	if (sides[0].words)
		return compare_strings(writer, operation, sides);
	if (divides(operation))
		return divide(writer, node, sides);
	if (operation == ARITHMETIC_SHIFT_LEFT)
		return NUMBER("(long)((u64)%s << (%s & 63))", sides[0].text, sides[1].text);
	if (operation == ARITHMETIC_SHIFT_RIGHT)
		return NUMBER("(%s >> (%s & 63))", sides[0].text, sides[1].text);
	return NUMBER("%s(%s %s %s)", is_comparison(operation) ? "(long)" : "", sides[0].text,
		      symbol, sides[1].text);
}

static struct c_value join(struct c_writer *writer, const struct ir_node *node)
{
	const struct c_value *sides = c_operands(writer, node);
	int words = sides[0].words + sides[1].words;
	const char *both = c_frame_take(writer, words);

	c_line(writer, "ntap_clear(%s, %d);", both, words);
	c_line(writer, "ntap_join(%s, %s, %d, %s, %d);", both, sides[0].text, sides[0].words,
	       sides[1].text, sides[1].words);
	return (struct c_value){ both, words < NTAP_STRING_WORDS ? words : NTAP_STRING_WORDS };
}

static void choose(struct c_writer *writer, const struct ir_node *node, struct c_value result)
{
	size_t frame_top = writer->frame_top;

	c_open(writer, "if (%s)", c_evaluate(writer, child(node, 0)).text);
	c_evaluate_into(writer, result, child(node, 1));
	writer->frame_top = frame_top;
	c_else(writer);
	c_evaluate_into(writer, result, child(node, 2));
	writer->frame_top = frame_top;
	c_close(writer);
}

static const char *site_argument(struct c_writer *writer, struct c_argument wanted)
{
	c_argument_list *arguments = writer->arguments;
	size_t index = arguments->count;

	EACH (known, *arguments)
		if (known->layout == wanted.layout && known->word == wanted.word &&
		    same(known->constant ?: "", wanted.constant ?: ""))
			index = known_index;
	if (index == arguments->count)
		PUSH(writer->arena, *arguments, arena_copy(writer->arena, &wanted, sizeof(wanted)));
	return arena_printf(writer->arena, "hit->arguments[%zu]", index);
}

const char *c_site_constant(struct c_writer *writer, const char *constant)
{
	return site_argument(writer, (struct c_argument){ .constant = constant });
}

/* It is loaded where it is used, since all of them at once would crowd BPF's stack. */
static struct c_value saved_register(struct c_writer *writer, const struct ir_node *node)
{
	struct manifest_site *site = writer->file->translator->manifest->sites.items[writer->site];

	site->needs_registers = site->kind == SITE_KERNEL_FUNCTION;
	return c_keep(writer,
		      NUMBER("ntap_context_register(hit->context, %lld)", (long long)node->number));
}

static struct c_value argument(struct c_writer *writer, const struct ir_node *node)
{
	if (node->is_register)
		return saved_register(writer, node);

	struct c_argument wanted = { NULL, node->layout ? layout_of(writer, node) : -1,
				     node->number };

	return (struct c_value){ site_argument(writer, wanted), 0 };
}

static struct c_value label(struct c_writer *writer, const struct ir_node *node)
{
	struct c_value text = padded_literal(writer, node->text, (int)width_of(&node->type));
	const char *address =
		c_site_constant(writer, arena_printf(writer->arena, "(long)%s", text.text));

	return (struct c_value){ arena_printf(writer->arena, "((const u64 *)%s)", address),
				 text.words };
}

void c_check_read(struct c_writer *writer, const struct ir_node *node, const char *read,
		  const char *address, const char *reader)
{
	c_line(writer, "NTAP_CHECK_READ(%s, %s, NTAP_READS_%s, %lld);", read, address, reader,
	       c_place(writer, node, FAULT_BAD_READ));
}

struct c_value c_read_number(struct c_writer *writer, const struct ir_node *node,
			     struct c_value address, struct c_number_read read)
{
	const char *is_signed = read.is_signed ? "true" : "false";
	unsigned int shift = 64 - 8 * read.bytes;

	address = c_named(writer, address);
	if (!same(read.reader, "USER"))
		return c_keep(writer, NUMBER("ntap_read_number(%s, %u, %s, NTAP_READS_%s, %lld)",
					     address.text, read.bytes, is_signed, read.reader,
					     c_place(writer, node, FAULT_BAD_READ)));

	struct c_value value = c_temporary(writer, 0);

	c_check_read(
		writer, node,
		NUMBER("ntap_read(&%s, true, %s, %u)", value.text, address.text, read.bytes).text,
		address.text, read.reader);
	return NUMBER("ntap_extract(%s, %u, %u, %s)", value.text, shift, shift, is_signed);
}

static struct c_value read_member(struct c_writer *writer, const struct ir_node *node)
{
	const char *base = c_named(writer, c_evaluate(writer, child(node, 0))).text;

	return c_keep(writer, NUMBER("ntap_read_member(%s, %s, %s, %lld)", base,
				     named_layout(writer, node), node->is_signed ? "true" : "false",
				     c_place(writer, node, FAULT_BAD_READ)));
}

static struct c_value read_memory(struct c_writer *writer, const struct ir_node *node)
{
	const struct ir_node *address = child(node, 0);

	if (node->reads_user || node->number != sizeof(int64_t) || !adds_layout(address) ||
	    child(address, 1)->layout->type != LAYOUT_POINTER)
		return c_read_number(writer, node, c_evaluate(writer, address),
				     (struct c_number_read){ node->reads_user ? "USER" : "EITHER",
							     .bytes = (unsigned int)node->number });

	const char *base = c_named(writer, c_evaluate(writer, child(address, 0))).text;

	return c_keep(writer, NUMBER("ntap_read_pointer(%s, %s, %lld)", base,
				     named_layout(writer, child(address, 1)),
				     c_place(writer, node, FAULT_BAD_READ)));
}

struct c_value c_evaluate(struct c_writer *writer, const struct ir_node *node)
{
	long long number = node->number;

	switch (node->kind) {
	case IR_NUMBER:
		return number < 0 ? NUMBER("(long)0x%llxUL", (unsigned long long)number)
				  : NUMBER("%lldL", number);
	case IR_STRING:
		return node->is_label ? label(writer, node) : c_literal(writer, node->text);
	case IR_BLANK:
		return is_string(node) ? c_literal(writer, "") : NUMBER("0L");
	case IR_VARIABLE:
	case IR_ASSIGN:
	case IR_ADD:
	case IR_ACCUMULATE:
	case IR_STATISTIC:
	case IR_CONTAINS:
	case IR_DELETE:
		return c_access(writer, node);
	case IR_ARITHMETIC:
		return arithmetic(writer, node);
	case IR_JOIN:
		return join(writer, node);
	case IR_CONDITIONAL: {
		struct c_value result = c_temporary(writer, (int)width_of(&node->type));

		choose(writer, node, result);
		return result;
	}
	case IR_SEQUENCE:
	case IR_CAST:
		for (size_t i = 0; i + 1 < node->children.count; i++)
			c_evaluate(writer, child(node, i));
		return c_evaluate(writer, last_child(node));
	case IR_CALL:
		return c_call(writer, node,
			      c_temporary(writer, (int)width_of(&node->function->result)));
	case IR_BUILTIN:
		return c_builtin(writer, node);
	case IR_PRINT:
		return node->channel == CHANNEL_ERROR ? c_error(writer, node)
						      : c_print(writer, node);
	case IR_ARGUMENT:
		return argument(writer, node);
	case IR_LAYOUT:
		return NUMBER("ntap_layout(%s)", named_layout(writer, node));
	case IR_READ:
		return read_memory(writer, node);
	case IR_READ_MEMBER:
		return read_member(writer, node);
	case IR_EXTRACT:
		return NUMBER("ntap_extract(%s, %lld, %lld, %s)",
			      c_evaluate(writer, child(node, 0)).text, 64 - number - node->low_bit,
			      64 - number, node->is_signed ? "true" : "false");
	case IR_CONTEXT:
	case IR_MEMBER:
	case IR_ELEMENT:
	case IR_BLOCK:
	case IR_IF:
	case IR_LOOP:
	case IR_FOREACH:
	case IR_TRY:
	case IR_REMEMBER:
	case IR_RECALL:
	case IR_BREAK:
	case IR_CONTINUE:
	case IR_NEXT:
	case IR_RETURN:
		break;
	}
	assert(!"pass 2 leaves none of these where a value is wanted");
	return NUMBER("0L");
}

void c_evaluate_into(struct c_writer *writer, struct c_value to, const struct ir_node *node)
{
	if (to.words && node->kind == IR_CALL && to.words == width_of(&node->function->result))
		c_call(writer, node, to);
	else if (node->kind == IR_BUILTIN && node->builtin->form == FORM_READ_STRING &&
		 to.words >= width_of(&node->type))
		c_read_string(writer, node, c_operands(writer, node), to);
	else if (to.words && node->kind == IR_CONDITIONAL && to.words >= width_of(&node->type))
		choose(writer, node, to);
	else if (to.words && node->kind == IR_VARIABLE && node->variable->is_direct &&
		 to.words == node->variable->global->width)
		c_get_direct(writer, node, c_operands(writer, node)[0].text, to.text);
	else
		c_store(writer, to, c_evaluate(writer, node));
}
