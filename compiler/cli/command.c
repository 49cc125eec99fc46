/* Turns the command line into the options of a build. */
#include "compiler/cli/command.h"

#include <stdlib.h>

#include "compiler/base/architecture.h"
#include "compiler/base/home.h"
#include "runtime/cli/table.h"

static const char *path_of_bundle(struct arena *arena, const char *name)
{
	if (!name || is_standard(name) || same(strrchr(name, '.') ?: "", ".nto"))
		return name;
	return arena_printf(arena, "%s.nto", name);
}

static name_list tapset_folders(struct arena *arena, name_list folders)
{
	name_list more = split_names(arena, getenv("NTAP_TAPSET") ?: "", ":");

	EACH (folder, more)
		PUSH(arena, folders, folder);
	PUSH(arena, folders, home_data(arena, "tapsets"));
	return folders;
}

static const char *default_program(const struct command *command)
{
	const char *line = command->line.run.load.workload.command;

	if (command->line.run.load.workload.pid)
		return arena_printf(command->arena, "/proc/%d/exe",
				    command->line.run.load.workload.pid);
	if (!line)
		return NULL;
	line += strspn(line, " \t");
	return arena_strndup(command->arena, line, strcspn(line, " \t"));
}

bool command_prepare(struct command *command, struct error *error)
{
	const struct compiler_options *typed = &command->line.compiler;
	const struct load_settings *load = &command->line.run.load;
	const struct architecture *architecture = architecture_named(typed->architecture);
	struct build_options *options = &command->build;

	if (!architecture)
		return fail_usage(error, "-a takes x86_64, arm64 or arm, not '%s'",
				  typed->architecture);
	if (is_standard(typed->bundle_name) && typed->last_pass != PASS_COMPILE)
		return fail_usage(error,
				  "-m - leaves standard output to the bundle, so it needs -p4") ||
		       with_help(error,
				 "'ntap -p4 -m - SCRIPT | ntaprun -' compiles and then runs");
	command->bundle_path = path_of_bundle(command->arena, typed->bundle_name);
	*options = (struct build_options){
		.last_pass = typed->last_pass ?: PASS_RUN,
		.tapset_folders = tapset_folders(command->arena, typed->tapset_folders),
		.kernel = typed->kernel,
		.architecture = typed->architecture ? architecture->name : NULL,
		.supply = load->supply,
		.workload = load->workload,
		.default_program = default_program(command),
		.presets = typed->bundle_name || typed->last_pass == PASS_COMPILE,
		/* probe judges a recording's needs, which are the greatest. */
		.keeps_fields = typed->keeps_fields ||
				command->line.command->id & (COMMAND_RECORD | COMMAND_PROBE),
		.wants_counters = typed->wants_counters,
		.wants_detail = typed->wants_detail,
		.is_verbose = load->verbosity,
		.compile = { .plugin_path = home_plugin(command->arena),
			     .uses_cache = !typed->skips_cache,
			     .is_verbose = load->verbosity > 1 },
	};

	options->runs_here = !command->line.remote.hosts.count && options->last_pass == PASS_RUN &&
			     command->line.command->id & RUNS_AND_PROBE;
	if (!options->kernel && !options->runs_here && !command->line.remote.hosts.count &&
	    supply_has_kernel(options->supply))
		options->kernel = supply_release_or_folder(options->supply);

	/* A bundle that is kept must not depend on what happened to be running. */
	options->finds_programs =
		!command->line.remote.hosts.count &&
		(options->default_program || (!options->presets && options->last_pass == PASS_RUN));
	return take_limits(command, error);
}

struct build new_build(struct command *command, const struct source *script)
{
	command->build.inputs = command->line.run.inputs; /* by now without the script's name */
	return (struct build){
		command->arena,
		&command->build,
		{ command->arena, .out = stderr, .is_quiet = command->line.compiler.is_quiet },
		.script = script,
	};
}
