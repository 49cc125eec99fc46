/*
 * The commands and options of ntap and ntaprun. The parser and --help read these tables, and the
 * man pages and the completion read --help.
 */
#pragma once

#include "runtime/cli/command_line.h"

/* Sets of commands. */
enum {
	RUNS = COMMAND_RUN | COMMAND_TOP | COMMAND_RECORD,
	RUNS_AND_PROBE = RUNS | COMMAND_PROBE,
	READERS = COMMAND_REPORT | COMMAND_COMPARE | COMMAND_DUMP,
	LISTINGS = COMMAND_LIST | COMMAND_LIST_DETAILS,
	RESOLVERS = RUNS_AND_PROBE | LISTINGS | COMMAND_NEW, /* of probe points */
	ALL_COMMANDS = (COMMAND_VERSION << 1) - 1,
	ONLY_NTAP = COMMAND_VERSION << 1, /* added to a set: but not in ntaprun */
};

/* Where --remote sends an option. */
enum reach {
	STAYS_HERE,
	TO_EACH_RUNNER,
	TO_FIRST_RUNNER,
};

struct typed_option {
	const char *name, *value;
	const struct option_row *row;
};

/* Checks the value, and stores it in `member` of the line, or where it knows. */
typedef bool option_taker(struct command_line *line, struct typed_option option, void *member,
			  struct error *error);

/* An option that differs by command has several rows. */
struct option_row {
	const char *names; /* with ", " between them */
	const char *value; /* NULL if it takes none; "a|b" for one of these words */
	unsigned int commands;
	const char *help;
	option_taker *take; /* NULL if it changes nothing */
	size_t offset;	    /* of the member */
	int64_t most;	    /* of a count */
	enum reach reach;
	const char *heading; /* in --help, of this row and those that follow */
};

/* A better way out than --help, for an option that these commands refuse. */
struct detour {
	const char *name, *value; /* a value of NULL stands for any */
	unsigned int commands;
	const char *way_out;
	const char *cause; /* NULL for the usual one */
};

/* Each ends with a zeroed row. */
extern const struct command_row command_table[];
extern const struct option_row option_table[];
extern const struct detour detours[];

static inline bool command_takes(enum program program, const struct command_row *command,
				 const struct option_row *option)
{
	return command->programs & program && option->commands & command->id &&
	       (program == NTAP || !(option->commands & ONLY_NTAP));
}

/* As in "ntap record". */
static inline const char *command_title(struct arena *arena, enum program program,
					const struct command_row *command)
{
	return arena_printf(arena, "%s%s%s", program == NTAP ? "ntap" : "ntaprun",
			    command->word[0] ? " " : "", command->word);
}

/* values.c */

option_taker take_flag, take_text, take_once, take_another, take_count, take_pid, take_verbosity,
	take_setting, take_seconds, take_size, take_threshold, take_word, take_format,
	take_attach_mode, take_supply, take_address, take_condition, take_fields, take_ratio;
