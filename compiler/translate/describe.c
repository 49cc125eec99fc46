/* The parts of the manifest that only restate the program. */
#include "compiler/translate/translator.h"
#include "compiler/types/user_declared.h"

enum {
	DEFAULT_ENTRIES = 16384,
	DEFAULT_VALUE_BYTES = 16 << 20, /* the kernel takes an array's memory all at once */
};

static int64_t default_entries(const struct manifest_global *global)
{
	int64_t fitting = DEFAULT_VALUE_BYTES / 8 / (int64_t)value_words(global);

	return fitting < DEFAULT_ENTRIES ? fitting : DEFAULT_ENTRIES;
}

void describe_globals(struct translator *translator)
{
	struct arena *arena = translator->arena;
	struct manifest *manifest = translator->manifest;

	EACH (variable, translator->program->globals) {
		struct manifest_global *global = variable->global;

		variable->index = (int64_t)variable_index;
		global->width = width_of(&variable->type);
		global->is_settable &= !variable->keys.count && !global->is_statistic;
		global->max_entries = global->max_entries ?: default_entries(global);
		EACH (key, variable->keys)
			PUSH(arena, global->key_widths, width_of(key));
		PUSH(arena, manifest->globals, global);
	}
	EACH (argument, translator->program->arguments) {
		const struct ir_variable *global =
			translator->program->argument_globals.items[argument_index];

		argument->global = global ? global->index : -1;
		PUSH(arena, manifest->arguments, argument);
	}
}

/* One instruction may be in several functions, if some are inlined. */
static bool has_same_name(const struct manifest_site *a, const struct manifest_site *b)
{
	if (a->kind == SITE_KERNEL_STATEMENT)
		return is_same_statement(a, b);
	return a->kind == SITE_USER_FUNCTION || same(a->name, b->name);
}

/* All the handlers of one place share a site, and so one program and one reading of the clock. */
static int64_t add_site(struct translator *translator, struct manifest_site *site)
{
	struct manifest *manifest = translator->manifest;

	EACH (known, manifest->sites) {
		if (known->kind != site->kind || known->offset != site->offset ||
		    known->hz != site->hz || known->is_sampled != site->is_sampled ||
		    (known->is_return != site->is_return && site->kind != SITE_TRACEPOINT) ||
		    !has_same_name(known, site) || !same(known->owner, site->owner))
			continue;
		known->is_matched &= site->is_matched;
		known->is_found |= site->is_found;
		if (site->arguments > known->arguments)
			known->arguments = site->arguments;
		known->semaphore = known->semaphore ?: site->semaphore;
		return (int64_t)known_index;
	}
	EACH (file, translator->program->declared_files)
		if (site->kind == SITE_RUNNING_FUNCTION &&
		    same(file->declared->program->symbol, site->owner))
			PUSH_ONCE(translator->arena, manifest->programs, file->declared->program);
	PUSH(translator->arena, manifest->sites,
	     arena_copy(translator->arena, site, sizeof(*site)));
	return (int64_t)manifest->sites.count - 1;
}

static bool is_required_mark(const struct ir_handler *handler)
{
	return handler->mark && !(handler->mark->flags & (MARK_START | MARK_OPTIONAL | MARK_LAST |
							  MARK_NOTE | MARK_WITHDRAW));
}

static bool needs_own_btf(const struct ir_node *node)
{
	if (node->kind == IR_BUILTIN && node->builtin->flags & BUILTIN_NEEDS_OWN_BTF)
		return true;
	EACH (below, node->children)
		if (needs_own_btf(below))
			return true;
	return node->kind == IR_CALL && needs_own_btf(node->function->body.code);
}

static int64_t add_handler(struct translator *translator, struct ir_handler *handler)
{
	handler->index = (int64_t)translator->site_handlers.count;
	PUSH(translator->arena, translator->site_handlers, handler);
	PUSH(translator->arena, translator->manifest->handlers,
	     NEW(translator->arena, struct manifest_handler,
		 .site = add_site(translator, handler->site.place),
		 .is_required_mark = is_required_mark(handler),
		 .is_abort = handler->mark && handler->mark->flags & MARK_ABORT,
		 .needs_own_btf = needs_own_btf(handler->body.code)));
	return handler->index;
}

static struct manifest_choice *new_choice(struct arena *arena, const char *text, int64_t handler)
{
	return NEW(arena, struct manifest_choice, text, .handler = handler, .absence = "");
}

