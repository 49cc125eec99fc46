/* The processes that run one build of a program, and their memory. */
#pragma once

#include "runtime/system/user/running.h"

struct loaded_program {
	pid_t pid;
	uint64_t address; /* of the offset that was asked for */
	int memory;	  /* stays this process's, whoever gets its id */

	/* If its layouts are declared. */
	int64_t release;
	const char *route; /* to its file */
	uint64_t distance; /* that the file was moved as it was loaded */
};

typedef LIST(struct loaded_program *) loaded_list;

/* Empty if the file cannot be read. */
const char *loaded_build_of(struct arena *arena, const char *path);

/* `title` and `build` are as a site has them. With a pid of 0, all processes count. */
loaded_list loaded_programs_open(struct arena *arena, const char *title, const char *build,
				 uint64_t offset, pid_t pid);
void loaded_programs_close(loaded_list programs);

/* Returns how many bytes there were. */
size_t loaded_program_read(const struct loaded_program *program, uint64_t address, void *to,
			   size_t bytes);
bool loaded_program_has_ended(const struct loaded_program *program);

/* By the symbols of its file; 0 if they have no such name, or several. */
uint64_t loaded_program_global(const struct loaded_program *program, const char *name);
