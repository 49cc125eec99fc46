/* ntap: compiles a script and runs it. */
#include <errno.h>
#include <stdlib.h>

#include "compiler/home.h"
#include "compiler/passes.h"
#include "runtime/base/clock.h"
#include "runtime/base/file.h"
#include "runtime/session/session.h"

enum {
	OPTION_NO_CACHE = FIRST_OWN_OPTION
};

struct command {
	struct arena *arena;
	struct run_options run;
	struct build_options build;
	const char *text;	 /* of -e */
	const char *bundle_name; /* of -m */
	bool keeps_files;
};

static const char usage[] =
	"Usage: ntap [OPTIONS] SCRIPT.ntp [ARGS]   a file, or a shipped script\n"
	"       ntap [OPTIONS] -e 'TEXT' [ARGS]\n"
	"       ntap [OPTIONS] - [ARGS]            from standard input\n"
	"Shows where the time of each I/O goes. Try: sudo ntap nvme_tcp_stages.ntp\n"
	"\n"
	"Compiling:\n"
	"  -e TEXT              the script itself\n"
	"  -I DIR               look for tapsets in DIR too\n"
	"  -p N                 stop after pass N: 1 parse, 2 elaborate, 3 translate,\n"
	"                       4 compile, 5 run\n"
	"  -m NAME              write the bundle to NAME.nto, for ntaprun\n"
	"  -r RELEASE|DIR       take types from an installed kernel, or a copy of its BTF\n"
	"  -k                   keep what each pass made, in a temporary folder\n"
	"  --no-cache           neither read nor write the compile cache\n";

static bool take_option(void *context, int option, const char *value, struct error *error)
{
	struct command *command = context;

	switch (option) {
	case 'e':
		if (command->text)
			return fail_usage(error, "-e can be given only once");
		command->text = value;
		break;
	case 'I':
		PUSH(command->arena, command->build.tapset_folders, value);
		break;
	case 'p':
		if (value[0] < '0' + PASS_PARSE || value[0] > '0' + PASS_RUN || value[1])
			return fail_usage(error, "-p takes a pass from 1 to 5, not '%s'", value);
		command->build.last_pass = (enum pass)(value[0] - '0');
		break;
	case 'm':
		command->bundle_name = value;
		break;
	case 'r':
		command->build.kernel = value;
		break;
	case 'k':
		command->keeps_files = true;
		break;
	default:
		command->build.compile.uses_cache = false;
	}
	return true;
}

static const struct source *find_script(struct command *command, struct error *error)
{
	struct arena *arena = command->arena;

	if (command->text)
		return source_from_bytes(arena, "<input>", command->text, strlen(command->text),
					 error);

	const char *name = options_shift(&command->run);

	if (!name) {
		fail_usage(error, "no script was named");
		with_help(error, "try 'ntap nvme_tcp_stages.ntp', or 'ntap --help'");
		return NULL;
	}

	const char *folder = home_data(arena, "scripts");
	const char *const paths[] = { name, arena_printf(arena, "%s/%s", folder, name),
				      arena_printf(arena, "%s/%s.ntp", folder, name) };

	for (size_t i = 0; i < (strchr(name, '/') ? 1 : ARRAY_SIZE(paths)); i++)
		if (same(name, "-") || file_exists(paths[i]))
			return source_read(arena, paths[i], error);
	fail(error, "cannot open %s: %s", name, strerror(errno));
	with_help(error, "the shipped scripts are in %s", folder);
	return NULL;
}

static void add_tapset_folders(struct command *command)
{
	char *folders = arena_strdup(command->arena, getenv("NTAP_TAPSET") ?: "");

	for (const char *folder; (folder = strsep(&folders, ":"));)
		if (folder[0])
			PUSH(command->arena, command->build.tapset_folders, folder);
	PUSH(command->arena, command->build.tapset_folders, home_data(command->arena, "tapsets"));
}

static const char *default_program(const struct command *command)
{
	const char *line = command->run.command;

	if (command->run.target_pid)
		return arena_printf(command->arena, "/proc/%d/exe", command->run.target_pid);
	if (!line)
		return NULL;
	line += strspn(line, " \t");
	return arena_strndup(command->arena, line, strcspn(line, " \t"));
}

