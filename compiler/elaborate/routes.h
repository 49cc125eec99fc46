/* What the files share that take a probe point through its aliases to handlers. */
#pragma once

#include "compiler/elaborate/elaborator.h"

/* The points that led to a handler, innermost first: the order in which prologues run. */
struct route {
	const struct ast_item
		*alias; /* that the point named; NULL for the last point, and the probe */
	const struct ast_node *condition;
	const struct route *outer;
	const struct trail *trail;
	const char *name; /* the probe's own point, with its wildcards filled in */
	unsigned int depth;
	bool may_lack;
	bool is_spare; /* it may lack, is a wildcard's match, or follows a `!` that is there */
};

/* aliases.c */

/* The aliases that the point's first `components` name, which may have wildcards. */
ast_item_list match_aliases(struct elaborator *elaborator, const struct ast_point *point,
			    size_t components);
bool has_wildcard(const struct ast_point *point, size_t components);

/* An alias's point, followed by what was left of the point that named the alias. */
struct ast_point *with_suffix(struct arena *arena, const struct ast_point *inner,
			      const struct ast_point *outer, size_t first);

/* Returns NULL if there is none. */
const struct point_kind *find_point_kind(const char *shape);
void explain_unknown_point(struct elaborator *elaborator, const struct ast_point *point,
			   struct error *absence);

/* handlers.c */

void lower_handler(struct elaborator *elaborator, struct ir_handler *handler,
		   const struct probe_text *text);

/* One handler for all the system calls of a wildcard, so that the probe's code is there once. */
struct ir_handler *merge_syscalls(struct elaborator *elaborator, handler_list handlers,
				  const struct ast_point *point);
