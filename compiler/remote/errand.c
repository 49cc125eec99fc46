#include "compiler/remote/errand.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void close_if_open(int *descriptor)
{
	if (*descriptor >= 0)
		close(*descriptor);
	*descriptor = -1;
}

/*
 * Ctrl-C must not reach ssh, which has yet to carry the report. The connection needs the terminal
 * for a password, so it inherits our blocked signals; the others leave the terminal's session.
 */
static int spawn(struct errand *errand, name_list words, const int streams[3])
{
	char **argv = memcpy(xcalloc(words.count + 1, sizeof(*argv)), words.items,
			     words.count * sizeof(*argv));
	static const short flags[] = {
		[ERRAND_UNATTENDED] = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID,
		[ERRAND_TERMINAL] = POSIX_SPAWN_SETSIGMASK,
	};
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none;

	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, flags[errand->kind]);
	posix_spawn_file_actions_init(&actions);
	for (int i = 0; i < 3; i++)
		if (streams[i] >= 0)
			posix_spawn_file_actions_adddup2(&actions, streams[i], i);

	/* Ignored as well as blocked, since the shell of a ProxyCommand may unblock it. */
	sighandler_t earlier =
		errand->kind == ERRAND_CONNECTION ? signal(SIGINT, SIG_IGN) : SIG_ERR;
	int failure = posix_spawnp(&errand->pid, argv[0], &actions, &attributes, argv, environ);

	if (earlier != SIG_ERR)
		signal(SIGINT, earlier);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	free(argv);
	return failure;
}

bool errand_start(struct errand *errand, name_list words, int input, struct error *error)
{
	int in[2] = { -1, -1 }, out[2] = { -1, -1 }, messages[2] = { -1, -1 };
	bool has_terminal = errand->kind == ERRAND_TERMINAL;
	bool has_pipes = (has_terminal || input >= 0 || pipe2(in, O_CLOEXEC) == 0) &&
			 (has_terminal || pipe2(out, O_CLOEXEC) == 0) &&
			 (errand->kind == ERRAND_CONNECTION || pipe2(messages, O_CLOEXEC) == 0);
	int failure = has_pipes ? spawn(errand, words,
					(int[]){ input >= 0 ? input : in[0], out[1], messages[1] })
				: errno;

	close_if_open(&in[0]);
	close_if_open(&out[1]);
	close_if_open(&messages[1]);
	errand->input = in[1];
	errand->output.descriptor = out[0];
	errand->messages.descriptor = messages[0];
	if (!failure)
		return true;
	errand->pid = 0;
	errand_end_input(errand);
	close_if_open(&out[0]);
	close_if_open(&messages[0]);
	fail(error, "cannot run %s: %s", words.items[0], strerror(failure));
	return failure == ENOENT && with_help(error, "--remote needs OpenSSH's client on PATH");
}

void errand_tell(struct errand *errand, const char *word)
{
	if (errand->pid && errand->input >= 0)
		dprintf(errand->input, "%s\n", word);
}

void errand_end_input(struct errand *errand)
{
	close_if_open(&errand->input);
}

static void read_some(int *descriptor, struct text *text)
{
	char buffer[64 * 1024];
	ssize_t count = read(*descriptor, buffer, sizeof(buffer));

	if (count > 0)
		text_add(text, buffer, (size_t)count);
	else
		close_if_open(descriptor);
}

static void read_output(struct errand *errand)
{
	struct text *noise = &errand->noise;

	read_some(&errand->output.descriptor, errand->greeting ? noise : &errand->output.text);
	if (!errand->greeting)
		return;

	size_t length = strlen(errand->greeting);
	const char *found = memmem(text_string(noise), noise->length, errand->greeting, length);

	if (!found)
		return;
	text_add(&errand->output.text, found + length,
		 noise->bytes + noise->length - found - length);
	errand->greeting = NULL;
}

bool errands_listen(errand_list errands, struct interrupts *interrupts)
{
	size_t count = 2 * errands.count + 1;
	struct pollfd *watched = xcalloc(count, sizeof(*watched));

	EACH (errand, errands) {
		struct pollfd *pair = &watched[2 * errand_index];

		pair[0] =
			(struct pollfd){ errand->pid ? errand->output.descriptor : -1, POLLIN, 0 };
		pair[1] = (struct pollfd){ errand->pid ? errand->messages.descriptor : -1, POLLIN,
					   0 };
	}
	watched[count - 1] = (struct pollfd){ interrupts->descriptor, POLLIN, 0 };
	poll(watched, count, -1);
	EACH (errand, errands) {
		if (watched[2 * errand_index].revents)
			read_output(errand);
		if (watched[2 * errand_index + 1].revents)
			read_some(&errand->messages.descriptor, &errand->messages.text);
	}
	free(watched);
	return !interrupts_take(interrupts);
}

bool errand_listen(struct errand *errand, struct interrupts *interrupts)
{
	return errands_listen((errand_list){ &errand, 1 }, interrupts);
}

void errand_deliver(struct errand *errand, struct destination *destination)
{
	destination_add(destination, errand->output.text.bytes, errand->output.text.length);
	text_clear(&errand->output.text);
}

bool errand_has_ended(const struct errand *errand)
{
	return !errand->pid || (errand->output.descriptor < 0 && errand->messages.descriptor < 0);
}

int errand_finish(struct errand *errand)
{
	static const int ending_signals[] = {
		/* It is deaf to SIGTERM. At a password prompt, this too restores the echo. */
		[ERRAND_CONNECTION] = SIGALRM,
		[ERRAND_UNATTENDED] = SIGTERM,
		/* Given the chance, it would wait for a frozen terminal. */
		[ERRAND_TERMINAL] = SIGKILL,
	};
	int status = 0;

	if (!errand->pid)
		return STATUS_SSH_FAILED;

	if (!errand_has_ended(errand))
		kill(errand->pid, ending_signals[errand->kind]);
	errand_end_input(errand);
	waitpid(errand->pid, &status, 0);
	errand->pid = 0;
	close_if_open(&errand->output.descriptor);
	close_if_open(&errand->messages.descriptor);
	text_free(&errand->output.text);
	text_free(&errand->messages.text);
	text_free(&errand->noise);
	return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SSH_FAILED;
}
