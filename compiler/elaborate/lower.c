/* Statements and expressions, from the syntax tree to the intermediate form. */
#include "compiler/elaborate/elaborator.h"

enum {
	MAX_NODES = 500 * 1000 /* in all handlers together, each alias's code once for each use */
};

#define MAKE(fields, ...) IR(scope->elaborator->arena, node->span, fields, __VA_ARGS__)
#define NUMBER(value) MAKE((IR_NUMBER, .number = (value)))
#define BINARY(how, a, b) MAKE((IR_ARITHMETIC, .operation = (how)), a, b)
#define PART(index) (node->children.items[index])
#define ERROR(span, ...) report_error(scope->elaborator->diagnostics, span, __VA_ARGS__)
#define HELP(...) add_help(scope->elaborator->diagnostics, __VA_ARGS__)

struct ir_node *placeholder(struct scope *scope, struct span span)
{
	return IR(scope->elaborator->arena, span, (IR_NUMBER));
}

static void add_child(struct scope *scope, struct ir_node *parent, struct ir_node *child)
{
	PUSH(scope->elaborator->arena, parent->children, child);
}

/* A global's first use decides whether it is an array, and how many keys it has. */
static bool check_shape(struct scope *scope, struct ir_variable *variable, size_t keys,
			struct span span)
{
	struct arena *arena = scope->elaborator->arena;

	if (keys && variable->kind != VARIABLE_GLOBAL) {
		ERROR(span, "'%s' is not a global, and only globals can be arrays", variable->name);
		HELP("declare it: global %s", variable->name);
		return false;
	}
	if (keys > MAX_KEYS) {
		ERROR(span, "an array may have at most %d keys", MAX_KEYS);
		return false;
	}
	for (size_t i = 0; !variable->has_shape && i < keys; i++)
		PUSH(arena, variable->keys, arena_alloc(arena, sizeof(struct value_type)));
	variable->has_shape = true;
	if (keys == variable->keys.count)
		return true;
	if (variable->keys.count)
		ERROR(span, "'%s' is an array with %zu key%s, but has %zu here", variable->name,
		      variable->keys.count, variable->keys.count == 1 ? "" : "s", keys);
	else
		ERROR(span, "'%s' is not an array", variable->name);
	return false;
}

static struct ir_variable *variable_named(struct scope *scope, const struct ast_node *name)
{
	return find_variable(scope, name->text, name->span)
		       ?: new_local(scope, name->text, name->span);
}

/* Takes a name, or a node whose children are an array and its keys. Returns NULL on a mistake. */
static struct ir_node *lower_place(struct scope *scope, const struct ast_node *node,
				   enum ir_kind kind)
{
	const struct ast_node *name = node->kind == AST_NAME ? node : PART(0);
	struct ir_node *place = MAKE((kind, .variable = variable_named(scope, name)));

	for (size_t i = 1; i < node->children.count; i++)
		add_child(scope, place, lower_expression(scope, PART(i)));
	return check_shape(scope, place->variable, place->children.count, name->span) ? place
										      : NULL;
}

static bool is_place(const struct ast_node *node)
{
	return node->kind == AST_NAME || (node->kind == AST_INDEX && PART(0)->kind == AST_NAME);
}

static struct ir_node *lower_read(struct scope *scope, const struct ast_node *node,
				  enum ir_kind kind)
{
	struct ir_node *read = lower_place(scope, node, kind);

	if (!read)
		return placeholder(scope, node->span);
	read->variable->is_read = true;
	return read;
}

static struct ir_node *lower_name(struct scope *scope, const struct ast_node *node)
{
	struct manifest_layout *enumerator =
		find_variable(scope, node->text, node->span)
			? NULL
			: kernel_enumerator(&scope->elaborator->kernel, node->text);

	return enumerator ? MAKE((IR_LAYOUT, .layout = enumerator))
			  : lower_read(scope, node, IR_VARIABLE);
}

