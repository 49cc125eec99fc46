#include "runtime/run/load/programs.h"

#include <fcntl.h>
#include <unistd.h>

#include "runtime/base/file.h"
#include "runtime/run/load/omissions.h"
#include "runtime/system/user/build_id.h"
#include "runtime/system/user/elf.h"

struct version {
	const struct running_file *file;
	const char *build; /* NULL if it cannot be read */
	struct error why;
	int descriptor; /* -1 unless it is held */
	bool is_probed;
};

/* All that goes by one name. */
struct program {
	const char *name;
	LIST(struct version *) versions;
	struct stat status; /* of what had the name at the start; zeroed if nothing did */
	bool is_awaited;    /* the script is for whatever runs under that name */
	bool is_unchecked;  /* its bundle does not say which build it is for */
};

struct programs {
	struct arena *arena;
	struct user_processes processes;
	bool holds_files;
	LIST(struct program *) known;
	name_list unseen;
};

struct programs *programs_new(struct arena *arena, const struct load_settings *settings)
{
	return NEW(arena, struct programs, arena,
		   .processes = { arena, settings->workload.command,
				  .pid = settings->workload.command ? 0 : settings->workload.pid });
}

struct user_processes *programs_processes(struct programs *programs)
{
	return &programs->processes;
}

static struct version *read_version(struct arena *arena, const struct running_file *file,
				    bool holds)
{
	struct version *version = NEW(arena, struct version, file, .descriptor = -1);
	struct user_elf opened;
	struct stat status;

	/* Merely opening a device can set it off. */
	if (stat(file->route, &status) != 0) {
		fail(&version->why, "cannot open %s: %m", file->route);
		with_help(
			&version->why, "%s",
			file->is_replaced
				? "only root can reach a library that has been replaced"
				: "the program must be where it was when the script was compiled");
	} else if (!S_ISREG(status.st_mode)) {
		fail(&version->why, "%s is not a program", file->name);
	} else if (user_open_elf(file->route, &opened, &version->why)) {
		version->build = user_build_of(arena, opened.elf);
		if (holds)
			version->descriptor = fcntl(opened.fd, F_DUPFD_CLOEXEC, 0);
		user_close_elf(&opened);
	}
	return version;
}

static struct program *program_named(struct programs *programs, const char *title)
{
	struct arena *arena = programs->arena;
	const char *name = user_name_in_title(arena, title);

	EACH (known, programs->known)
		if (same(known->name, name))
			return known;

	struct program *program = NEW(arena, struct program, .name = name);
	running_list files = user_versions(&programs->processes, name);

	stat(name, &program->status);
	EACH (file, files)
		PUSH(arena, program->versions, read_version(arena, file, programs->holds_files));
	PUSH(arena, programs->known, program);
	return program;
}

/* A site that names no build is for the file that has the name. */
static bool is_for(const struct manifest_site *site, const struct version *version)
{
	return version->build && (site->build_id[0] ? same(site->build_id, version->build)
						    : !version->file->is_replaced);
}

static bool fail_other_build(const struct manifest_site *site, const struct version *version,
			     struct error *error)
{
	const struct running_file *file = version->file;

	if (!version->build) {
		*error = version->why;
		return false;
	}
	if (!file->is_replaced) {
		fail(error, "%s is another build than the script was compiled for (build-id %s)",
		     file->name, site->build_id);
		return with_help(error, "compile the script again");
	}
	fail(error,
	     "process %d runs another build of %s than the script was compiled for: the file was "
	     "replaced after it started",
	     file->pid, file->name);
	return with_help(error,
			 "compile the script on this machine with -x %d, or restart the process",
			 file->pid);
}

/* The last process of a replaced build may have ended since, and then the other builds will do. */
bool programs_check(struct programs *programs, const struct manifest *manifest,
		    const struct manifest_site *site, struct error *error)
{
	const struct program *program = program_named(programs, site->owner);

	EACH (version, program->versions) {
		if (is_for(site, version))
			return true;
		EACH (other, manifest->sites)
			if (other->kind == SITE_USER_FUNCTION && is_for(other, version) &&
			    program_named(programs, other->owner) == program)
				return true;
		if (programs->processes.pid) /* only the file that it runs counts */
			break;
	}
	return fail_other_build(site, program->versions.items[0], error);
}

name_list programs_paths(struct programs *programs, const struct manifest_site *site)
{
	const struct program *program = program_named(programs, site->owner);
	name_list paths = { 0 };

	EACH (version, program->versions)
		if (is_for(site, version))
			PUSH(programs->arena, paths,
			     arena_printf(programs->arena, "/proc/self/fd/%d",
					  version->descriptor));
	return paths;
}

