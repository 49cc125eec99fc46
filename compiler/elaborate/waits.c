/* `wait` lines: the marks that they stand for, their handlers, and the fields that they pass on. */
#include "compiler/elaborate/lower.h"

static bool is_wait(const struct ast_mark *mark)
{
	return mark->flags & MARK_WAIT;
}

static bool ends_same_row(const struct ast_mark *a, const struct ast_mark *b)
{
	return same(a->stage->text, b->stage->text) &&
	       same(a->part ? a->part->text : "", b->part ? b->part->text : "");
}

/* Adds it at `*place` unless the row has a mark, and leaves `*place` after the row's. */
static void add_summed(struct arena *arena, ast_mark_list *marks, size_t *place,
		       struct ast_mark mark)
{
	EACH (known, *marks) {
		if (!ends_same_row(known, &mark))
			continue;
		*place = known_index + 1;
		return;
	}
	mark.flags |= MARK_SUMMED | MARK_OPTIONAL;
	PUSH(arena, *marks, NULL);
	memmove(marks->items + *place + 1, marks->items + *place,
		(marks->count - 1 - *place) * sizeof(struct ast_mark *));
	marks->items[(*place)++] = arena_copy(arena, &mark, sizeof(mark));
}

static struct ast_mark part_for(struct arena *arena, const struct ast_mark *line, const char *name)
{
	return (struct ast_mark){ line->span, .stage = line->stage,
				  .part = NEW(arena, struct ast_name, line->span, .text = name) };
}

static void add_parts_of(struct arena *arena, ast_mark_list *marks, const struct ast_mark *line,
			 const struct ir_pipeline *awaited)
{
	size_t place = marks->count;

	EACH (stage, awaited->stages) {
		struct ast_mark part = part_for(arena, line, stage->name);

		part.original = stage;
		part.flags = stage->is_remote ? MARK_REMOTE : 0;
		add_summed(arena, marks, &place, part);
		if (!stage->is_remote)
			continue;
		part = part_for(arena, line, arena_printf(arena, "%s_of_others", stage->name));
		part.original = NEW(
			arena, struct manifest_stage,
			.meaning = arena_printf(arena,
						"As %s, but of all that it waited for except the "
						"longest. A join does not divide it.",
						stage->name));
		add_summed(arena, marks, &place, part);
	}
}

/* The nearest mark in that direction that has a stamp, or NULL. */
static const struct ast_mark *stamped_beside(ast_mark_list marks, size_t index, int step)
{
	for (index += step; index < marks.count; index += step)
		if (!(marks.items[index]->flags & (MARK_ASIDE | MARK_WAIT)))
			return marks.items[index];
	return NULL;
}

static bool check_place(struct elaborator *elaborator, ast_mark_list marks, size_t index,
			const struct ast_mark *host)
{
	const struct ast_mark *line = marks.items[index],
			      *before = stamped_beside(marks, index, -1);
	const char *mistake = NULL;

	if (!before || !host)
		mistake =
			"a wait goes after the start, and before the stage that it takes time from";
	else if (stamped_beside(marks, index, 1) != host)
		mistake = "only one stage of a pipeline can have waits";
	else if ((before->flags | host->flags) & (MARK_OPTIONAL | MARK_LAST))
		mistake = "the stages on both sides of a wait cannot be optional, again or last";
	else if (same(line->stage->text, host->stage->text) && !line->part && !line->takes_stages)
		mistake = "a wait needs another name than the stage that it takes time from";
	EACH (earlier, marks)
		if (earlier_index < index && earlier->flags & MARK_AGAIN)
			mistake = "a pipeline cannot start again from a stage before its waits";
	if (mistake)
		report_error(elaborator->diagnostics, line->span, "%s", mistake);
	return !mistake;
}

static void put_before(struct arena *arena, struct ast_item *item, const struct ast_mark *host,
		       ast_mark_list summed)
{
	struct ast_mark *lead_in = NEW(arena, struct ast_mark, host->span,
				       MARK_SUMMED | MARK_OPTIONAL | (host->flags & MARK_REMOTE),
				       host->stage, .part = host->part);
	ast_mark_list marks = { 0 };

	EACH (mark, item->pipeline.marks) {
		if (mark == host) {
			PUSH(arena, marks, lead_in);
			EACH (each, summed)
				PUSH(arena, marks, each);
		}
		if (!is_wait(mark))
			PUSH(arena, marks, mark);
	}
	item->pipeline.marks = marks;
}

bool expand_waits(struct elaborator *elaborator, struct ast_item *item, wait_list *waits)
{
	struct arena *arena = elaborator->arena;
	const struct ast_mark *host = NULL;
	ast_mark_list summed = { 0 };

	EACH (line, item->pipeline.marks) {
		if (!is_wait(line))
			continue;

		struct ir_wait *wait = NEW(arena, struct ir_wait, .written = line);

		host = host ?: stamped_beside(item->pipeline.marks, line_index, 1);
		if (!check_place(elaborator, item->pipeline.marks, line_index, host))
			return false;
		if (line->awaited && !(wait->awaited = await_pipeline(elaborator, line->awaited)))
			return false;
		if (line->takes_stages && wait->awaited)
			add_parts_of(arena, &summed, line, wait->awaited);
		else
			add_summed(arena, &summed, &(size_t){ summed.count },
				   (struct ast_mark){ line->span, .stage = line->stage,
						      .part = line->part });
		PUSH(arena, *waits, wait);
	}
	if (host)
		put_before(arena, item, host, summed);
	return true;
}