static struct ir_node *lower_target(struct scope *scope, const struct ast_node *node,
				    enum ir_kind kind)
{
	if (node->kind == AST_CONTEXT || node->kind == AST_MEMBER) {
		ERROR(node->span, "ntap never writes to what it traces");
		HELP("copy the value into a variable, and change that");
		return NULL;
	}
	if (!is_place(node)) {
		ERROR(node->span, "this is not a variable, so it cannot be changed");
		return NULL;
	}

	struct ir_node *target = lower_place(scope, node, kind);

	if (target &&
	    (target->variable->kind < VARIABLE_KEY || scope->handler->kind == HANDLER_MARK))
		target->variable->is_assigned = true;
	return target;
}

static struct ir_node *lower_assignment(struct scope *scope, const struct ast_node *node)
{
	struct ir_node *assignment = lower_target(scope, PART(0), IR_ASSIGN);
	struct ir_node *value = lower_expression(scope, PART(1));

	if (!assignment)
		return value;
	add_child(scope, assignment, value);
	return assignment;
}

/* Computes the value into a new variable as the next step of the sequence, and reads that. */
static struct ir_variable *hold(struct scope *scope, struct ir_node *sequence,
				struct ir_node *value)
{
	struct ir_variable *temporary = new_temporary(scope, value->span);

	add_child(scope, sequence,
		  IR(scope->elaborator->arena, value->span, (IR_ASSIGN, .variable = temporary),
		     value));
	return temporary;
}

/* `combine` is the operator's node, with no children yet. The keys are computed only once. */
static struct ir_node *lower_update(struct scope *scope, const struct ast_node *node,
				    struct ir_node *combine, struct ir_node *value)
{
	struct ir_node *update = lower_target(scope, PART(0), IR_ASSIGN);

	if (!update)
		return value;

	struct ir_variable *variable = update->variable;
	bool subtracts = combine->operation == ARITHMETIC_SUBTRACT;

	if (variable->kind == VARIABLE_GLOBAL && combine->kind == IR_ARITHMETIC &&
	    (combine->operation == ARITHMETIC_ADD || subtracts)) {
		update->kind = IR_ADD;
		add_child(scope, update,
			  subtracts ? BINARY(ARITHMETIC_SUBTRACT, NUMBER(0), value) : value);
		return update;
	}

	struct ir_node *sequence = MAKE((IR_SEQUENCE));
	struct ir_node *old = MAKE((IR_VARIABLE, .variable = variable));

	EACH (key, update->children) {
		struct ir_variable *held = hold(scope, sequence, key);

		update->children.items[key_index] = MAKE((IR_VARIABLE, .variable = held));
		add_child(scope, old, MAKE((IR_VARIABLE, .variable = held)));
	}
	variable->is_read = true;
	add_child(scope, combine, old);
	add_child(scope, combine, value);
	add_child(scope, update, combine);
	add_child(scope, sequence, update);
	return sequence->children.count > 1 ? sequence : update;
}

static struct ir_node *lower_index(struct scope *scope, const struct ast_node *node)
{
	const struct ast_node *base = PART(0);
	const struct ir_variable *variable =
		base->kind == AST_NAME ? find_variable(scope, base->text, base->span) : NULL;

	/* A local that has been assigned may be a C pointer. */
	if (base->kind == AST_NAME && (!variable || variable->kind == VARIABLE_GLOBAL))
		return lower_read(scope, node, IR_VARIABLE);
	if (node->children.count > 2)
		ERROR(PART(2)->span, "a C array takes one index");

	struct ir_node *pointer = lower_expression(scope, base);

	return MAKE((IR_ELEMENT), pointer, lower_expression(scope, PART(1)));
}

static struct ir_node *lower_address(struct scope *scope, const struct ast_node *node)
{
	struct ir_node *operand = lower_expression(scope, PART(0));

	if (operand->kind != IR_MEMBER && operand->kind != IR_ELEMENT)
		ERROR(node->span, "& takes a member of a struct, or an element of a C array");
	operand->wants_address = true;
	return operand;
}

