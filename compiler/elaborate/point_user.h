/* What the files share that resolve a probe point in a user program. */
#pragma once

#include "compiler/elaborate/elaborator.h"

/* The parts of the point. Those that it lacks are NULL, 0 or false. */
struct user_request {
	struct elaborator *elaborator;
	const struct ast_point *point;
	int64_t pid;
	const char *program, *library;
	const char *provider, *mark;
	struct user_pattern pattern; /* of a function or a statement */
	bool names_program;	     /* rather than leaving that to -c or -x */
	bool is_statement, is_return, wants_called, wants_inlined, wants_exported;
	bool is_wide;  /* it takes what there is, so what cannot be probed is left out */
	bool is_found; /* the program is a running one, which the script did not name */
};

/* point_user.c */

/* A malformed pattern is a mistake, which `?` does not excuse. */
bool read_user_pattern(struct user_request *request, const char *text, struct span span);
bool resolve_user_request(const struct user_request *request, handler_list *handlers,
			  struct error *absence);

/* point_user_sites.c */

/* Returns none after saying why. */
user_site_list find_user_sites(const struct user_request *request, struct user_file *file,
			       struct error *absence);
void warn_of_doubts(const struct user_request *request, user_site_list sites);
