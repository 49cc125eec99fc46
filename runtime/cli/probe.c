/* `probe`: prints how this kernel offers the hooks that a script needs. */
#include <sys/utsname.h>

#include "runtime/base/destination.h"
#include "runtime/base/escape.h"
#include "runtime/base/json.h"
#include "runtime/bundle/needs.h"
#include "runtime/cli/commands.h"
#include "runtime/run/load/survey.h"
#include "runtime/run/profile/ring_search.h"
#include "runtime/run/symbols/symbols.h"
#include "runtime/system/kernel/access.h"

enum {
	MAX_POINT_COLUMNS = 36
};

static const char *const states[] = {
	[SITE_USED] = "used", [SITE_SPARE] = "spare", [SITE_MISSING] = "missing"
};

static const char *site_name(struct arena *arena, const struct surveyed_site *site)
{
	return arena_printf(arena, "%s%s%s%s", site->owner, site->owner[0] ? ":" : "", site->name,
			    site->is_return ? ".return" : "");
}

/* A bundle's words are untrusted, so every line is escaped. */
static void add_line(struct arena *arena, FILE *out, const char *line)
{
	fprintf(out, "%s\n", escape_unprintable(arena, line, false));
}

static const char *site_line(struct arena *arena, const struct surveyed_site *site)
{
	const char *remark = site->remark ?: site->state == SITE_SPARE ? "not used" : NULL;

	return arena_printf(arena, "%-10s  %s%s", site->mechanism ?: "missing",
			    site_name(arena, site),
			    remark ? arena_printf(arena, " (%s)", remark) : "");
}

static void add_hook_text(struct arena *arena, FILE *out, const struct surveyed_hook *hook,
			  int columns)
{
	const char *point = arena_printf(arena, "%s%s", hook->point, hook->is_optional ? "?" : "");
	name_list lines = { 0 };

	EACH (site, hook->sites)
		PUSH(arena, lines, site_line(arena, site));
	if (!lines.count)
		PUSH(arena, lines, arena_printf(arena, "%-10s  %s", "missing", hook->cause));
	if (!hook->is_offered && hook->is_optional && hook->loss[0])
		PUSH(arena, lines, arena_printf(arena, "without it, %s", hook->loss));
	if ((int)strlen(point) > columns) {
		add_line(arena, out, arena_printf(arena, "  %s", point));
		point = "";
	}
	EACH (line, lines)
		add_line(arena, out,
			 arena_printf(arena, "  %-*s  %s", columns, line_index ? "" : point, line));
}

static const char *verdict(struct arena *arena, const struct surveyed_unit *unit)
{
	size_t lacking = 0;

	EACH (hook, unit->hooks)
		lacking += !hook->is_offered;
	if (!unit->runs)
		return arena_printf(arena, "cannot run: %s", unit->obstacle.cause);
	if (lacking)
		return arena_printf(arena, "can run, without %zu optional hook%s", lacking,
				    lacking == 1 ? "" : "s");
	return "can run";
}

static void add_unit_text(struct arena *arena, FILE *out, const struct surveyed_unit *unit)
{
	size_t columns = 0;

	EACH (hook, unit->hooks)
		if (strlen(hook->point) >= columns && strlen(hook->point) < MAX_POINT_COLUMNS)
			columns = strlen(hook->point) + 1;
	fputc('\n', out);
	add_line(arena, out, arena_printf(arena, "%s %s", unit->name, verdict(arena, unit)));
	if (!unit->runs && unit->obstacle.help[0])
		add_line(arena, out, arena_printf(arena, "  help: %s", unit->obstacle.help));
	EACH (hook, unit->hooks)
		add_hook_text(arena, out, hook, (int)columns);
}

static void put_text_or_null(struct json *json, const char *key, const char *text)
{
	json_put_text(json, key, text && text[0] ? text : NULL);
}

