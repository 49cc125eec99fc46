#include "runtime/run/vm/output.h"

#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/run/vm/format.h"

bool output_fail(struct output *output, int64_t place, const char *message)
{
	const struct manifest *manifest = output->manifest;

	if (output->error.cause[0] && !output->awaits_message)
		return false;
	output->awaits_message = false;
	if (place < 0 || (size_t)place >= manifest->places.count)
		return fail(&output->error, "%s", message[0] ? message : "the script failed");
	return fail(&output->error, "%s (at %s)", message, manifest->places.items[place]->position);
}

/* Returns a free place in the list, or NULL. The session may have reaped a command already. */
static pid_t *reap_commands(struct output *output)
{
	pid_t *vacant = NULL;

	for (pid_t *command = output->commands; command < output->commands + MAX_COMMANDS;
	     command++) {
		if (*command && waitpid(*command, NULL, WNOHANG) != 0)
			*command = 0;
		if (!*command)
			vacant = command;
	}
	return vacant;
}

/* Does not wait for it, since the probes' output must go on being read. */
static void start_command(struct output *output, char *command)
{
	char *arguments[] = { (char[]){ "sh" }, (char[]){ "-c" }, command, NULL };
	pid_t *vacant = reap_commands(output);
	posix_spawnattr_t attributes;
	sigset_t none, all;

	if (!vacant) {
		notice("warning: system() did not run '%s': %d commands are still running", command,
		       MAX_COMMANDS);
		return;
	}
	fflush(output->file);
	sigemptyset(&none);
	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

	int failure = posix_spawn(vacant, "/bin/sh", NULL, &attributes, arguments, environ);

	posix_spawnattr_destroy(&attributes);
	if (failure)
		notice("warning: system() could not run '%s': %s", command, strerror(failure));
}

/* A message gets its newline when it is shown. */
static const char *without_newline(struct text *line)
{
	if (line->length && line->bytes[line->length - 1] == '\n')
		line->bytes[--line->length] = '\0';
	return line->bytes;
}

/* Such as the wall's time, or the result of a bad subtraction. It does not end the run. */
static void warn_of_bad_time(struct output *output, const struct manifest_format *format)
{
	if (!output->has_had_bad_time)
		notice("warning: an episode of '%s' is left out: its times must be like those of hit_ns()",
		       format->cause);
	output->has_had_bad_time = true;
}

static void tell_episode(struct output *output, const struct manifest_format *format,
			 const uint64_t *arguments)
{
	struct episode episode = { .from_ns = arguments[EPISODE_FROM],
				   .to_ns = arguments[EPISODE_TO] };
	struct manifest_format rest = { CHANNEL_EPISODE, format->text, .widths = format->widths };
	struct episode_subject subject;

	if (episode.from_ns > LAST_EPISODE_NS || episode.to_ns > LAST_EPISODE_NS) {
		warn_of_bad_time(output, format);
		return;
	}
	subject_begin(&subject, format->cause);
	for (int64_t i = 0; i < EPISODE_FIRST_KEY + format->keys; i++, rest.widths.count--) {
		int64_t width = *rest.widths.items++;

		if (i >= EPISODE_FIRST_KEY)
			subject_add(&subject, width, value_in(width, arguments));
		arguments += width_words(width);
	}
	format_apply(&rest, arguments, output->symbols, &output->line);
	episode.subject = subject.text;
	episode.evidence = text_string(&output->line);
	if (output->hear)
		output->hear(output->context, &episode);
}

void output_print(struct output *output, const struct manifest_format *format,
		  const uint64_t *arguments, int64_t place)
{
	text_clear(&output->line);
	if (format->channel == CHANNEL_EPISODE) {
		tell_episode(output, format, arguments);
		return;
	}
	format_apply(format, arguments, output->symbols, &output->line);
	switch (format->channel) {
	case CHANNEL_OUTPUT:
		fwrite(output->line.bytes, 1, output->line.length, output->file);
		break;
	case CHANNEL_WARNING:
		notice("warning: %s", without_newline(&output->line));
		break;
	case CHANNEL_ERROR:
		output_fail(output, place, without_newline(&output->line));
		break;
	case CHANNEL_COMMAND:
		start_command(output, output->line.bytes);
		break;
	case CHANNEL_NEXT_FILE:
		if (output->switch_file)
			output->switch_file(output->context);
		break;
	case CHANNEL_STRING:
	case CHANNEL_EPISODE:
		break;
	}
}
