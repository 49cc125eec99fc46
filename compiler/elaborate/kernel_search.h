/* Finds the kernel's functions or tracepoints that a point stands for. */
#pragma once

#include "compiler/elaborate/elaborator.h"

/* What a point asks for. Any of the three names may be a pattern. */
struct kernel_request {
	struct elaborator *elaborator;
	const struct ast_point *point;
	const char *module; /* KERNEL_PROPER if none is written */
	const char *system; /* of a tracepoint; or NULL */
	const char *name;
	const char *written; /* the name with all that is around it */
	const char *file;    /* that a wildcard's functions must be in; or NULL */
	bool is_tracepoint, is_kprobe, names_module;
};

struct kernel_hook {
	const char *owner, *name;
};

typedef LIST(struct kernel_hook) kernel_hook_list;

static inline bool is_wild(const char *name)
{
	return name && strpbrk(name, "*?[");
}

static inline bool has_component(const struct ast_point *point, const char *name)
{
	EACH (component, point->components)
		if (same(component->name, name))
			return true;
	return false;
}

static inline bool has_wildcard(const struct kernel_request *request)
{
	return is_wild(request->module) || is_wild(request->name);
}

/* Adds at least one hook, or says why there is none. */
bool kernel_search(const struct kernel_request *request, kernel_hook_list *hooks,
		   struct error *absence);

/* Of the module, for the kernel that is compiled for; or NULL. `purpose` is for the error. */
const char *find_kernel_debug_file(struct elaborator *elaborator, const char *module,
				   const char *purpose, struct error *error);

/* point_kernel_code.c. As a point_kind's resolve(), for the places that only DWARF knows. */
bool resolve_in_kernel_code(const struct kernel_request *request, handler_list *handlers,
			    struct error *absence);
