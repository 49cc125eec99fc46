/* --remote: compiles here for other machines, and runs there. */
#include <ctype.h>
#include <errno.h>
#include <unistd.h>

#include "compiler/cli/command.h"
#include "compiler/remote/btf.h"
#include "compiler/remote/runs.h"
#include "compiler/translate/translate.h"
#include "runtime/base/outlets.h"
#include "runtime/record/archive.h"
#include "runtime/record/writer.h"
#include "runtime/run/profile/stream.h"

struct round {
	struct command *command;
	struct interrupts interrupts;
	far_run_list runs;
	struct destination results;
	struct archive *archive; /* for flight recorders */
};

static bool is_host(const char *host)
{
	const char *at = strrchr(host, '@'), *name = at ? at + 1 : host;
	bool is_sound = name[0] && name[0] != '-' && host[0] != '-';

	/* ssh may hand the name to a shell, for a ProxyCommand. */
	for (const char *letter = host; *letter; letter++)
		is_sound &= isalnum((unsigned char)*letter) || strchr("._-@:/%[]+=", *letter);
	return is_sound;
}

static bool open_round(struct round *round, struct error *error)
{
	struct command *command = round->command;
	name_list hosts = command->line.remote.hosts;

	if (command->build.architecture)
		return fail_usage(error, "--remote learns the architecture, so it takes no -a");
	if (hosts.count > 1 && !command->line.run.load.is_recording)
		return fail_usage(error, "only 'ntap record' takes more than one --remote");
	if (hosts.count > 1 && command->bundle_path)
		return fail_usage(error, "-m writes one bundle, so it takes one --remote");
	if (hosts.count > 1 && is_standard(command->line.run.recording_path))
		return fail_usage(error,
				  "-o - has room for one recording, so it takes one --remote") ||
		       with_help(error, "-o RUN.ntr writes RUN-HOST.ntr for each");
	EACH (host, hosts) {
		if (!is_host(host))
			return fail_usage(error, "--remote takes [USER@]HOST, not '%s'", host);
		PUSH(command->arena, round->runs,
		     NEW(command->arena, struct far_run,
			 .machine.ssh = { command->arena, &round->interrupts, .host = host }));
	}
	if (!outlets_start(error))
		return false;
	outlets_limit(command->line.run.limit_ns);
	return interrupts_hold(&round->interrupts, command->line.run.watch.condition, error);
}

static void close_round(struct round *round)
{
	EACH (run, round->runs) {
		destination_abandon(&run->recording);
		ssh_close(&run->machine.ssh);
	}
	destination_abandon(&round->results);
	archive_close(round->archive);
	interrupts_release(&round->interrupts);
}

/* Connects, and has the compiler work for that machine. */
static bool aim_at(struct machine *machine, struct command *command, struct error *error)
{
	struct build_options *options = &command->build;

	if (!machine_connect(machine, error))
		return false;
	options->architecture = machine->architecture;
	if (command->line.run.load.workload.pid)
		options->default_program =
			machine_program_of(machine, command->line.run.load.workload.pid);
	if (command->line.run.load.supply &&
	    !(options->supply = copy_far_supply(
		      &machine->ssh, supply_title(command->line.run.load.supply), error)))
		return false;
	if (!options->kernel)
		options->kernel =
			copy_far_kernel(&machine->ssh, !supply_has_kernel(options->supply), error);
	return options->kernel != NULL;
}

bool with_far_kernel(struct command *command, command_action *act, struct error *error)
{
	struct round round = { .command = command };

	if (!command->line.remote.hosts.count)
		return act(command, error);
	if (!open_round(&round, error))
		return false;

	bool ok = aim_at(&round.runs.items[0]->machine, command, error) && act(command, error);

	close_round(&round);
	return ok;
}

/* run.ntr and root@alpha make run-alpha.ntr. */
static const char *path_for_host(struct arena *arena, const char *path, const char *host)
{
	const char *name = basename(path), *ending = strrchr(name, '.');
	char *label = arena_strdup(arena, ssh_host_name(host));

	for (char *letter = label; *letter; letter++)
		if (!isalnum((unsigned char)*letter) && !strchr(".-", *letter))
			*letter = '_';
	if (!ending || ending == name)
		ending = name + strlen(name);
	return arena_printf(arena, "%.*s-%s%s", (int)(ending - path), path, label, ending);
}

static bool open_recordings(struct round *round, struct error *error)
{
	const struct session_settings *options = &round->command->line.run;

	EACH (run, round->runs) {
		const char *path = options->recording_path, *host = run->machine.ssh.host;

		if (round->runs.count > 1)
			path = path_for_host(round->command->arena, path, host);
		EACH (other, round->runs)
			if (other_index < run_index && same(other->recording.path, path))
				return fail_usage(error, "%s and %s would both be recorded in %s",
						  other->machine.ssh.host, host, path);
		if (!writer_may_open(path, options->overwrites, error) ||
		    !destination_open(&run->recording, path, CONTENT_RECORDING, error))
			return false;
	}
	return true;
}

static bool open_archive(struct round *round, struct error *error)
{
	const struct session_settings *options = &round->command->line.run;

	round->archive = archive_open(options->recording_path, options->watch.folder_bytes, error);
	EACH (run, round->runs)
		run->archive = round->archive;
	return round->archive != NULL;
}

