/* A tapset's own probes are *helpers*. This finds which of them each other unit needs, and why. */
#include "compiler/elaborate/walk.h"

/* One that prints, or that only the VM relies on, is needed in its own right. */
void promote_helpers(struct elaborator *elaborator)
{
	struct walk walk = walk_begin(elaborator);

	walk_handlers(&walk, elaborator->program->triggers);

	unit_list of_triggers = walk_helpers(&walk);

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

static bool is_beyond_causes(const struct walk *walk, const struct ir_node *statement)
{
	return !span_home(statement->span)->is_tapset ||
	       ir_effects(statement) & ~(EFFECT_GLOBAL | EFFECT_EPISODE) ||
	       walk_reads_from(walk, statement);
}

/* Returns whether it found any more. */
static bool mark_statements(const struct walk *walk, const struct ir_node *node)
{
	bool has_found = false;

	EACH (below, node->children) {
		if (node->kind == IR_BLOCK && !below->is_beyond_causes)
			has_found |= below->is_beyond_causes = is_beyond_causes(walk, below);
		has_found |= mark_statements(walk, below);
	}
	return has_found;
}

/* A statement that changes only globals is for causes, until some other proves to read them. */
static void find_what_is_beyond_causes(struct elaborator *elaborator)
{
	bool has_found;

	do {
		struct walk walk = walk_begin(elaborator);

		walk.ignores_causes = true;
		walk_program(&walk);
		has_found = false;
		EACH (code, walk.reached)
			has_found |= mark_statements(&walk, code);
	} while (has_found);
}

static unit_list helpers_of(struct elaborator *elaborator, const struct ir_unit *unit,
			    bool ignores_causes)
{
	struct walk walk = walk_begin(elaborator);

	walk.ignores_causes = ignores_causes;
	walk_handlers(&walk, unit->handlers);
	return walk_helpers(&walk);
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

void keep_needed_units(struct elaborator *elaborator)
{
	struct ir_program *program = elaborator->program;
	unit_list needed = { 0 }, kept = { 0 };

	find_what_is_beyond_causes(elaborator);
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