static struct ir_node *lower_context(struct scope *scope, const struct ast_node *node)
{
	if (scope->handler && scope->handler->site.place)
		return MAKE((IR_CONTEXT, .text = node->text));
	ERROR(node->span,
	      "there is no $%s here: $variables belong to a probe of a function or a tracepoint",
	      node->text);
	if (scope->function)
		HELP("pass it to the function as an argument");
	else if (scope->handler && scope->handler->pipeline)
		HELP("keep it in a field of the pipeline, and use the field");
	return placeholder(scope, node->span);
}

static struct ir_node *lower_children(struct scope *scope, const struct ast_node *node,
				      struct ir_node *made)
{
	EACH (part, node->children)
		add_child(scope, made, lower_expression(scope, part));
	return made;
}

static struct ir_node *lower_logic(struct scope *scope, const struct ast_node *node)
{
	struct ir_node *left = lower_expression(scope, PART(0));
	struct ir_node *right = lower_expression(scope, PART(1));
	struct ir_node *truth = BINARY(ARITHMETIC_UNEQUAL, NUMBER(0), right);

	return node->kind == AST_AND ? MAKE((IR_CONDITIONAL), left, truth, NUMBER(0))
				     : MAKE((IR_CONDITIONAL), left, NUMBER(1), truth);
}

static struct ir_node *lower_optional(struct scope *scope, const struct ast_node *node,
				      struct ir_node *otherwise)
{
	return node ? lower_expression(scope, node) : otherwise;
}

static struct ir_node *lower_loop_body(struct scope *scope, const struct ast_node *node)
{
	scope->loops++;

	struct ir_node *body = lower_expression(scope, node);

	scope->loops--;
	return body;
}

static struct ir_node *lower_for(struct scope *scope, const struct ast_node *node)
{
	struct ir_node *first = lower_optional(scope, PART(0), MAKE((IR_BLOCK)));
	struct ir_node *condition = lower_optional(scope, PART(1), NUMBER(1));
	struct ir_node *step = lower_optional(scope, PART(2), MAKE((IR_BLOCK)));

	return MAKE((IR_BLOCK), first,
		    MAKE((IR_LOOP), condition, step, lower_loop_body(scope, PART(3))));
}

static struct ir_node *lower_foreach(struct scope *scope, const struct ast_node *node)
{
	enum {
		ARRAY,
		VALUE,
		LIMIT,
		BODY,
		FIRST_KEY
	};
	struct ir_variable *array = variable_named(scope, PART(ARRAY));
	struct ir_node *loop = MAKE((IR_FOREACH, .variable = array, .number = PART(ARRAY)->number),
				    lower_optional(scope, PART(LIMIT), NUMBER(INT64_MAX)), NULL);
	struct ir_node *unused = MAKE((IR_VARIABLE, .variable = new_temporary(scope, node->span)));

	array->is_read = true;
	check_shape(scope, array, node->children.count - FIRST_KEY, PART(ARRAY)->span);
	add_child(scope, loop,
		  PART(VALUE) ? lower_target(scope, PART(VALUE), IR_VARIABLE) ?: unused : unused);
	for (size_t i = FIRST_KEY; i < node->children.count; i++) {
		if (PART(i)->number && loop->number)
			ERROR(PART(i)->span, "a foreach sorts by one key, or by the value");
		loop->number = loop->number ?: PART(i)->number * (int64_t)(i - FIRST_KEY + 2);
		add_child(scope, loop, lower_target(scope, PART(i), IR_VARIABLE) ?: unused);
	}
	loop->children.items[FOREACH_BODY] = lower_loop_body(scope, PART(BODY));
	return loop;
}

static struct ir_node *lower_delete(struct scope *scope, const struct ast_node *node)
{
	if (PART(0)->kind == AST_NAME)
		return MAKE((IR_DELETE, .variable = variable_named(scope, PART(0))));
	return lower_target(scope, PART(0), IR_DELETE) ?: placeholder(scope, node->span);
}

