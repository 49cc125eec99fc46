/* A walk over code and the functions that it calls, which stamps each variable that is read. */
#pragma once

#include "compiler/elaborate/elaborator.h"

struct walk {
	struct elaborator *elaborator;
	unsigned int stamp;
	ir_list reached;
	bool spares_script;  /* its code stays as written */
	bool ignores_causes; /* and the statements that serve only them */
};

/* The stamps of any earlier walk mean nothing from here on. */
struct walk walk_begin(struct elaborator *elaborator);

void walk_handlers(struct walk *walk, handler_list handlers);

/* Goes on to the helpers that write what it has read, and to theirs. Returns them. */
unit_list walk_helpers(struct walk *walk);

/* All that runs in its own right, and then its helpers. */
void walk_program(struct walk *walk);

/* Whether a pipeline that it has reached has the episode's cause. */
bool walk_hears(const struct walk *walk, const struct ir_episode *episode);

/* Whether the code writes a global that it has read, or tells of an episode that it hears. */
bool walk_reads_from(const struct walk *walk, const struct ir_node *code);