static struct manifest_choice *describe_choice(struct translator *translator,
					       const struct ir_choice *choice)
{
	struct arena *arena = translator->arena;
	struct manifest_choice *described = new_choice(arena, choice->text, -1);
	struct ir_handler *handler = choice->handler;

	described->is_optional = choice->is_optional;
	described->is_sufficient = choice->is_sufficient;
	if (choice->absence || choice->unknown)
		described->absence =
			choice->absence ? choice->absence->cause : "ntap has no such probe point";
	if (handler && !handler->site.place)
		return NULL;		 /* it runs without being attached */
	if (handler && handler->entry) { /* one is no use without the other */
		PUSH(arena, described->points,
		     new_choice(arena, choice->text, add_handler(translator, handler->entry)));
		PUSH(arena, described->points,
		     new_choice(arena, choice->text, add_handler(translator, handler)));
	} else if (handler) {
		described->handler = add_handler(translator, handler);
	}
	EACH (point, choice->points) {
		struct manifest_choice *inner = describe_choice(translator, point);

		if (inner)
			PUSH(arena, described->points, inner);
	}
	return choice->points.count && !described->points.count ? NULL : described;
}

void describe_units(struct translator *translator)
{
	struct arena *arena = translator->arena;

	EACH (unit, translator->program->units) {
		struct manifest_unit *described =
			NEW(arena, struct manifest_unit, unit->name, .role = unit->role,
			    .help = unit->help ?: "", .left_out = unit->left_out,
			    .helped = unit->helped);

		unit->index = (int64_t)unit_index;
		EACH (hook, unit->hooks)
			PUSH(arena, described->hooks,
			     NEW(arena, struct manifest_hook,
				 describe_choice(translator, hook->choice), hook->loss,
				 hook->stage ?: ""));
		PUSH(arena, translator->manifest->units, described);
	}
	EACH (unit, translator->program->units) {
		struct manifest_unit *described = translator->manifest->units.items[unit_index];

		EACH (helper, unit->helpers)
			PUSH(arena, described->helpers, helper->index);
		EACH (witness, unit->witnesses)
			PUSH(arena, described->witnesses, witness->index);
	}
}

/* A slot holds the keys, the process if that is part of the key, the stamps, and then the fields.
 */
static void lay_out_slot(struct translator *translator, const struct ir_pipeline *pipeline,
			 struct manifest_pipeline *described)
{
	int64_t word = 0;

	EACH (key, pipeline->variables)
		if (key->kind == VARIABLE_KEY)
			PUSH(translator->arena, described->key_widths, width_of(&key->type));
	described->is_per_process = pipeline->is_per_process;
	described->stamps_word =
		(int64_t)total_words(described->key_widths) + pipeline->is_per_process;
	EACH (variable, pipeline->variables) {
		if (!variable->is_stored)
			continue;
		if (variable->kind == VARIABLE_FIELD && word <= described->stamps_word)
			word = described->stamps_word + (int64_t)pipeline->marks.count;

		struct manifest_field *field = NEW(translator->arena, struct manifest_field,
						   variable->name, width_of(&variable->type),
						   variable->type.ctype ? UNIT_HEX : variable->unit,
						   .word = word, .names = variable->names);

		word += width_words(field->width);
		if (!is_reported(variable))
			continue;
		variable->index = (int64_t)described->fields.count;
		PUSH(translator->arena, described->fields, field);
	}
}

/* The numbers come first, and the longest strings last. */
static void lay_out_lane(const struct manifest_pipeline *pipeline)
{
	int64_t word = (int64_t)pipeline->stage_of_mark.count;

	for (int64_t width = 0; width <= NTAP_STRING_WORDS; width++) {
		EACH (field, pipeline->fields) {
			if (field->width != width)
				continue;
			field->sent_word = word;
			word += width_words(width);
		}
	}
}

/* They come last, and have their sources' words. */
static void add_derived_fields(struct translator *translator, const struct ir_pipeline *pipeline,
			       struct manifest_pipeline *described)
{
	EACH (variable, pipeline->variables) {
		if (!variable->source)
			continue;

		const struct manifest_field *source =
			described->fields.items[variable->source->index];

		variable->index = (int64_t)described->fields.count;
		PUSH(translator->arena, described->fields,
		     NEW(translator->arena, struct manifest_field, variable->name,
			 NTAP_STRING_WORDS, .word = source->word, .sent_word = source->sent_word,
			 .is_derived = true));
	}
}

