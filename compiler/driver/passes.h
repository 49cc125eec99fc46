/* Runs the compiler's passes in order, from a script's text to a bundle. */
#pragma once

#include "compiler/compile/compile.h"
#include "compiler/parse/parse.h"
#include "runtime/run/vm/globals.h"
#include "runtime/system/kernel/supply.h"
#include "runtime/system/user/workload.h"

enum pass {
	PASS_PARSE = 1,
	PASS_ELABORATE,
	PASS_TRANSLATE,
	PASS_COMPILE,
	PASS_RUN,
};

struct build_options {
	enum pass last_pass;
	name_list tapset_folders; /* in the order in which they are searched */
	const char *kernel;	  /* a release or a folder of BTF; NULL for the running one */
	const char
		*architecture; /* a name that architecture_named knows; NULL for this machine's */
	struct supply *supply; /* of --btf; or NULL */
	bool runs_here;
	struct script_inputs inputs;
	struct workload workload;
	const char *default_program;
	int64_t array_entries; /* for arrays with no size; 0 for the default */
	bool presets;	       /* -G and the arguments become the bundle's defaults */
	bool wants_counters;
	bool keeps_fields;   /* pipelines store every field, for a recording */
	bool wants_detail;   /* tapsets add the marks that cost more */
	bool finds_programs; /* running() may look at this machine's processes */
	bool is_verbose;
	struct compile_options compile;
};

/* What each pass made; NULL or empty past the last. */
struct build {
	struct arena *arena;
	const struct build_options *options;
	struct diagnostics diagnostics;

	const struct source *script;
	ast_file_list files;
	struct ir_program *program;
	struct translation *translation;
	struct compiled compiled;
};

/* A mistake in the script is reported through the diagnostics, and leaves `error` empty. */
bool build_script(struct build *build, struct error *error);

/* Pass 1 alone. */
bool build_parse(struct build *build, struct error *error);

struct elaborator;
typedef bool inspector(struct elaborator *elaborator, void *context, struct error *error);

/* Parses, and then lends `inspect` an elaborator in place of running pass 2. */
bool build_inspect(struct build *build, inspector *inspect, void *context, struct error *error);

/* Appends what the pass made, as -p shows it. */
void build_show(const struct build *build, enum pass pass, struct text *out);

void announce_pass(const struct build_options *options, enum pass pass, const char *what,
		   int64_t start_ns);
