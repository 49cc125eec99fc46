/* What a name refers to. A tapset never sees the script's names, so a script cannot break one. */
#include "compiler/elaborate/elaborator.h"

enum {

	MAX_DEFINITIONS = 4096, /* in a file; and the variables of a handler or a function */
};

static const struct source *home_of(const struct ast_item *item)
{
	return span_home(item->name->span);
}

static bool is_visible(const struct ast_item *item, enum ast_item_kind kind, struct span from)
{
	return item->kind == kind && (home_of(item) == span_home(from) ||
				      (home_of(item)->is_tapset && !item->is_private));
}

static const struct ast_item *use(struct elaborator *elaborator, const struct ast_item *item)
{
	PUSH_ONCE(elaborator->arena, elaborator->used_sources, home_of(item));
	return item;
}

ast_item_list items_named(struct elaborator *elaborator, const char *name)
{
	return TABLE_GET(elaborator->items, text_key(name));
}

const struct ast_item *find_item_with(struct elaborator *elaborator, enum ast_item_kind kind,
				      const char *name, struct span from, size_t parameters)
{
	ast_item_list namesakes = items_named(elaborator, name);
	const struct ast_item *found = NULL;

	EACH (item, namesakes)
		if (is_visible(item, kind, from) &&
		    (parameters == SIZE_MAX || item->function.parameters.count == parameters) &&
		    (!found || home_of(item) == span_home(from)))
			found = item;
	return found ? use(elaborator, found) : NULL;
}

const struct ast_item *find_item(struct elaborator *elaborator, enum ast_item_kind kind,
				 const char *name, struct span from)
{
	return find_item_with(elaborator, kind, name, from, SIZE_MAX);
}

name_list visible_names(struct elaborator *elaborator, enum ast_item_kind kind, struct span from)
{
	name_list names = { 0 };

	EACH (file, elaborator->input->files)
		EACH (item, file->items)
			if (is_visible(item, kind, from))
				PUSH(elaborator->arena, names, item->name->text);
	return names;
}

static bool has_next(const struct ast_node *node)
{
	for (size_t i = 0; node && i < node->children.count; i++)
		if (has_next(node->children.items[i]))
			return true;
	return node && node->kind == AST_NEXT;
}

/* Functions may share a name if their parameters or their priorities tell them apart, or if the
 * first can pass a call on. */
static bool clashes(const struct ast_item *earlier, const struct ast_item *item)
{
	if (earlier->kind != item->kind || item->kind == ITEM_EXTENSION ||
	    home_of(earlier) != home_of(item))
		return false;
	return item->kind != ITEM_FUNCTION ||
	       (earlier->function.parameters.count == item->function.parameters.count &&
		!earlier->function.priority && !item->function.priority &&
		!has_next(earlier->function.body));
}

void add_definitions(struct elaborator *elaborator, const struct ast_file *file)
{
	if (file->items.count > MAX_DEFINITIONS) {
		report_error(elaborator->diagnostics,
			     file->items.items[MAX_DEFINITIONS]->name->span,
			     "a file may have at most %d probes and definitions", MAX_DEFINITIONS);
		return;
	}
	EACH (item, file->items) {
		if (item->kind == ITEM_PROBE || item->kind == ITEM_PROFILE ||
		    item->kind >= ITEM_STRUCT)
			continue;

		ast_item_list *namesakes =
			TABLE_PUT(elaborator->arena, elaborator->items, text_key(item->name->text));

		EACH (earlier, *namesakes)
			if (clashes(earlier, item))
				report_error(elaborator->diagnostics, item->name->span,
					     "'%s' is already defined, on line %u",
					     item->name->text,
					     span_position(earlier->name->span).line);
		PUSH(elaborator->arena, *namesakes, item);
	}
}

static void initialise(struct elaborator *elaborator, struct ir_variable *variable,
		       const struct ast_node *value)
{
	bool is_text = value->kind == AST_STRING || value->kind == AST_STRING_ARGUMENT;
	struct manifest_global *global = variable->global;

	variable->has_shape = true;
	variable->type.kind = is_text ? VALUE_STRING : VALUE_NUMBER;
	variable->type.decided = value->span;
	if (!is_text) {
		constant_number(elaborator, value, &global->initial_number);
		return;
	}
	global->initial_text = constant_string(elaborator, value) ?: "";
	if (strlen(global->initial_text) >= NTAP_STRING_BYTES)
		report_error(elaborator->diagnostics, value->span,
			     "a string may have at most %d bytes", NTAP_STRING_BYTES - 1);
}

