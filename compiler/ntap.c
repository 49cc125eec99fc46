/* ntap: compiles a script and runs it, or does what its first word says. */
#include <sys/stat.h>

#include "compiler/command/command.h"

/* Each has the command line from its own word on, and reads its own options. */
static const struct subcommand {
	const char *word;
	bool (*run)(struct arena *arena, int argc, char **argv, struct error *error);
} subcommands[] = {
	{ "new", command_new },
	{ "scripts", command_scripts },
{ "tapsets", command_tapsets },
};

/* A script of the same name wins, so that a new subcommand never changes what a command did. */
static const struct subcommand *find_subcommand(const char *word)
{
	struct stat status;

	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++)
		if (same(word, subcommands[i].word) &&
		    !(stat(word, &status) == 0 && S_ISREG(status.st_mode)))
			return &subcommands[i];
	return NULL;
}

int main(int argc, char **argv)
{
	const struct subcommand *subcommand = argc > 1 ? find_subcommand(argv[1]) : NULL;
	struct arena *arena = arena_new();
	struct error error = { 0 };
	bool ok = subcommand ? subcommand->run(arena, argc - 1, argv + 1, &error)
			     : command_default(arena, argc, argv, &error);

	arena_free(arena);
	return ok ? 0 : error_report(&error);
}
