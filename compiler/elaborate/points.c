/* Expands probe points, through their aliases, into a tree of choices with handlers for leaves. */
#include "compiler/elaborate/elaborator.h"

enum {
	MAX_ALIAS_DEPTH = 32,
	MAX_POINTS = 16 * NTAP_MAX_HANDLERS, /* visited, aliases included */
};

static const struct point_kind *const families[] = {
	kernel_points,
	user_points,
	trigger_points,
	pipeline_points,
};

/* The aliases that led to a point, innermost first: the order in which their code runs. */
struct route {
	const struct ast_item *alias;
	const struct route *outer;
	unsigned int depth;
	bool may_lack;
};

struct expansion {
	struct elaborator *elaborator;
	const struct probe_text *text;
	bool has_sites;
};

const struct ast_node *point_parameter(const struct ast_point *point, size_t component)
{
	return point->components.items[component]->parameter;
}

bool point_ends_with(const struct ast_point *point, const char *name)
{
	return same(point->components.items[point->components.count - 1]->name, name);
}

struct ir_handler *new_handler(struct elaborator *elaborator, enum handler_kind kind,
			       struct span span)
{
	struct arena *arena = elaborator->arena;
	struct ir_handler *handler =
		NEW(arena, struct ir_handler, kind, span, span_text(arena, span),
		    .body.code = IR(arena, span, (IR_BLOCK)));

	if (elaborator->handlers.count == NTAP_MAX_HANDLERS)
		report_error(elaborator->diagnostics, span,
			     "a script may have at most %d probe points", NTAP_MAX_HANDLERS);
	PUSH(arena, elaborator->handlers, handler);
	return handler;
}

static void lower_handler(struct expansion *expansion, struct ir_handler *handler,
			  const struct route *route)
{
	struct elaborator *elaborator = expansion->elaborator;
	const struct probe_text *text = expansion->text;
	struct scope scope = { elaborator, &handler->body, .handler = handler };

	for (; route->alias; route = route->outer)
		lower_into(&scope, route->alias->probe.body);
	lower_into(&scope, text->body);
	if (!text->at)
		return;
	handler->at = new_temporary(&scope, text->at->span);
	handler->at->type = (struct value_type){ .kind = VALUE_NUMBER };
	PUSH(elaborator->arena, handler->body.code->children,
	     IR(elaborator->arena, text->at->span, (IR_ASSIGN, .variable = handler->at),
		lower_expression(&scope, text->at)));
}

static void adopt(struct expansion *expansion, struct ir_handler *handler, struct ir_choice *choice,
		  const struct route *route)
{
	struct elaborator *elaborator = expansion->elaborator;
	const struct probe_text *text = expansion->text;
	struct arena *arena = elaborator->arena;

	if (text->mark && handler->kind != HANDLER_PROBE) {
		report_error(elaborator->diagnostics, handler->span,
			     "a mark must be a function or a tracepoint that flights pass");
	} else if (handler->kind == HANDLER_TRIGGER) {
		PUSH(arena, elaborator->program->triggers, handler);
	} else if (handler->kind == HANDLER_DONE) {
		if (!route->may_lack && !choice->is_optional && !choice->is_sufficient)
			handler->pipeline->unit->role = UNIT_REQUIRED;
		PUSH(arena, handler->pipeline->unit->handlers, handler);
	} else {
		handler->kind = text->mark ? HANDLER_MARK : HANDLER_PROBE;
		handler->pipeline = text->pipeline;
		handler->mark = text->mark;
		expansion->has_sites = true;
		PUSH(arena, text->unit->handlers, handler);
	}
	PUSH(arena, choice->points,
	     NEW(arena, struct ir_choice, choice->text, choice->span, .handler = handler));
	lower_handler(expansion, handler, route);
}

static void explain_unknown(struct elaborator *elaborator, const struct ast_point *point,
			    const char *shape, struct error *absence)
{
	name_list shapes = visible_names(elaborator, ITEM_ALIAS, point->span);

	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		for (const struct point_kind *kind = families[i]; kind->shape; kind++)
			PUSH(elaborator->arena, shapes, kind->shape);

	const char *nearest = nearest_name(shape, shapes);

	fail(absence, "unknown probe point '%s'", shape);
	if (nearest)
		with_help(absence, "did you mean '%s'?", nearest);
	else
		with_help(absence,
			  "points look like kernel.trace(\"NAME\"), kernel.function(\"NAME\"), "
			  "process(\"PATH\").function(\"NAME\"), begin, end or timer.s(N)");
}