struct ir_variable *global_for(struct elaborator *elaborator, const struct ast_item *item)
{
	struct arena *arena = elaborator->arena;
	const struct ast_node *size = item->global.size;

	EACH (known, elaborator->program->globals)
		if (known->item == item)
			return known;

	struct manifest_global *global =
		NEW(arena, struct manifest_global, .name = item->name->text,
		    .max_entries = elaborator->input->array_entries, .wraps = item->global.wraps,
		    .is_settable = !item->is_private, .initial_text = "");
	struct ir_variable *variable =
		NEW(arena, struct ir_variable, VARIABLE_GLOBAL, item->name->text, item->name->span,
		    .item = item, .global = global);

	if (item->global.initial)
		initialise(elaborator, variable, item->global.initial);
	if (size && constant_number(elaborator, size, &global->max_entries) &&
	    (global->max_entries < 1 || global->max_entries > MAX_ARRAY_ENTRIES))
		report_error(elaborator->diagnostics, size->span,
			     "an array's size must be from 1 to %d", MAX_ARRAY_ENTRIES);
	PUSH(arena, elaborator->program->globals, variable);
	return variable;
}

static bool has_times(const struct ir_handler *handler)
{
	return handler->kind == HANDLER_DONE || handler->kind == HANDLER_FILTER;
}

static struct ir_variable *find_flight_variable(struct scope *scope, const char *name)
{
	const struct ir_handler *handler = scope->handler;

	if (!handler || !handler->pipeline)
		return NULL;
	EACH (variable, handler->pipeline->variables) {
		bool is_time = variable->kind == VARIABLE_STAGE || variable->kind == VARIABLE_TOTAL;

		if (same(variable->name, name) && (!is_time || has_times(handler)))
			return variable;
	}
	return NULL;
}

struct ir_variable *find_variable(struct scope *scope, const char *name, struct span span)
{
	struct ir_variable *local = NULL;

	EACH (variable, scope->body->variables) {
		if (!same(variable->name, name))
			continue;
		if (variable->kind != VARIABLE_LOCAL ||
		    (scope->function && variable_index < scope->function->parameters))
			return variable;
		local = variable;
	}

	struct ir_variable *of_flight = find_flight_variable(scope, name);

	/* To a tapset's code the name is free, since an extension may have added the field. */
	if (of_flight && of_flight->derivation && !span_home(span)->is_tapset)
		refuse_derived_field(scope->elaborator, of_flight, span);
	if (of_flight && !(of_flight->derivation && span_home(span)->is_tapset)) {
		PUSH(scope->elaborator->arena, scope->body->variables, of_flight);
		return of_flight;
	}

	const struct ast_item *global = find_item(scope->elaborator, ITEM_GLOBAL, name, span);

	return global ? global_for(scope->elaborator, global) : local;
}

struct ir_variable *find_local(struct scope *scope, const char *name)
{
	EACH (variable, scope->body->variables)
		if (same(variable->name, name))
			return variable;
	return NULL;
}

struct ir_variable *new_local(struct scope *scope, const char *name, struct span span)
{
	struct arena *arena = scope->elaborator->arena;
	struct ir_variable *variable =
		NEW(arena, struct ir_variable, VARIABLE_LOCAL, name, .span = span);

	if (scope->body->variables.count < MAX_DEFINITIONS)
		PUSH(arena, scope->body->variables, variable);
	else
		report_error(scope->elaborator->diagnostics, scope->body->code->span,
			     "this has more than %d variables", MAX_DEFINITIONS);
	return variable;
}

/* Its name is a number, which no script can write. */
struct ir_variable *new_temporary(struct scope *scope, struct span span)
{
	struct ir_variable *temporary = new_local(
		scope, arena_printf(scope->elaborator->arena, "%zu", scope->body->variables.count),
		span);

	temporary->is_assigned = temporary->is_read = true;
	return temporary;
}
