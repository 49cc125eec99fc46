/* Pipelines, and the two things that make one run: a profile, and a `done` probe. */
#include "compiler/elaborate/elaborator.h"

enum {
	MAX_PIPELINE_KEYS = 4,
	MAX_FIELDS = NTAP_MAX_FIELDS - MAX_PIPELINE_KEYS,
};

#define ERROR(span, ...) report_error(elaborator->diagnostics, span, __VA_ARGS__)
#define HELP(...) add_help(elaborator->diagnostics, __VA_ARGS__)

static struct ir_variable *variable_of(const struct ir_pipeline *pipeline, const char *name)
{
	EACH (variable, pipeline->variables)
		if (same(variable->name, name))
			return variable;
	return NULL;
}

static struct ir_variable *add_variable(struct elaborator *elaborator, struct ir_pipeline *pipeline,
					enum variable_kind kind, const struct ast_name *name)
{
	struct ir_variable *variable =
		NEW(elaborator->arena, struct ir_variable, kind, name->text, .span = name->span);

	if (kind != VARIABLE_TOTAL && same(name->text, "total"))
		ERROR(name->span, "'total' is the name of a flight's whole time; choose another");
	else if (kind != VARIABLE_TOTAL && variable_of(pipeline, name->text))
		ERROR(name->span, "pipeline '%s' already has a key or a field '%s'",
		      pipeline->unit->name, name->text);
	if (kind == VARIABLE_STAGE || kind == VARIABLE_TOTAL) {
		variable->type = (struct value_type){ VALUE_NUMBER, .decided = name->span };
		variable->is_assigned = true;
	}
	PUSH(elaborator->arena, pipeline->variables, variable);
	return variable;
}

struct ir_variable *find_field(struct elaborator *elaborator, const struct ir_pipeline *pipeline,
			       const struct ast_name *name)
{
	name_list names = { 0 };

	EACH (variable, pipeline->variables) {
		if (variable->kind != VARIABLE_KEY && variable->kind != VARIABLE_FIELD)
			continue;
		if (same(variable->name, name->text))
			return variable;
		PUSH(elaborator->arena, names, variable->name);
	}
	ERROR(name->span, "pipeline '%s' has no field '%s'", pipeline->unit->name, name->text);
	add_suggestion(elaborator->diagnostics, name->text, names, "it has");
	return NULL;
}

struct ir_variable *use_field(struct elaborator *elaborator, const struct ir_pipeline *pipeline,
			      const struct ast_name *name)
{
	struct ir_variable *field = find_field(elaborator, pipeline, name);

	if (field && field->derivation)
		use_derived_field(elaborator, pipeline, field);
	else if (field)
		field->is_read = field->is_stored = field->is_named = true;
	return field;
}

static void give_unit(struct elaborator *elaborator, struct ir_pipeline *pipeline,
		      struct ir_variable *field, const struct ast_node *unit)
{
	field->unit = same(unit->text, "bytes") ? UNIT_BYTES : UNIT_HEX;
	field->type = (struct value_type){ VALUE_NUMBER, .decided = unit->span };
	if (field->unit == UNIT_HEX && !same(unit->text, "hex"))
		ERROR(unit->span, "unknown unit '%s'; the units are bytes and hex", unit->text);
	if (field->unit == UNIT_BYTES && !pipeline->bytes) {
		pipeline->bytes = field;
		field->is_stored = true;
	}
}

