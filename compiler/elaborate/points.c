/* Expands probe points, through their aliases, into a tree of choices with handlers for leaves. */
#include "compiler/elaborate/routes.h"

enum {
	MAX_ALIAS_DEPTH = 32,
	MAX_POINTS = 16384, /* visited, aliases included */
};

struct expansion {
	struct elaborator *elaborator;
	const struct probe_text *text;
	bool has_sites;
	handler_list *syscalls; /* under a wildcard: its entries, and its returns */
};

const struct ast_node *point_parameter(const struct ast_point *point, size_t component)
{
	return point->components.items[component]->parameter;
}

bool point_ends_with(const struct ast_point *point, const char *name)
{
	return same(point->components.items[point->components.count - 1]->name, name);
}

static void enlist(struct expansion *expansion, struct ir_handler *handler)
{
	struct elaborator *elaborator = expansion->elaborator;
	const struct probe_text *text = expansion->text;
	struct arena *arena = elaborator->arena;

	if (text->pipeline && !text->mark) {
		enlist_survey(elaborator, text->pipeline, handler);
	} else if (text->mark && handler->kind != HANDLER_PROBE) {
		report_error(elaborator->diagnostics, handler->span,
			     "a mark must be a function or a tracepoint that flights pass");
	} else if (handler->kind == HANDLER_TRIGGER) {
		PUSH(arena, elaborator->program->triggers, handler);
	} else if (handler->kind == HANDLER_DONE) {
		if (!handler->route->may_lack)
			require_pipeline(handler->pipeline);
		PUSH(arena, handler->pipeline->unit->handlers, handler);
	} else if (handler->kind != HANDLER_NEVER) {
		handler->kind = text->mark ? HANDLER_MARK : HANDLER_PROBE;
		handler->pipeline = text->pipeline;
		handler->mark = text->mark;
		expansion->has_sites = true;
		PUSH(arena, text->unit->handlers, handler);
	}
}