static struct manifest_pipeline *describe_pipeline(struct translator *translator,
						   const struct ir_pipeline *pipeline)
{
	struct arena *arena = translator->arena;
	const struct ast_item *item = pipeline->item;
	struct manifest_pipeline *described = NEW(
		arena, struct manifest_pipeline, item->name->text,
		item->pipeline.flights_word ?: "flights", item->pipeline.rate_word ?: "flights/s",
		pipeline->unit->index, .has_bytes = pipeline->bytes != NULL,
		.counts_failures = true, .has_declarations = true,
		.is_client = item->pipeline.is_client, .nests = item->pipeline.nests);

	EACH (stage, pipeline->stages)
		PUSH(arena, described->stages, stage);
	EACH (mark, pipeline->marks) {
		PUSH(arena, described->stage_of_mark, mark->stage);
		described->optional_marks |= mark->flags & MARK_OPTIONAL ? 1LL << mark->index : 0;
	}
	EACH (part, pipeline->parts)
		PUSH(arena, described->parts, part);
	lay_out_slot(translator, pipeline, described);
	lay_out_lane(described);
	add_derived_fields(translator, pipeline, described);
	EACH (variable, pipeline->variables)
		if (variable->is_identity)
			PUSH(arena, described->identity, variable->index);
	EACH (field, pipeline->tracks)
		PUSH(arena, described->tracks, field->index);
	EACH (field, pipeline->shared)
		PUSH(arena, described->shared, field->index);
	EACH (field, pipeline->sharers)
		PUSH(arena, described->sharers, field->index);
	described->shared_marks = pipeline->shared_marks;
	EACH (field, pipeline->servers)
		PUSH(arena, described->servers, field->index);
	EACH (field, pipeline->forwarded)
		PUSH(arena, described->forwarded, field->index);
	EACH (field, pipeline->forwarders)
		PUSH(arena, described->forwarders, field->index);
	described->forward_marks = pipeline->forward_marks;
	described->polls = item->pipeline.polls;
	described->poll_marks = pipeline->poll_marks;
	described->summed_marks = pipeline->summed_marks;
	described->is_awaited = pipeline->is_awaited;
	EACH (cause, pipeline->causes) {
		EACH (field, cause->by)
			PUSH(arena, cause->described->by, field->index);
		PUSH(arena, described->causes, cause->described);
	}
	described->bytes_field = pipeline->bytes ? pipeline->bytes->index : 0;
	if (pipeline->reason)
		PUSH(arena, described->why_failed, pipeline->reason->index);
	return described;
}

void describe_pipelines(struct translator *translator)
{
	struct arena *arena = translator->arena;

	translator->manifest->has_counters = translator->program->has_counters;
	translator->manifest->keeps_fields = translator->program->keeps_fields;
	EACH (pipeline, translator->program->pipelines) {
		pipeline->index = (int64_t)pipeline_index;
		PUSH(arena, translator->manifest->pipelines,
		     describe_pipeline(translator, pipeline));
	}
	EACH (profile, translator->program->profiles) {
		struct manifest_profile *described =
			NEW(arena, struct manifest_profile, .pipeline = profile->pipeline->index);

		EACH (field, profile->by)
			PUSH(arena, described->by, field->index);
		PUSH(arena, translator->manifest->profiles, described);
	}
}

handler_list describe_surveys(struct translator *translator, size_t first)
{
	static const struct manifest_site kernel = { .owner = "", .build_id = "" };
	struct arena *arena = translator->arena;
	handler_list surveys = { 0 };

	EACH (pipeline, translator->program->pipelines) {
		EACH (handler, pipeline->unit->handlers) {
			const struct manifest_site *site = handler->site.place ?: &kernel;

			if (handler->kind != HANDLER_SURVEY)
				continue;
			PUSH(arena, translator->manifest->pipelines.items[pipeline_index]->surveys,
			     NEW(arena, struct manifest_survey, (int64_t)(first + surveys.count),
				 site->owner, site->build_id, site->offset,
				 site->kind == SITE_RUNNING_MARK ? site->name : ""));
			PUSH(arena, surveys, handler);
		}
	}
	return surveys;
}

handler_list describe_derivations(struct translator *translator, size_t first)
{
	struct arena *arena = translator->arena;
	handler_list handlers = { 0 };

	EACH (pipeline, translator->program->pipelines) {
		struct manifest_pipeline *described =
			translator->manifest->pipelines.items[pipeline_index];

		EACH (field, pipeline->variables) {
			if (!field->source)
				continue;
			described->fields.items[field->index]->function =
				(int64_t)(first + handlers.count);
			PUSH(arena, handlers, field->deriving);
		}
	}
	return handlers;
}