static bool open_files(struct round *round, struct error *error)
{
	const struct session_settings *options = &round->command->line.run;

	if (options->watch.condition)
		return open_archive(round, error);
	return destination_open(&round->results, options->output_path, CONTENT_RESULTS, error) &&
	       (!options->load.is_recording || open_recordings(round, error));
}

static void add_words(struct arena *arena, name_list *words, name_list more)
{
	EACH (word, more)
		PUSH(arena, *words, word);
}

static name_list runner_words(const struct round *round, const struct far_run *run)
{
	const struct command *command = round->command;
	struct arena *arena = command->arena;
	name_list words = { 0 };

	if (command->line.command->id != COMMAND_RUN)
		PUSH(arena, words, command->line.command->word);
	add_words(arena, &words, command->line.remote.words);
	if (run == round->runs.items[0])
		add_words(arena, &words, command->line.remote.first_words);
	if (command->line.run.load.is_recording || round->results.path) {
		PUSH(arena, words, "-o");
		PUSH(arena, words, round->results.path ? FAR_RESULTS_PATH : run->machine.recording);
	}
	PUSH(arena, words, "--");
	PUSH(arena, words, run->machine.bundle);
	add_words(arena, &words, command->line.run.inputs.arguments);
	return words;
}

static void tell_of_programs(const struct manifest *manifest, const char *host)
{
	EACH (site, manifest->sites) {
		if (site->kind != SITE_USER_FUNCTION)
			continue;
		notice("%s was read here; %s must have the same build at that path", site->owner,
		       host);
		return;
	}
}

static bool install(const struct round *round, struct far_run *run, const struct build *build,
		    struct error *error)
{
	const struct manifest *manifest = build->translation->manifest;
	bool only_looks = round->command->line.command->id == COMMAND_PROBE;
	struct machine *machine = &run->machine;

	if (round->command->line.run.load.is_recording && !stream_is_offered(manifest, error))
		return false;
	if (manifest->units.count && !only_looks && !machine_gain_root(machine, error))
		return false;
	if (!round->command->line.compiler.is_quiet)
		tell_of_programs(manifest, machine->ssh.host);
	if (round->archive)
		machine->recording =
			arena_printf(round->command->arena, "%s/incidents", machine->folder);
	run->words = runner_words(round, run);
	return machine_install(machine, &build->compiled.bundle, error);
}

static bool prepare(const struct round *round, struct far_run *run, const struct source *script,
		    struct error *error)
{
	struct command own = *round->command;
	struct build build = new_build(&own, script);
	bool ok = aim_at(&run->machine, &own, error) && compile_as_asked(&own, &build, error) &&
		  (own.build.last_pass != PASS_RUN || install(round, run, &build, error));

	if (build.diagnostics.errors && strstr(script->text, "process"))
		notice("with --remote, programs are still read here: each must be on both machines, at one path");
	text_free(&build.compiled.bundle);
	return ok;
}

/* A runner whose end was not seen may still be writing. */
static bool fetch_recording(struct far_run *run, struct error *error)
{
	struct machine *machine = &run->machine;

	if (run->status == STATUS_SSH_FAILED) {
		fail(error, "%s: the recording was not brought back", machine->ssh.host);
		return machine_tell_of_recording(machine, error);
	}
	if (run->archive)
		return machine_remove_incidents_folder(machine, error);
	return machine_fetch_recording(machine, machine->recording, &run->recording, error) &&
	       (run->recording.has_begun || run->status ||
		fail(error, "%s recorded nothing", machine->ssh.host));
}

/* Each machine's is fetched whatever became of the others. */
static bool fetch_recordings(struct round *round)
{
	struct arena *arena = round->command->arena;
	name_list paths = { 0 };
	bool has_all = true;

	EACH (run, round->runs) {
		struct error error = { 0 };

		if (run->has_started && !fetch_recording(run, &error)) {
			error_report(&error);
			has_all = false;
		} else if (run->recording.has_begun) {
			PUSH(arena, paths, run->recording.path);
		}
	}
	if (paths.count && !is_standard(paths.items[0]))
		notice("wrote %s; next, 'ntap report %s'", join_names(arena, paths, ", ", " and "),
		       join_names(arena, paths, " ", " "));
	return round->archive ? has_all : paths.count == round->runs.count;
}

static bool run_all(struct round *round, struct error *error)
{
	struct command *command = round->command;
	struct destination *results = &round->results;

	/* Our time is up before the runner's, so what a reader leaves is kept on this machine. */
	outlets_limit(command->line.run.limit_ns);
	if (command->line.run.is_top && round->runs.count == 1 && !results->path &&
	    isatty(STDIN_FILENO) && isatty(STDOUT_FILENO))
		return run_on_terminal(round->runs.items[0], error);

	bool ok = runs_attend(command->arena, round->runs, results, error);

	if (command->line.run.load.is_recording && !fetch_recordings(round))
		ok = false;

	/* A reader that has had enough, such as head, is no failure. */
	if ((ok || results->has_begun) && results->failure != EPIPE &&
	    !destination_finish(results, error))
		ok = false;
	return ok;
}

bool run_remotely(struct command *command, const struct source *script, struct error *error)
{
	struct round round = { .command = command };
	bool runs = command->build.last_pass == PASS_RUN;

	if (!open_round(&round, error))
		return false;

	bool ok = !runs || open_files(&round, error);

	EACH (run, round.runs)
		ok = ok && prepare(&round, run, script, error);
	ok = ok && (!runs || run_all(&round, error));
	close_round(&round);
	return ok;
}
