/* The back end for the handlers that the VM runs. An expression leaves one value on its stack. */
#include <assert.h>
#include <stdlib.h>

#include "compiler/translate/translator.h"
#include "runtime/run/vm/arithmetic.h"

struct loop {
	number_list breaks, continues; /* jumps that wait for their target */
	unsigned int tries;	       /* that were open when it began */
};

struct coder {
	struct translator *translator;
	const struct ir_function *function; /* NULL in a handler */
	struct manifest_function *out;
	struct loop *loop;
	unsigned int tries;
	const struct ir_handler *survey; /* if that is what this is */
};

static int64_t here(const struct coder *coder)
{
	return (int64_t)coder->out->code.count / INSTRUCTION_WORDS;
}

/* Returns the instruction's number. */
static int64_t emit(struct coder *coder, enum opcode opcode, int64_t a, int64_t b)
{
	const int64_t words[INSTRUCTION_WORDS] = { opcode, a, b };

	for (size_t i = 0; i < INSTRUCTION_WORDS; i++)
		PUSH(coder->translator->arena, coder->out->code, words[i]);
	return here(coder) - 1;
}

static void land(struct coder *coder, int64_t jump)
{
	coder->out->code.items[jump * INSTRUCTION_WORDS + 1] = here(coder);
}

static int64_t place_of(struct coder *coder, const struct ir_node *node)
{
	return add_place(coder->translator, node->span, FAULT_NONE);
}

/* Functions are numbered as they are first called, after the handlers. */
static int64_t function_number(struct translator *translator, struct ir_function *function)
{
	size_t index = 0;

	while (index < translator->vm_functions.count &&
	       translator->vm_functions.items[index] != function)
		index++;
	if (index == translator->vm_functions.count)
		PUSH(translator->arena, translator->vm_functions, function);
	return (int64_t)(translator->vm_handlers + index);
}

static void code_value(struct coder *coder, const struct ir_node *node);

static void code_children(struct coder *coder, const struct ir_node *node)
{
	EACH (operand, node->children)
		code_value(coder, operand);
}

static void code_blank(struct coder *coder, const struct value_type *type)
{
	if (type->kind == VALUE_STRING)
		emit(coder, OP_STRING, add_string(coder->translator, ""), 0);
	else
		emit(coder, OP_NUMBER, 0, 0);
}

static void code_store(struct coder *coder, const struct ir_node *node)
{
	const struct ir_variable *variable = node->variable;

	if (variable->kind != VARIABLE_GLOBAL)
		emit(coder, OP_STORE_LOCAL, variable->index, variable->type.kind == VALUE_STRING);
	else
		emit(coder, OP_STORE_GLOBAL, variable->index,
		     variable->keys.count ? place_of(coder, node) : 0);
}

/* The store takes its keys from under the value, so the value waits in the last local. */
static void code_assignment(struct coder *coder, const struct ir_node *node)
{
	bool is_text = is_string(node);
	int64_t spare = (is_text ? coder->out->string_locals : coder->out->number_locals) - 1;

	code_children(coder, node);
	emit(coder, OP_DUPLICATE, 0, is_text);
	emit(coder, OP_STORE_LOCAL, spare, is_text);
	code_store(coder, node);
	emit(coder, OP_LOAD_LOCAL, spare, is_text);
}

static void code_arithmetic(struct coder *coder, const struct ir_node *node)
{

	code_children(coder, node);
	if (is_string(child(node, 0))) {
		emit(coder, OP_ORDER, 0, 0);
		emit(coder, OP_NUMBER, 0, 0);
	}
	emit(coder, OP_ARITHMETIC, node->operation,
	     divides(node->operation) ? place_of(coder, node) : 0);
}

static void code_statement(struct coder *coder, const struct ir_node *node);

static void code_branches(struct coder *coder, const struct ir_node *node,
			  void (*code_branch)(struct coder *, const struct ir_node *))
{
	code_value(coder, child(node, 0));

	int64_t to_else = emit(coder, OP_JUMP_IF_ZERO, 0, 0);

	code_branch(coder, child(node, 1));

	int64_t to_end = emit(coder, OP_JUMP, 0, -1);

	land(coder, to_else);
	code_branch(coder, child(node, 2));
	land(coder, to_end);
}

/* Its keys and arguments are on the stack. */
static void code_extraction(struct coder *coder, const struct ir_node *node)
{
	for (size_t i = node->children.count - node->variable->keys.count; i < 2; i++)
		emit(coder, OP_NUMBER, 0, 0);
	emit(coder, OP_NUMBER, node->number, 0);
	emit(coder, OP_NUMBER, node->extractor, 0);
	emit(coder, OP_EXTRACT, node->variable->index, place_of(coder, node));
}

