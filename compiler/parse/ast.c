/* Builds the syntax tree, for the grammar's actions. */
#include "compiler/parse/parser.h"
#include "runtime/kernel/types.h"

enum {
	MAX_JOINED_BYTES = 16 * 1024
};

/* Later passes recurse over the tree, so its depth is limited here, once. */
static void adopt(struct parser *parser, struct ast_node *node, struct ast_node *child)
{
	PUSH(parser->arena, node->children, child);
	if (child && child->depth >= node->depth)
		node->depth = child->depth + 1;
	if (node->depth > MAX_NESTING)
		parser_fail(parser, node->span, "split it up with variables or functions",
			    "this is nested more than %d deep", MAX_NESTING);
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

struct ast_item *add_item(struct parser *parser, enum ast_item_kind kind, struct ast_name *name)
{
	struct ast_item *item = arena_alloc(parser->arena, sizeof(*item));

	item->kind = kind;
	item->name = name;
	item->is_private = parser->is_private;
	if (kind >= ITEM_STRUCT)
		item->declared.module = parser->module;
	PUSH(parser->arena, parser->file->items, item);
	return item;
}

const char *point_shape(struct arena *arena, const struct ast_point *point)
{
	struct text shape = { 0 };

	EACH (component, point->components)
		text_printf(&shape, "%s%s%s", component_index ? "." : "", component->name,
			    component->parameter ? "()" : "");
	return text_finish(&shape, arena);
}

void add_alias(struct parser *parser, ast_point_list names, ast_point_list points,
	       struct ast_node *body)
{
	EACH (name, names) {
		const char *shape = point_shape(parser->arena, name);
		struct ast_item *alias = add_item(
			parser, ITEM_ALIAS,
			NEW(parser->arena, struct ast_name, .span = name->span, .text = shape));

		if (strchr(shape, '(') || name->is_optional || name->is_sufficient)
			parser_fail(parser, name->span, NULL,
				    "an alias's name is only words and dots");
		alias->probe.points = points;
		alias->probe.body = body;
	}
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

	if (same(owner->name, "kernel") && !parameter)
		module = KERNEL_PROPER;
	else if (same(owner->name, "module") && parameter && parameter->kind == AST_STRING)
		module = module_name(parser->arena, parameter->text);
	if (!module)
		parser_fail(parser, owner->span, NULL, "expected kernel or module(\"NAME\")");
	return module;
}

const char *join_strings(struct parser *parser, struct span span, const char *first,
			 const char *second)
{
	if (strlen(first) + strlen(second) > MAX_JOINED_BYTES)
		parser_fail(parser, span, "print it in pieces",
			    "strings side by side may add up to at most %d bytes",
			    MAX_JOINED_BYTES);
	return second[0] ? arena_printf(parser->arena, "%s%s", first, second) : first;
}
