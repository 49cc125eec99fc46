#include "compiler/elaborate/walk.h"

struct walk walk_begin(struct elaborator *elaborator)
{
	return (struct walk){ elaborator, .stamp = ++elaborator->walk };
}

static void stamp_reads(struct walk *walk, const struct ir_node *node)
{
	if (ir_reads(node))
		ir_reads(node)->read_in_walk = walk->stamp;
	EACH (below, node->children)
		if (!walk->ignores_causes || node->kind != IR_BLOCK || below->is_beyond_causes)
			stamp_reads(walk, below);
	if (node->kind == IR_CALL && node->function->last_walk != walk->stamp) {
		node->function->last_walk = walk->stamp;
		PUSH(walk->elaborator->arena, walk->reached, node->function->body.code);
	}
}

void walk_handlers(struct walk *walk, handler_list handlers)
{
	size_t next = walk->reached.count;

	EACH (handler, handlers) {
		if (handler->at)
			handler->at->read_in_walk = walk->stamp;
		if (handler->wait)
			EACH (key, handler->wait->keys)
				key->read_in_walk = walk->stamp;
		if (handler->pipeline && !walk->ignores_causes)
			EACH (cause, handler->pipeline->causes)
				cause->episode->listed_in_walk = walk->stamp;
		PUSH(walk->elaborator->arena, walk->reached, handler->body.code);
	}
	while (next < walk->reached.count)
		stamp_reads(walk, walk->reached.items[next++]);
}

bool walk_hears(const struct walk *walk, const struct ir_episode *episode)
{
	return episode->listed_in_walk == walk->stamp;
}

/* Recursion is refused only later, so after some calls the answer is taken to be yes. */
static bool writes_what_was_read(const struct walk *walk, const struct ir_node *node, int *calls)
{
	const struct ir_variable *written = ir_writes(node);

	if (written && written->kind == VARIABLE_GLOBAL && written->read_in_walk == walk->stamp)
		return true;
	if (node->episode && walk_hears(walk, node->episode))
		return true;
	EACH (below, node->children)
		if (writes_what_was_read(walk, below, calls))
			return true;
	return node->kind == IR_CALL && node->function->effects & EFFECT_GLOBAL &&
	       (--*calls < 0 || writes_what_was_read(walk, node->function->body.code, calls));
}

bool walk_reads_from(const struct walk *walk, const struct ir_node *code)
{
	return writes_what_was_read(walk, code, &(int){ 100 });
}

static bool feeds_walk(const struct walk *walk, const struct ir_unit *helper)
{
	EACH (handler, helper->handlers)
		if (walk_reads_from(walk, handler->body.code))
			return true;
	return false;
}

unit_list walk_helpers(struct walk *walk)
{
	unit_list helpers = { 0 };
	size_t known;

	do {
		known = helpers.count;
		EACH (unit, walk->elaborator->program->units) {
			if (unit->role != UNIT_HELPER || HAS(helpers, unit) ||
			    !feeds_walk(walk, unit))
				continue;
			PUSH(walk->elaborator->arena, helpers, unit);
			walk_handlers(walk, unit->handlers);
		}
	} while (helpers.count > known);
	return helpers;
}

void walk_program(struct walk *walk)
{
	const struct ir_program *program = walk->elaborator->program;

	walk_handlers(walk, program->triggers);
	EACH (unit, program->units)
		if (unit->role != UNIT_HELPER)
			walk_handlers(walk, unit->handlers);
	walk_helpers(walk);
}