static bool reads_program(const struct ir_node *node)
{
	return node->builtin ? node->builtin->flags & BUILTIN_READS_USER : node->reads_user;
}

static void code_read(struct coder *coder, const struct ir_node *node, enum kernel_read read,
		      const int64_t *constants, size_t count)
{
	for (size_t i = 0; i < count; i++)
		emit(coder, OP_NUMBER, constants[i], 0);
	if (read == READ_BITS)
		emit(coder, OP_READ, read, -1);
	else
		emit(coder, reads_program(node) ? OP_READ_PROGRAM : OP_READ, read,
		     place_of(coder, node));
}

#define READ(read, ...)                                                                            \
	code_read(coder, node, read, (const int64_t[]){ __VA_ARGS__ },                             \
		  ARRAY_SIZE(((const int64_t[]){ __VA_ARGS__ })))

static void code_access(struct coder *coder, const struct ir_node *node)
{
	int64_t layout = node->layout ? add_layout(coder->translator, node->layout, node->span) : 0;

	if (node->kind == IR_LAYOUT)
		READ(READ_LAYOUT, layout);
	else if (node->kind == IR_READ_MEMBER)
		READ(READ_MEMBER, layout, node->is_signed);
	else if (node->kind == IR_READ)
		READ(READ_NUMBER, node->number);
	else
		READ(READ_BITS, 64 - node->number - node->low_bit, 64 - node->number,
		     node->is_signed);
}

static void code_unknown(struct coder *coder, const struct ir_variable *field)
{
	if (field->type.kind == VALUE_STRING)
		code_blank(coder, &field->type);
	else
		emit(coder, OP_NUMBER, NTAP_UNKNOWN, 0);
}

static void code_flight_variable(struct coder *coder, const struct ir_variable *variable)
{
	EACH (local, coder->survey->body.variables) {
		if (local != variable)
			continue;
		emit(coder, OP_LOAD_LOCAL, local->index, local->type.kind == VALUE_STRING);
		return;
	}
	code_unknown(coder, variable);
}

static void code_forget_fields(struct coder *coder)
{
	EACH (field, coder->survey->body.variables) {
		if (field->kind != VARIABLE_FIELD)
			continue;
		code_unknown(coder, field);
		emit(coder, OP_STORE_LOCAL, field->index, field->type.kind == VALUE_STRING);
	}
}

static void code_finding(struct coder *coder, const struct ir_node *node)
{
	assert(coder->survey);
	EACH (key, coder->survey->pipeline->variables)
		if (key->kind == VARIABLE_KEY)
			code_flight_variable(coder, key);
	EACH (field, coder->survey->pipeline->variables)
		if (is_reported(field) && node->builtin->native == NATIVE_FOUND)
			code_flight_variable(coder, field);
	emit(coder, OP_NATIVE, node->builtin->native, place_of(coder, node));
	code_forget_fields(coder);
}

static void code_builtin(struct coder *coder, const struct ir_node *node)
{
	const struct builtin *builtin = node->builtin;
	enum kernel_read string =
		strchr(builtin->parameters, 's') ? READ_STRING_OR_FALLBACK : READ_STRING;

	if (builtin->form == FORM_FINDING) {
		code_finding(coder, node);
	} else if (!reads_memory(builtin)) {
		emit(coder, builtin->form == FORM_SYMBOL ? OP_SYMBOL : OP_NATIVE, builtin->native,
		     place_of(coder, node));
	} else if (builtin->form == FORM_READ_NUMBER) {
		READ(READ_NUMBER, builtin->size);
		READ(READ_BITS, 64 - 8 * builtin->size, 64 - 8 * builtin->size,
		     !(builtin->flags & BUILTIN_UNSIGNED));
	} else if (builtin->parameters[1] == 'n') {
		code_read(coder, node, string, NULL, 0);
	} else {
		READ(string, (int64_t)builtin_read_limit(node));
	}
}

static void code_keyed(struct coder *coder, const struct ir_node *node, enum opcode for_one,
		       enum opcode for_slice)
{
	if (node->any_keys)
		emit(coder, OP_NUMBER, node->any_keys, 0);
	emit(coder, node->any_keys ? for_slice : for_one, node->variable->index, 0);
}

