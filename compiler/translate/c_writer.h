/*
 * The BPF back end. It writes C that reads like the script and is mostly calls into runtime/bpf/.
 *
 * Numbers are C variables. Strings and array keys are words in a *frame*, which a handler gets on
 * the stack if it is small and otherwise in scratch space; a function's frame follows its caller's.
 */
#pragma once

#include "compiler/translate/translator.h"
#include "runtime/base/hash_table.h"

enum {
	STACK_FRAME_WORDS = 16 /* a quarter of BPF's stack */
};

/* A script function, once written. */
struct c_function {
	const struct ir_function *function;
	const char *name;
	size_t frame_words;
	number_list layouts;
	size_t bytes; /* of C that a call inlines */
	bool is_apart, calls_apart;
};

/* The whole file. */
struct c_file {
	struct translator *translator;
	struct text data, functions, handlers;
	LIST(struct c_function *) written;
	TABLE(const char *) definitions; /* names of functions and literals, by their text */
	size_t global_words, scratch_words, value_words, call_words;
	name_list headers, walks;
	bool has_own_loop; /* one that is not a tapset's */
	bool prints, tells_episodes, can_exit, has_try, names_faults;
};

/* What a site's program hands its handlers: a constant, a layout's parameter, or else a register.
 */
struct c_argument {
	const char *constant;
	int64_t layout, word;
};

typedef LIST(struct c_argument *) c_argument_list;

/* How much of a handler's text and of its frame c_guards.c has found to fit the stack. */
struct c_guard {
	size_t length, frame_words;
};

/* One C function being written. */
struct c_writer {
	struct c_file *file;
	struct arena *arena;
	struct text text;
	int indent;
	struct span line; /* that the code being written comes from */
	size_t temporaries, loop, tries;
	size_t frame_top, frame_words;
	struct c_guard guard;
	bool has_loop, calls_apart;
	size_t inlined_bytes; /* of the functions that it calls */
	number_list layouts;

