/* Probe points on the kernel's lines and inlined functions, which need its debug package. */
#include <fnmatch.h>

#include "compiler/elaborate/kernel_search.h"
#include "compiler/elaborate/point_user.h"
#include "runtime/base/escape.h"

static struct kernel_code *open_code(struct elaborator *elaborator, const char *module,
				     struct error *absence)
{
	EACH (opened, elaborator->kernel_files)
		if (same(opened.module, module))
			return opened.code;

	const char *path = find_kernel_debug_file(elaborator, module,
						  "probing a line or an inlined function", absence);
	struct kernel_code *code =
		path ? kernel_code_open(elaborator->arena, architecture_of(elaborator)->elf_machine,
					path, absence)
		     : NULL;

	if (!path && !absence->help[0])
		with_help(
			absence,
			"install the kernel's debug package; or probe the function, one that it calls there, or a tracepoint");
	if (code)
		PUSH(elaborator->arena, elaborator->kernel_files,
		     ((struct opened_kernel_code){ module, code }));
	return code;
}

/* As a script would name just this place. */
static const char *point_text(const struct kernel_request *request, const char *module,
			      const struct user_site *site)
{
	struct arena *arena = request->elaborator->arena;
	struct text text = { 0 };

	if (request->names_module)
		text_printf(&text, "module(\"%s\")", module);
	else
		text_printf(&text, "kernel");
	text_printf(&text, ".%s(",
		    has_component(request->point, "statement") ? "statement" : "function");
	text_add_escaped(
		&text,
		site->source ? arena_printf(arena, "%s@%s:%d", site->name, site->source, site->line)
			     : site->name,
		AS_C);
	text_printf(&text, ")%s",
		    has_component(request->point, "inline") ? ".inline"
		    : has_component(request->point, "call") ? ".call"
							    : "");
	return text_finish(&text, arena);
}

static void add_handlers(const struct kernel_request *request, const struct user_request *search,
			 const char *module, handler_list *handlers, struct error *absence)
{
	struct elaborator *elaborator = request->elaborator;
	struct kernel_code *code = open_code(elaborator, module, absence);

	if (!code)
		return;

	user_site_list sites = find_user_sites(search, kernel_code_file(code), absence);

	EACH (site, sites) {
		/* The kernel refuses some instructions, and one of many is no reason to give up. */
		struct manifest_site place = { SITE_KERNEL_STATEMENT, .owner = module,
					       .name = site->name, .build_id = site->file->build_id,
					       .is_matched = search->is_wide || sites.count > 1 };

		if (!kernel_code_locate(code, site->address, &place)) {
			fail(absence, "no symbol of %s covers the code of %s", module, site->name);
			continue;
		}

		struct ir_handler *handler =
			new_handler(elaborator, HANDLER_PROBE, request->point->span);

		handler->site.place = arena_copy(elaborator->arena, &place, sizeof(place));
		handler->site.statement = site;
		handler->point = point_text(request, module, site);
		PUSH(elaborator->arena, *handlers, handler);
	}
}

static name_list modules_of(const struct kernel_request *request)
{
	struct elaborator *elaborator = request->elaborator;
	name_list modules = { 0 };

	if (!is_wild(request->module)) {
		PUSH(elaborator->arena, modules, request->module);
		return modules;
	}

	name_list all = kernel_modules(&elaborator->kernel);

	EACH (module, all)
		if (fnmatch(request->module, module, 0) == 0)
			PUSH(elaborator->arena, modules, module);
	return modules;
}

static bool check_count(const struct kernel_request *request, size_t count)
{
	struct elaborator *elaborator = request->elaborator;

	if (elaborator->input->lists_points ||
	    elaborator->handlers.count + count <= NTAP_MAX_HANDLERS)
		return true;
	report_error(
		elaborator->diagnostics, request->point->span,
		"this matches %zu places, and a script may have at most %d probe points in all",
		count, NTAP_MAX_HANDLERS);
	add_help(elaborator->diagnostics, "narrow the pattern; 'ntap -l' lists what it matches");
	return false;
}

bool resolve_in_kernel_code(const struct kernel_request *request, handler_list *handlers,
			    struct error *absence)
{
	struct elaborator *elaborator = request->elaborator;
	const struct ast_point *point = request->point;
	struct user_request search = { elaborator, point,
				       .is_statement = has_component(point, "statement"),
				       .wants_called = has_component(point, "call"),
				       .wants_inlined = has_component(point, "inline") };
	name_list modules = modules_of(request);
	handler_list found = { 0 };

	if (!architecture_of(elaborator)->register_word)
		return fail(absence,
			    "the kernel's lines and inlined functions cannot be probed on %s",
			    architecture_of(elaborator)->name);
	if (!modules.count)
		return fail(absence, "no module matches '%s'", request->module);
	if (!read_user_pattern(&search, request->written, point->span))
		return false;
	search.pattern.is_nearest = has_component(point, "nearest");
	search.is_wide = is_wild(request->module) || user_pattern_is_wide(&search.pattern);
	EACH (module, modules)
		add_handlers(request, &search, module, &found, absence);
	if (!found.count)
		return false;
	*absence = (struct error){ 0 };
	if (!check_count(request, found.count))
		return false;
	*handlers = found;
	return true;
}