static void code_value(struct coder *coder, const struct ir_node *node)
{
	const struct ir_variable *variable = node->variable;

	if (node->kind == IR_ASSIGN) {
		code_assignment(coder, node);
	} else if (node->kind == IR_ARITHMETIC) {
		code_arithmetic(coder, node);
	} else if (node->kind == IR_CONDITIONAL) {
		code_branches(coder, node, code_value);
	} else if (node->kind == IR_SEQUENCE) {
		EACH (step, node->children)
			(step == last_child(node) ? code_value : code_statement)(coder, step);
	} else {
		code_children(coder, node);
	}

	if (node->kind == IR_NUMBER)
		emit(coder, OP_NUMBER, node->number, 0);
	else if (node->kind == IR_STRING)
		emit(coder, OP_STRING, add_string(coder->translator, node->text), 0);
	else if (node->kind == IR_VARIABLE)
		emit(coder, variable->kind == VARIABLE_GLOBAL ? OP_LOAD_GLOBAL : OP_LOAD_LOCAL,
		     variable->index, is_string(node));
	else if (node->kind == IR_ADD)
		emit(coder, OP_ADD_GLOBAL, variable->index,
		     variable->keys.count ? place_of(coder, node) : 0);
	else if (node->kind == IR_CONTAINS)
		code_keyed(coder, node, OP_CONTAINS, OP_CONTAINS_SLICE);
	else if (node->kind == IR_STATISTIC)
		code_extraction(coder, node);
	else if (node->kind == IR_BLANK)
		code_blank(coder, &node->type);
	else if (node->kind == IR_JOIN)
		emit(coder, OP_JOIN, 0, 0);
	else if (node->kind == IR_CALL)
		emit(coder, OP_CALL, function_number(coder->translator, node->function),
		     place_of(coder, node));
	else if (node->kind == IR_BUILTIN)
		code_builtin(coder, node);
	else if (node->kind == IR_ARGUMENT)
		emit(coder, OP_NATIVE, NATIVE_SURVEYED_ADDRESS, place_of(coder, node));
	else if (node->kind >= IR_LAYOUT && node->kind <= IR_EXTRACT)
		code_access(coder, node);
	else if (node->kind == IR_PRINT)
		emit(coder, OP_PRINT, add_format(coder->translator, node), -1);
}

/* `top` is where each turn begins, and `to_end` the jump that leaves when there is no more. */
static void code_turns(struct coder *coder, const struct ir_node *node, const struct ir_node *body,
		       const struct ir_node *step, int64_t top, int64_t to_end)
{
	struct loop loop = { .tries = coder->tries }, *outer = coder->loop;

	coder->loop = &loop;
	code_statement(coder, body);
	coder->loop = outer;
	EACH (jump, loop.continues)
		land(coder, jump);
	if (step)
		code_statement(coder, step);
	emit(coder, OP_JUMP, top, place_of(coder, node));
	land(coder, to_end);
	EACH (jump, loop.breaks)
		land(coder, jump);
}

static void code_loop(struct coder *coder, const struct ir_node *node)
{
	int64_t top = here(coder);

	code_value(coder, child(node, 0));
	code_turns(coder, node, child(node, 2), child(node, 1), top,
		   emit(coder, OP_JUMP_IF_ZERO, 0, 0));
}

static void code_foreach(struct coder *coder, const struct ir_node *node)
{
	code_value(coder, child(node, FOREACH_LIMIT));
	code_children(coder, child(node, FOREACH_SLICE));
	emit(coder, OP_NUMBER, child(node, FOREACH_SLICE)->any_keys, 0);
	emit(coder, OP_NUMBER, node->extractor, 0);
	emit(coder, OP_FOREACH_SLICE, node->variable->index, node->number);

	int64_t top = emit(coder, OP_FOREACH_STEP, 0, 0);

	code_store(coder, child(node, FOREACH_VALUE));
	for (size_t key = node->children.count - 1; key > FOREACH_VALUE; key--)
		code_store(coder, child(node, key));
	code_turns(coder, node, child(node, FOREACH_BODY), NULL, top, top);
	emit(coder, OP_FOREACH_END, 0, 0);
}

static void code_delete(struct coder *coder, const struct ir_node *node)
{
	if (node->variable->kind == VARIABLE_GLOBAL) {
		code_children(coder, node);
		code_keyed(coder, node, node->children.count ? OP_DELETE : OP_CLEAR,
			   OP_DELETE_SLICE);
	} else {
		code_blank(coder, &node->variable->type);
		code_store(coder, node);
	}
}

