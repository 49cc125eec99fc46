/*
 * Drops what nothing needs. A tapset offers many fields and variables, and probes that keep state
 * for them; a script pays only for those that it uses. A script's own code is kept as written,
 * but for its assignments to unused fields.
 */
#include "compiler/elaborate/walk.h"

static bool is_needed(const struct walk *walk, const struct ir_variable *variable)
{
	if (variable->read_in_walk == walk->stamp || variable->is_stored)
		return true;
	return variable->kind != VARIABLE_FIELD && !span_home(variable->span)->is_tapset;
}

static bool is_empty(const struct ir_node *node)
{
	return node->kind == IR_BLOCK && !node->children.count;
}

/* Leaves what else the statement did: the effects of its operands. */
static void keep_only_effects(struct ir_node *statement)
{
	size_t kept = 0;

	EACH (operand, statement->children)
		if (ir_effects(operand))
			statement->children.items[kept++] = operand;
	*statement = (struct ir_node){ IR_BLOCK, statement->span,
				       .children = { statement->children.items, kept },
				       .trail = statement->trail };
}

/* Returns whether it changed anything. */
static bool sweep(const struct walk *walk, struct ir_node *statement)
{
	const struct ir_variable *written = ir_writes(statement);
	bool is_tapset = span_home(statement->span)->is_tapset, has_changed = false;
	bool is_in_vain = (written && !is_needed(walk, written)) ||
			  (statement->episode && !walk_hears(walk, statement->episode));
	size_t kept = 0;

	if ((is_in_vain && (is_tapset || !walk->spares_script)) ||
	    (is_tapset && statement->kind != IR_BLOCK && !ir_effects(statement))) {
		keep_only_effects(statement);
		return true;
	}
	if (statement->kind == IR_IF || statement->kind == IR_LOOP) {
		has_changed = sweep(walk, child(statement, 1));
		return sweep(walk, child(statement, 2)) || has_changed;
	}
	if (statement->kind != IR_BLOCK)
		return false;
	EACH (inner, statement->children) {
		has_changed |= sweep(walk, inner);
		if (!is_empty(inner))
			statement->children.items[kept++] = inner;
	}
	statement->children.count = kept;
	return has_changed;
}

static void find_effects(struct ir_program *program)
{
	bool has_changed;

	EACH (function, program->functions)
		function->effects = 0;
	do {
		has_changed = false;
		for (size_t i = program->functions.count; i-- > 0;) {
			struct ir_function *function = program->functions.items[i];
			unsigned int effects =
				ir_effects(function->body.code) & ~(EFFECT_LOCAL | EFFECT_JUMP);

			has_changed |= effects != function->effects;
			function->effects = effects;
		}
	} while (has_changed);
}

/* Only the start cannot find a field in the flight, since it makes the flight. */
static void store_fields_that_are_read(const struct ir_pipeline *pipeline)
{
	EACH (handler, pipeline->unit->handlers)
		EACH (variable, handler->body.variables)
			if (variable->kind == VARIABLE_FIELD &&
			    !(handler->mark && handler->mark->flags & MARK_START))
				variable->is_stored |=
					ir_mentions(handler->body.code, variable, ir_reads);
}

/* An entry that keeps nothing needs no handler. */
static void keep_what_is_recalled(const struct walk *walk, struct ir_handler *handler)
{
	size_t kept = 0;

	EACH (variable, handler->saved)
		if (variable->read_in_walk == walk->stamp)
			handler->saved.items[kept++] = variable;
	handler->saved.count = kept;
	if (kept || !handler->entry)
		return;
	handler->entry->body.code->children.count = 0;
	handler->entry = NULL;
	EACH (statement, handler->body.code->children)
		if (statement->kind == IR_RECALL)
			keep_only_effects(statement);
}

static void sweep_program(struct elaborator *elaborator, bool spares_script)
{
	bool has_changed;

	do {
		struct walk walk = walk_begin(elaborator);

		walk_program(&walk);
		walk.spares_script = spares_script;
		has_changed = false;
		EACH (code, walk.reached)
			has_changed |= sweep(&walk, code);
		find_effects(elaborator->program);
	} while (has_changed);
}

static void keep_reached_functions(struct ir_program *program, const struct walk *walk)
{
	size_t kept = 0;

	EACH (function, program->functions)
		if (function->last_walk == walk->stamp)
			program->functions.items[kept++] = function;
	program->functions.count = kept;
}

void prune_offers(struct elaborator *elaborator)
{
	find_effects(elaborator->program);
	promote_helpers(elaborator);
	sweep_program(elaborator, true);

	struct walk walk = walk_begin(elaborator);

	walk_handlers(&walk, elaborator->handlers);
	keep_reached_functions(elaborator->program, &walk);
}

void prune(struct elaborator *elaborator)
{
	struct ir_program *program = elaborator->program;

	sweep_program(elaborator, false);
	keep_needed_units(elaborator);
	EACH (pipeline, program->pipelines)
		store_fields_that_are_read(pipeline);

	struct walk walk = walk_begin(elaborator);

	walk_program(&walk);
	EACH (handler, elaborator->handlers)
		keep_what_is_recalled(&walk, handler);
	keep_reached_functions(program, &walk);
}
