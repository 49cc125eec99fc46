/* --info: what a bundle is, what it probes and what it needs. */
#include "runtime/cli/info.h"

#include <inttypes.h>

#include "runtime/base/destination.h"
#include "runtime/base/escape.h"
#include "runtime/cli/commands.h"
#include "runtime/run/load/sizes.h"

const char *info_site_kind(const struct manifest_site *site)
{
	static const char *const kinds[] = {
		[SITE_TRACEPOINT] = "tracepoint",      [SITE_KERNEL_FUNCTION] = "function",
		[SITE_USER_FUNCTION] = "uprobe",       [SITE_PROFILE] = "timer",
		[SITE_RUNNING_MARK] = "mark",	       [SITE_COUNTER] = "counter",
		[SITE_RUNNING_FUNCTION] = "uprobe",    [SITE_RING] = "ring",
		[SITE_KERNEL_STATEMENT] = "statement",
	};

	return kinds[site->kind];
}

name_list info_stages(const struct info *info, const struct manifest_pipeline *pipeline)
{
	name_list names = { 0 };

	EACH (stage, pipeline->stages) {
		PUSH(info->arena, names, stage->name);
		EACH (part, pipeline->parts)
			if ((size_t)part->stage == stage_index)
				PUSH(info->arena, names,
				     arena_printf(info->arena, "%s.%s", stage->name, part->name));
	}
	return names;
}

name_list info_fields(const struct info *info, const struct manifest_pipeline *pipeline,
		      const number_list *chosen)
{
	name_list names = { 0 };

	for (size_t i = 0; i < (chosen ? chosen->count : pipeline->fields.count); i++)
		PUSH(info->arena, names,
		     pipeline->fields.items[chosen ? (size_t)chosen->items[i] : i]->name);
	return names;
}

/* A bundle's words are untrusted, so every line is escaped. */
static PRINTF_LIKE(2, 3) void add_line(struct info *info, const char *format, ...)
{
	struct text line = { 0 };
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(&line, format, arguments);
	va_end(arguments);
	fprintf(info->out, "%s\n", escape_unprintable(info->arena, text_string(&line), false));
	text_free(&line);
}

static void add_heading(struct info *info, const char *heading)
{
	fprintf(info->out, "\n%s\n", heading);
}

static void add_item(struct info *info, const char *label, const char *value)
{
	if (value[0])
		add_line(info, "  %-13s %s", label, value);
}

static void add_list(struct info *info, const char *label, name_list names)
{
	add_item(info, label, join_names(info->arena, names, ", ", ", "));
}

static void add_needs(struct info *info)
{
	add_heading(info, "Needs");
	add_item(info, "architecture", info->manifest->arch);
	add_item(info, "privileges",
		 info->needs.privileges ? "root, or CAP_BPF and CAP_PERFMON" : "none");
	if (info->few_cpus_bytes)
		add_line(info,
			 "  %-13s up to %.1f MiB in the kernel with %d CPUs, and %.1f with %d",
			 "memory", info->few_cpus_bytes / 0x1p20, INFO_FEW_CPUS,
			 info->many_cpus_bytes / 0x1p20, INFO_MANY_CPUS);
	add_item(info, "a shell",
		 info->needs.runs_commands ? "it runs commands, with system()" : "");
	add_list(info, "modules", info->needs.modules);
	EACH (site, info->needs.programs)
		add_item(info, site->is_library ? "library" : "program",
			 arena_printf(info->arena, "%s, %s%s", site->owner,
				      site->build_id[0] ? "build-id " : "with no build-id",
				      site->build_id));
}

static void add_settings(struct info *info)
{
	size_t count = 0;

	EACH (global, info->manifest->globals) {
		if (!global->is_settable)
			continue;
		if (!count++)
			add_heading(info, "Settings");
		if (global->width)
			add_line(info, "  -G %s=%s", global->name,
				 escape_value(info->arena, global->initial_text));
		else
			add_line(info, "  -G %s=%" PRId64, global->name, global->initial_number);
	}
}

