/* What the files that infer types share. */
#pragma once

#include "compiler/elaborate/elaborator.h"

struct inference {
	struct elaborator *elaborator;

	struct value_type *result; /* of the function being inferred */
	bool has_changed;
	bool has_settled; /* all that definitions tell is known, so uses may fill the gaps */
	bool reports;
};

void infer_value(struct inference *inference, struct ir_node *node, enum value_kind wanted);

/* Gives a string room for at least so many words. */
void widen(struct inference *inference, struct value_type *type, size_t words);

void infer_builtin(struct inference *inference, struct ir_node *node);
void infer_print(struct inference *inference, struct ir_node *node);
