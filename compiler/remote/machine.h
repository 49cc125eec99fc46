/*
 * The far machine: what it is, and the folder that ntap has there. It needs a POSIX shell, and
 * cat, chmod, id, mkdir, rm, rmdir, sleep and uname.
 */
#pragma once

#include "compiler/remote/ssh.h"

struct machine {
	struct ssh ssh;
	const char *architecture;
	bool is_root, uses_sudo;
	bool can_execute; /* what is in the folder */

	/* Paths there. The first two are empty if there is none. */
	const char *folder, *runner, *bundle, *recording;
};

/* The caller fills in `ssh` as for ssh_prepare(), and closes it even after a failure. */
bool machine_connect(struct machine *machine, struct error *error);

/* The path of a process's program there, or NULL. */
const char *machine_program_of(struct machine *machine, pid_t pid);

/* Unless the user is root there, tries sudo. */
bool machine_gain_root(struct machine *machine, struct error *error);

/* The script, as root if that was gained. */
const char *machine_privileged(const struct machine *machine, const char *script);

/* Copies the bundle, and a runner. */
bool machine_install(struct machine *machine, const struct text *bundle, struct error *error);

/* Deletes it there once it is safe here. If there is none, nothing is delivered, and it succeeds.
 */
bool machine_fetch_recording(struct machine *machine, const char *far_path,
			     struct destination *destination, struct error *error);

/* For a flight recorder, `recording` is a folder. It stays, and this fails, unless it is empty. */
bool machine_remove_incidents_folder(struct machine *machine, struct error *error);

/* Adds to an error where the recording was left, and returns false. */
bool machine_tell_of_recording(const struct machine *machine, struct error *error);
