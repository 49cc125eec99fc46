#include "compiler/translate/translator.h"
#include "runtime/bundle/upgrade.h"

int64_t add_place(struct translator *translator, struct span span, enum fault_kind fault)
{
	struct manifest *manifest = translator->manifest;
	struct position at = span_position(span);
	const char *position = arena_printf(translator->arena, "%s:%u:%u",
					    source_title(span.source), at.line, at.column);

	EACH (place, manifest->places)
		if (place->fault == fault && same(place->position, position))
			return (int64_t)place_index;
	if (manifest->places.count == NTAP_MAX_PLACES) {
		if (!translator->diagnostics->errors)
			report_error(
				translator->diagnostics, span,
				"a script may have at most %d calls, reads and other steps that can fail",
				NTAP_MAX_PLACES);
		return 0;
	}
	PUSH(translator->arena, manifest->places,
	     NEW(translator->arena, struct manifest_place, fault, position));
	return (int64_t)manifest->places.count - 1;
}

int64_t add_layout(struct translator *translator, const struct manifest_layout *layout,
		   struct span span)
{
	struct manifest *manifest = translator->manifest;

	EACH (known, manifest->layouts)
		if (is_same_layout(known, layout))
			return (int64_t)known_index;
	if (manifest->layouts.count == NTAP_MAX_LAYOUTS) {
		if (!translator->diagnostics->errors)
			report_error(
				translator->diagnostics, span,
				"a script may read at most %d different kernel members and parameters",
				NTAP_MAX_LAYOUTS);
		return 0;
	}
	PUSH(translator->arena, manifest->layouts,
	     arena_copy(translator->arena, layout, sizeof(*layout)));
	return (int64_t)manifest->layouts.count - 1;
}

int64_t add_string(struct translator *translator, const char *text)
{
	PUSH(translator->arena, translator->manifest->strings, text);
	return (int64_t)translator->manifest->strings.count - 1;
}

static bool is_same_format(const struct manifest_format *a, const struct manifest_format *b)
{
	if (a->channel != b->channel || a->keys != b->keys || a->widths.count != b->widths.count ||
	    !same(a->text, b->text) || !same(a->cause ?: "", b->cause ?: ""))
		return false;
	EACH (width, a->widths)
		if (width != b->widths.items[width_index])
			return false;
	return true;
}

int64_t add_format(struct translator *translator, const struct ir_node *print)
{
	struct arena *arena = translator->arena;
	struct manifest_format *format =
		NEW(arena, struct manifest_format, print->channel, .text = print->text);

	if (print->episode) { /* its times and keys have a conversion of two characters each */
		format->cause = print->episode->name;
		format->keys = print->number;
		format->text += 2 * (EPISODE_FIRST_KEY + format->keys);
	}
	EACH (value, print->children)
		PUSH(arena, format->widths, width_of(&value->type));
	EACH (known, translator->manifest->formats)
		if (is_same_format(known, format))
			return (int64_t)known_index;
	PUSH(arena, translator->manifest->formats, format);
	return (int64_t)translator->manifest->formats.count - 1;
}

struct translation *translate(struct arena *arena, struct ir_program *program,
			      struct diagnostics *diagnostics)
{
	struct translator translator = {
		arena,
		program,
		diagnostics,
		.manifest = NEW(arena, struct manifest, MANIFEST_FORMAT,
				program->architecture->name, .script = program->script),
	};

	describe_globals(&translator);
	describe_units(&translator);
	describe_pipelines(&translator);
	generate_bytecode(&translator);

	const char *c = generate_c(&translator);

	manifest_upgrade(arena, translator.manifest); /* as it will be when its bundle is opened */
	return diagnostics->errors ? NULL : NEW(arena, struct translation, c, translator.manifest);
}
