#include "compiler/remote/machine.h"

#include "compiler/base/architecture.h"
#include "compiler/base/home.h"
#include "runtime/base/escape.h"
#include "runtime/base/file.h"

#define PLACES "$TMPDIR, /tmp, /dev/shm, /run and $HOME"

/*
 * Makes the folder $name, tells the facts, and waits for the end of its input to tidy up. So that
 * happens even if ntap is killed or the connection drops. A recording is spared, with its folder.
 */
static const char keeper[] =
	"tidy() {\n"
	"  [ -z \"$folder\" ] || { rm -f \"$folder/ntaprun\" \"$folder/script.nto\"; rmdir \"$folder\"; }\n"
	"  folder=\n"
	"} 2>/dev/null\n"
	"settle() {\n"
	"  for base in \"$TMPDIR\" /tmp /dev/shm /run \"$HOME\"; do\n"
	"    case $base in /*) ;; *) continue ;; esac\n"
	"    mkdir -m 700 \"$base/$name\" || continue\n"
	"    folder=$base/$name trial=$base/$name/ntaprun\n"
	"    echo '#!/bin/sh' >\"$trial\" && chmod 700 \"$trial\" && $1 \"$trial\" && return\n"
	"    tidy\n"
	"  done\n"
	"  return 1\n"
	"} 2>/dev/null\n"
	"folder= executes=yes\n"
	"trap tidy EXIT; trap exit HUP PIPE TERM\n"
	"settle command || { executes=no; settle :; }\n"
	"printf '%s\\0' \"$(uname -m)\" \"$(id -u)\" $executes \"$folder\" \"$(command -v ntaprun)\"\n"
	"read -r nothing\n";

enum fact {
	FACT_MACHINE,
	FACT_USER,
	FACT_EXECUTES,
	FACT_FOLDER,
	FACT_RUNNER,
	FACT_COUNT,
};

static bool split_facts(struct arena *arena, const struct text *text, const char **facts)
{
	size_t at = 0;

	for (int i = 0; i < FACT_COUNT; i++) {
		if (at + strlen(text_string(text) + at) >= text->length)
			return false;
		facts[i] = arena_strdup(arena, text->bytes + at);
		at += strlen(facts[i]) + 1;
	}
	return true;
}

static bool learn_facts(struct ssh *ssh, const char **facts, struct error *error)
{
	while (!split_facts(ssh->arena, &ssh->connection.output.text, facts)) {
		if (!errand_has_ended(&ssh->connection)) {
			if (!errand_listen(&ssh->connection, ssh->interrupts))
				return fail_interrupted(error);
			continue;
		}
		if (errand_finish(&ssh->connection) == STATUS_SSH_FAILED)
			fail(error, "ssh cannot log in to %s", ssh->host);
		else
			fail(error, "%s did not run a POSIX shell", ssh->host);
		return with_help(
			error,
			"'ssh %s sh -c true' must work; a port or a key goes in ~/.ssh/config",
			ssh->host);
	}
	return true;
}

bool machine_connect(struct machine *machine, struct error *error)
{
	struct ssh *ssh = &machine->ssh;
	struct arena *arena = ssh->arena;
	const char **facts = arena_alloc(arena, FACT_COUNT * sizeof(*facts));

	if (!ssh_prepare(ssh, error) ||
	    !ssh_connect(ssh, arena_printf(arena, "name=ntap-%.10s\n%s", ssh->token, keeper),
			 error) ||
	    !learn_facts(ssh, facts, error))
		return false;

	const struct architecture *architecture = architecture_named(facts[FACT_MACHINE]);

	if (!architecture)
		return fail(error,
			    "%s is a machine of type '%s', and ntap runs on x86_64, arm64 and arm",
			    ssh->host, escape_unprintable(arena, facts[FACT_MACHINE], false));
	machine->architecture = architecture->name;
	machine->is_root = same(facts[FACT_USER], "0");
	machine->can_execute = same(facts[FACT_EXECUTES], "yes");
	machine->folder = facts[FACT_FOLDER];
	machine->runner = facts[FACT_RUNNER];
	machine->bundle = arena_printf(arena, "%s/script.nto", machine->folder);
	machine->recording = arena_printf(arena, "%s/run.ntr", machine->folder);
	return true;
}

static bool run_script(struct machine *machine, const char *purpose, const char *script,
		       const char *input_path, struct error *error)
{
	struct request request = { purpose, script, .input_path = input_path };
	bool ok = ssh_request(&machine->ssh, &request, error);

	text_free(&request.answer);
	return ok;
}

