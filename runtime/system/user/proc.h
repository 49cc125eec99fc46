/* What /proc lists. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "runtime/base/arena.h"

typedef LIST(pid_t) pid_list;

/* Those of "/proc", or of a process's "task" folder. */
pid_list pids_in(struct arena *arena, const char *folder);

struct code_mapping {
	pid_t pid;
	int64_t time_ns; /* when it was made; 0 if that is not known */
	uint64_t start, end, offset, device, inode;
	const char *path; /* as the process sees it; only a file's begins with a slash */
};

/* Each mapping's path lasts only for its visit. A process that has ended has none. */
typedef void mapping_visitor(void *context, const struct code_mapping *mapping);

void visit_code_mappings(pid_t pid, mapping_visitor *visit, void *context);

/* Those through which it writes to a file. */
void visit_shared_mappings(pid_t pid, mapping_visitor *visit, void *context);
