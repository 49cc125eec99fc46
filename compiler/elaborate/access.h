/* What the files share that turn $variables, members and elements into reads. */
#pragma once

#include "compiler/elaborate/elaborator.h"

/* A node being resolved. */
struct access {
	struct elaborator *elaborator;
	struct ir_node *node;
	bool reports;
	bool is_user;
};

#define MAKE(fields, ...) IR(access->elaborator->arena, access->node->span, fields, __VA_ARGS__)
#define NUMBER(value) MAKE((IR_NUMBER, .number = (int64_t)(value)))
#define SUM(a, b) MAKE((IR_ARITHMETIC, .operation = ARITHMETIC_ADD), a, b)

extern const struct ctype long_type;

/* Returns false, after saying why if the access `reports`. */
bool refuse(const struct access *access, const char *help, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* These replace the node: by a value, by one in the low bits of a word, by one in memory. */
bool become(const struct access *access, const struct ctype *type, struct ir_node *value);
bool become_word(const struct access *access, const struct ctype *type, struct ir_node *word);
bool become_stored(const struct access *access, const struct ctype *type, struct ir_node *address);
struct ir_node *read_bytes(const struct access *access, struct ir_node *address, uint32_t bytes);

/* access_user.c */

bool resolve_user_context(const struct access *access, const struct ir_site *site);
bool resolve_statement_context(const struct access *access, const struct ir_site *site);
bool resolve_running_context(const struct access *access, struct manifest_site *place);
bool resolve_user_member(const struct access *access, const struct user_member *member);

/* For @var: the node's text is NAME or NAME@SOURCE_FILE, in the site's own program. */
bool resolve_user_global(const struct access *access, const struct ir_site *site);

/* point_ring.c */

bool resolve_ring_context(const struct access *access);
name_list ring_variable_names(struct arena *arena);