static bool save(const struct build *build, enum pass pass, const char *path, struct error *error)
{
	struct text shown = { 0 };

	build_show(build, pass, &shown);

	bool ok = file_write(path, text_string(&shown), shown.length, error);

	text_free(&shown);
	return ok;
}

/* Also after a failure, when what the earlier passes made is of most use. */
static bool keep_files(const struct build *build, struct error *error)
{
	struct arena *arena = build->arena;
	char *folder = arena_printf(arena, "%s/ntap-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	const char *const names[] = {
		[PASS_PARSE] = build->files.count ? "parsed.ntp" : NULL,
		[PASS_ELABORATE] = build->program ? "elaborated.txt" : NULL,
		[PASS_TRANSLATE] = build->translation ? "script.c" : NULL,
		[PASS_COMPILE] = build->compiled.bundle.length ? "script.nto" : NULL,
	};

	if (!mkdtemp(folder))
		return fail(error, "cannot make %s: %s", folder, strerror(errno));
	notice("keeping temporary directory %s", folder);
	for (enum pass pass = PASS_PARSE; pass <= PASS_COMPILE && names[pass]; pass++)
		if (!save(build, pass, arena_printf(arena, "%s/%s", folder, names[pass]), error))
			return false;
	return true;
}

static const char *bundle_path(const struct command *command)
{
	const char *name = command->bundle_name, *ending = strrchr(name, '.');

	return ending && same(ending, ".nto") ? name : arena_printf(command->arena, "%s.nto", name);
}

static bool run(struct command *command, const struct build *build, struct error *error)
{
	const struct text *bytes = &build->compiled.bundle;
	struct bundle *bundle =
		bundle_from_bytes(build->script->name, bytes->bytes, bytes->length, error);
	int64_t start_ns = monotonic_ns();
	bool ok = bundle && session_run(bundle, &command->run, error);

	if (ok)
		announce_pass(&command->run, PASS_RUN, "ran the script", start_ns);
	bundle_free(bundle);
	return ok;
}

static bool deliver(struct command *command, const struct build *build, struct error *error)
{
	enum pass last = command->build.last_pass;
	const char *path = command->bundle_name ? bundle_path(command) : NULL;
	const char *output = command->run.output_path;

	if (last >= PASS_COMPILE && path && !save(build, PASS_COMPILE, path, error))
		return false;
	if (last == PASS_RUN)
		return run(command, build, error);
	if (last < PASS_COMPILE || (output && !path))
		return save(build, last, output, error);
	if (path || build->compiled.cache_path)
		puts(path ?: build->compiled.cache_path);
	return true;
}

static bool compile_and_run(struct command *command, struct error *error)
{
	struct build_options *options = &command->build;
	struct build build = {
		command->arena,
		options,
		&command->run,
		{ command->arena, .out = stderr },
		.script = find_script(command, error),
	};

	if (!build.script)
		return false;
	add_tapset_folders(command);
	options->default_program = default_program(command);
	options->presets = command->bundle_name || options->last_pass == PASS_COMPILE;
	options->compile.plugin_path = home_plugin(command->arena);
	options->compile.is_verbose = command->run.verbosity > 1;

	bool ok = build_script(&build, error);

	if (command->keeps_files && !keep_files(&build, error))
		ok = false;
	ok = ok && deliver(command, &build, error);
	text_free(&build.compiled.bundle);
	return ok;
}

int main(int argc, char **argv)
{
	static const struct option long_options[] = {
		{ "no-cache", no_argument, NULL, OPTION_NO_CACHE }, { 0 }
	};
	struct command command = { arena_new(), .build = { PASS_RUN, .compile.uses_cache = true } };
	struct command_line own = { usage, "e:I:p:m:r:k", long_options, take_option, &command };
	struct error error = { 0 };
	enum options_outcome outcome =
		options_parse(command.arena, argc, argv, &own, &command.run, &error);
	bool ok = outcome == OPTIONS_ANSWERED ||
		  (outcome == OPTIONS_PARSED && compile_and_run(&command, &error));

	arena_free(command.arena);
	return ok ? 0 : error_report(&error);
}