static void add_fields(struct elaborator *elaborator, struct ir_pipeline *pipeline)
{
	const struct ast_item *item = pipeline->item;

	EACH (name, item->pipeline.keys)
		add_variable(elaborator, pipeline, VARIABLE_KEY, name)->is_stored = true;
	EACH (name, item->pipeline.fields) {
		struct ir_variable *field =
			add_variable(elaborator, pipeline, VARIABLE_FIELD, name);

		if (name->annotation)
			give_unit(elaborator, pipeline, field, name->annotation);
	}
	EACH (derivation, item->pipeline.derivations) {
		struct ir_variable *field =
			add_variable(elaborator, pipeline, VARIABLE_FIELD, derivation->name);

		field->derivation = derivation;
		field->type = (struct value_type){ VALUE_STRING, derivation->name->span,
						   .words = NTAP_STRING_WORDS };
		field->is_assigned = true;
	}
	EACH (name, item->pipeline.identity) {
		struct ir_variable *field = find_field(elaborator, pipeline, name);

		if (field && field->derivation)
			refuse_derived_field(elaborator, field, name->span);
		else if (field)
			field->is_identity = pipeline->has_identity = true;
	}
}

/* Only what reads a recording asks for these, so no other run keeps them. */
static variable_list recorded_fields(struct elaborator *elaborator, struct ir_pipeline *pipeline,
				     ast_name_list names)
{
	variable_list fields = { 0 };

	EACH (name, names)
		if (find_field(elaborator, pipeline, name) && elaborator->input->keeps_fields)
			PUSH(elaborator->arena, fields, use_field(elaborator, pipeline, name));
	return fields;
}

/* What only the analysis of a recording needs. */
static void add_relations(struct elaborator *elaborator, struct ir_pipeline *pipeline)
{
	const struct ast_item *item = pipeline->item;

	pipeline->shared = recorded_fields(elaborator, pipeline, item->pipeline.shared);
	pipeline->sharers = recorded_fields(elaborator, pipeline, item->pipeline.sharers);
	pipeline->shared_marks = with_inserted(
		pipeline, marks_of_rows(elaborator, pipeline, item->pipeline.shared_rows));
	pipeline->poll_marks = marks_of_rows(elaborator, pipeline, item->pipeline.poll_rows);
	pipeline->servers = recorded_fields(elaborator, pipeline, item->pipeline.servers);
	pipeline->forwarded = recorded_fields(elaborator, pipeline, item->pipeline.forwarded);
	pipeline->forwarders = recorded_fields(elaborator, pipeline, item->pipeline.forwarders);
	pipeline->forward_marks = marks_of_rows(elaborator, pipeline, item->pipeline.forward_rows);
	EACH (field, pipeline->forwarded)
		if (field->kind == VARIABLE_FIELD)
			require_number(elaborator, field,
				       item->pipeline.forwarded.items[field_index]);
}

static void add_tracks(struct elaborator *elaborator, struct ir_pipeline *pipeline)
{
	const struct ast_item *item = pipeline->item;

	pipeline->tracks = recorded_fields(elaborator, pipeline, item->pipeline.tracks);
	if (item->pipeline.nests && pipeline->marks.count > 2) {
		ERROR(item->pipeline.tracks.items[0]->span,
		      "only flights of one stage can be drawn inside each other");
		add_help(elaborator->diagnostics, "leave out the word 'nested'");
	}
}

/* Above a part, what follows "PART: " explains the part, and what comes before it the stage. */
const char *mark_meaning(struct arena *arena, const struct ast_mark *mark, bool of_part)
{
	const char *comment = span_comment(arena, mark->span);

	if (mark->original)
		return of_part ? mark->original->meaning : comment;
	if (!mark->part)
		return comment;

	const char *label = arena_printf(arena, " %s: ", mark->part->text);
	const char *spaced = arena_printf(arena, " %s", comment), *found = strstr(spaced, label);

	if (of_part)
		return found ? found + strlen(label) : comment;
	return arena_strndup(arena, comment, found && found > spaced ? found - spaced - 1 : 0);
}

