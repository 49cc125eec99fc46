#include "compiler/translate/c_writer.h"

#include <ctype.h>

#include "runtime/base/escape.h"
#include "runtime/base/names.h"

enum {
	MAX_FRAME_WORDS = 2048
};

struct c_writer c_writer_new(struct c_file *file)
{
	return (struct c_writer){ file, file->translator->arena, .indent = 1 };
}

static void write_line(struct c_writer *writer, const char *ending, const char *format,
		       va_list arguments)
{
	struct span span = writer->line;

	if (span.source) {
		text_printf(&writer->text, "#line %u ", span_position(span).line);
		text_add_escaped(&writer->text, source_title(span.source), AS_C);
		text_printf(&writer->text, "\n");
		writer->line.source = NULL;
	}
	text_repeat(&writer->text, '\t', writer->indent);
	text_vprintf(&writer->text, format, arguments);
	text_printf(&writer->text, "%s\n", ending);
}

void c_line(struct c_writer *writer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	write_line(writer, "", format, arguments);
	va_end(arguments);
}

void c_open(struct c_writer *writer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	write_line(writer, " {", format, arguments);
	va_end(arguments);
	writer->indent++;
}

void c_else(struct c_writer *writer)
{
	writer->indent--;
	c_open(writer, "} else");
}

void c_close(struct c_writer *writer)
{
	writer->indent--;
	c_line(writer, "}");
}

void c_finish(struct c_writer *writer, const char *head, struct text *out)
{
	text_printf(out, "\n%s\n{\n%s}\n", head, text_string(&writer->text));
	text_free(&writer->text);
}

bool c_is_new(struct c_file *file, const char *text, const char **name)
{
	struct arena *arena = file->translator->arena;
	const char *known = TABLE_GET(file->definitions, text_key(text));

	*name = known ?: arena_printf(arena, "%s_%zu", *name, file->definitions.count);
	if (!known)
		*TABLE_PUT(arena, file->definitions, text_key(arena_strdup(arena, text))) = *name;
	return !known;
}

const char *c_define(struct c_writer *writer, const char *storage, const char *name,
		     const char *parameters, struct text *out)
{
	struct text whole = { 0 };

	text_printf(&writer->text, "failed:\n\treturn false;\n");
	text_printf(&whole, "%s(%s)%s", storage, parameters, writer->text.bytes);
	if (c_is_new(writer->file, whole.bytes, &name))
		c_finish(writer,
			 arena_printf(writer->arena, "%s bool %s(%s)", storage, name, parameters),
			 out);
	text_free(&writer->text);
	text_free(&whole);
	return name;
}

const char *c_frame_take(struct c_writer *writer, size_t words)
{
	const char *pointer = arena_printf(writer->arena, "(frame + %zu)", writer->frame_top);

	writer->frame_top += words;
	if (writer->frame_top > writer->frame_words)
		writer->frame_words = writer->frame_top;
	return pointer;
}

struct c_value c_temporary(struct c_writer *writer, int words)
{
	if (words)
		return (struct c_value){ c_frame_take(writer, words), words };

	const char *name = arena_printf(writer->arena, "t%zu", ++writer->temporaries);

	c_line(writer, "long %s;", name);
	return (struct c_value){ name, 0 };
}

void c_store(struct c_writer *writer, struct c_value to, struct c_value from)
{
	if (to.words)
		c_line(writer, "ntap_copy(%s, %d, %s, %d);", to.text, to.words, from.text,
		       from.words);
	else
		c_line(writer, "%s = %s;", to.text, from.text);
}

struct c_value c_keep(struct c_writer *writer, struct c_value value)
{
	if (value.words) {
		struct c_value copy = c_temporary(writer, value.words);

		c_store(writer, copy, value);
		return copy;
	}

	const char *name = arena_printf(writer->arena, "t%zu", ++writer->temporaries);

	c_line(writer, "long %s = %s;", name, value.text);
	return (struct c_value){ name, 0 };
}

struct c_value c_named(struct c_writer *writer, struct c_value number)
{
	for (const char *letter = number.text; *letter; letter++)
		if (!isalnum((unsigned char)*letter) && *letter != '_')
			return c_keep(writer, number);
	return number;
}

struct c_value c_word_at(struct c_writer *writer, const char *pointer, size_t word, int64_t width)
{
	return (struct c_value){ arena_printf(writer->arena, width ? "(%s + %zu)" : "%s[%zu]",
					      pointer, word),
				 (int)width };
}

long long c_place(struct c_writer *writer, const struct ir_node *node, enum fault_kind fault)
{
	return add_place(writer->file->translator, node->span, fault);
}

void c_needs_layout(struct c_writer *writer, int64_t layout)
{
	PUSH_ONCE(writer->arena, writer->layouts, layout);
}

void c_hand_in_layouts(struct c_writer *writer, const struct ir_handler *handler)
{
	struct manifest_handler *described =
		writer->file->translator->manifest->handlers.items[handler->index];

	EACH (layout, writer->layouts)
		PUSH_ONCE(writer->arena, described->layouts, layout);
}

const char *c_is_enabled(struct c_writer *writer, const struct ir_handler *handler)
{
	return arena_printf(writer->arena, "ntap_is_enabled(%lld)",
			    (long long)(handler->index - writer->first_handler));
}

void c_needs_scratch(struct c_writer *writer, struct span span)
{
	struct c_file *file = writer->file;

	if (writer->frame_words > MAX_FRAME_WORDS) {
		report_error(file->translator->diagnostics, span,
			     "the strings here need more than the limit of %d KiB",
			     MAX_FRAME_WORDS * 8 / 1024);
		add_help(file->translator->diagnostics,
			 "use fewer string variables, or kernel_string_n()");
	}
	if (writer->frame_words > file->scratch_words)
		file->scratch_words = writer->frame_words;
}

void c_include(struct c_file *file, const char *name)
{
	add_name(file->translator->arena, &file->headers, name);
}
