/* The print family. */
#include "compiler/elaborate/pick.h"
#include "compiler/translate/c_strings.h"
#include "runtime/run/vm/format.h"

/* The text between two conversions, in which a % is doubled. */
static void put_text(struct c_writer *writer, const char *bench, const char *from, const char *to)
{
	struct text text = { 0 };

	for (; from < to && text.length < NTAP_STRING_BYTES; from += *from == '%' ? 2 : 1)
		text_add(&text, from, 1);
	if (text.length)
		c_line(writer, "ntap_put(%s, %s, %zu);", bench,
		       c_for_bench(writer, c_literal(writer, text.bytes)), text.length);
	text_free(&text);
}

static const char *put_function(char letter)
{
	return letter == 's' ? "string"

	       : letter == 'm' ? "memory"
	       : letter == 'M' ? "dump"
			       : "number";
}

/* `values` are the conversion's stars, and then what it shows. */
static void put_conversion(struct c_writer *writer, const char *bench,
			   const struct conversion *conversion, const struct c_value *values,
			   bool is_deferred)
{
	struct arena *arena = writer->arena;
	const char *width = conversion->width == FROM_VALUE
				    ? values++->text
				    : arena_printf(arena, "%d", conversion->width);
	const char *precision = conversion->precision == FROM_VALUE
					? values++->text
					: arena_printf(arena, "%d", conversion->precision);

	if (conversion->letter == 's' && (conversion->precision == ABSENT || is_deferred))
		precision = "NTAP_LONGEST"; /* half a token would mean nothing */
	if (conversion->letter == 'b')
		c_line(writer, "ntap_put_binary(%s, %s, %s);", bench, values->text, precision);
	else if (conversion->letter == 'c')
		c_line(writer, "ntap_put_character(%s, %s, %#x, %s);", bench, values->text,
		       conversion->style, width);
	else
		c_line(writer, "ntap_put_%s(%s, %s, %#x, %s, %s);",
		       put_function(conversion->letter), bench, c_for_bench(writer, *values),
		       conversion->style, width, precision);
}

static struct c_value build_string(struct c_writer *writer, const struct ir_node *node)
{
	const struct c_value *values = c_operands(writer, node);
	struct c_bench bench = c_bench_begin(writer, node, "sprintf");
	const char *done = node->text;
	size_t next = 0;

	for (struct conversion conversion = { .end = node->text }; format_next(&conversion);) {
		size_t shown = next + conversion_stars(&conversion);

		put_text(writer, bench.name, done, conversion.start);
		put_conversion(writer, bench.name, &conversion, values + next,
			       child(node, shown)->type.is_deferred);
		next = shown + 1;
		done = conversion.end;
	}
	put_text(writer, bench.name, done, done + strlen(done));
	c_bench_end(writer, &bench);
	return bench.result;
}

static void store_values(struct c_writer *writer, const char *words, number_list widths,
			 const struct c_value *values)
{
	size_t word = 0;

	EACH (width, widths) {
		c_store(writer, c_word_at(writer, words, word, width), values[width_index]);
		word += width_words(width);
	}
}

/* Only the values go to the runtime, which formats them. */
static struct c_value send_values(struct c_writer *writer, const struct ir_node *node)
{
	struct translator *translator = writer->file->translator;
	const struct c_value *values = c_operands(writer, node);
	long long format = add_format(translator, node);
	long long place =
		c_place(writer, node, node->episode ? FAULT_LOST_EPISODE : FAULT_LOST_OUTPUT);
	number_list widths = translator->manifest->formats.items[format]->widths;
	size_t words = total_words(widths);

	*(node->episode ? &writer->file->tells_episodes : &writer->file->prints) = true;
	writer->file->can_exit = true;
	if (writer->loop) {
		const char *staged = c_frame_take(writer, 1 + words);

		store_values(writer, arena_printf(writer->arena, "(%s + 1)", staged), widths,
			     values);
		c_line(writer, "ntap_event_copy(%s, %lld, %zu, %lld);", staged, format, words,
		       place);
	} else {
		const char *event = arena_printf(writer->arena, "event_%zu", ++writer->temporaries);

		c_line(writer, "struct ntap_event *%s = ntap_event_begin(%lld, %zu, %lld);", event,
		       format, words, place);
		c_open(writer, "if (%s)", event);
		store_values(writer, arena_printf(writer->arena, "%s->arguments", event), widths,
			     values);
		c_line(writer, "ntap_event_send(%s);", event);
		c_close(writer);
	}
	if (node->episode)
		c_line(writer, "ntap_note_trouble();");
	if (node->channel == CHANNEL_ERROR)
		c_line(writer, "NTAP_REQUIRE(false, %lld);", c_place(writer, node, FAULT_ERROR));
	return (struct c_value){ "0L", 0 };
}

struct c_value c_print(struct c_writer *writer, const struct ir_node *node)
{
	if (is_pick(node))
		return c_pick(writer, node);
	return node->channel == CHANNEL_STRING ? build_string(writer, node)
					       : send_values(writer, node);
}