/* A name that is used again is the same stage, and the first comment on it explains it. */
static int64_t add_stage(struct elaborator *elaborator, struct ir_pipeline *pipeline,
			 const struct ast_mark *mark)
{
	struct arena *arena = elaborator->arena;
	struct ir_variable *variable = variable_of(pipeline, mark->stage->text);
	bool is_remote = mark->flags & MARK_REMOTE && !mark->original;

	if (!variable || variable->kind != VARIABLE_STAGE) {
		variable = add_variable(elaborator, pipeline, VARIABLE_STAGE, mark->stage);
		variable->index = (int64_t)pipeline->stages.count;
		PUSH(arena, pipeline->stages,
		     NEW(arena, struct manifest_stage, variable->name, "", is_remote,
			 .split_from = mark->before ? mark->before->stage->text : NULL));
	}

	struct manifest_stage *stage = pipeline->stages.items[variable->index];

	if (stage->is_remote != is_remote)
		ERROR(mark->stage->span, "stage '%s' must be remote every time, or never",
		      stage->name);
	if (!stage->meaning[0])
		stage->meaning = mark_meaning(arena, mark, false);
	return variable->index;
}

/* Code knows part `a.b` as `a_b`, since a dot joins strings. All stages must have been added. */
static struct manifest_part *part_of(struct elaborator *elaborator, struct ir_pipeline *pipeline,
				     const struct ast_mark *written, int64_t stage)
{
	struct arena *arena = elaborator->arena;
	struct ast_name name = { span_join(written->stage->span, written->part->span),
				 .text = arena_printf(arena, "%s_%s", written->stage->text,
						      written->part->text) };

	EACH (part, pipeline->parts)
		if (part->stage == stage && same(part->name, written->part->text))
			return part;
	if (variable_of(pipeline, name.text))
		ERROR(name.span,
		      "code would read this part as '%s', a name that pipeline '%s' already uses",
		      name.text, pipeline->unit->name);
	else
		add_variable(elaborator, pipeline, VARIABLE_STAGE, &name)->index =
			(int64_t)(pipeline->stages.count + pipeline->parts.count);
	PUSH(arena, pipeline->parts,
	     NEW(arena, struct manifest_part, written->part->text, "", .stage = stage));
	return pipeline->parts.items[pipeline->parts.count - 1];
}

static void add_part(struct elaborator *elaborator, struct ir_pipeline *pipeline,
		     const struct ast_mark *written, const struct ir_mark *mark)
{
	struct manifest_part *part = part_of(elaborator, pipeline, written, mark->stage);

	part->marks |= 1LL << mark->index;
	if (written->original) {
		part->is_remote = written->original->is_remote;
		part->advice = written->original->advice;
	}
	if (!part->meaning[0])
		part->meaning = mark_meaning(elaborator->arena, written, true);
}

static bool check_outline(struct elaborator *elaborator, const struct ast_item *item)
{
	unsigned int errors = elaborator->diagnostics->errors;
	const struct ast_mark *last = NULL;
	size_t stamps = 1;

	EACH (mark, item->pipeline.marks) {
		if (!(mark->flags & MARK_START) != (mark_index > 0))
			ERROR(mark->span, "a pipeline has one start, which comes first");
		if (mark->flags & MARK_NOTE && mark->at)
			ERROR(mark->at->span, "a note only sets fields, so it has no time");
		if (mark->flags & MARK_WITHDRAW && mark->at)
			ERROR(mark->at->span, "a flight that is withdrawn has no time");
		stamps += mark->stage != NULL;
		last = mark->stage ? mark : last;
	}
	if (!last) {
		ERROR(item->name->span, "pipeline '%s' needs a start and a stage",
		      item->name->text);
		HELP("write: start POINT, and then: stage NAME until POINT");
	} else if (last->flags & (MARK_OPTIONAL | MARK_LAST)) {
		ERROR(last->span,
		      "the last stage ends the flight, so it cannot be optional, again or last");
	}
	if (stamps > NTAP_MAX_MARKS || item->pipeline.keys.count > MAX_PIPELINE_KEYS ||
	    item->pipeline.fields.count + item->pipeline.derivations.count > MAX_FIELDS)
		ERROR(item->name->span,
		      "a pipeline may have at most %d stages, %d keys and %d fields",
		      NTAP_MAX_MARKS - 1, MAX_PIPELINE_KEYS, MAX_FIELDS);
	return errors == elaborator->diagnostics->errors;
}

