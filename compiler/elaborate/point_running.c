/* Probe points in programs that the script does not name: ntap finds them among those that run. */
#include "compiler/elaborate/point_user.h"
#include "compiler/types/user_declared.h"

/* The loader finds a mark, so a bundle needs no program to be compiled. */
static bool resolve_mark(struct elaborator *elaborator, const struct ast_point *point,
			 handler_list *handlers, struct error *absence)
{
	const char *provider = constant_string(elaborator, point_parameter(point, 1));
	const char *name = constant_string(elaborator, point_parameter(point, 2));
	bool is_sampled = point_ends_with(point, "sampled");

	if (!provider || !name)
		return false;
	if (is_glob(provider) || is_glob(name)) {
		fail(absence, "a running mark's name takes no wildcards");
		return with_help(absence, "name the program: process(\"PATH\").mark(\"NAME\")");
	}

	struct ir_handler *handler = new_handler(elaborator, HANDLER_PROBE, point->span);

	handler->site.place = NEW(elaborator->arena, struct manifest_site, SITE_RUNNING_MARK,
				  .owner = provider, .name = name, .build_id = "",
				  .arguments = is_sampled ? PASSED_OVER_ARGUMENT + 1 : 0,
				  .is_sampled = is_sampled);
	PUSH(elaborator->arena, *handlers, handler);
	return true;
}

static bool is_excluded(struct elaborator *elaborator, const struct user_file *file,
			struct error *why)
{
	const struct misfit *known = misfit_among(elaborator->found.excluded, file->path);

	if (known)
		*why = known->why;
	return known != NULL;
}

static bool add_handlers(const struct user_request *request, struct user_file *file,
			 handler_list *handlers, struct error *why)
{
	if (is_excluded(request->elaborator, file, why))
		return false;
	if (!user_file_has_dwarf(file)) {
		fail(why, "%s has no debug information", file->path);
		return with_help(why, "rebuild it with -g, or install its debug symbols");
	}
	return resolve_in_file(request, file, handlers, why);
}

/* The loader finds the files that this handler is for. */
static bool add_declared_handler(const struct user_request *request, struct user_file *declared,
				 const char *function, handler_list *handlers, struct error *why)
{
	struct elaborator *elaborator = request->elaborator;
	const struct user_site *site = user_declared_site(declared, function);

	if (is_excluded(elaborator, declared, why))
		return false;
	if (!site)
		return fail(why, "only debug information can tell of the function '%s'", function);

	struct ir_handler *handler = new_handler(elaborator, HANDLER_PROBE, request->point->span);

	handler->site.user = site;
	handler->site.place =
		NEW(elaborator->arena, struct manifest_site, SITE_RUNNING_FUNCTION,
		    .owner = declared->declared->program->symbol, .name = function, .build_id = "");
	PUSH(elaborator->arena, *handlers, handler);
	return true;
}

/* Returns whether a file was left to the declarations, which may be NULL. */
static bool search_files(const struct user_request *request, running_list found,
			 const struct user_file *declared, handler_list *handlers,
			 struct error *absence)
{
	struct elaborator *elaborator = request->elaborator;
	user_file_list builds = { 0 };
	bool needs_declarations = false;

	EACH (running, found) {
		struct user_file *file = open_running_file(elaborator, running, absence);

		if (!file)
			add_misfit(elaborator, running->name, absence);
		else if (declared && !user_file_has_dwarf(file))
			needs_declarations = true;
		else if (!point_ends_with(request->point, "declared") &&
			 add_file_once(elaborator->arena, &builds, file) &&
			 !add_handlers(request, file, handlers, absence))
			add_misfit(elaborator, file->path, absence);
	}
	return needs_declarations;
}

static bool resolve_function(struct elaborator *elaborator, const struct ast_point *point,
			     handler_list *handlers, struct error *absence)
{
	struct user_request request = { elaborator, .point = point, .is_found = true };
	size_t last = point->components.count - 1 - point_ends_with(point, "declared");
	const struct ast_node *function = point_parameter(point, last);
	const char *symbol = constant_string(elaborator, point_parameter(point, 0));
	const char *pattern = constant_string(elaborator, function), *provider = NULL;

	if (!symbol || !pattern || !read_user_pattern(&request, pattern, function->span) ||
	    (last > 1 && !(provider = constant_string(elaborator, point_parameter(point, 1)))))
		return false;

	struct user_file *declared = declared_program(elaborator, symbol);

	if (elaborator->input->workload) {
		fail(absence, "no %sprogram has the symbol %s", provider ? "unmarked " : "",
		     symbol);
		if (!search_files(&request, find_running_files(elaborator, symbol, provider),
				  declared, handlers, absence))
			return handlers->count;
	} else if (!declared) {
		fail(absence, "functions are found only if the script is compiled where it runs");
		return with_help(absence, "name the program with -c or -x");
	}
	if (provider)
		declared->declared->program->unmarked = provider;
	if (!add_declared_handler(&request, declared, pattern, handlers, absence))
		add_misfit(elaborator, declared->path, absence);
	return handlers->count;
}

const struct point_kind running_points[] = {
	{ "running.provider().mark()", resolve_mark },
	{ "running.provider().mark().sampled", resolve_mark },
	{ "running().function()", resolve_function },
	{ "running().unmarked().function()", resolve_function },
	{ "running().function().declared", resolve_function },
	{ "running().unmarked().function().declared", resolve_function },
	{ 0 },
};