name_list programs_routes(struct programs *programs, const struct manifest_site *site)
{
	const struct program *program = program_named(programs, site->owner);
	name_list routes = { 0 };

	EACH (version, program->versions)
		if (is_for(site, version))
			PUSH(programs->arena, routes, version->file->route);
	return routes;
}

static void hold_site(struct programs *programs, const struct manifest_site *site)
{
	struct program *program = program_named(programs, site->owner);

	program->is_awaited |= !site->is_found && same(site->owner, program->name);
	program->is_unchecked |= !site->build_id[0];
	EACH (version, program->versions)
		version->is_probed |= is_for(site, version);
}

static const char *why_unseen(struct arena *arena, const struct version *version)
{
	const struct running_file *file = version->file;

	if (!file->is_replaced)
		return arena_printf(
			arena,
			"%s is another build than the script was compiled for, so only processes that began before it was replaced are probed. Compile the script again.",
			file->name);
	return arena_printf(
		arena,
		"Process %d and any others that began before %s was replaced are not probed: %s. Restart them, or try -x %d.",
		file->pid, file->name,
		version->build ? "the script has no probes for their build" : version->why.cause,
		file->pid);
}

static void warn_of_unseen(struct programs *programs)
{
	struct arena *arena = programs->arena;
	pid_t chosen = programs->processes.pid;
	name_list unloaded = { 0 };

	EACH (program, programs->known) {
		if (program->is_unchecked)
			notice("warning: the bundle does not say which build of %s it is for, and in "
			       "another its results are wrong; compile the script again",
			       program->name);
		if (chosen && !program->versions.items[0]->file->pid)
			PUSH(arena, unloaded, program->name);
		EACH (version, program->versions)
			if (!chosen && program->is_awaited && !version->is_probed &&
			    (version->build || version->file->is_replaced))
				PUSH(arena, programs->unseen, why_unseen(arena, version));
	}
	if (unloaded.count)
		notice("warning: process %d has not loaded %s, so no probe there fires until it does",
		       chosen, some_names(arena, unloaded));
	EACH (sentence, programs->unseen)
		notice("warning: %s", sentence);
}

struct programs *programs_hold(struct arena *arena, const struct manifest *manifest,
			       target_list targets, const struct load_settings *settings)
{
	struct programs *programs = programs_new(arena, settings);

	programs->holds_files = true;
	EACH (target, targets) {
		EACH (site, target->sites)
			if (target->first->kind == SITE_USER_FUNCTION && !target->lack)
				hold_site(programs, manifest->sites.items[site]);
		EACH (place, target->places)
			program_named(programs, place->title);
	}
	warn_of_unseen(programs);
	return programs;
}

void programs_release(struct programs *programs)
{
	EACH (program, programs->known)
		EACH (version, program->versions)
			if (version->descriptor >= 0)
				close(version->descriptor);
}

/* A library that has gone may have a successor with another number. */
static bool has_changed(const struct program *program, struct arena *arena)
{
	const struct stat *then = &program->status;
	struct stat now;

	if (stat(program->name, &now) != 0)
		return then->st_ino && strstr(basename(program->name), ".so.");
	if (!same_file(&now, then))
		return true;
	if (memcmp(&now.st_mtim, &then->st_mtim, sizeof(now.st_mtim)) == 0)
		return false;
	EACH (version, program->versions)
		if (version->build && are_one_file(version->file->route, program->name))
			return !same(read_version(arena, version->file, false)->build ?: "",
				     version->build);
	return false;
}

/* A chosen process is seen for as long as it keeps the file that it had. */
static bool has_loaded_anew(pid_t pid, const struct program *program, struct arena *arena)
{
	const struct running_file *file =
		user_versions(&(struct user_processes){ arena, .pid = pid }, program->name)
			.items[0];

	return file->pid && !file->is_replaced && are_one_file(file->route, program->name);
}

name_list programs_unseen(const struct programs *programs, struct arena *arena)
{
	pid_t chosen = programs->processes.pid;
	name_list sentences = { 0 };

	EACH (sentence, programs->unseen)
		PUSH(arena, sentences, sentence);
	EACH (program, programs->known)
		if (has_changed(program, arena) &&
		    (!chosen || has_loaded_anew(chosen, program, arena)))
			PUSH(arena, sentences,
			     arena_printf(
				     arena,
				     "%s was replaced during the run, and what runs the new file is not traced. Start again.",
				     program->name));
	return sentences;
}
