/* Probe points on the kernel's tracepoints and functions. */
#include "compiler/elaborate/elaborator.h"

static bool explain_missing(struct elaborator *elaborator, const char *module, const char *name,
			    bool is_tracepoint, struct error *absence)
{
	const char *what = is_tracepoint ? "tracepoint" : "function";
	struct kernel_view *kernel = &elaborator->kernel;

	if (!kernel_has_btf(kernel->btf, KERNEL_PROPER, absence)) {
		fail(absence, "the kernel has no BTF, so %s %s cannot be found (%s)", what, name,
		     absence->cause);
		return with_help(absence,
				 "use a kernel built with CONFIG_DEBUG_INFO_BTF=y, or compile "
				 "for one with -r");
	}
	if (!kernel_has_btf(kernel->btf, module, NULL)) {
		fail(absence, "module %s is not loaded or has no BTF, so %s %s cannot be found",
		     module, what, name);
		return with_help(absence,
				 "modprobe %s; or compile against a copy of its BTF with -r; "
				 "or declare the %s",
				 module, what);
	}

	const char *nearest = nearest_name(name, kernel_hook_names(kernel, module, is_tracepoint));

	fail(absence, "%s%s has no %s '%s'", same(module, KERNEL_PROPER) ? "" : "module ",
	     same(module, KERNEL_PROPER) ? "the kernel" : module, what, name);
	if (strpbrk(name, "*?["))
		return with_help(absence, "wildcards are not supported; name each %s", what);
	if (nearest)
		return with_help(absence, "did you mean '%s'?", nearest);
	return with_help(absence, is_tracepoint ? "if it is a module's, load the module first"
						: "it may have been inlined; probe its caller");
}

static bool resolve(struct elaborator *elaborator, const struct ast_point *point,
		    handler_list *handlers, struct error *absence)
{
	struct arena *arena = elaborator->arena;
	const struct ast_node *written_module = point_parameter(point, 0);
	const char *module =
		written_module ? constant_string(elaborator, written_module) : KERNEL_PROPER;
	const char *name = constant_string(elaborator, point_parameter(point, 1));
	bool is_tracepoint = same(point->components.items[1]->name, "trace");

	if (!module || !name)
		return false;
	if (!module_name(arena, module))
		return fail(absence, "'%s' is not the name of a module", module);
	module = module_name(arena, module);
	if (is_tracepoint && strchr(name, ':')) /* SYSTEM:NAME, where the name is unique anyway */
		name = strchr(name, ':') + 1;

	const char *owner = kernel_hook_owner(&elaborator->kernel, module, name, is_tracepoint);

	if (!owner)
		return explain_missing(elaborator, module, name, is_tracepoint, absence);
	if (!same(owner, module) && !is_tracepoint) {
		fail(absence, "function %s is not there, but in %s", name, owner);
		if (same(owner, KERNEL_PROPER))
			return with_help(absence, "write kernel.function(\"%s\")", name);
		return with_help(absence, "write module(\"%s\").function(\"%s\")", owner, name);
	}

	struct ir_handler *handler = new_handler(elaborator, HANDLER_PROBE, point->span);

	handler->site.place = NEW(arena, struct manifest_site,
				  is_tracepoint ? SITE_TRACEPOINT : SITE_KERNEL_FUNCTION,
				  point_ends_with(point, "return"), owner, name, .build_id = "");
	PUSH(arena, *handlers, handler);
	return true;
}

const struct point_kind kernel_points[] = {
	{ "kernel.trace()", resolve },
	{ "kernel.function()", resolve },
	{ "kernel.function().call", resolve },
	{ "kernel.function().return", resolve },
	{ "module().trace()", resolve },
	{ "module().function()", resolve },
	{ "module().function().call", resolve },
	{ "module().function().return", resolve },
	{ 0 },
};
