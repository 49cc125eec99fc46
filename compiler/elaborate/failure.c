/* What a pipeline counts as a failure, and the names that it gives to values. */
#include "compiler/elaborate/elaborator.h"

enum {
	MAX_VALUE_NAMES = 1024
};

void require_number(struct elaborator *elaborator, struct ir_variable *field,
		    const struct ast_name *use)
{
	if (field->kind == VARIABLE_KEY)
		report_error(elaborator->diagnostics, use->span,
			     "'%s' is a key; this must be a field", use->text);
	else if (field->derivation)
		refuse_derived_field(elaborator, field, use->span);
	else if (field->type.kind == VALUE_UNKNOWN)
		field->type = (struct value_type){ VALUE_NUMBER, .decided = use->span };
}

static void add_name(struct elaborator *elaborator, struct ir_variable *field,
		     const struct ast_node *value, const struct ast_node *name)
{
	struct manifest_value_name named = { .name = constant_string(elaborator, name) };

	if (!constant_number(elaborator, value, &named.value) || !named.name)
		return;
	if (!named.name[0])
		report_error(elaborator->diagnostics, name->span, "a name cannot be empty");
	EACH (earlier, field->names) {
		if (earlier->value == named.value)
			report_error(elaborator->diagnostics, value->span,
				     "this value is already named '%s'", earlier->name);
		else if (same(earlier->name, named.name))
			report_error(elaborator->diagnostics, name->span,
				     "this is already the name of %lld", (long long)earlier->value);
	}
	PUSH(elaborator->arena, field->names, arena_copy(elaborator->arena, &named, sizeof(named)));
}

static void add_names(struct elaborator *elaborator, const struct ir_pipeline *pipeline,
		      const struct ast_naming *naming)
{
	struct ir_variable *field = find_field(elaborator, pipeline, naming->field);

	if (!field)
		return;
	require_number(elaborator, field, naming->field);
	EACH (pair, naming->pairs) {
		if (field->names.count == MAX_VALUE_NAMES) {
			report_error(elaborator->diagnostics, naming->field->span,
				     "a field may have at most %d names", MAX_VALUE_NAMES);
			return;
		}
		add_name(elaborator, field, pair->children.items[0], pair->children.items[1]);
	}
}

void add_failure(struct elaborator *elaborator, struct ir_pipeline *pipeline)
{
	const struct ast_item *item = pipeline->item;

	EACH (naming, item->pipeline.namings)
		add_names(elaborator, pipeline, naming);
	if (item->pipeline.failure)
		pipeline->failure = lower_filter(elaborator, pipeline, item->pipeline.failure);
	if (!item->pipeline.reason)
		return;
	pipeline->reason = use_field(elaborator, pipeline, item->pipeline.reason);
	if (pipeline->reason)
		require_number(elaborator, pipeline->reason, item->pipeline.reason);
}