static int64_t summed_mark_for(const struct ir_pipeline *pipeline, const struct ast_mark *row)
{
	int64_t index = 0, found = 0;

	EACH (mark, pipeline->item->pipeline.marks) {
		if (mark->flags & MARK_SUMMED && ends_same_row(mark, row))
			found = index;
		index += !(mark->flags & MARK_ASIDE);
	}
	return found;
}

static struct ir_variable *keep_value(struct scope *scope, const struct ast_node *node)
{
	struct ir_variable *kept = new_temporary(scope, node->span);

	add_child(scope, scope->body->code,
		  MAKE((IR_ASSIGN, .variable = kept), lower_expression(scope, node)));
	return kept;
}

static void keep_key(struct scope *scope, struct ir_wait *wait, struct ir_variable *key)
{
	struct elaborator *elaborator = scope->elaborator;
	struct span span = wait->written->awaited->span;

	if (!find_variable(scope, key->name, span)) {
		ERROR(span, "this wait does not set '%s', the key of the flight that waits",
		      key->name);
		HELP("set it in the handler: { %s = ... }", key->name);
		return;
	}

	struct ir_variable *kept =
		keep_value(scope, &(struct ast_node){ AST_NAME, .span = span, .text = key->name });

	PUSH(elaborator->arena, wait->keys, kept);
	PUSH(elaborator->arena, key->givers, kept);
	PUSH(elaborator->arena, kept->givers, key);
}

/* It runs where a `done` probe of the awaited pipeline would. */
static void lower_awaiting(struct elaborator *elaborator, struct ir_wait *wait)
{
	const struct ast_mark *line = wait->written;
	struct ir_handler *handler = new_handler(elaborator, HANDLER_DONE, line->awaited->span);
	struct scope scope = { elaborator, &handler->body, .handler = handler };

	handler->pipeline = wait->awaited;
	handler->wait = wait;
	wait->turn = new_local(&scope, "turn", line->span);
	wait->turn->is_assigned = true;
	wait->turn->type.kind = VALUE_NUMBER;
	lower_into(&scope, handler->body.code, line->body, NULL);
	EACH (key, wait->waiter->variables)
		if (key->kind == VARIABLE_KEY)
			keep_key(&scope, wait, key);
	if (line->at) {
		handler->at = keep_value(&scope, line->at);
		handler->at->type.kind = VALUE_NUMBER;
	}
	PUSH(elaborator->arena, wait->awaited->unit->handlers, handler);
}

static void number_marks(struct arena *arena, struct ir_wait *wait)
{
	const struct ast_mark *line = wait->written;

	wait->marks.count = 0;
	if (!line->takes_stages) {
		PUSH(arena, wait->marks, summed_mark_for(wait->waiter, line));
		return;
	}
	EACH (stage, wait->awaited->stages) {
		struct ast_mark part = part_for(arena, line, stage->name);

		PUSH(arena, wait->marks, summed_mark_for(wait->waiter, &part));
	}
}

void lower_waits_at_points(struct elaborator *elaborator, struct ir_pipeline *pipeline)
{
	EACH (wait, pipeline->waits) {
		wait->waiter = pipeline;
		number_marks(elaborator->arena, wait);
		if (!wait->awaited)
			lower_mark(elaborator, pipeline, wait->written,
				   NEW(elaborator->arena, struct ir_mark, wait->written->flags,
				       .index = wait->marks.items[0]));
	}
}

void lower_waits_for_flights(struct elaborator *elaborator, const struct ir_pipeline *pipeline)
{
	EACH (wait, pipeline->waits)
		if (wait->awaited)
			lower_awaiting(elaborator, wait);
}

static void find_givers(struct arena *arena, const struct ir_pipeline *pipeline,
			struct ir_variable *field)
{
	EACH (wait, pipeline->waits)
		for (size_t i = 0;
		     wait->written->takes_stages && i < wait->awaited->variables.count; i++) {
			struct ir_variable *giver = wait->awaited->variables.items[i];

			if (giver->kind == VARIABLE_FIELD && giver->is_assigned &&
			    !giver->derivation && same(giver->name, field->name))
				PUSH_ONCE(arena, field->givers, giver);
		}
	field->is_assigned = field->givers.count;
}

/* One that is inherited comes too late to sample by, so only a recording has a use for it. */
static void settle_identity(const struct elaborator *elaborator, struct ir_pipeline *pipeline)
{
	EACH (field, pipeline->variables)
		pipeline->inherits_identity |= field->is_identity && field->givers.count;
	pipeline->has_identity &= pipeline->is_in_view &&
				  (!pipeline->inherits_identity || elaborator->input->keeps_fields);
	EACH (field, pipeline->variables) {
		field->is_identity &= pipeline->has_identity;
		if (field->is_identity)
			field->is_read = field->is_stored = field->is_named = true;
	}
}

/* A pipeline comes after those that it waits for. */
void inherit_fields(struct elaborator *elaborator)
{
	struct ir_program *program = elaborator->program;

	EACH (pipeline, program->pipelines) {
		EACH (field, pipeline->variables)
			if (field->kind == VARIABLE_FIELD && !field->is_assigned)
				find_givers(elaborator->arena, pipeline, field);
		settle_identity(elaborator, pipeline);
	}
	for (size_t i = program->pipelines.count; i-- > 0;)
		EACH (field, program->pipelines.items[i]->variables)
			if (field->kind == VARIABLE_FIELD && (field->is_stored || field->is_read))
				EACH (giver, field->givers)
					field->is_stored = giver->is_stored = true;
}
