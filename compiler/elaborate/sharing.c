/* Decides where each global lives, from what kernel probes and timers do with it; see vm/sharing.h.
 */
#include "compiler/elaborate/elaborator.h"
#include "runtime/bpf/cells.h"

enum use {
	USE_READ = 1 << 0,
	USE_ADD = 1 << 1,
	USE_SET = 1 << 2,
	USE_DELETE = 1 << 3,
	USE_WALK = 1 << 4, /* of many elements */
};

enum {
	LEAST_DIRECT_ENTRIES = 1024 /* a script may count on a smaller array's exact size */
};

struct survey {
	struct elaborator *elaborator;
	ir_list pending;
	void (*note)(struct survey *survey, const struct ir_node *node, unsigned int use);
	struct ir_handler *handler;
};

static unsigned int use_of(const struct ir_node *node)
{
	if (node->kind == IR_ADD || node->kind == IR_ACCUMULATE)
		return USE_ADD | (node->kind == IR_ADD && !node->is_unused ? USE_READ : 0);
	if (node->kind == IR_DELETE)
		return USE_DELETE;
	return node->kind == IR_ASSIGN ? USE_SET : USE_READ;
}

static bool uses_child(const struct ir_node *node, size_t index)
{
	if (node->kind == IR_BLOCK || node->kind == IR_TRY)
		return false;
	if (node->kind == IR_IF || node->kind == IR_LOOP)
		return index == 0;
	if (node->kind == IR_FOREACH)
		return index != FOREACH_BODY;
	if (node->kind == IR_SEQUENCE)
		return index + 1 == node->children.count && !node->is_unused;
	if (node->kind == IR_CONDITIONAL ||
	    (node->kind == IR_ARITHMETIC && node->operation == ARITHMETIC_SUBTRACT))
		return !node->is_unused ||
		       (node->kind == IR_CONDITIONAL && index == 0); /* x++ is (x += 1) - 1 */
	return true;
}

static void survey_node(struct survey *survey, struct ir_node *node)
{
	struct elaborator *elaborator = survey->elaborator;

	if (node->variable && node->variable->kind == VARIABLE_GLOBAL && node->kind != IR_BUILTIN)
		survey->note(survey, node, use_of(node));
	EACH (below, node->children) {
		below->is_unused = !uses_child(node, below_index);
		survey_node(survey, below);

		/* A foreach assigns to these. */
		if (node->kind == IR_FOREACH && below_index >= FOREACH_VALUE &&
		    below->variable->kind == VARIABLE_GLOBAL)
			survey->note(survey, below, USE_SET);
	}
	if (node->kind == IR_CALL && node->function->last_walk != elaborator->walk) {
		node->function->last_walk = elaborator->walk;
		PUSH(elaborator->arena, survey->pending, node->function->body.code);
	}
}

static void survey_handlers(struct elaborator *elaborator, handler_list handlers,
			    void (*note)(struct survey *, const struct ir_node *, unsigned int))
{
	EACH (handler, handlers) {
		struct survey survey = { elaborator, .note = note, .handler = handler };

		elaborator->walk++;
		PUSH(elaborator->arena, survey.pending, handler->body.code);
		EACH (code, survey.pending)
			survey_node(&survey, code);
	}
}

static bool is_timer(const struct ir_handler *handler)
{
	return handler->kind == HANDLER_TRIGGER && handler->trigger.kind == TRIGGER_TIMER;
}

static bool walks(const struct ir_node *node)
{
	return node->kind == IR_FOREACH || node->any_keys || !node->children.count;
}

static void note_use(struct survey *survey, const struct ir_node *node, unsigned int use)
{
	const struct ir_handler *handler = survey->handler;
	struct ir_variable *global = node->variable;

	global->uses |= use;
	global->kernel_uses |= runs_in_vm(handler) ? 0 : use | (walks(node) ? USE_WALK : 0);
	global->timer_uses |= is_timer(handler) ? use : 0;
	if (node->kind == IR_STATISTIC && node->extractor == EXTRACT_VARIANCE &&
	    !runs_in_vm(handler))
		global->parts |= NTAP_PART_WRITERS;
	/* A constant, or a change of its own value, makes it a flag rather than something of one
	 * call. */
	if (node->kind == IR_ASSIGN && handler->site.place && !handler->site.place->is_return &&
	    !global->keys.count && !node->span.source->is_tapset &&
	    child(node, 0)->kind != IR_NUMBER && !ir_mentions(node, global, ir_reads))
		global->set_at_entry = node;
}

