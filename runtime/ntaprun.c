/* ntaprun: runs a compiled script, on a machine that needs no compiler. */
#include "runtime/session/session.h"

static const struct command_line command_line = {
	.usage = "Usage: ntaprun [OPTIONS] BUNDLE.nto [ARGS]\n"
		 "Runs a script that 'ntap -p4 -m BUNDLE' compiled.\n",
	.letters = "",
};

static bool run(struct run_options *options, struct error *error)
{
	const char *path = options_shift(options);

	if (!path) {
		fail_usage(error, "no bundle was named");
		return with_help(error, "'ntaprun --help' shows how to run one");
	}

	struct bundle *bundle = bundle_from_file(path, error);
	bool ok = bundle && session_run(bundle, options, error);

	bundle_free(bundle);
	return ok;
}

int main(int argc, char **argv)
{
	struct arena *arena = arena_new();
	struct run_options options;
	struct error error = { 0 };
	enum options_outcome outcome =
		options_parse(arena, argc, argv, &command_line, &options, &error);
	bool ok =
		outcome == OPTIONS_ANSWERED || (outcome == OPTIONS_PARSED && run(&options, &error));

	arena_free(arena);
	return ok ? 0 : error_report(&error);
}