static const char *describe_argument(const struct info *info,
				     const struct manifest_argument *argument)
{
	const char *value = escape_value(info->arena, argument->value);

	if (argument->global < 0)
		return arena_printf(info->arena, "fixed as %s", value);
	return arena_printf(
		info->arena, "a %s, %s%s",
		info->manifest->globals.items[argument->global]->width ? "string" : "number",
		argument->has_value ? "by default " : "required", argument->has_value ? value : "");
}

static void add_arguments(struct info *info)
{
	size_t count = 0;

	EACH (argument, info->manifest->arguments) {
		if (argument->position == ARGUMENT_COUNT_POSITION)
			continue;
		if (!count++)
			add_heading(info, "Arguments");
		add_line(info, "  %-3" PRId64 " %s", argument->position,
			 describe_argument(info, argument));
	}
}

static void add_pipeline(struct info *info, size_t index)
{
	const struct manifest_pipeline *pipeline = info->manifest->pipelines.items[index];

	fputc('\n', info->out);
	add_line(info, "Pipeline %s", pipeline->name);
	add_list(info, "stages", info_stages(info, pipeline));
	add_list(info, "fields", info_fields(info, pipeline, NULL));
	EACH (profile, info->manifest->profiles) {
		if ((size_t)profile->pipeline != index)
			continue;
		add_list(info, "profiled by", info_fields(info, pipeline, &profile->by));
		add_item(info, "profiled", profile->by.count ? "" : "as one group");
	}
}

static void add_site(struct info *info, const struct manifest_site *site)
{
	if (site->kind == SITE_PROFILE)
		add_line(info, "    %-11s %" PRId64 " Hz", info_site_kind(site), site->hz);
	else if (site->kind == SITE_COUNTER)
		add_line(info, "    %-11s %s", info_site_kind(site), site->name);
	else
		add_line(info, "    %-11s %s:%s%s", info_site_kind(site), site->owner, site->name,
			 site->is_return ? ".return" : "");
}

static void add_hooks(struct info *info, const struct manifest_unit *unit)
{
	fputc('\n', info->out);
	add_line(info, "Hooks of %s%s", unit->name,
		 unit->role == UNIT_OPTIONAL ? ", which runs only where they are" : "");
	EACH (hook, unit->hooks) {
		site_list sites = sites_of(info->arena, info->manifest, hook->choice);

		add_line(info, "  %s%s", points_of(info->arena, hook->choice),
			 hook->choice->is_optional ? "?" : "");
		EACH (site, sites)
			add_site(info, site);
	}
}

static void add_text(struct info *info)
{
	const struct manifest *manifest = info->manifest;

	add_line(info, "%s, compiled%s%s to a bundle of format %" PRId64, manifest->script,
		 manifest->version[0] ? " by ntap " : "", manifest->version, manifest->format);
	add_needs(info);
	add_settings(info);
	add_arguments(info);
	for (size_t i = 0; i < manifest->pipelines.count; i++)
		add_pipeline(info, i);
	EACH (unit, manifest->units)
		add_hooks(info, unit);
}

static void measure_maps(struct info *info, const struct bundle *bundle,
			 const struct session_settings *options)
{
	size_t units = info->manifest->units.count;
	bool *all_run = memset(arena_alloc(info->arena, units), true, units);

	info->few_cpus_bytes = maps_bytes(bundle, INFO_FEW_CPUS, all_run, &options->load);
	info->many_cpus_bytes = maps_bytes(bundle, INFO_MANY_CPUS, all_run, &options->load);
}

bool show_bundle(const struct bundle *bundle, const struct session_settings *options,
		 struct error *error)
{
	FILE *out = results_open(options->output_path, error);

	if (!out)
		return false;

	struct info info = { arena_new(), bundle->manifest, .out = out };

	info.needs = needs_of(info.arena, info.manifest);
	if (info.needs.privileges)
		measure_maps(&info, bundle, options);
	(options->format == REPORT_JSON ? info_add_json : add_text)(&info);
	arena_free(info.arena);
	return results_close(out, options->output_path, error);
}
