/* ntaprun: runs a compiled script, on a machine that needs no compiler. */
#include "runtime/commands/commands.h"
#include "runtime/session/recorder.h"
#include "runtime/session/session.h"

static const struct command_line command_line = {
	.usage = "Usage: ntaprun [OPTIONS] BUNDLE.nto [ARGS]\n"
		 "       ntaprun record [OPTIONS] BUNDLE.nto [ARGS] -o RUN.ntr\n"
		 "       ntaprun probe BUNDLE.nto\n" COMMON_USAGE(
			 "ntaprun") "Runs a script that 'ntap -p4 -m BUNDLE' compiled.\n",
	.letters = "",
};

enum task {
	TASK_RUN,
	TASK_RECORD,
	TASK_PROBE,
};

static bool with_bundle(struct run_options *options, enum task task, struct error *error)
{
	const char *path = options_shift(options);

	if (!path) {
		fail_usage(error, "no bundle was named");
		return with_help(error, "'ntaprun --help' shows how to run one");
	}
	if (task == TASK_RECORD && !recorder_take_options(options, error))
		return false;

	struct bundle *bundle = bundle_from_file(path, error);
	bool ok = bundle && (task == TASK_PROBE ? show_hooks(bundle->manifest, options, error)
						: session_run(bundle, options, error));

	bundle_free(bundle);
	return ok;
}

static bool run(struct arena *arena, int argc, char **argv, struct error *error)
{
	const char *word = argc > 1 ? argv[1] : "";
	subcommand_function *common = find_common_subcommand(word);
	enum task task = same(word, "record")  ? TASK_RECORD
			 : same(word, "probe") ? TASK_PROBE
					       : TASK_RUN;
	int skipped = task != TASK_RUN;
	struct run_options options;

	if (common)
		return common(arena, argc - 1, argv + 1, error);

	enum options_outcome outcome = options_parse(arena, argc - skipped, argv + skipped,
						     &command_line, &options, error);

	return outcome == OPTIONS_PARSED ? with_bundle(&options, task, error)
					 : outcome == OPTIONS_ANSWERED;
}

int main(int argc, char **argv)
{
	struct arena *arena = arena_new();
	struct error error = { 0 };
	bool ok = run(arena, argc, argv, &error);

	arena_free(arena);
	return ok ? 0 : error_report(&error);
}
