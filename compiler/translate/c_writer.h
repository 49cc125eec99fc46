/*
 * The BPF back end. It writes C that reads like the script and is mostly calls into runtime/bpf/.
 *
 * Numbers are C variables. Strings and array keys are words in a *frame*, which a handler gets on
 * the stack if it is small and otherwise in scratch space; a function's frame follows its caller's.
 */
#pragma once

#include "compiler/translate/translator.h"

/* A script function, once written. */
struct c_function {
	const struct ir_function *function;
	const char *name;
	size_t frame_words;
	number_list layouts;
};

/* The whole file. */
struct c_file {
	struct translator *translator;
	struct text data, functions, handlers;
	LIST(struct c_function *) written;
	size_t literals, global_words, scratch_words;
	name_list headers;
	bool prints, can_exit;
};

/* What a site's program loads from its context: a layout's parameter, or else a register. */
struct c_argument {
	int64_t layout, word;
};

typedef LIST(struct c_argument *) c_argument_list;

/* One C function being written. */
struct c_writer {
	struct c_file *file;
	struct arena *arena;
	struct text text;
	int indent;
	struct span line; /* that the code being written comes from */
	size_t temporaries, loop;
	size_t frame_top, frame_words;
	number_list layouts;

	const struct ir_function *function;
	const struct ir_handler *handler;
	int64_t site;
	c_argument_list *arguments;
};

/* A C expression: a long, or a pointer to a string of so many words. */
struct c_value {
	const char *text;
	int words;
};

/* c_writer.c */
struct c_writer c_writer_new(struct c_file *file);
/* Includes runtime/bpf/NAME.h. */
void c_include(struct c_file *file, const char *name);
void c_line(struct c_writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);
void c_open(struct c_writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);
void c_else(struct c_writer *writer);
void c_close(struct c_writer *writer);

/* Appends the function to `out`, between its head and its closing brace. */
void c_finish(struct c_writer *writer, const char *head, struct text *out);

const char *c_frame_take(struct c_writer *writer, size_t words);
struct c_value c_temporary(struct c_writer *writer, int words);

/* `to` is a long's lvalue or a string's pointer. */
void c_store(struct c_writer *writer, struct c_value to, struct c_value from);
struct c_value c_keep(struct c_writer *writer, struct c_value value);
struct c_value c_word_at(struct c_writer *writer, const char *pointer, size_t word, int64_t width);
long long c_place(struct c_writer *writer, const struct ir_node *node, enum fault_kind fault);
void c_needs_layout(struct c_writer *writer, int64_t layout);

/* Makes scratch space large enough for the frame. */
void c_needs_scratch(struct c_writer *writer, struct span span);

/* c_values.c */
struct c_value c_evaluate(struct c_writer *writer, const struct ir_node *node);
struct c_value *c_operands(struct c_writer *writer, const struct ir_node *node);
struct c_value c_literal(struct c_writer *writer, const char *text);

/* c_variables.c */
struct c_value c_variable(struct c_writer *writer, const struct ir_variable *variable);
struct c_value c_access(struct c_writer *writer, const struct ir_node *node);

/* c_calls.c */
struct c_value c_call(struct c_writer *writer, const struct ir_node *node);

/* c_builtins.c, c_print.c, c_symbols.c */
struct c_value c_builtin(struct c_writer *writer, const struct ir_node *node);
struct c_value c_print(struct c_writer *writer, const struct ir_node *node);
struct c_value c_symbol_builtin(struct c_writer *writer, const struct ir_node *node,
				const struct c_value *operands);

/* c_statements.c */
void c_declare_variables(struct c_writer *writer, const struct ir_body *body, size_t first);
void c_statement(struct c_writer *writer, const struct ir_node *node);

/* c_marks.c */
void c_mark_body(struct c_writer *writer);

/* c_pipelines.c */
void c_pipeline(struct c_file *file, const struct ir_pipeline *pipeline);
struct c_value c_field(struct c_writer *writer, const struct ir_variable *field);

/* Copies a field out of the flight; one that no mark has set reads as 0. */
void c_load_field(struct c_writer *writer, const struct ir_variable *field);
