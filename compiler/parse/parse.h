/* Pass 1: text to syntax trees. */
#pragma once

#include "compiler/diagnostics.h"
#include "compiler/parse/ast.h"

/* A script, and then every tapset, in the order in which names are looked up. */
typedef LIST(struct ast_file *) ast_file_list;

/* Returns NULL after reporting the first error. */
struct ast_file *parse_source(struct arena *arena, const struct source *source,
			      struct diagnostics *diagnostics);

/* Adds the tapsets of a folder, in order of their names. */
bool parse_tapsets(struct arena *arena, const char *folder, struct diagnostics *diagnostics,
		   ast_file_list *files, struct error *error);
