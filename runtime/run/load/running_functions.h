/*
 * Finds the functions of a program whose layouts the script has declared, in files that have only
 * symbols. Nothing says which release such a file is, and a vendor may have changed its structs. So
 * its code is asked: it fits a release if each witness that it has uses that release's offset.
 */
#pragma once

#include "runtime/run/load/running_marks.h"
#include "runtime/system/user/loaded.h"
#include "runtime/system/user/versions.h"

struct declared_file {
	const struct manifest_program *program;
	const struct running_file *file;
	const char *title, *build;
	uint64_t address, offset; /* of the symbol */
	const char *releases;	  /* that it fits, in words; NULL if none */
	int64_t release;	  /* one of them */
	struct error why_not;
	place_list places; /* of the script's sites; a place's mark has the function's name */
};

typedef LIST(struct declared_file *) declared_file_list;

/* Those that define a declared program's symbol, and that the script has no other probes for. */
declared_file_list find_declared_files(struct arena *arena, const struct manifest *manifest,
				       struct user_processes *processes);

/* The processes that run those of the files which have the symbol. With a pid of 0, all count. */
loaded_list declared_programs_open(struct arena *arena, declared_file_list files,
				   const char *symbol, pid_t pid);
