/*
 * Drops what nothing needs. A tapset offers many fields and variables, and probes that keep state
 * for them; a script pays only for those that it uses. A script's own code is kept as written,
 * but for its assignments to unused fields.
 */
#include "compiler/elaborate/elaborator.h"

/* One walk over code and the functions that it calls, stamping each variable that is read. */
struct walk {
	struct elaborator *elaborator;
	unsigned int stamp;
	ir_list reached;
	bool spares_script; /* its code stays as written */
	bool ignores_causes;
};

static struct walk begin_walk(struct elaborator *elaborator)
{
	return (struct walk){ elaborator, .stamp = ++elaborator->walk };
}

static void stamp_reads(struct walk *walk, const struct ir_node *node)
{
	if (ir_reads(node))
		ir_reads(node)->read_in_walk = walk->stamp;
	EACH (below, node->children)
		stamp_reads(walk, below);
	if (node->kind == IR_CALL && node->function->last_walk != walk->stamp) {
		node->function->last_walk = walk->stamp;
		PUSH(walk->elaborator->arena, walk->reached, node->function->body.code);
	}
}

static void visit(struct walk *walk, handler_list handlers)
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

static bool is_heard(const struct walk *walk, const struct ir_episode *episode)
{
	return episode->listed_in_walk == walk->stamp;
}

/* Recursion is refused only later, so after some calls the answer is taken to be yes. */
static bool writes_what_was_read(const struct walk *walk, const struct ir_node *node, int *calls)
{
	const struct ir_variable *written = ir_writes(node);

	if (written && written->kind == VARIABLE_GLOBAL && written->read_in_walk == walk->stamp)
		return true;
	if (node->episode && is_heard(walk, node->episode))
		return true;
	EACH (below, node->children)
		if (writes_what_was_read(walk, below, calls))
			return true;
	return node->kind == IR_CALL && node->function->effects & EFFECT_GLOBAL &&
	       (--*calls < 0 || writes_what_was_read(walk, node->function->body.code, calls));
}

static bool feeds_walk(const struct walk *walk, const struct ir_unit *helper)
{
	EACH (handler, helper->handlers)
		if (writes_what_was_read(walk, handler->body.code, &(int){ 100 }))
			return true;
	return false;
}

/* Extends the walk to the helpers that write what it has read, and to theirs. */
static unit_list visit_helpers(struct walk *walk)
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
			visit(walk, unit->handlers);
		}
	} while (helpers.count > known);
	return helpers;
}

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
			  (statement->episode && !is_heard(walk, statement->episode));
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

static struct walk walk_program(struct elaborator *elaborator)
{
	struct walk walk = begin_walk(elaborator);

	visit(&walk, elaborator->program->triggers);
	EACH (unit, elaborator->program->units)
		if (unit->role != UNIT_HELPER)
			visit(&walk, unit->handlers);
	visit_helpers(&walk);
	return walk;
}

/* A tapset's probe that prints, or that only the VM relies on, is needed in its own right. */
static void promote_helpers(struct elaborator *elaborator)
{
	struct walk walk = begin_walk(elaborator);

	visit(&walk, elaborator->program->triggers);

	unit_list of_triggers = visit_helpers(&walk);

	EACH (unit, elaborator->program->units)
		EACH (handler, unit->handlers)
			if (unit->role == UNIT_HELPER &&
			    (HAS(of_triggers, unit) ||
			     ir_effects(handler->body.code) & EFFECT_VISIBLE))
				unit->role = UNIT_REQUIRED;
}

/* At the place of a flight's last mark, such a probe must run before the flight ends. */
static bool tells_of_episodes(const struct ir_unit *unit)
{
	EACH (handler, unit->handlers)
		if (!handler->pipeline && ir_effects(handler->body.code) & EFFECT_EPISODE)
			return unit->role != UNIT_HELPER;
	return false;
}

static unit_list helpers_of(struct elaborator *elaborator, const struct ir_unit *unit,
			    bool ignores_causes)
{
	struct walk walk = begin_walk(elaborator);

	walk.ignores_causes = ignores_causes;
	visit(&walk, unit->handlers);
	return visit_helpers(&walk);
}

/* A handler with no site runs whichever sites are chosen. */
static unit_list helpers_at(struct elaborator *elaborator, const struct ir_unit *unit,
			    enum site_kind kind)
{
	struct ir_unit some = { 0 };

	EACH (handler, unit->handlers)
		if (!handler->site.place || handler->site.place->kind == kind)
			PUSH(elaborator->arena, some.handlers, handler);
	return helpers_of(elaborator, &some, false);
}

/* A program can be traced in several ways, and each should pay only for its own helpers. */
static void note_who_is_helped(struct elaborator *elaborator, struct ir_unit *unit)
{
	int64_t kinds = 0;

	EACH (handler, unit->handlers)
		if (handler->site.place)
			kinds |= 1 << handler->site.place->kind;
	if (!(kinds & (1 << SITE_RING | 1 << SITE_RUNNING_FUNCTION | 1 << SITE_RUNNING_MARK)))
		return;
	while (unit->helped.count < unit->helpers.count)
		PUSH(elaborator->arena, unit->helped, 0);
	for (enum site_kind kind = 0; kinds >> kind; kind++) {
		unit_list needed =
			kinds >> kind & 1 ? helpers_at(elaborator, unit, kind) : (unit_list){ 0 };

		EACH (helper, unit->helpers)
			unit->helped.items[helper_index] |= (int64_t)HAS(needed, helper) << kind;
	}
}

static void keep_needed_units(struct elaborator *elaborator)
{
	struct ir_program *program = elaborator->program;
	unit_list needed = { 0 }, kept = { 0 };

	EACH (unit, program->units) {
		if (unit->role == UNIT_HELPER)
			continue;

		unit_list helpers = helpers_of(elaborator, unit, false);
		unit_list for_times = helpers_of(elaborator, unit, true);

		EACH (helper, helpers) {
			if (!HAS(for_times, helper))
				PUSH(elaborator->arena, unit->witnesses, helper);
			PUSH(elaborator->arena, unit->helpers, helper);
			PUSH(elaborator->arena, needed, helper);
		}
		note_who_is_helped(elaborator, unit);
	}
	EACH (unit, program->units)
		if (HAS(needed, unit) || tells_of_episodes(unit))
			PUSH(elaborator->arena, kept, unit);
	EACH (unit, program->units)
		if (unit->role != UNIT_HELPER && !tells_of_episodes(unit))
			PUSH(elaborator->arena, kept, unit);
	program->units = kept;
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
		struct walk walk = walk_program(elaborator);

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

	struct walk walk = begin_walk(elaborator);

	visit(&walk, elaborator->handlers);
	keep_reached_functions(elaborator->program, &walk);
}

void prune(struct elaborator *elaborator)
{
	struct ir_program *program = elaborator->program;

	sweep_program(elaborator, false);
	keep_needed_units(elaborator);
	EACH (pipeline, program->pipelines)
		store_fields_that_are_read(pipeline);

	struct walk walk = walk_program(elaborator);

	EACH (handler, elaborator->handlers)
		keep_what_is_recalled(&walk, handler);
	keep_reached_functions(program, &walk);
}
