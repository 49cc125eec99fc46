#include "compiler/elaborate/ir.h"

struct ir_node *ir_new(struct arena *arena, struct ir_node node, size_t count,
		       struct ir_node *const *children)
{
	for (size_t i = 0; i < count; i++)
		PUSH(arena, node.children, children[i]);
	return arena_copy(arena, &node, sizeof(node));
}

struct ir_variable *ir_writes(const struct ir_node *node)
{
	bool writes = node->kind == IR_ASSIGN || node->kind == IR_ADD || node->kind == IR_DELETE ||
		      node->kind == IR_ACCUMULATE ||
		      (node->kind == IR_BUILTIN && node->builtin->flags & BUILTIN_WRITES_LOG);

	return writes ? node->variable : NULL;
}

struct ir_variable *ir_reads(const struct ir_node *node)
{
	return node->kind == IR_ADD || !ir_writes(node) ? node->variable : NULL;
}

bool ir_mentions(const struct ir_node *node, const struct ir_variable *variable,
		 struct ir_variable *(*use)(const struct ir_node *))
{
	EACH (below, node->children)
		if (ir_mentions(below, variable, use))
			return true;
	return use(node) == variable;
}

bool ir_uses(const struct ir_node *node, const struct ir_variable *variable)
{
	return ir_mentions(node, variable, ir_reads) || ir_mentions(node, variable, ir_writes);
}

static bool is_same_variable(const struct ir_variable *a, const struct ir_variable *b)
{
	return a == b || (a && b && a->kind == VARIABLE_LOCAL && b->kind == VARIABLE_LOCAL &&
			  same(a->name, b->name) && width_of(&a->type) == width_of(&b->type));
}

/* Nodes that carry more than is compared below, such as a pattern or a slice, never are. */
static bool is_plain(const struct ir_node *node)
{
	return !node->detail && !node->any_keys && !node->is_label && node->kind != IR_PRINT &&
	       node->kind != IR_STATISTIC && node->kind != IR_FOREACH;
}

bool ir_is_same(const struct ir_node *a, const struct ir_node *b)
{
	if (!is_plain(a) || !is_plain(b) || a->kind != b->kind || a->number != b->number ||
	    !same(a->text ?: "", b->text ?: "") || a->operation != b->operation ||
	    a->function != b->function || a->builtin != b->builtin || a->low_bit != b->low_bit ||
	    a->is_signed != b->is_signed || a->reads_user != b->reads_user ||
	    !is_same_variable(a->variable, b->variable) || !a->layout != !b->layout ||
	    (a->layout && !is_same_layout(a->layout, b->layout)) ||
	    a->children.count != b->children.count)
		return false;
	EACH (below, a->children)
		if (!ir_is_same(below, child(b, below_index)))
			return false;
	return true;
}

static unsigned int own_effects(const struct ir_node *node)
{
	const struct ir_variable *written = ir_writes(node);

	if (written)
		return written->kind == VARIABLE_GLOBAL ? EFFECT_GLOBAL : EFFECT_LOCAL;
	if (node->kind == IR_FOREACH)
		return EFFECT_LOCAL;
	if (node->kind == IR_BREAK || node->kind == IR_CONTINUE || node->kind == IR_RETURN)
		return EFFECT_JUMP;
	if (node->kind == IR_NEXT)
		return EFFECT_NEXT;
	if (node->kind == IR_RECALL)
		return EFFECT_NEXT | EFFECT_LOCAL;
	if (node->episode)
		return EFFECT_GLOBAL | EFFECT_EPISODE;
	if (node->kind == IR_REMEMBER)
		return EFFECT_GLOBAL;
	if (node->kind == IR_STATISTIC && node->extractor == EXTRACT_CHART)
		return EFFECT_VISIBLE;
	if (node->kind == IR_CALL)
		return node->function->effects;
	if (node->kind == IR_PRINT && node->channel != CHANNEL_STRING)
		return EFFECT_VISIBLE | (node->channel == CHANNEL_ERROR ? EFFECT_NEXT : 0);
	return node->kind == IR_BUILTIN &&
			       node->builtin->flags & (BUILTIN_EXITS | BUILTIN_HAS_STATE)
		       ? EFFECT_VISIBLE
		       : 0;
}

unsigned int ir_effects(const struct ir_node *node)
{
	unsigned int effects = own_effects(node);

	EACH (below, node->children)
		effects |= ir_effects(below);
	return effects;
}