static bool ends_wait_for_poll(const struct ast_item *pipeline, const struct ast_mark *written)
{
	EACH (row, pipeline->pipeline.poll_rows)
		if (written->stage && same(row->stage->text, written->stage->text))
			return true;
	return false;
}

void lower_mark(struct elaborator *elaborator, struct ir_pipeline *pipeline,
		const struct ast_mark *written, const struct ir_mark *mark)
{
	struct arena *arena = elaborator->arena;
	struct ir_choice *choice = expand_points(
		elaborator, written->points,
		&(struct probe_text){ pipeline->unit, written->body, written->at, pipeline, mark });
	const char *loss = mark->flags & MARK_NOTE ? "some fields will be unknown"
			   : mark->flags & MARK_WITHDRAW
				   ? "a flight that starts anew will count twice"
				   : "aborted flights will be incomplete";
	bool is_poll = ends_wait_for_poll(pipeline->item, written);

	if (is_poll)
		loss = "the wait for a poll will not be measured";
	else if (written->part)
		loss = arena_printf(
			arena, "part %s.%s will be unknown, and its time will go to the next mark",
			written->stage->text, written->part->text);
	else if (written->stage)
		loss = arena_printf(arena, "some time of stage %s will count toward the next",
				    written->stage->text);

	PUSH(arena, pipeline->unit->hooks,
	     NEW(arena, struct ir_hook, choice, loss,
		 written->stage && !written->part && !is_poll ? written->stage->text : NULL,
		 !(mark->flags & (MARK_OPTIONAL | MARK_ASIDE))));
}

static void add_marks(struct elaborator *elaborator, struct ir_pipeline *pipeline)
{
	struct arena *arena = elaborator->arena;
	const struct ast_item *item = pipeline->item;
	LIST(const struct ast_mark *) stamped = { 0 };

	EACH (written, item->pipeline.marks) {
		if (written->flags & MARK_ASIDE)
			continue;
		PUSH(arena, stamped, written);
		PUSH(arena, pipeline->marks,
		     NEW(arena, struct ir_mark, written->flags, pipeline->marks.count,
			 written->at != NULL,
			 written->stage ? add_stage(elaborator, pipeline, written) : 0,
			 written->before != NULL));
		if (written->flags & MARK_SUMMED)
			pipeline->summed_marks |= 1LL << (pipeline->marks.count - 1);
	}
	EACH (written, stamped)
		if (written->part)
			add_part(elaborator, pipeline, written,
				 pipeline->marks.items[written_index]);
	add_variable(elaborator, pipeline, VARIABLE_TOTAL,
		     &(struct ast_name){ item->name->span, .text = "total" });

	/* At one site handlers run in this order, so those that end no stage precede the last. */
	EACH (written, stamped) {
		if (written->flags & MARK_SUMMED)
			continue;
		if (written_index && stamped.items[written_index - 1]->flags & MARK_SUMMED)
			lower_waits_at_points(elaborator, pipeline);
		EACH (other, item->pipeline.marks)
			if (other->flags & MARK_ASIDE && written_index + 1 == stamped.count)
				lower_mark(elaborator, pipeline, other,
					   NEW(arena, struct ir_mark, other->flags,
					       .index = written_index));
		lower_mark(elaborator, pipeline, written, pipeline->marks.items[written_index]);
	}
}

/* Two processes of one program use the same ids and addresses, so each has flights of its own. */
static bool stays_in_one_process(const struct ir_pipeline *pipeline)
{
	const struct user_file *program = NULL;

	EACH (handler, pipeline->unit->handlers) {
		const struct user_file *file = handler->site.user ? handler->site.user->file : NULL;

		if (!file || (!file->is_library && program && file != program))
			return false;
		program = file->is_library ? program : file;
	}
	return true;
}