static void code_try(struct coder *coder, const struct ir_node *node)
{
	int64_t to_catch = emit(coder, OP_TRY, 0, 0);

	coder->tries++;
	code_statement(coder, child(node, 0));
	coder->tries--;
	emit(coder, OP_TRY_END, 0, 0);

	int64_t to_end = emit(coder, OP_JUMP, 0, -1);

	land(coder, to_catch);
	if (node->children.count > 2)
		code_store(coder, child(node, 2));
	else
		emit(coder, OP_DROP, 0, true);
	code_statement(coder, child(node, 1));
	land(coder, to_end);
}

static void code_loop_exit(struct coder *coder, bool breaks)
{
	assert(coder->loop);

	number_list *jumps = breaks ? &coder->loop->breaks : &coder->loop->continues;
	for (unsigned int i = coder->loop->tries; i < coder->tries; i++)
		emit(coder, OP_TRY_END, 0, 0);
	PUSH(coder->translator->arena, *jumps, emit(coder, OP_JUMP, 0, -1));
}

static void code_return(struct coder *coder, const struct ir_node *value)
{
	const struct value_type *type =
		coder->function ? &coder->function->result : &(struct value_type){ 0 };

	if (value)
		code_value(coder, value);
	else
		code_blank(coder, type);
	emit(coder, OP_RETURN, 0, type->kind == VALUE_STRING);
}

static void code_statement(struct coder *coder, const struct ir_node *node)
{
	if (node->kind == IR_BLOCK) {
		EACH (statement, node->children)
			code_statement(coder, statement);
	} else if (node->kind == IR_IF) {
		code_branches(coder, node, code_statement);
	} else if (node->kind == IR_LOOP) {
		code_loop(coder, node);
	} else if (node->kind == IR_FOREACH) {
		code_foreach(coder, node);
	} else if (node->kind == IR_DELETE) {
		code_delete(coder, node);
	} else if (node->kind == IR_BREAK || node->kind == IR_CONTINUE) {
		code_loop_exit(coder, node->kind == IR_BREAK);
	} else if (node->kind == IR_TRY) {
		code_try(coder, node);
	} else if (node->kind == IR_ACCUMULATE) {
		code_children(coder, node);
		emit(coder, OP_ACCUMULATE, node->variable->index, place_of(coder, node));
	} else if (node->kind == IR_NEXT) {
		emit(coder, OP_NEXT, 0, 0);
	} else if (node->kind == IR_RETURN) {
		code_return(coder, node->children.count ? child(node, 0) : NULL);
	} else if (node->kind == IR_ASSIGN) {
		code_children(coder, node);
		code_store(coder, node);
	} else {
		code_value(coder, node);
		emit(coder, OP_DROP, 0, is_string(node));
	}
}

static void code_body(struct translator *translator, const struct ir_body *body,
		      const struct ir_function *function, const struct ir_handler *survey)
{
	struct manifest_function *out = arena_alloc(translator->arena, sizeof(*out));
	struct coder coder = { translator, function, .out = out, .survey = survey };

	EACH (variable, body->variables) {
		variable->index = variable->type.kind == VALUE_STRING ? out->string_locals++
								      : out->number_locals++;
		if (function && variable_index < function->parameters) {
			out->number_parameters = out->number_locals;
			out->string_parameters = out->string_locals;
		}
	}
	out->number_locals++; /* the spares */
	out->string_locals++;
	if (survey)
		code_forget_fields(&coder);
	code_statement(&coder, body->code);
	code_return(&coder, NULL);
	PUSH(translator->arena, translator->manifest->functions, out);
}

static int compare_triggers(const void *first, const void *second)
{
	const struct ir_handler *const *a = first, *const *b = second;

	return ORDER((*a)->sequence, (*b)->sequence) ?: ORDER((*a)->index, (*b)->index);
}

void generate_bytecode(struct translator *translator)
{
	handler_list triggers = translator->program->triggers;
	struct manifest *manifest = translator->manifest;
	handler_list surveys = describe_surveys(translator, triggers.count);
	handler_list derivings = describe_derivations(translator, triggers.count + surveys.count);

	translator->vm_handlers = triggers.count + surveys.count + derivings.count;
	EACH (handler, triggers)
		handler->index = (int64_t)handler_index;
	SORT(triggers, compare_triggers);
	EACH (handler, triggers) {
		handler->trigger.function = (int64_t)handler_index;
		PUSH(translator->arena, manifest->triggers, &handler->trigger);
		code_body(translator, &handler->body, NULL, NULL);
	}
	EACH (survey, surveys)
		code_body(translator, &survey->body, NULL, survey);
	EACH (deriving, derivings)
		code_body(translator, &deriving->body, NULL, NULL);
	EACH (function, translator->vm_functions)
		code_body(translator, &function->body, function, NULL);
}
