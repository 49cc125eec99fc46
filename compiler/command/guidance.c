/* The subcommands that help with writing a script. */
#include "compiler/command/command.h"
#include "compiler/guide/guide.h"
#include "compiler/home.h"
#include "runtime/base/file.h"

/* Frees the text. */
static bool show(const struct command *command, struct text *text, bool ok, struct error *error)
{
	ok = ok && file_write(command->run.output_path, text_string(text), text->length, error);
	text_free(text);
	return ok;
}

static bool show_scripts(struct command *command, struct error *error)
{
	struct text out = { 0 };

	if (command->run.arguments.count)
		return fail_usage(error, "'ntap scripts' takes no arguments");
	return show(command, &out,
		    list_scripts(command->arena, home_data(command->arena, "scripts"), &out, error),
		    error);
}

bool command_scripts(struct arena *arena, int argc, char **argv, struct error *error)
{
	return with_command(arena, argc, argv, show_scripts, error);
}
