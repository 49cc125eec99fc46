/* Where a script's prints go, whichever back end made them. */
#pragma once

#include "runtime/report/episodes.h"
#include "runtime/run/symbols/symbols.h"

enum {
	MAX_COMMANDS = 256
};

struct output {
	FILE *file;
	const struct manifest *manifest;
	struct symbols *symbols;
	struct text line;
	void (*hear)(void *context, const struct episode *episode); /* may be NULL */
	void (*switch_file)(void *context);			    /* likewise */
	void *context;
	bool has_had_bad_time;
	struct error error;	      /* the first that the script raised */
	bool awaits_message;	      /* that of an error() which has only been counted so far */
	pid_t commands[MAX_COMMANDS]; /* that system() has started; 0 for none */
};

/* The result of sprintf is left in output->line. */
void output_print(struct output *output, const struct manifest_format *format,
		  const uint64_t *arguments, int64_t place);

/* Records an error of the script's, unless it has one already. Returns false. */
bool output_fail(struct output *output, int64_t place, const char *message);
