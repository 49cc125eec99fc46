/* C types, from declarations and from BTF. */
#pragma once

#include "compiler/types/kernel_view.h"

/* Where a type was met: what a struct with no name of its own will be known by. */
struct type_origin {
	const char *module, *root, *path;
};

const struct ctype *ctype_from_declaration(struct kernel_view *view, const struct ast_type *type,
					   struct type_origin origin);
const struct ctype *ctype_from_btf(struct kernel_view *view, struct kernel_type type,
				   struct type_origin origin);

/* `module` is NULL for any. */
bool declares(const struct ast_item *item, enum ast_item_kind kind, const char *module,
	      const char *name);
const struct ast_item *find_declaration(const struct kernel_view *view, enum ast_item_kind kind,
					const char *module, const char *name);

static inline enum ast_item_kind hook_kind(bool is_tracepoint)
{
	return is_tracepoint ? ITEM_TRACEPOINT : ITEM_KERNEL_FUNCTION;
}

/* An integer or void, by a name that a declaration may use; or NULL. */
const struct ctype *plain_type(const char *name);