/* A running program that turns out to lack a mark is left out of all, so this may take some tries.
 */
static void add_contents(struct elaborator *elaborator, struct ir_pipeline *pipeline)
{
	const struct ir_pipeline blank = *pipeline;
	const struct ir_unit blank_unit = *pipeline->unit;
	size_t handlers = elaborator->handlers.count;

	do {
		*pipeline = blank;
		*pipeline->unit = blank_unit;
		elaborator->handlers.count = handlers;
		add_fields(elaborator, pipeline);
		add_marks(elaborator, pipeline);
	} while (exclude_partial_files(elaborator, pipeline->unit));
	note_misfits(elaborator, pipeline->unit);
}

static struct ir_pipeline *lower_pipeline(struct elaborator *elaborator,
					  const struct ast_item *declared)
{
	struct ast_item *item = with_extensions(elaborator, declared);
	struct arena *arena = elaborator->arena;
	struct ir_program *program = elaborator->program;
	struct ir_pipeline *pipeline =
		NEW(arena, struct ir_pipeline, declared, item,
		    .unit = NEW(arena, struct ir_unit, item->name->text, .role = UNIT_OPTIONAL,
				.help = item->pipeline.help));

	PUSH(arena, elaborator->unfinished, declared);

	bool has_waits_in_order = expand_waits(elaborator, item, &pipeline->waits);

	elaborator->unfinished.count--;
	if (!has_waits_in_order || !check_outline(elaborator, item))
		return NULL;
	if (program->pipelines.count == NTAP_MAX_PIPELINES) {
		ERROR(item->name->span, "a script may use at most %d pipelines",
		      NTAP_MAX_PIPELINES);
		return NULL;
	}
	PUSH(arena, program->pipelines, pipeline);
	PUSH(arena, program->units, pipeline->unit);
	program->keeps_fields = elaborator->input->keeps_fields;
	add_contents(elaborator, pipeline);
	pipeline->is_per_process = stays_in_one_process(pipeline) || has_ring_mark(pipeline);
	add_failure(elaborator, pipeline);
	add_advice(elaborator, pipeline);
	lower_waits_for_flights(elaborator, pipeline);
	return pipeline;
}

/* What a pipeline that is only waited for does without. */
static void bring_into_view(struct elaborator *elaborator, struct ir_pipeline *pipeline)
{
	pipeline->is_in_view = true;
	EACH (field, pipeline->variables) {
		if (field->kind != VARIABLE_FIELD || !elaborator->input->keeps_fields)
			continue;
		if (field->derivation)
			use_derived_field(elaborator, pipeline, field);
		else
			field->is_stored = true;
	}
	add_tracks(elaborator, pipeline);
	add_relations(elaborator, pipeline);
	add_survey(elaborator, pipeline);
}

const struct ast_item *find_pipeline(struct elaborator *elaborator, const char *name,
				     struct span span)
{
	const struct ast_item *item = find_item(elaborator, ITEM_PIPELINE, name, span);

	if (item)
		return item;
	ERROR(span, "unknown pipeline '%s'", name);
	add_suggestion(elaborator->diagnostics, name,
		       visible_names(elaborator, ITEM_PIPELINE, span), "the pipelines are");
	return NULL;
}

static struct ir_pipeline *pipeline_for(struct elaborator *elaborator, const char *name,
					struct span span)
{
	const struct ast_item *item = find_pipeline(elaborator, name, span);

	EACH (known, elaborator->program->pipelines)
		if (known->declared == item)
			return known;
	if (HAS(elaborator->unfinished, item)) {
		ERROR(span, "pipeline '%s' would wait for itself", name);
		return NULL;
	}
	if (elaborator->unfinished.count == NTAP_MAX_PIPELINES) {
		ERROR(span, "a script may use at most %d pipelines", NTAP_MAX_PIPELINES);
		return NULL;
	}
	return item ? lower_pipeline(elaborator, item) : NULL;
}

