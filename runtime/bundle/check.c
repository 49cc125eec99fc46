/* Checks that a manifest agrees with itself. The VM checks its stacks as it runs. */
#include <sys/utsname.h>

#include "runtime/bpf/cells.h"
#include "runtime/bundle/bytecode.h"
#include "runtime/bundle/manifest.h"
#include "runtime/bundle/symbol_natives.h"

enum {
	MAX_WORD = 1 << 20, /* among the globals */
	MAX_FLIGHT_WORD = NTAP_MAX_MARKS + NTAP_MAX_FIELDS * NTAP_STRING_WORDS,
	MAX_ENTRIES = 1 << 24,
	MAX_CHOICE_DEPTH = 128, /* the loader recurses; aliases nest 32 deep */
	MAX_LOCALS = 1 << 16,
};

static bool below(int64_t value, uint64_t limit)
{
	return value >= 0 && (uint64_t)value < limit;
}

static bool all_below(number_list values, size_t limit)
{
	EACH (value, values)
		if (!below(value, limit))
			return false;
	return true;
}

static bool is_subset(number_list indexes, size_t count)
{
	return indexes.count <= count && all_below(indexes, count);
}

/* `leaves` counts the handlers that are named. Each is named once. */
static bool choice_is_sound(const struct manifest *manifest, const struct manifest_choice *choice,
			    size_t depth, size_t *leaves)
{
	if (choice->handler != -1)
		return below(choice->handler, manifest->handlers.count) && !choice->points.count &&
		       ++*leaves <= manifest->handlers.count;
	EACH (point, choice->points)
		if (depth == MAX_CHOICE_DEPTH ||
		    !choice_is_sound(manifest, point, depth + 1, leaves))
			return false;
	return true;
}

/* The loader would take a program's path for a module's name. */
static bool layout_is_sound(const struct manifest *manifest, const struct manifest_layout *layout)
{
	return (layout->kind != LAYOUT_PARAMETER && layout->kind != LAYOUT_RETURN) ||
	       (below(layout->site, manifest->sites.count) &&
		!is_in_program(manifest->sites.items[layout->site]));
}

static bool programs_are_sound(const struct manifest *manifest)
{
	EACH (site, manifest->sites)
		if (site->kind == SITE_RUNNING_FUNCTION && !program_with(manifest, site->owner))
			return false;
	EACH (program, manifest->programs) {
		if (!program->releases.count)
			return false;
		EACH (witness, program->witnesses)
			if (witness->offsets.count != program->releases.count)
				return false;
	}
	return true;
}

static bool probes_are_sound(const struct manifest *manifest)
{
	size_t leaves = 0;

	if (!programs_are_sound(manifest))
		return false;
	EACH (site, manifest->sites)
		if (!below(site->arguments, MAX_RUNNING_ARGUMENTS + 1))
			return false;
	EACH (layout, manifest->layouts)
		if (!layout_is_sound(manifest, layout))
			return false;
	EACH (handler, manifest->handlers)
		if (!below(handler->site, manifest->sites.count) ||
		    !all_below(handler->layouts, manifest->layouts.count))
			return false;
	EACH (unit, manifest->units) {
		if (!is_subset(unit->helpers, manifest->units.count))
			return false;
		EACH (hook, unit->hooks)
			if (!choice_is_sound(manifest, hook->choice, 0, &leaves))
				return false;
	}
	return manifest->layouts.count <= NTAP_MAX_LAYOUTS &&
	       manifest->handlers.count <= NTAP_MAX_HANDLERS &&
	       manifest->sites.count <= manifest->handlers.count &&
	       manifest->places.count <= NTAP_MAX_PLACES;
}

/* Its histograms follow each other in the cell. */
static bool statistic_is_sound(const struct manifest_global *global)
{
	int64_t word = NTAP_CELL_HEAD_WORDS;

	if (global->width || global->cell_words < NTAP_CELL_HEAD_WORDS ||
	    global->cell_words > MAX_CELL_WORDS)
		return false;
	EACH (histogram, global->histograms) {
		int64_t fixed =
			histogram->kind == HISTOGRAM_LOG ? NTAP_LOG_BUCKETS : NTAP_FINE_BUCKETS;

		if (histogram->kind == HISTOGRAM_LINEAR
			    ? histogram->buckets < 3 || histogram->step < 1
			    : histogram->buckets != fixed)
			return false;
		if (histogram->word != word || histogram->buckets > global->cell_words - word)
			return false;
		word += histogram->buckets;
	}
	return true;
}

static bool episode_is_sound(const struct manifest_format *format)
{
	return below(format->keys, MAX_EPISODE_KEYS + 1) &&
	       format->widths.count >= EPISODE_FIRST_KEY + (size_t)format->keys &&
	       !format->widths.items[EPISODE_FROM] && !format->widths.items[EPISODE_TO];
}

