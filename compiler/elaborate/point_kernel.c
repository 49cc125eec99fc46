/* Probe points on the kernel's tracepoints and functions. */
#include "compiler/elaborate/kernel_search.h"

static bool read_module(struct kernel_request *request, const char *written, struct error *absence)
{
	struct arena *arena = request->elaborator->arena;

	if (!is_wild(written)) {
		request->module = module_name(arena, written);
		return request->module ||
		       fail(absence, "'%s' is not the name of a module", written);
	}

	char *pattern = arena_strdup(arena, written);

	for (char *at = pattern; *at && *at != '['; at++)
		*at = *at == '-' ? '_' : *at;
	request->module = pattern;
	return true;
}

/* SYSTEM:NAME for a tracepoint, and NAME@FILE for a function. */
static void read_name(struct kernel_request *request, const char *written)
{
	struct elaborator *elaborator = request->elaborator;
	const char *joint = strchr(written, request->is_tracepoint ? ':' : '@');
	const char *before =
		joint ? arena_strndup(elaborator->arena, written, joint - written) : NULL;

	request->written = written;
	request->system = request->is_tracepoint ? before : NULL;
	request->name = !joint ? written : request->is_tracepoint ? joint + 1 : before;
	if (joint && !request->is_tracepoint && is_wild(before) && !same(joint, "@*"))
		request->file = joint + 1;
}

static bool read_request(struct kernel_request *request, struct error *absence)
{
	EACH (component, request->point->components) {
		const struct ast_node *parameter = component->parameter;
		int64_t ignored;

		if (!parameter)
			continue;
		if (same(component->name, "maxactive"))
			return constant_number(request->elaborator, parameter, &ignored);

		const char *written = constant_string(request->elaborator, parameter);

		if (!written)
			return false;
		if (!same(component->name, "module"))
			read_name(request, written);
		else if (!read_module(request, written, absence))
			return false;
	}
	return true;
}

/* As the script would name just this one. */
static const char *point_text(const struct kernel_request *request, struct kernel_hook hook)
{
	struct arena *arena = request->elaborator->arena;
	const char *owner = request->names_module
				    ? arena_printf(arena, "module(\"%s\").", hook.owner)
			    : request->is_kprobe ? ""
						 : "kernel.";
	const char *ending = has_component(request->point, "return") ? ".return"
			     : has_component(request->point, "call") ? ".call"
								     : "";

	return arena_printf(arena, "%s%s%s(\"%s\")%s", request->is_kprobe ? "kprobe." : "", owner,
			    request->is_tracepoint ? "trace" : "function", hook.name, ending);
}

static struct ir_handler *handler_for(const struct kernel_request *request, struct kernel_hook hook)
{
	struct arena *arena = request->elaborator->arena;
	struct ir_handler *handler =
		new_handler(request->elaborator, HANDLER_PROBE, request->point->span);
	struct manifest_site site = {
		.kind = request->is_tracepoint ? SITE_TRACEPOINT : SITE_KERNEL_FUNCTION,
		.owner = hook.owner,
		.name = hook.name,
		.build_id = "",
		.is_matched = has_wildcard(request),
	};

	if (has_component(request->point, "return")) {
		handler->site.entry = arena_copy(arena, &site, sizeof(site));
		site.is_return = true;
	}
	handler->site.place = arena_copy(arena, &site, sizeof(site));
	handler->point = point_text(request, hook);
	return handler;
}

static struct kernel_request new_request(struct elaborator *elaborator,
					 const struct ast_point *point)
{
	return (struct kernel_request){
		elaborator,
		point,
		KERNEL_PROPER,
		.name = "",
		.is_tracepoint = has_component(point, "trace"),
		.is_kprobe = has_component(point, "kprobe"),
		.names_module = has_component(point, "module"),
	};
}

/*
 * DWARF is slow to search, and ties a bundle to one build. So it is only the last resort of a point
 * that would otherwise be an error, and a tapset probes the same places with it as without.
 */
static bool may_be_inlined(const struct kernel_request *request)
{
	const struct ast_point *point = request->point;

	return !request->is_tracepoint && !request->is_kprobe && !has_component(point, "return") &&
	       !point->is_optional && !point->is_sufficient && !span_home(point->span)->is_tapset;
}

static bool resolve(struct elaborator *elaborator, const struct ast_point *point,
		    handler_list *handlers, struct error *absence)
{
	struct kernel_request request = new_request(elaborator, point);
	unsigned int errors = elaborator->diagnostics->errors;
	kernel_hook_list hooks = { 0 };

	if (!read_request(&request, absence))
		return false;
	if (!kernel_search(&request, &hooks, absence))
		return errors == elaborator->diagnostics->errors && may_be_inlined(&request) &&
		       resolve_in_kernel_code(&request, handlers, &(struct error){ 0 });
	EACH (hook, hooks)
		PUSH(elaborator->arena, *handlers, handler_for(&request, hook));
	return true;
}

static bool resolve_within(struct elaborator *elaborator, const struct ast_point *point,
			   handler_list *handlers, struct error *absence)
{
	struct kernel_request request = new_request(elaborator, point);

	return read_request(&request, absence) &&
	       resolve_in_kernel_code(&request, handlers, absence);
}

/* These are missing rather than wrong, so that `?` and `!` pass over them. */
static bool refuse(struct elaborator *elaborator, const struct ast_point *point,
		   handler_list *handlers, struct error *absence)
{
	(void)elaborator;
	(void)handlers;
	if (has_component(point, "exported")) {
		fail(absence, "BTF does not say which functions are exported");
		return with_help(absence, "write .call, and narrow the pattern");
	}
	fail(absence, "ntap has no probes on the kernel's %s",
	     has_component(point, "label") ? "labels" : "addresses, which change with each boot");
	return with_help(absence, "use .statement(\"FUNCTION@FILE:LINE\")");
}

/* clang-format off */
#define FUNCTION_POINTS(owner)                                                                     \
	{ owner ".function()", resolve },                                                          \
	{ owner ".function().call", resolve },                                                     \
	{ owner ".function().return", resolve },                                                   \
	{ owner ".function().return.maxactive()", resolve }

#define DWARF_POINTS(owner)                                                                        \
	{ owner ".function().inline", resolve_within },                                            \
	{ owner ".function().exported", refuse },                                                  \
	{ owner ".function().label()", refuse },                                                   \
	{ owner ".statement()", resolve_within },                                                  \
	{ owner ".statement().nearest", resolve_within },                                          \
	{ owner ".statement().absolute", refuse }

const struct point_kind kernel_points[] = {
	{ "kernel.trace()", resolve },
	{ "module().trace()", resolve },
	FUNCTION_POINTS("kernel"),
	FUNCTION_POINTS("module()"),
	FUNCTION_POINTS("kprobe"),
	FUNCTION_POINTS("kprobe.module()"),
	DWARF_POINTS("kernel"),
	DWARF_POINTS("module()"),
	{ "kprobe.statement().absolute", refuse },
	{ 0 },
};
/* clang-format on */