static const struct point_kind *find_kind(const char *shape)
{
	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		for (const struct point_kind *kind = families[i]; kind->shape; kind++)
			if (same(kind->shape, shape))
				return kind;
	return NULL;
}

static bool may_enter(struct elaborator *elaborator, const struct ast_item *alias,
		      const struct ast_point *point, const struct route *route)
{
	if (route->depth == MAX_ALIAS_DEPTH) {
		report_error(elaborator->diagnostics, point->span,
			     "aliases are nested more than %d deep", MAX_ALIAS_DEPTH);
		return false;
	}
	for (; route->alias; route = route->outer) {
		if (route->alias == alias) {
			report_error(elaborator->diagnostics, point->span,
				     "alias '%s' is defined by itself", alias->name->text);
			return false;
		}
	}
	return true;
}

static void expand_list(struct expansion *expansion, ast_point_list points,
			const struct route *route, struct ir_choice *list);

static struct ir_choice *expand(struct expansion *expansion, const struct ast_point *point,
				const struct route *route)
{
	struct elaborator *elaborator = expansion->elaborator;
	struct arena *arena = elaborator->arena;
	struct ir_choice *choice =
		NEW(arena, struct ir_choice, span_text(arena, point->span), point->span,
		    point->is_optional, .is_sufficient = point->is_sufficient);
	const char *shape = point_shape(arena, point);
	const struct ast_item *alias = find_item(elaborator, ITEM_ALIAS, shape, point->span);
	const struct point_kind *kind = find_kind(shape);
	struct error absence = { 0 };
	handler_list handlers = { 0 };

	if (alias) {
		struct route inner = { alias, route, route->depth + 1,
				       route->may_lack || point->is_optional ||
					       point->is_sufficient };

		if (may_enter(elaborator, alias, point, route))
			expand_list(expansion, alias->probe.points, &inner, choice);
		return choice;
	}
	if (!kind)
		explain_unknown(elaborator, point, shape, &absence);
	if (!kind || !kind->resolve(elaborator, point, &handlers, &absence))
		choice->absence = arena_copy(arena, &absence, sizeof(absence));
	EACH (handler, handlers)
		adopt(expansion, handler, choice, route);
	return choice;
}

static void expand_list(struct expansion *expansion, ast_point_list points,
			const struct route *route, struct ir_choice *list)
{
	struct elaborator *elaborator = expansion->elaborator;

	EACH (point, points) {
		if (++elaborator->points == MAX_POINTS)
			report_error(elaborator->diagnostics, point->span,
				     "the script's aliases expand to more than %d points",
				     MAX_POINTS);
		if (elaborator->points < MAX_POINTS &&
		    elaborator->handlers.count <= NTAP_MAX_HANDLERS)
			PUSH(elaborator->arena, list->points, expand(expansion, point, route));
	}
}

/* Returns the point that keeps the choice from being met on any machine, or NULL. */
static const struct ir_choice *find_obstacle(const struct ir_choice *choice)
{
	const struct ir_choice *passed_over = choice;
	bool any_is_met = choice->handler != NULL;

	EACH (point, choice->points) {
		const struct ir_choice *obstacle = find_obstacle(point);

		if (obstacle && !point->is_optional && !point->is_sufficient)
			return obstacle;
		if (!obstacle && point->is_sufficient)
			return NULL;
		any_is_met |= !obstacle;
		passed_over = obstacle ?: passed_over;
	}
	return any_is_met ? NULL : passed_over;
}

struct ir_choice *expand_points(struct elaborator *elaborator, ast_point_list points,
				const struct probe_text *text)
{
	struct expansion expansion = { elaborator, .text = text };
	struct ir_choice *root =
		NEW(elaborator->arena, struct ir_choice, "", .span = points.items[0]->span);
	bool may_lack = !text->mark || text->mark->flags & (MARK_OPTIONAL | MARK_ABORT | MARK_NOTE);

	expand_list(&expansion, points, &(struct route){ 0 }, root);
	EACH (point, points)
		may_lack &= point->is_optional || point->is_sufficient;

	const struct ir_choice *obstacle = find_obstacle(root);

	/* A point without a cause is one whose mistake has been reported. */
	if (obstacle && obstacle->absence && obstacle->absence->cause[0] && !may_lack)
		report_failure(elaborator->diagnostics, obstacle->span, obstacle->absence);
	root->is_optional = may_lack;
	return expansion.has_sites || text->mark ? root : NULL;
}