static struct ir_node *lower_return(struct scope *scope, const struct ast_node *node)
{
	if (!scope->function) {
		ERROR(node->span, "return is for functions");
		HELP("next leaves a probe's handler");
		return placeholder(scope, node->span);
	}
	if (!PART(0))
		return MAKE((IR_RETURN));
	scope->function->has_result = true;
	return lower_children(scope, node, MAKE((IR_RETURN)));
}

static struct ir_node *lower_if(struct scope *scope, const struct ast_node *node)
{
	struct ir_node *condition = lower_expression(scope, PART(0));
	struct ir_node *then = lower_expression(scope, PART(1));

	return MAKE((IR_IF), condition, then, lower_optional(scope, PART(2), MAKE((IR_BLOCK))));
}

struct ir_node *lower_expression(struct scope *scope, const struct ast_node *node)
{
	if (++scope->elaborator->nodes > MAX_NODES) {
		if (scope->elaborator->nodes == MAX_NODES + 1)
			ERROR(node->span,
			      "with its aliases expanded, the script has more than %d terms",
			      MAX_NODES);
		return placeholder(scope, node->span);
	}
	switch (node->kind) {
	case AST_NUMBER:
		return NUMBER(node->number);
	case AST_STRING:
		return MAKE((IR_STRING, .text = node->text));
	case AST_NAME:
		return lower_name(scope, node);
	case AST_CONTEXT:
		return lower_context(scope, node);
	case AST_NUMBER_ARGUMENT:
	case AST_STRING_ARGUMENT:
		return MAKE((IR_VARIABLE, .variable = argument_global(scope->elaborator, node)));
	case AST_ARITHMETIC:
		return lower_children(scope, node,
				      MAKE((IR_ARITHMETIC, .operation = node->operation)));
	case AST_JOIN:
		return lower_children(scope, node, MAKE((IR_JOIN)));
	case AST_AND:
	case AST_OR:
		return lower_logic(scope, node);
	case AST_CONDITIONAL:
		return lower_children(scope, node, MAKE((IR_CONDITIONAL)));
	case AST_ASSIGN:
		return lower_assignment(scope, node);
	case AST_UPDATE:
		return lower_update(scope, node,
				    MAKE((IR_ARITHMETIC, .operation = node->operation)),
				    lower_expression(scope, PART(1)));
	case AST_APPEND:
		return lower_update(scope, node, MAKE((IR_JOIN)), lower_expression(scope, PART(1)));
	case AST_POST_STEP:
		return BINARY(
			ARITHMETIC_SUBTRACT,
			lower_update(scope, node, MAKE((IR_ARITHMETIC)), NUMBER(node->number)),
			NUMBER(node->number));
	case AST_INDEX:
		return lower_index(scope, node);
	case AST_IN:
		return lower_read(scope, node, IR_CONTAINS);
	case AST_CALL:
		return lower_call(scope, node);
	case AST_MEMBER:
		return lower_children(scope, node, MAKE((IR_MEMBER, .text = node->text)));
	case AST_ADDRESS:
		return lower_address(scope, node);
	case AST_BLOCK:
		return lower_children(scope, node, MAKE((IR_BLOCK)));
	case AST_IF:
		return lower_if(scope, node);
	case AST_FOR:
		return lower_for(scope, node);
	case AST_FOREACH:
		return lower_foreach(scope, node);
	case AST_BREAK:
	case AST_CONTINUE:
		if (!scope->loops)
			ERROR(node->span, "this is not inside a loop");
		return MAKE((node->kind == AST_BREAK ? IR_BREAK : IR_CONTINUE));
	case AST_NEXT:
		return MAKE((IR_NEXT));
	case AST_RETURN:
		return lower_return(scope, node);
	case AST_DELETE:
		return lower_delete(scope, node);
	case AST_ACCUMULATE:
	case AST_MATCH:
	case AST_ANY:
	case AST_PRETTY:
	case AST_TRY:
		ERROR(node->span, "this is not supported");
		break;
	}
	return placeholder(scope, node->span);
}

void lower_into(struct scope *scope, const struct ast_node *block)
{
	if (block)
		lower_children(scope, block, scope->body->code);
}