static void warn_of_shared_scalar(struct survey *survey, const struct ir_node *node,
				  unsigned int use)
{
	struct diagnostics *diagnostics = survey->elaborator->diagnostics;
	const struct manifest_site *place = survey->handler->site.place;
	struct ir_variable *global = node->variable;

	if (!(use & USE_READ) || !global->set_at_entry || !place || !place->is_return)
		return;
	report_warning(
		diagnostics, global->set_at_entry->span,
		"'%s' is one scalar, shared by all threads: another call may overwrite it before "
		"this one returns",
		global->name);
	add_help(diagnostics,
		 "in the .return probe write @entry(%.60s), which each call keeps for itself",
		 span_text(survey->elaborator->arena, child(global->set_at_entry, 0)->span));
	global->set_at_entry = NULL;
}

static void note_timer(struct survey *survey, const struct ir_node *node, unsigned int use)
{
	struct diagnostics *diagnostics = survey->elaborator->diagnostics;
	const struct ir_variable *global = node->variable;

	if (!is_timer(survey->handler))
		return;
	survey->handler->trigger.drains |= global->global->is_banked;
	if (global->global->is_banked || !(global->kernel_uses & USE_ADD) || use == USE_READ ||
	    node->span.source->is_tapset)
		return;
	report_warning(diagnostics, node->span,
		       "what kernel probes add to '%s' while this timer runs may be lost here",
		       global->name);
	add_help(diagnostics, "nothing is lost from a global that they never assign or delete");
}

static bool has_deferred_key(const struct ir_variable *variable)
{
	EACH (key, variable->keys)
		if (key->is_deferred)
			return true;
	return false;
}

/* Kernel probes may only read, assign and delete its elements, one at a time. */
static bool can_be_direct(const struct ir_variable *variable)
{
	const struct manifest_global *global = variable->global;
	const struct value_type *key = variable->keys.count == 1 ? variable->keys.items[0] : NULL;

	return key && (key->ctype || key->is_mixed) && global->wraps && global->is_shared &&
	       !global->is_statistic && !(variable->kernel_uses & (USE_ADD | USE_WALK)) &&
	       (!global->max_entries || global->max_entries >= LEAST_DIRECT_ENTRIES);
}

static void place_global(const struct ir_program *program, struct ir_variable *variable)
{
	struct manifest_global *global = variable->global;
	unsigned int uses = variable->kernel_uses;

	/* Banks also spread a scalar statistic over the CPUs, and let keys be named as they are
	 * drained. */
	global->is_banked = uses & USE_ADD && !(uses & (USE_SET | USE_DELETE)) &&
			    (variable->timer_uses || has_deferred_key(variable) ||
			     (global->is_statistic && !variable->keys.count));
	global->is_shared = global->is_banked ? uses & USE_READ : uses != 0;
	variable->is_direct = can_be_direct(variable);
	global->cell_words += (variable->parts & NTAP_PART_WRITERS) != 0;

	/* A report may be JSON, so with one nothing is added to the output. */
	global->is_shown = variable->item && !span_home(variable->span)->is_tapset &&
			   variable->uses & (USE_ADD | USE_SET) && !(variable->uses & USE_READ) &&
			   !program->profiles.count;
	if (global->is_shown)
		variable->parts |= NTAP_PART_SUM | NTAP_PART_MIN | NTAP_PART_MAX;
}

void share_globals(struct elaborator *elaborator)
{
	struct ir_program *program = elaborator->program;

	survey_handlers(elaborator, program->triggers, note_use);
	EACH (unit, program->units)
		survey_handlers(elaborator, unit->handlers, note_use);
	EACH (global, program->globals)
		place_global(program, global);
	survey_handlers(elaborator, program->triggers, note_timer);
	EACH (unit, program->units)
		survey_handlers(elaborator, unit->handlers, warn_of_shared_scalar);
}
