/* Values as text: $x$ shows a struct's members, and $$parms and its kin a probe's variables. */
#include "compiler/elaborate/lower.h"

enum {
	MAX_STRUCT_DEPTH = 4
};

/* A call of sprintf being put together. */
struct sketch {
	struct scope *scope;
	struct text format;
	struct ast_node *call;
};

static struct sketch begin_sketch(struct scope *scope, const struct ast_node *node)
{
	return (struct sketch){ scope, .call = CALL("sprintf", STRING("")) };
}

static struct ast_node *finish_sketch(struct sketch *sketch)
{
	sketch->call->children.items[0]->text =
		text_finish(&sketch->format, sketch->scope->elaborator->arena);
	return sketch->call;
}

static bool is_full(const struct sketch *sketch)
{
	return sketch->call->children.count > MAX_PRINTED;
}

static void add(struct sketch *sketch, const char *conversion, const struct ast_node *value)
{
	text_printf(&sketch->format, "%s", conversion);
	PUSH(sketch->scope->elaborator->arena, sketch->call->children, (struct ast_node *)value);
}

static bool is_text(const struct ctype *type)
{
	return type->target->kind == CTYPE_INTEGER && type->target->size == 1 &&
	       type->target->name && same(type->target->name, "char");
}

static void add_struct(struct sketch *sketch, const struct ast_node *node, const struct ctype *type,
		       int64_t depth);

/* `depth` is how many levels of embedded structs are still shown. */
static void add_value(struct sketch *sketch, const struct ast_node *node, int64_t depth)
{
	struct scope *scope = sketch->scope;
	const struct ir_node *made = try_lowering(scope, node);
	const struct ctype *type = made ? made->type.ctype : NULL;

	if (!made)
		text_printf(&sketch->format, "?");
	else if (!type)
		add(sketch, made->is_signed ? "%d" : "%u", node);
	else if (is_text(type))
		add(sketch, "%s",
		    CALL(made->type.is_user ? "user_string_quoted" : "kernel_string_quoted", node));
	else if (type->kind == CTYPE_ARRAY)
		text_printf(&sketch->format, "[...]");
	else if (made->is_embedded && depth > 0)
		add_struct(sketch, node, type->target, depth - 1);
	else if (made->is_embedded)
		text_printf(&sketch->format, "{...}");
	else
		add(sketch, "%p", node);
}

static void add_struct(struct sketch *sketch, const struct ast_node *node, const struct ctype *type,
		       int64_t depth)
{
	struct scope *scope = sketch->scope;
	name_list names = member_names(scope->elaborator, type);

	text_printf(&sketch->format, "{");
	EACH (name, names) {
		text_printf(&sketch->format, "%s", name_index ? ", " : "");
		if (is_full(sketch)) {
			text_printf(&sketch->format, "...");
			break;
		}
		text_printf(&sketch->format, ".%s=", name);
		add_value(sketch, SYNTAX((AST_MEMBER, .text = name), node), depth);
	}
	text_printf(&sketch->format, "}");
}

/* Only the outermost pointer is followed. */
static struct ast_node *as_text(struct scope *scope, const struct ast_node *node, int64_t dollars)
{
	const struct ir_node *made = try_lowering(scope, node);
	const struct ctype *type = made ? made->type.ctype : NULL;
	struct sketch sketch = begin_sketch(scope, node);

	if (!type || type->kind != CTYPE_POINTER || type->target->kind != CTYPE_STRUCT) {
		add_value(&sketch, node, 0);
		return finish_sketch(&sketch);
	}
	add_struct(&sketch, node, type->target, dollars > 1 ? MAX_STRUCT_DEPTH : 0);
	return SYNTAX((AST_CONDITIONAL), node, finish_sketch(&sketch), STRING("NULL"));
}

struct ir_node *lower_pretty(struct scope *scope, const struct ast_node *node)
{
	if (is_listing(PART(0)))
		return lower_listing(scope, PART(0), node->number);
	if (!try_lowering(scope, PART(0))) /* inference will say what is wrong with it */
		return MAKE((IR_SEQUENCE), lower_expression(scope, PART(0)),
			    placeholder(scope, node->span));
	return lower_expression(scope, as_text(scope, PART(0), node->number));
}

bool is_listing(const struct ast_node *node)
{
	return node->kind == AST_CONTEXT &&
	       (same(node->text, "$parms") || same(node->text, "$locals") ||
		same(node->text, "$vars") || same(node->text, "$return"));
}

static name_list listed_names(struct scope *scope, const struct ast_node *node)
{
	struct arena *arena = scope->elaborator->arena;
	name_list names = { 0 }, locals = { 0 };

	if (same(node->text, "$return")) {
		if (try_lowering(scope, SYNTAX((AST_CONTEXT, .text = "return"))))
			PUSH(arena, names, "return");
		return names;
	}
	if (!same(node->text, "$locals"))
		names = parameter_names(scope->elaborator, scope->site);
	if (!same(node->text, "$parms") && (scope->site->user || scope->site->statement))
		locals = user_local_names(scope->site);
	EACH (local, locals)
		PUSH(arena, names, local);
	return names;
}

struct ir_node *lower_listing(struct scope *scope, const struct ast_node *node, int64_t depth)
{
	if (!scope->site || !scope->site->place || is_sampling(scope->site->place))
		return lower_context(scope, node);

	name_list names = listed_names(scope, node);
	struct sketch sketch = begin_sketch(scope, node);

	EACH (name, names) {
		const struct ast_node *variable = SYNTAX((AST_CONTEXT, .text = name));

		if (is_full(&sketch)) {
			text_printf(&sketch.format, " ...");
			break;
		}
		text_printf(&sketch.format, "%s%s=", name_index ? " " : "", name);
		if (!try_lowering(scope, variable))
			text_printf(&sketch.format, "?");
		else if (depth)
			add(&sketch, "%s", as_text(scope, variable, depth));
		else
			add(&sketch, "0x%x", variable);
	}
	return lower_expression(scope, finish_sketch(&sketch));
}
