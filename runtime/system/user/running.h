/* The programs and libraries that a run can expect to meet. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "runtime/base/arena.h"

struct code_range {
	uint64_t start, end, offset;
};

struct running_file {
	const char *name;	/* where it is or was; for a container's, below /proc/PID/root */
	const char *own_name;	/* the same, as its process knows it */
	const char *route;	/* opens it from here */
	pid_t pid;		/* a process that runs it, or 0 if none is known to */
	bool is_replaced;	/* the name has gone, or leads to another file */
	struct code_range code; /* where that process has some of it */
};

typedef LIST(const struct running_file *) running_list;

/*
 * Those of the command if there is one, else those of the process, or with 0 of all that can be
 * seen. Each real file is listed once.
 */
running_list user_running_files(struct arena *arena, const char *command, pid_t pid);

/* Each process's code from any file whose last name begins as that of the path does. */
running_list user_mappings_named(struct arena *arena, const char *path, pid_t pid);

/* Such a path, for a file that is deleted or in a container, leads elsewhere once it is resolved.
 */
bool user_is_reached_through_proc(const char *path);

bool are_one_file(const char *path, const char *other);

/* Also if they are two containers' views of one file in their image, as a breakpoint sees them. */
bool are_one_program(const char *path, const char *other);