static struct ir_pipeline *use_pipeline(struct elaborator *elaborator, const char *name,
					struct span span)
{
	struct ir_pipeline *pipeline = pipeline_for(elaborator, name, span);

	if (pipeline && !pipeline->is_in_view)
		bring_into_view(elaborator, pipeline);
	return pipeline;
}

struct ir_pipeline *await_pipeline(struct elaborator *elaborator, const struct ast_name *name)
{
	struct ir_pipeline *pipeline = pipeline_for(elaborator, name->text, name->span);

	if (pipeline)
		pipeline->is_awaited = true;
	return pipeline;
}

void require_pipeline(struct ir_pipeline *pipeline)
{
	pipeline->unit->role = UNIT_REQUIRED;
	EACH (wait, pipeline->waits)
		if (wait->awaited && !wait->written->may_lack_awaited)
			require_pipeline(wait->awaited);
}

struct ir_handler *lower_filter(struct elaborator *elaborator, struct ir_pipeline *pipeline,
				const struct ast_node *condition)
{
	struct arena *arena = elaborator->arena;
	struct span span = condition->span;
	struct ir_handler *filter = new_handler(elaborator, HANDLER_FILTER, span);
	struct scope scope = { elaborator, &filter->body, .handler = filter };

	filter->pipeline = pipeline;
	PUSH(arena, filter->body.code->children,
	     IR(arena, span, (IR_IF), lower_expression(&scope, condition),
		IR(arena, span, (IR_BLOCK)), IR(arena, span, (IR_NEXT))));
	PUSH(arena, pipeline->unit->handlers, filter);
	return filter;
}

void lower_profile(struct elaborator *elaborator, const struct ast_item *item)
{
	struct ir_pipeline *pipeline = use_pipeline(elaborator, item->name->text, item->name->span);
	struct ir_profile *profile =
		NEW(elaborator->arena, struct ir_profile, .pipeline = pipeline);

	if (!pipeline)
		return;
	if (elaborator->program->profiles.count == NTAP_MAX_PROFILES)
		ERROR(item->name->span, "a script may have at most %d profiles", NTAP_MAX_PROFILES);
	if (!item->profile.is_optional)
		require_pipeline(pipeline);
	if (elaborator->input->wants_counters)
		elaborator->program->has_counters =
			find_item(elaborator, ITEM_FUNCTION, "__readings", item->name->span);
	if (!pipeline->causes.count)
		add_causes(elaborator, pipeline);
	EACH (name, item->profile.by) {
		struct ir_variable *field = use_field(elaborator, pipeline, name);

		if (HAS(profile->by, field))
			ERROR(name->span, "the profile is already grouped by '%s'", name->text);
		if (field)
			PUSH(elaborator->arena, profile->by, field);
	}
	if (item->profile.filter)
		profile->filter = lower_filter(elaborator, pipeline, item->profile.filter);
	PUSH(elaborator->arena, elaborator->program->profiles, profile);
}

static bool resolve_done(struct elaborator *elaborator, const struct ast_point *point,
			 handler_list *handlers, struct error *absence)
{
	const struct ast_node *written = point_parameter(point, 0);
	const char *name = constant_string(elaborator, written);
	struct ir_pipeline *pipeline = name ? use_pipeline(elaborator, name, written->span) : NULL;

	(void)absence;
	if (!pipeline)
		return false;

	struct ir_handler *handler = new_handler(elaborator, HANDLER_DONE, point->span);

	handler->pipeline = pipeline;
	PUSH(elaborator->arena, *handlers, handler);
	return true;
}

const struct point_kind pipeline_points[] = {
	{ "pipeline().done", resolve_done },
	{ 0 },
};
