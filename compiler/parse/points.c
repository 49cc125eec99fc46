/* Builds probe points and aliases, for the grammar's actions. Braces are multiplied out here. */
#include "compiler/parse/parser.h"

enum {
	MAX_COMPONENTS = 32,
	MAX_LISTED_POINTS = 1024,
	MAX_MULTIPLIED_POINTS = 65536, /* in a file */
};

const char *point_shape(struct arena *arena, const struct ast_point *point)
{
	size_t size = 1;

	EACH (component, point->components)
		size += strlen(component->name) + strlen(".()");

	char *shape = arena_alloc(arena, size), *end = shape;

	EACH (component, point->components) {
		end = stpcpy(end, component_index ? "." : "");
		end = stpcpy(end, component->name);
		end = stpcpy(end, component->parameter ? "()" : "");
	}
	return shape;
}

ast_point_list point_of(struct parser *parser, struct ast_component *component)
{
	struct ast_point *point = NEW(parser->arena, struct ast_point, .span = component->span);
	ast_point_list points = { 0 };

	PUSH(parser->arena, point->components, component);
	PUSH(parser->arena, points, point);
	return points;
}

ast_point_list add_points(struct parser *parser, ast_point_list points, ast_point_list more)
{
	EACH (point, more)
		PUSH(parser->arena, points, point);
	return points;
}

static bool is_qualified(const struct ast_point *point)
{
	return point->is_optional || point->is_sufficient || point->condition;
}

static void extend(struct parser *parser, struct span span, struct ast_point *point,
		   const struct ast_point *tail)
{
	if (is_qualified(point))
		parser_stop(parser, point->span, "move it after the last component",
			    "'?', '!' and 'if' can only end a probe point");
	if (point->components.count + tail->components.count > MAX_COMPONENTS)
		parser_stop(parser, span, NULL, "a probe point may have at most %d components",
			    MAX_COMPONENTS);
	EACH (component, tail->components)
		PUSH(parser->arena, point->components, component);
	point->span = span;
	point->is_optional = tail->is_optional;
	point->is_sufficient = tail->is_sufficient;
	point->condition = tail->condition;
}

void check_choices(struct parser *parser, struct span span, size_t count)
{
	parser->multiplied_points += count;
	if (count > MAX_LISTED_POINTS || parser->multiplied_points > MAX_MULTIPLIED_POINTS)
		parser_stop(parser, span, "use a wildcard", "braces make more than %d probe points",
			    count > MAX_LISTED_POINTS ? MAX_LISTED_POINTS : MAX_MULTIPLIED_POINTS);
}

ast_point_list join_points(struct parser *parser, struct span span, ast_point_list heads,
			   ast_point_list tails)
{
	ast_point_list product = { 0 };

	if (tails.count == 1) {
		EACH (head, heads)
			extend(parser, span, head, tails.items[0]);
		return heads;
	}
	check_choices(parser, span, heads.count * tails.count);
	if (parser->has_stopped)
		return heads;
	EACH (head, heads)
		EACH (tail, tails) {
			struct ast_point *point = arena_alloc(parser->arena, sizeof(*point));

			extend(parser, head->span, point, head);
			extend(parser, span, point, tail);
			PUSH(parser->arena, product, point);
		}
	return product;
}

void qualify_points(struct parser *parser, ast_point_list points, int sign,
		    struct ast_node *condition)
{
	EACH (point, points) {
		if ((sign && (point->is_optional || point->is_sufficient)) ||
		    (condition && point->condition))
			parser_stop(parser, point->span, NULL,
				    "this has %s both inside and after its braces",
				    condition && point->condition ? "'if'" : "'?' or '!'");
		point->is_optional |= sign == '?';
		point->is_sufficient |= sign == '!';
		point->condition = point->condition ?: condition;
	}
}

void add_alias(struct parser *parser, struct alias_head head, ast_point_list points,
	       struct ast_node *first, struct ast_node *second)
{
	if (head.is_epilogue && second)
		parser_fail(parser, second->span, "write = for a prologue and an epilogue",
			    "an alias made with += has only one block, its epilogue");
	EACH (name, head.names) {
		const char *shape = point_shape(parser->arena, name);
		struct ast_item *alias = add_item(
			parser, ITEM_ALIAS,
			NEW(parser->arena, struct ast_name, .span = name->span, .text = shape));

		if (strpbrk(shape, "(*") || is_qualified(name))
			parser_fail(parser, name->span, NULL,
				    "an alias's name is only words and dots");
		alias->probe.points = points;
		alias->probe.body = head.is_epilogue ? NULL : first;
		alias->probe.epilogue = head.is_epilogue ? first : second;
	}
}