const char *machine_program_of(struct machine *machine, pid_t pid)
{
	struct arena *arena = machine->ssh.arena;
	struct request request = {
		"find the program",
		.script = arena_printf(
			arena, "readlink /proc/%d/exe || sudo -n readlink /proc/%d/exe", pid, pid),
	};
	bool ok = ssh_request(&machine->ssh, &request, &(struct error){ 0 });
	char *path = text_finish(&request.answer, arena);

	/* The runner tells by its build whether a program that was replaced is the one here. */
	char *end = strstr(path, " (deleted)\n") ?: strchrnul(path, '\n');

	*end = '\0';
	return ok ? path : NULL;
}

bool machine_gain_root(struct machine *machine, struct error *error)
{
	if (machine->is_root)
		return true;
	machine->uses_sudo = run_script(machine, "become root, which tracing takes",
					"sudo -n sh -c :", NULL, error);
	return machine->uses_sudo ||
	       with_help(error, "log in as root, or let this user run sudo with no password");
}

const char *machine_privileged(const struct machine *machine, const char *script)
{
	struct arena *arena = machine->ssh.arena;

	return machine->uses_sudo ? arena_printf(arena, "exec sudo -n sh -c %s",
						 escape(arena, script, AS_SHELL))
				  : script;
}

static bool upload(struct machine *machine, const char *here, const char *there,
		   struct error *error)
{
	struct arena *arena = machine->ssh.arena;

	return run_script(machine, arena_printf(arena, "write %s", there),
			  arena_printf(arena, "cat >%s", escape(arena, there, AS_SHELL)), here,
			  error);
}

static bool install_runner(struct machine *machine, struct error *error)
{
	struct arena *arena = machine->ssh.arena;
	const char *host = machine->ssh.host, *ours = home_runner(arena, machine->architecture);

	if (file_exists(ours) && machine->can_execute) {
		machine->runner = arena_printf(arena, "%s/ntaprun", machine->folder);
		return upload(machine, ours, machine->runner, error);
	}
	if (machine->runner[0])
		return true;
	if (!machine->can_execute) {
		fail(error, "%s lets no program run from any of %s", host, PLACES);
		return with_help(error, "put ntaprun on its PATH, or set TMPDIR there");
	}
	fail(error, "there is no runner for %s: neither %s, nor an ntaprun on its PATH", host,
	     ours);
	return with_help(error, "'./dev runner %s' builds one, in ntap's source tree",
			 machine->architecture);
}

bool machine_install(struct machine *machine, const struct text *bundle, struct error *error)
{
	const char *path = arena_printf(machine->ssh.arena, "%s/script.nto", machine->ssh.folder);

	if (!machine->folder[0]) {
		fail(error, "%s lets this user write to none of %s", machine->ssh.host, PLACES);
		return with_help(error, "set TMPDIR there to a folder that can be written");
	}
	return install_runner(machine, error) &&
	       file_write(path, bundle->bytes, bundle->length, error) &&
	       upload(machine, path, machine->bundle, error);
}

bool machine_tell_of_recording(const struct machine *machine, struct error *error)
{
	return with_help(error, "what was recorded is still on %s, as %s", machine->ssh.host,
			 machine->recording);
}

bool machine_fetch_recording(struct machine *machine, const char *far_path,
			     struct destination *destination, struct error *error)
{
	struct arena *arena = machine->ssh.arena;
	const char *path = escape(arena, far_path, AS_SHELL);
	struct request request = {
		"bring the recording back",
		machine_privileged(machine,
				   arena_printf(arena, "[ ! -s %s ] || cat %s", path, path)),
		.destination = destination,
	};
	bool ok = ssh_request(&machine->ssh, &request, error);

	if (ok && destination->has_begun) {
		destination_sync(destination); /* before the only other copy is removed */
		ok = destination_finish(destination, error);
	}
	text_free(&request.answer);
	if (!ok)
		return machine_tell_of_recording(machine, error);
	return run_script(machine, arena_printf(arena, "remove %s", far_path),
			  machine_privileged(machine, arena_printf(arena, "rm -f %s", path)), NULL,
			  error);
}

bool machine_remove_incidents_folder(struct machine *machine, struct error *error)
{
	struct arena *arena = machine->ssh.arena;
	const char *path = escape(arena, machine->recording, AS_SHELL);

	return run_script(machine, "bring every incident back",
			  arena_printf(arena, "[ ! -d %s ] || rmdir %s", path, path), NULL,
			  error) ||
	       machine_tell_of_recording(machine, error);
}