static bool data_is_sound(const struct manifest *manifest)
{
	EACH (global, manifest->globals)
		if ((global->is_statistic && !statistic_is_sound(global)) ||
		    (global->is_banked &&
		     (global->width || !below(global->full_place, NTAP_MAX_PLACES))))
			return false;
	EACH (global, manifest->globals)
		if (!below(global->width, NTAP_STRING_WORDS + 1) ||
		    !below(global->word, MAX_WORD) ||
		    !below(global->max_entries, MAX_ENTRIES + 1) ||
		    global->key_widths.count > MAX_KEYS ||
		    !all_below(global->key_widths, NTAP_STRING_WORDS + 1))
			return false;
	EACH (argument, manifest->arguments)
		if (argument->position < 0 ||
		    (argument->global != -1 &&
		     (!below(argument->global, manifest->globals.count) ||
		      manifest->globals.items[argument->global]->key_widths.count)))
			return false;
	EACH (format, manifest->formats)
		if (format->widths.count > MAX_PRINTED ||
		    !all_below(format->widths, NTAP_STRING_WORDS + 1) ||
		    (format->channel == CHANNEL_EPISODE && !episode_is_sound(format)))
			return false;
	return true;
}

static bool is_array(const struct manifest *manifest, int64_t global)
{
	return below(global, manifest->globals.count) &&
	       manifest->globals.items[global]->key_widths.count;
}

static bool instruction_is_sound(const struct manifest *manifest,
				 const struct manifest_function *function, size_t index)
{
	const int64_t *words = &function->code.items[index * INSTRUCTION_WORDS];
	size_t length = function->code.count / INSTRUCTION_WORDS;
	int64_t a = words[1], b = words[2];

	if (!below(words[0], OP_COUNT))
		return false;
	switch ((enum opcode)words[0]) {
	case OP_STRING:
		return below(a, manifest->strings.count);
	case OP_LOAD_LOCAL:
	case OP_STORE_LOCAL:
		return below(a, b ? function->string_locals : function->number_locals);
	case OP_LOAD_GLOBAL:
	case OP_STORE_GLOBAL:
	case OP_CLEAR:
		return below(a, manifest->globals.count);
	case OP_ADD_GLOBAL:
		return below(a, manifest->globals.count) && !manifest->globals.items[a]->width;
	case OP_ACCUMULATE:
	case OP_EXTRACT:
		return below(a, manifest->globals.count) &&
		       manifest->globals.items[a]->is_statistic;
	case OP_CONTAINS:
	case OP_CONTAINS_SLICE:
	case OP_DELETE:
	case OP_DELETE_SLICE:
		return is_array(manifest, a);
	case OP_FOREACH_BEGIN:
	case OP_FOREACH_SLICE:
		return is_array(manifest, a) &&
		       b <= (int64_t)manifest->globals.items[a]->key_widths.count + 1 &&
		       b >= -(int64_t)manifest->globals.items[a]->key_widths.count - 1;
	case OP_ARITHMETIC:
		return below(a, ARITHMETIC_COUNT);
	case OP_JUMP:
		return below(a, length);
	case OP_JUMP_IF_ZERO: /* these lead only forward, so every loop has a jump to count its time
			       */
	case OP_FOREACH_STEP:
	case OP_TRY:
		return below(a, length) && (size_t)a > index;
	case OP_CALL:
		return below(a, manifest->functions.count);
	case OP_NATIVE:
		return below(a, NATIVE_COUNT);
	case OP_SYMBOL:
		return below(a, SYMBOL_NATIVE_COUNT);
	case OP_READ:
	case OP_READ_PROGRAM:
		return below(a, READ_STRING_OR_FALLBACK + 1);
	case OP_PRINT:
		return below(a, manifest->formats.count);
	case OP_NUMBER:
	case OP_DROP:
	case OP_DUPLICATE:
	case OP_JOIN:
	case OP_ORDER:
	case OP_RETURN:
	case OP_NEXT:
	case OP_FOREACH_END:
	case OP_TRY_END:
		return true;
	case OP_COUNT:
		break;
	}
	return false;
}

static bool code_is_sound(const struct manifest *manifest)
{
	EACH (function, manifest->functions) {
		if (!below(function->number_locals, MAX_LOCALS) ||
		    !below(function->string_locals, MAX_LOCALS) ||
		    !below(function->number_parameters, function->number_locals + 1) ||
		    !below(function->string_parameters, function->string_locals + 1) ||
		    function->code.count % INSTRUCTION_WORDS)
			return false;
		for (size_t i = 0; i < function->code.count / INSTRUCTION_WORDS; i++)
			if (!instruction_is_sound(manifest, function, i))
				return false;
	}
	EACH (trigger, manifest->triggers)
		if (!below(trigger->function, manifest->functions.count) ||
		    (trigger->kind == TRIGGER_TIMER &&
		     (trigger->period_ns <= 0 || !below(trigger->spread_ns, trigger->period_ns) ||
		      trigger->period_ns > (trigger->is_in_jiffies ? INT32_MAX : INT64_MAX / 2))))
			return false;
	return true;
}