	const struct ir_function *function;
	const struct ir_handler *handler;
	int64_t site, first_handler; /* of the site */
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

/* Like c_finish(), for code that can fail. It adds a number to the name, and returns that. */
const char *c_define(struct c_writer *writer, const char *storage, const char *name,
		     const char *parameters, struct text *out);

/* Returns whether the text is new, and then `*name` is what it will be known by. */
bool c_is_new(struct c_file *file, const char *text, const char **name);

const char *c_frame_take(struct c_writer *writer, size_t words);
struct c_value c_temporary(struct c_writer *writer, int words);

/* `to` is a long's lvalue or a string's pointer. */
void c_store(struct c_writer *writer, struct c_value to, struct c_value from);
struct c_value c_keep(struct c_writer *writer, struct c_value value);

/* The number as one word of C, which a macro may repeat. */
struct c_value c_named(struct c_writer *writer, struct c_value number);
struct c_value c_word_at(struct c_writer *writer, const char *pointer, size_t word, int64_t width);
long long c_place(struct c_writer *writer, const struct ir_node *node, enum fault_kind fault);
void c_needs_layout(struct c_writer *writer, int64_t layout);

/* The loader enables the handler only if the kernel has the layouts that were needed so far. */
void c_hand_in_layouts(struct c_writer *writer, const struct ir_handler *handler);
const char *c_is_enabled(struct c_writer *writer, const struct ir_handler *handler);

/* Makes scratch space large enough for the frame. */
void c_needs_scratch(struct c_writer *writer, struct span span);

/* c_values.c */
struct c_value c_evaluate(struct c_writer *writer, const struct ir_node *node);

/* Like c_store(), but a string may be made in its place, which a fault then leaves half done. */
void c_evaluate_into(struct c_writer *writer, struct c_value to, const struct ir_node *node);
struct c_value *c_operands(struct c_writer *writer, const struct ir_node *node);

/* `read` is true if it succeeds, and `reader` ends the name of an enum ntap_reader. */
void c_check_read(struct c_writer *writer, const struct ir_node *node, const char *read,
		  const char *address, const char *reader);

struct c_number_read {
	const char *reader;
	unsigned int bytes;
	bool is_signed;
};

struct c_value c_read_number(struct c_writer *writer, const struct ir_node *node,
			     struct c_value address, struct c_number_read read);
struct c_value c_literal(struct c_writer *writer, const char *text);

/* A number that the site passes in, so that its handler's code is the same as other sites'. */
const char *c_site_constant(struct c_writer *writer, const char *constant);

/* c_variables.c */
void c_declare_globals(struct c_file *file);

/* Lays an array's keys out in the frame; with no values, zeroes. */
const char *c_key(struct c_writer *writer, const struct ir_variable *array,
		  const struct c_value *values);
struct c_value c_variable(struct c_writer *writer, const struct ir_variable *variable);
struct c_value c_access(struct c_writer *writer, const struct ir_node *node);

/* c_direct_arrays.c */
void c_declare_direct_array(struct c_file *file, const struct ir_variable *array);
struct c_value c_access_direct(struct c_writer *writer, const struct ir_node *node);

/* Reads an element into `room`, and gives whether it was there. */
struct c_value c_get_direct(struct c_writer *writer, const struct ir_node *node, const char *key,
			    const char *room);

/* c_statistics.c */
void c_accumulate(struct c_writer *writer, const struct ir_node *node, const char *cell,
		  const char *value);
const char *c_extractor_name(enum extractor extractor);
struct c_value c_extract(struct c_writer *writer, const struct ir_node *node, const char *cell,
			 const struct c_value *arguments);

/* c_walks.c */
struct c_value c_slice(struct c_writer *writer, const struct ir_node *node);
void c_foreach(struct c_writer *writer, const struct ir_node *node);

/* c_errors.c */
void c_try(struct c_writer *writer, const struct ir_node *node);
struct c_value c_error(struct c_writer *writer, const struct ir_node *node);
void c_name_faults(struct c_file *file);

/* c_entries.c */
size_t c_call_words(const struct translator *translator);
void c_carry(struct c_writer *writer, const struct ir_node *node);

/* c_apart.c */
void c_set_apart(struct c_writer *writer, struct c_function *written);
void c_call_apart(struct c_writer *writer, const struct c_function *callee,
		  const struct c_value *operands, struct c_value result);

/* c_calls.c */
bool c_may_change(const struct ir_node *node, const struct ir_variable *variable);
struct c_value c_call(struct c_writer *writer, const struct ir_node *node, struct c_value result);

/* c_builtins.c, c_print.c, c_symbols.c */
struct c_value c_builtin(struct c_writer *writer, const struct ir_node *node);
struct c_value c_read_string(struct c_writer *writer, const struct ir_node *node,
			     const struct c_value *operands, struct c_value result);
struct c_value c_print(struct c_writer *writer, const struct ir_node *node);
struct c_value c_symbol_builtin(struct c_writer *writer, const struct ir_node *node,
				const struct c_value *operands);
const char *c_site_for_backtraces(const struct ir_site *site);

/* c_statements.c */

/* Unless the code has no use for it. */
void c_declare(struct c_writer *writer, const struct ir_variable *variable,
	       const struct ir_node *code);
void c_declare_variables(struct c_writer *writer, const struct ir_body *body, size_t first);
void c_statement(struct c_writer *writer, const struct ir_node *node);

/* Opens a loop that counts its turns in turn_N, and returns N. The caller ends and closes it. */
size_t c_open_loop(struct c_writer *writer);
void c_loop_body(struct c_writer *writer, const struct ir_node *node, const struct ir_node *body,
		 size_t loop);

/* c_guards.c */

/* Declares the variables, and writes `code`, which is the handler's or the first part of it. */
void c_begin_handler(struct c_writer *writer, variable_list variables, const struct ir_node *code);

/* Takes all that is written so far into the guard, if it can. */
void c_extend_guard(struct c_writer *writer);

/* Comes last, as the code has then shown how large the frame must be. */
void c_declare_frame(struct c_writer *writer, const struct ir_handler *handler);

/* c_marks.c */
bool c_shares_opening(const struct ir_handler *earlier, const struct ir_handler *later);
void c_later_marks(struct c_writer *writer, handler_list marks);

/* c_starts.c */
void c_start(struct c_writer *writer);

/* Declares `identity`, from the handler's variables or from the flight's fields. */
void c_identity(struct c_writer *writer, const struct ir_pipeline *pipeline,
		struct c_value (*value_of)(struct c_writer *, const struct ir_variable *));

/* c_pipelines.c */
void c_pipeline(struct c_file *file, const struct ir_pipeline *pipeline);
void c_lane(struct c_file *file, const struct ir_pipeline *pipeline);
struct c_value c_field(struct c_writer *writer, const struct ir_variable *field);

/* The two arguments that name its table to the functions of flights.h. */
const char *c_flight_table(struct c_writer *writer, const struct ir_pipeline *pipeline);

/* Copies a field out of the flight; one that no mark has set reads as 0. */
void c_load_field(struct c_writer *writer, const struct ir_variable *field);

/* Writes a filter or a `done` handler, and returns the call of it. */
const char *c_ending_handler(struct c_writer *caller, const struct ir_handler *handler);

/* c_waits.c */
void c_waiting_members(struct text *out, const struct ir_pipeline *pipeline);
void c_wait_entries(struct c_file *file, const struct ir_pipeline *pipeline);

/* The struct ntap_waiter of `flight`. */
const char *c_waiter(struct c_writer *writer, const struct ir_pipeline *pipeline);

/* The first is for the end of the awaited flight, and the second for the end of the handler. */
void c_call_wait_handler(struct c_writer *caller, const struct ir_handler *handler);
void c_tell_waiter(struct c_writer *writer);

/* c_readings.c. Each does nothing without --counters. */
void c_reading_members(struct c_file *file, const struct ir_pipeline *pipeline);
void c_take_readings(struct c_writer *writer, unsigned int mark);
void c_tally_use(struct c_writer *writer, const struct ir_pipeline *pipeline, size_t profile);
