/* Builds the syntax tree, for the grammar's actions. */
#include "compiler/parse/parser.h"
#include "runtime/system/kernel/types.h"

enum {
	MAX_JOINED_BYTES = 16 * 1024,
	MAX_PLAIN_DEPTH = 3,
};

/* Later passes recurse over the tree, so its depth is limited here, once. */
static void adopt(struct parser *parser, struct ast_node *node, struct ast_node *child)
{
	PUSH(parser->arena, node->children, child);
	if (child && child->depth >= node->depth)
		node->depth = child->depth + 1;
	if (node->depth > MAX_NESTING)
		stop_too_deep(parser, node->span);
}

struct ast_node *make_node(struct parser *parser, struct ast_node node, size_t count,
			   struct ast_node *const *children)
{
	struct ast_node *made = arena_copy(parser->arena, &node, sizeof(node));

	for (size_t i = 0; i < count; i++)
		adopt(parser, made, children[i]);
	return made;
}

struct ast_node *add_children(struct parser *parser, struct ast_node *node, ast_list children)
{
	EACH (child, children)
		adopt(parser, node, child);
	return node;
}

/* `order` is what follows the array, if anything: its number is the sign, its text the operator. */
struct ast_node *finish_loop(struct parser *parser, struct ast_node *loop, ast_list keys,
			     const struct ast_node *order)
{
	if (order) {
		loop->children.items[0]->number = order->number;
		loop->text = order->text;
	}
	return add_children(parser, loop, keys);
}

struct ast_item *add_item(struct parser *parser, enum ast_item_kind kind, struct ast_name *name)
{
	struct ast_item *item = arena_alloc(parser->arena, sizeof(*item));

	item->kind = kind;
	item->name = name;
	item->is_private = parser->is_private;
	if (kind >= ITEM_STRUCT) {
		item->declared.module = parser->module;
		item->declared.symbol = parser->symbol;
	}
	PUSH(parser->arena, parser->file->items, item);
	return item;
}

struct ast_member *make_member(struct parser *parser, struct ast_name *name, struct ast_type *type,
			       const struct ast_node *dimension)
{
	type->is_array = dimension != NULL;
	type->count = dimension ? dimension->number : 0;
	return NEW(parser->arena, struct ast_member, name, .type = type);
}

const char *module_name(struct arena *arena, const char *written)
{
	static const char allowed[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
	char *name = arena_strdup(arena, written);

	for (char *dash; (dash = strchr(name, '-'));)
		*dash = '_';
	return name[0] && !name[strspn(name, allowed)] && strlen(name) <= MAX_NAME_LENGTH ? name
											  : NULL;
}

const char *declared_module(struct parser *parser, const struct ast_component *owner)
{
	const struct ast_node *parameter = owner->parameter;
	const char *module = NULL;

	parser->symbol = same(owner->name, "running") && parameter && parameter->kind == AST_STRING
				 ? parameter->text
				 : NULL;
	if (parser->symbol)
		module = "";
	else if (same(owner->name, "kernel") && !parameter)
		module = KERNEL_PROPER;
	else if (same(owner->name, "module") && parameter && parameter->kind == AST_STRING)
		module = module_name(parser->arena, parameter->text);
	if (!module)
		parser_fail(parser, owner->span, NULL,
			    "expected kernel, module(\"NAME\") or running(\"SYMBOL\")");
	return module;
}

static const char *text_of(struct parser *parser, const struct ast_node *string)
{
	if (string->kind == AST_STRING)
		return string->text;
	return bind_argument(parser, string->number, string->span) ?: "";
}

struct ast_node *join_strings(struct parser *parser, struct span span, const struct ast_node *first,
			      const struct ast_node *second)
{
	const char *head = text_of(parser, first), *tail = text_of(parser, second);

	if (strlen(head) + strlen(tail) > MAX_JOINED_BYTES)
		parser_stop(parser, span, "print it in pieces",
			    "strings side by side may add up to at most %d bytes",
			    MAX_JOINED_BYTES);
	return NEW(parser->arena, struct ast_node, AST_STRING, span,
		   .text = tail[0] ? arena_printf(parser->arena, "%s%s", head, tail) : head);
}

static struct ast_node *binary(struct parser *parser, struct span span, struct ast_node *left,
			       enum arithmetic operation, struct ast_node *right)
{
	return make_node(parser, (struct ast_node){ AST_ARITHMETIC, span, .operation = operation },
			 2, (struct ast_node *[]){ left, right });
}

static struct ast_node *constant(struct parser *parser, struct span span, int64_t number)
{
	return NEW(parser->arena, struct ast_node, AST_NUMBER, span, .number = number);
}

static bool is_plain(const struct ast_node *node)
{
	if (node->kind == AST_ARITHMETIC)
		return node->depth <= MAX_PLAIN_DEPTH && is_plain(node->children.items[0]) &&
		       is_plain(node->children.items[1]);
	return node->kind == AST_NUMBER || node->kind == AST_NAME || node->kind == AST_CONTEXT ||
	       node->kind == AST_NUMBER_ARGUMENT;
}

/* A signed shift, less the copies of the sign. The count is used twice, so it must be plain. */
struct ast_node *shift_unsigned(struct parser *parser, struct span span, struct ast_node *value,
				struct ast_node *count)
{
	struct ast_node *mask = constant(parser, span, INT64_MIN);

	if (!is_plain(count))
		parser_fail(
			parser, count->span, "put it in a variable first",
			"the count of '>>>' must be simple arithmetic on numbers and variables");
	mask = binary(parser, span, mask, ARITHMETIC_SHIFT_RIGHT, count);
	mask = binary(parser, span, mask, ARITHMETIC_SHIFT_LEFT, constant(parser, span, 1));
	mask = binary(parser, span, mask, ARITHMETIC_XOR, constant(parser, span, -1));
	return binary(parser, span, binary(parser, span, value, ARITHMETIC_SHIFT_RIGHT, count),
		      ARITHMETIC_AND, mask);
}

const char *dotted_name(struct arena *arena, const struct ast_name *name,
			const struct ast_name *part)
{
	return part ? arena_printf(arena, "%s.%s", name->text, part->text) : name->text;
}