static void put_hook(struct json *json, const struct surveyed_hook *hook)
{
	JSON_OBJECT (json, NULL) {
		put_text_or_null(json, "point", hook->point);
		json_put_flag(json, "optional", hook->is_optional);
		json_put_flag(json, "offered", hook->is_offered);
		put_text_or_null(json, "cause", hook->cause);
		put_text_or_null(json, "without_it",
				 hook->is_optional ? hook->loss : "it cannot run");
		JSON_ARRAY (json, "sites")
			EACH (site, hook->sites)
				JSON_OBJECT (json, NULL) {
					put_text_or_null(json, "owner", site->owner);
					put_text_or_null(json, "name", site->name);
					json_put_flag(json, "return", site->is_return);
					json_put_text(json, "state", states[site->state]);
					put_text_or_null(json, "how", site->mechanism);
					put_text_or_null(json, "remark", site->remark);
				}
	}
}

static void add_json(FILE *out, const struct manifest *manifest, const char *kernel,
		     surveyed_units units)
{
	struct json *json = &(struct json){ .out = out };

	JSON_OBJECT (json, NULL) {
		json_put_signed(json, "format", 1);
		put_text_or_null(json, "script", manifest->script);
		put_text_or_null(json, "kernel", kernel);
		put_text_or_null(json, "too_old", kernel_shortfall(NATIVE_ARCH, kernel));
		JSON_ARRAY (json, "units")
			EACH (unit, units)
				JSON_OBJECT (json, NULL) {
					put_text_or_null(json, "name", unit->name);
					json_put_flag(json, "runs", unit->runs);
					put_text_or_null(json, "cause", unit->obstacle.cause);
					put_text_or_null(json, "help", unit->obstacle.help);
					JSON_ARRAY (json, "hooks")
						EACH (hook, unit->hooks)
							put_hook(json, hook);
				}
	}
}

static void add_text(struct arena *arena, FILE *out, const struct manifest *manifest,
		     const char *kernel, surveyed_units units)
{
	const char *shortfall = units.count ? kernel_shortfall(NATIVE_ARCH, kernel) : NULL;

	add_line(arena, out,
		 units.count ? arena_printf(arena, "The hooks of %s, on Linux %s", manifest->script,
					    kernel)
			     : arena_printf(arena, "%s needs no hooks", manifest->script));
	if (shortfall)
		add_line(
			arena, out,
			arena_printf(
				arena,
				"This kernel is too old: %s. Nothing below can run unless its vendor has added what it lacks.",
				shortfall));
	EACH (unit, units)
		add_unit_text(arena, out, unit);
}

/* Only the script's own code can tell what a program's rings offer. It must run no command here. */
static surveyed_units survey_with_rings(struct arena *arena, const struct manifest *manifest,
					const struct session_settings *options)
{
	struct load_settings load = options->load;
	struct globals *globals =
		globals_new(arena, manifest, options->inputs, &(struct error){ 0 });
	struct output output = { stderr, manifest, .symbols = symbols_new() };
	struct vm *vm = globals ? vm_new(manifest, globals, &output, load.workload.pid) : NULL;
	struct ring_search *search = vm && !needs_of(arena, manifest).runs_commands
					     ? ring_search_new(manifest, vm, &load)
					     : NULL;

	load.ring_files = ring_search_look(search, arena);

	surveyed_units units = survey_hooks(arena, manifest, &load);

	ring_search_free(search);
	vm_free(vm);
	globals_close(globals);
	symbols_free(output.symbols);
	text_free(&output.line);
	return units;
}

bool show_hooks(const struct manifest *manifest, const struct session_settings *options,
		struct error *error)
{
	if (!manifest_is_native(manifest, error) || !supply_check(options->load.supply, error))
		return false;

	FILE *out = results_open(options->output_path, error);

	if (!out)
		return false;

	struct arena *arena = arena_new();
	surveyed_units units = survey_with_rings(arena, manifest, options);
	struct utsname system = { 0 };

	uname(&system);
	if (options->format == REPORT_JSON)
		add_json(out, manifest, system.release, units);
	else
		add_text(arena, out, manifest, system.release, units);
	arena_free(arena);
	return results_close(out, options->output_path, error);
}
