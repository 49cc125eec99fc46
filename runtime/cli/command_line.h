/* A command line of ntap or ntaprun, once it has been read. table.c says what it may hold. */
#pragma once

#include "runtime/analysis/settings.h"
#include "runtime/base/destination.h"
#include "runtime/run/session/settings.h"

enum program {
	NTAP = 1 << 0,
	NTAPRUN = 1 << 1,
};

/* A bit each, so that an option can name several. */
enum command_id {
	COMMAND_RUN = 1 << 0,
	COMMAND_TOP = 1 << 1,
	COMMAND_RECORD = 1 << 2,
	COMMAND_PROBE = 1 << 3,
	COMMAND_REPORT = 1 << 4,
	COMMAND_COMPARE = 1 << 5,
	COMMAND_DUMP = 1 << 6,
	COMMAND_LIST = 1 << 7,
	COMMAND_LIST_DETAILS = 1 << 8,
	COMMAND_NEW = 1 << 9,
	COMMAND_SCRIPTS = 1 << 10,
	COMMAND_TAPSETS = 1 << 11,
	COMMAND_INFO = 1 << 12,
	COMMAND_VERSION = 1 << 13,
};

struct command_row {
	enum command_id id;
	unsigned int programs;
	const char *word; /* the first word, or an option anywhere; "" for a plain run */
	const char *operands, *summary;
};

/* What only ntap takes. The compiler checks the values that only it can judge. */
struct compiler_options {
	const char *text, *listed, *bundle_name, *architecture, *kernel, *buffer_size;
	name_list tapset_folders, limits;
	int64_t last_pass; /* 0 for all */
	bool keeps_fields, wants_detail, wants_counters, keeps_files, is_quiet, skips_cache;
};

struct remote_options {
	name_list hosts;
	name_list words;       /* the options that every runner gets */
	name_list first_words; /* those that only the first gets */
};

struct command_line {
	struct arena *arena;
	enum program program;
	const struct command_row *command;
	bool wants_help, wants_version;

	struct session_settings run; /* with -o, --format and the operands of every command */
	struct compiler_options compiler;
	struct remote_options remote;

	struct query query;
	bool wants_html, wants_trace; /* in place of run.format */
	double fail_above;	      /* 0 for none */
};

/* With --help or --version, the line may be incomplete. */
bool command_line_read(struct arena *arena, enum program program, int argc, char **argv,
		       struct command_line *line, struct error *error);

/* Takes the first operand off; NULL if there is none. */
const char *command_line_shift(struct command_line *line);

/* The words of -c that may name files which it reads. */
name_list command_line_inputs(const struct command_line *line);

/* Refuses an -o that would destroy something, and a recording that could not start. */
bool command_line_check_output(const struct command_line *line, enum content content,
			       name_list inputs, struct error *error);
