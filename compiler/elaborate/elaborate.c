#include "compiler/elaborate/elaborator.h"

static void check_members(struct elaborator *elaborator, ast_member_list members)
{
	EACH (member, members) {
		const struct ast_type *type = member->type;

		if (type->body && (type->pointers || type->is_array)) {
			report_error(elaborator->diagnostics, type->span,
				     "a struct with no name can only be a plain member");
		} else if (type->body) {
			check_members(elaborator, type->body->members);
		} else if (!type->is_struct && !is_plain_type_name(type->name)) {
			report_error(elaborator->diagnostics, type->span, "unknown type '%s'",
				     type->name);
			add_help(
				elaborator->diagnostics,
				"the types are u8 to u64, s8 to s64, char, short, int, long, bool, "
				"void and struct NAME");
		}
	}
}

static void gather_declarations(struct elaborator *elaborator, const struct ast_file *file,
				ast_item_list *of_programs)
{
	EACH (item, file->items) {
		if (item->kind < ITEM_STRUCT)
			continue;
		check_members(elaborator, item->declared.members);
		if (item->declared.symbol) {
			PUSH(elaborator->arena, *of_programs, item);
			continue;
		}
		refuse_places(elaborator, item);
		PUSH(elaborator->arena, elaborator->kernel.declarations, item);
	}
}

static void lower_probe(struct elaborator *elaborator, const struct ast_item *item)
{
	struct arena *arena = elaborator->arena;
	struct span span = item->name->span;
	bool is_tapset = span_home(span)->is_tapset;
	struct ir_unit *unit =
		NEW(arena, struct ir_unit,
		    .name = arena_printf(arena, "the probe at %s:%u", source_title(span.source),
					 span_position(span).line),
		    .role = is_tapset ? UNIT_HELPER : UNIT_REQUIRED);
	struct ir_choice *choice =
		expand_points(elaborator, item->probe.points,
			      &(struct probe_text){ .unit = unit, .body = item->probe.body });

	note_misfits(elaborator, unit);
	if (!choice)
		return;
	PUSH(arena, unit->hooks, NEW(arena, struct ir_hook, .choice = choice, .loss = ""));
	PUSH(arena, elaborator->program->units, unit);
}

static void lower_file(struct elaborator *elaborator, const struct ast_file *file)
{
	EACH (position, file->bound_arguments)
		fix_argument(elaborator, position);
	EACH (item, file->items) {
		if (item->kind == ITEM_PROBE)
			lower_probe(elaborator, item);
		else if (item->kind == ITEM_PROFILE)
			lower_profile(elaborator, item);
		else if (item->kind == ITEM_EXTENSION && !file->source->is_tapset)
			find_pipeline(elaborator, item->name->text, item->name->span);
		else if (item->kind == ITEM_GLOBAL && !file->source->is_tapset)
			global_for(elaborator, item);
	}
}

/* Using anything of a tapset brings in its probes, which may use more tapsets and functions. */
static void lower_program(struct elaborator *elaborator)
{
	struct ir_program *program = elaborator->program;
	size_t sources = 0, functions = 0;

	PUSH(elaborator->arena, elaborator->used_sources,
	     elaborator->input->files.items[0]->source);
	while (sources < elaborator->used_sources.count) {
		EACH (file, elaborator->input->files)
			if (file->source == elaborator->used_sources.items[sources])
				lower_file(elaborator, file);
		for (sources++; functions < program->functions.count; functions++)
			lower_function(elaborator, program->functions.items[functions]);
	}
}

static void check_not_idle(struct elaborator *elaborator, const struct ast_file *script)
{
	struct span start = { .source = script->source };
	const struct ast_item *pipeline = NULL;

	if (elaborator->program->units.count || elaborator->program->triggers.count)
		return;
	EACH (item, script->items)
		if (item->kind == ITEM_PIPELINE || item->kind == ITEM_EXTENSION)
			pipeline = item;
	report_error(elaborator->diagnostics, pipeline ? pipeline->name->span : start,
		     "the script has no probe and no profile, so it would do nothing");
	if (pipeline)
		add_help(elaborator->diagnostics, "add the line: profile %s", pipeline->name->text);
}

/* A mistake leaves a blank that fits anywhere, so the checks can go on and find the next. */
static void run_steps(struct elaborator *elaborator, const struct ast_file *script)
{
	const struct diagnostics *diagnostics = elaborator->diagnostics;

	lower_program(elaborator);
	if (elaborator->is_past_limit)
		return;
	inherit_fields(elaborator);
	if (!diagnostics->errors)
		check_variables(elaborator);
	prune_offers(elaborator);
	infer_types(elaborator);
	check_episodes(elaborator);
	check_back_ends(elaborator);
	if (diagnostics->errors)
		return;
	prune(elaborator);
	share_globals(elaborator);
	check_not_idle(elaborator, script);
}

struct elaborator *new_elaborator(struct arena *arena, const struct elaboration_input *input,
				  struct diagnostics *diagnostics)
{
	const char *title = source_title(input->files.items[0]->source);
	struct elaborator *elaborator = NEW(
		arena, struct elaborator, .arena = arena, .input = input,
		.diagnostics = diagnostics,
		.program = NEW(arena, struct ir_program, .script = title,
			       .architecture = architecture_named(input->architecture)),
		.kernel = { arena, input->btf, input->btf_directory,
			    .word_bytes = architecture_named(input->architecture)->word_bytes });
	ast_item_list of_programs = { 0 };

	EACH (file, input->files) {
		add_definitions(elaborator, file);
		gather_declarations(elaborator, file, &of_programs);
	}
	declare_programs(elaborator, of_programs);
	return elaborator;
}

struct ir_program *elaborate(struct arena *arena, const struct elaboration_input *input,
			     struct diagnostics *diagnostics)
{
	struct elaborator *elaborator = new_elaborator(arena, input, diagnostics);

	if (!diagnostics->errors)
		run_steps(elaborator, input->files.items[0]);
	close_user_files(elaborator);
	return diagnostics->errors ? NULL : elaborator->program;
}
