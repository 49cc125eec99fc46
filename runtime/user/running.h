/* The programs and libraries that a run can expect to meet. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "runtime/base/arena.h"

/*
 * Those of the command if there is one, else those of the process, or with 0 of all that can be
 * seen. Each real file is listed once.
 */
name_list user_running_files(struct arena *arena, const char *command, pid_t pid);

/* Such a path, for a file that is deleted or in a container, leads elsewhere once it is resolved.
 */
bool user_is_reached_through_proc(const char *path);
