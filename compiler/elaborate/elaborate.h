/* Pass 2: syntax trees to the intermediate form. */
#pragma once

#include "compiler/elaborate/ir.h"
#include "compiler/parse/parse.h"
#include "runtime/system/kernel/types.h"
#include "runtime/system/user/workload.h"

enum {
	MAX_ARRAY_ENTRIES = 1 << 24
};

struct elaboration_input {
	ast_file_list files;
	name_list arguments;
	const char *architecture;    /* NULL for this machine's */
	const char *default_program; /* for `process` with no path; may be NULL */
	const struct workload
		*workload;  /* whose programs running() finds; NULL if it may not look */
	const char *kernel; /* what -r was given, or NULL */
	struct kernel_types *btf;
	const char *btf_directory; /* NULL if its modules cannot be listed */
	int64_t array_entries;	   /* for those with no size; 0 for the default */
	bool lists_points; /* nothing will be attached, so a wildcard may match any number */
	bool wants_counters;
	bool keeps_fields; /* pipelines store every field, even one that the script does not use */
};

/* Returns NULL after reporting errors. The result needs only the arena. */
struct ir_program *elaborate(struct arena *arena, const struct elaboration_input *input,
			     struct diagnostics *diagnostics);

/* It knows every file's definitions, and has lowered nothing. The caller closes its user files. */
struct elaborator *new_elaborator(struct arena *arena, const struct elaboration_input *input,
				  struct diagnostics *diagnostics);