static void adopt(struct expansion *expansion, struct ir_handler *handler, struct ir_choice *choice)
{
	struct elaborator *elaborator = expansion->elaborator;
	struct arena *arena = elaborator->arena;

	PUSH(arena, choice->points,
	     NEW(arena, struct ir_choice, choice->text, choice->span, .handler = handler,
		 .is_optional = handler->site.place && handler->site.place->is_matched));
	if (elaborator->is_past_limit || !expansion->text->unit)
		return;
	enlist(expansion, handler);
	lower_handler(elaborator, handler, expansion->text);
	if (handler->entry)
		PUSH(arena, expansion->text->unit->handlers, handler->entry);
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

static bool may_enter(struct elaborator *elaborator, const struct ast_item *alias,
		      const struct ast_point *point, const struct route *route)
{
	if (route->depth == MAX_ALIAS_DEPTH) {
		report_error(elaborator->diagnostics, point->span,
			     "aliases are nested more than %d deep", MAX_ALIAS_DEPTH);
		return false;
	}
	for (; route; route = route->outer) {
		if (route->alias == alias) {
			report_error(elaborator->diagnostics, point->span,
				     "alias '%s' is defined by itself", alias->name->text);
			return false;
		}
	}
	return true;
}

static struct route *extend(struct arena *arena, const struct route *route,
			    const struct ast_point *point, const struct ast_item *alias)
{
	const struct trail *trail = alias ? NEW(arena, struct trail, "alias", alias->name->text,
						point->span, route->trail)
					  : route->trail;
	bool may_lack = route->may_lack || point->is_optional || point->is_sufficient;

	return NEW(arena, struct route, alias, point->condition, route, trail, route->name,
		   route->depth + 1, may_lack, route->is_spare || may_lack);
}

static void expand_list(struct expansion *expansion, ast_point_list points,
			const struct route *route, struct ir_choice *list);

/* The probe's name with the words that this alias gives for a wildcard; the two names end alike. */
static const char *filled_in(struct arena *arena, const struct route *route,
			     const struct ast_item *alias, const struct ast_point *point,
			     size_t components)
{
	const char *star = strchr(route->name, '*'), *words = alias->name->text;
	size_t first = 0;

	if (!star || !has_wildcard(point, components))
		return route->name;
	while (star > route->name && star[-1] != '.')
		star--;
	for (; !has_wildcard(point, first + 1) && strchr(words, '.'); first++)
		words = strchr(words, '.') + 1;

	struct ast_point *rest = with_suffix(arena, &(struct ast_point){ 0 }, point, components);

	return arena_printf(arena, "%.*s%s%s%s", (int)(star - route->name), route->name, words,
			    rest->components.count ? "." : "", point_shape(arena, rest));
}

/* The alias stands for the point's first `components`, and the rest goes on to its own points. */
static void expand_alias(struct expansion *expansion, const struct ast_point *point,
			 size_t components, const struct ast_item *alias, const struct route *route,
			 struct ir_choice *choice)
{
	struct arena *arena = expansion->elaborator->arena;
	struct route *inner = extend(arena, route, point, alias);
	struct ast_point *suffix = with_suffix(arena, &(struct ast_point){ 0 }, point, components);
	ast_point_list points = { 0 };

	if (!may_enter(expansion->elaborator, alias, point, route))
		return;

	inner->is_spare |= has_wildcard(point, components);
	inner->name = route->name ? filled_in(arena, route, alias, point, components)
				  : arena_printf(arena, "%s%s%s", alias->name->text,
						 suffix->components.count ? "." : "",
						 point_shape(arena, suffix));
	EACH (target, alias->probe.points)
		PUSH(arena, points, with_suffix(arena, target, point, components));
	expand_list(expansion, points, inner, choice);
}

/* Each match may be missing, so long as one is there. */
static void expand_wildcard(struct expansion *expansion, const struct ast_point *point,
			    size_t components, ast_item_list aliases, const struct route *route,
			    struct ir_choice *choice)
{
	struct arena *arena = expansion->elaborator->arena;
	handler_list *outer = expansion->syscalls, syscalls[2] = { 0 };

	expansion->syscalls = expansion->text->unit ? syscalls : NULL;
	EACH (alias, aliases) {
		struct ir_choice *match = NEW(arena, struct ir_choice, alias->name->text,
					      point->span, .is_optional = true);

		expand_alias(expansion, point, components, alias, route, match);
		if (!find_obstacle(match))
			PUSH(arena, choice->points, match);
	}
	expansion->syscalls = outer;
	for (size_t i = 0; i < ARRAY_SIZE(syscalls); i++)
		if (syscalls[i].count)
			adopt(expansion, merge_syscalls(expansion->elaborator, syscalls[i], point),
			      choice);
}

static bool suits_architecture(const struct elaborator *elaborator, const struct point_kind *kind,
			       struct error *absence)
{
	const struct architecture *architecture = architecture_of(elaborator);

	if (!architecture->no_user_probes ||
	    (!begins_with(kind->shape, "process") && !begins_with(kind->shape, "running")))
		return true;
	fail(absence, "programs cannot be probed on %s: %s", architecture->name,
	     architecture->no_user_probes);
	return with_help(absence, "probe the system calls that the program makes");
}

static void resolve(struct expansion *expansion, const struct point_kind *kind,
		    const struct ast_point *point, const struct route *route,
		    struct ir_choice *choice)
{
	struct elaborator *elaborator = expansion->elaborator;
	struct error absence = { 0 };
	handler_list handlers = { 0 };
	struct ast_point *sought = arena_copy(elaborator->arena, point, sizeof(*point));

	sought->is_optional |= route->is_spare; /* so it is not searched for by every means */
	if (!suits_architecture(elaborator, kind, &absence) ||
	    !kind->resolve(elaborator, sought, &handlers, &absence))
		choice->absence = arena_copy(elaborator->arena, &absence, sizeof(absence));
	route = extend(elaborator->arena, route, point, NULL);
	EACH (handler, handlers) {
		const struct ir_site *site = &handler->site;

		handler->route = route;
		handler->name = route->name ?: handler->point;
		if (expansion->syscalls && site->syscalls.count &&
		    site->syscalls.items[0]->number != ANY_SYSCALL)
			PUSH(elaborator->arena, expansion->syscalls[site->place->is_return],
			     handler);
		else
			adopt(expansion, handler, choice);
	}
	if (expansion->text->unit && !elaborator->is_past_limit)
		retract_misfits(elaborator, choice, expansion->text->unit);
}

static struct ir_choice *expand(struct expansion *expansion, const struct ast_point *point,
				const struct route *route)
{
	struct elaborator *elaborator = expansion->elaborator;
	struct arena *arena = elaborator->arena;
	struct ir_choice *choice = NEW(
		arena, struct ir_choice, span_text(arena, point->span), point->span,
		point->is_optional, .is_sufficient = point->is_sufficient, .trail = route->trail);
	const struct point_kind *kind = find_point_kind(point_shape(arena, point));
	size_t components = point->components.count;
	ast_item_list aliases = match_aliases(elaborator, point, components);

	while (!aliases.count && !kind && components > 1)
		aliases = match_aliases(elaborator, point, --components);
	if (aliases.count && has_wildcard(point, components))
		expand_wildcard(expansion, point, components, aliases, route, choice);
	else if (aliases.count)
		expand_alias(expansion, point, components, aliases.items[0], route, choice);
	else if (kind)
		resolve(expansion, kind, point, route, choice);

	/* A suffix that fits nothing is the mistake of whoever wrote it, not of the alias. */
	const struct ir_choice *obstacle =
		components < point->components.count ? find_obstacle(choice) : NULL;

	if ((!aliases.count && !kind) || (obstacle && obstacle->unknown) ||
	    (has_wildcard(point, components) && !choice->points.count)) {
		choice->points.count = 0;
		choice->unknown = point;
	}
	return choice;
}

static void expand_list(struct expansion *expansion, ast_point_list points,
			const struct route *route, struct ir_choice *list)
{
	struct elaborator *elaborator = expansion->elaborator;

	EACH (point, points) {
		if (++elaborator->points == MAX_POINTS) {
			elaborator->is_past_limit = true;
			report_error(elaborator->diagnostics, point->span,
				     "the script's aliases expand to more than %d points",
				     MAX_POINTS);
		}
		if (elaborator->is_past_limit)
			continue;

		struct ir_choice *choice = expand(expansion, point, route);

		PUSH(elaborator->arena, list->points, choice);
		if (point->is_sufficient && !find_obstacle(choice)) {
			struct route *spare = arena_copy(elaborator->arena, route, sizeof(*route));

			spare->is_spare = true;
			route = spare;
		}
	}
}

/* A point without a cause is one whose mistake has been reported. */
static void report_obstacle(struct elaborator *elaborator, const struct ir_choice *obstacle)
{
	struct error cause = obstacle->absence ? *obstacle->absence : (struct error){ 0 };

	if (obstacle->unknown)
		explain_unknown_point(elaborator, obstacle->unknown, &cause);
	elaborator->diagnostics->trail = obstacle->trail;
	if (cause.cause[0])
		report_failure(elaborator->diagnostics, obstacle->span, &cause);
	elaborator->diagnostics->trail = NULL;
}

struct ir_choice *expand_points(struct elaborator *elaborator, ast_point_list points,
				const struct probe_text *text)
{
	struct expansion expansion = { elaborator, .text = text };
	struct ir_choice *root =
		NEW(elaborator->arena, struct ir_choice, "", .span = points.items[0]->span);
	bool may_lack = !text->mark || text->mark->flags & (MARK_OPTIONAL | MARK_ASIDE);

	expand_list(&expansion, points, NEW(elaborator->arena, struct route, 0), root);
	EACH (point, points)
		may_lack &= point->is_optional || point->is_sufficient;

	const struct ir_choice *obstacle = find_obstacle(root);

	if (obstacle && !may_lack && !elaborator->is_past_limit)
		report_obstacle(elaborator, obstacle);
	root->is_optional = may_lack;
	return expansion.has_sites || text->mark || !text->unit ? root : NULL;
}
