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
