/* What the two back ends share: the manifest that they both add to. */
#pragma once

#include "compiler/translate/translate.h"

struct translator {
	struct arena *arena;
	struct ir_program *program;
	struct diagnostics *diagnostics;
	struct manifest *manifest;

	handler_list site_handlers; /* numbered as in the manifest */
	LIST(struct ir_function *) vm_functions;
	size_t vm_handlers; /* the triggers and the surveys */
};

/* Each adds an entry to the manifest, and returns its index. Only strings may repeat. */
int64_t add_place(struct translator *translator, struct span span, enum fault_kind fault);
int64_t add_layout(struct translator *translator, const struct manifest_layout *layout,
		   struct span span);
int64_t add_string(struct translator *translator, const char *text);
int64_t add_format(struct translator *translator, const struct ir_node *print);

/* These fill in the manifest, and number the variables and handlers to match. */
void describe_globals(struct translator *translator);
void describe_units(struct translator *translator);
void describe_pipelines(struct translator *translator);

/* Returns them, with their functions numbered from `first`. */
handler_list describe_surveys(struct translator *translator, size_t first);
handler_list describe_derivations(struct translator *translator, size_t first);

void generate_bytecode(struct translator *translator);
const char *generate_c(struct translator *translator);