bool manifest_pipeline_is_sound(const struct manifest_pipeline *pipeline)
{
	size_t marks = pipeline->stage_of_mark.count, fields = pipeline->fields.count;

	if (marks < 2 || marks > NTAP_MAX_MARKS || pipeline->stages.count >= marks ||
	    pipeline->parts.count >= marks || fields > NTAP_MAX_FIELDS)
		return false;
	EACH (part, pipeline->parts)
		if (!below(part->stage, pipeline->stages.count) ||
		    !below(part->marks, 1ULL << marks))
			return false;
	EACH (field, pipeline->fields)
		if (!below(field->width, NTAP_STRING_WORDS + 1) ||
		    (field->is_derived && field->width != NTAP_STRING_WORDS) ||
		    !below(field->word, MAX_FLIGHT_WORD) ||
		    !below(field->sent_word, MAX_FLIGHT_WORD))
			return false;
	EACH (cause, pipeline->causes)
		if (cause_index == MAX_CAUSES || !below(cause->marks, 1ULL << marks) ||
		    cause->by.count > MAX_EPISODE_KEYS || !all_below(cause->by, fields))
			return false;
	EACH (why, pipeline->why_failed)
		if (why_index || !below(why, fields) || pipeline->fields.items[why]->width)
			return false;
	return all_below(pipeline->stage_of_mark, pipeline->stages.count) &&
	       all_below(pipeline->key_widths, NTAP_STRING_WORDS + 1) &&
	       (int64_t)total_words(pipeline->key_widths) + pipeline->is_per_process <=
		       pipeline->stamps_word &&
	       below(pipeline->optional_marks, 1ULL << (marks - 1)) &&
	       below(pipeline->stamps_word, MAX_FLIGHT_WORD) &&
	       is_subset(pipeline->identity, fields) && all_below(pipeline->tracks, fields) &&
	       all_below(pipeline->shared, fields) && all_below(pipeline->sharers, fields) &&
	       below(pipeline->shared_marks, 1ULL << marks) &&
	       below(pipeline->summed_marks, 1ULL << (marks - 1)) &&
	       !(pipeline->summed_marks & 1) && below(pipeline->poll_marks, 1ULL << marks) &&
	       all_below(pipeline->forwarded, fields) && all_below(pipeline->forwarders, fields) &&
	       below(pipeline->forward_marks, 1ULL << marks) &&
	       all_below(pipeline->servers, fields) &&
	       (!pipeline->has_bytes || below(pipeline->bytes_field, fields));
}

static bool pipelines_are_sound(const struct manifest *manifest)
{
	EACH (pipeline, manifest->pipelines)
		if (!below(pipeline->unit, manifest->units.count) ||
		    !manifest_pipeline_is_sound(pipeline))
			return false;
	EACH (pipeline, manifest->pipelines)
		EACH (survey, pipeline->surveys)
			if (!below(survey->function, manifest->functions.count))
				return false;
	EACH (profile, manifest->profiles)
		if (!below(profile->pipeline, manifest->pipelines.count) ||
		    !is_subset(profile->by,
			       manifest->pipelines.items[profile->pipeline]->fields.count))
			return false;
	return manifest->pipelines.count <= NTAP_MAX_PIPELINES &&
	       manifest->profiles.count <= NTAP_MAX_PROFILES;
}

bool manifest_check(const struct manifest *manifest, struct error *error)
{
	if (probes_are_sound(manifest) && data_is_sound(manifest) && code_is_sound(manifest) &&
	    pipelines_are_sound(manifest))
		return true;
	return fail(error, "its manifest is corrupt");
}

bool manifest_is_native(const struct manifest *manifest, struct error *error)
{
	struct utsname kernel;

	if (IS_ARM && uname(&kernel) == 0 &&
	    (same(kernel.machine, "aarch64") || same(kernel.machine, "armv8l"))) {
		fail(error, "this ntaprun is for 32-bit kernels, and this one has 64 bits");
		return with_help(error, "use the runner for arm64, which needs no library");
	}
	if (same(manifest->arch, NATIVE_ARCH))
		return true;
	fail(error, "cannot run %s: it was compiled for %s, and this machine is " NATIVE_ARCH,
	     manifest->script, manifest->arch);
	return with_help(error, "compile it again with -a " NATIVE_ARCH);
}
