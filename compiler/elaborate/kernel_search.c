#include "compiler/elaborate/kernel_search.h"

#include <fnmatch.h>
#include <glob.h>
#include <unistd.h>

#include "compiler/base/syscalls.h"
#include "compiler/parse/target.h"
#include "compiler/types/kernel_sources.h"

static const char *noun(const struct kernel_request *request)
{
	return request->is_tracepoint ? "tracepoint" : "function";
}

static bool searches_all_modules(const struct kernel_request *request)
{
	return !request->names_module && (request->is_tracepoint || request->is_kprobe);
}

/* A symbol that BTF lacks shows what became of a function. It is slow to look. */
static const struct kallsym *find_symbol(const struct kernel_request *request)
{
	const struct kallsyms *symbols = kernel_symbols(&request->elaborator->kernel);
	const struct kallsym *symbol = symbols ? kallsyms_named(symbols, request->name) : NULL;

	while (symbol && (!symbol->is_code || strstr(symbol->name, ".cold")))
		symbol = symbol->next;
	return symbol;
}

/* The system call that older kernels, or other architectures, have a function of this name for. */
static const char *syscall_meant(const struct kernel_request *request)
{
	struct elaborator *elaborator = request->elaborator;
	const char *prefix = strcasestr(request->name, "sys_");
	name_list calls = syscall_names(elaborator->arena, architecture_of(elaborator)->name);

	if (request->is_tracepoint || !prefix ||
	    (prefix != request->name && request->name[0] != '_'))
		return NULL;
	EACH (call, calls)
		if (call[0] && same(call, prefix + strlen("sys_")))
			return call;
	return NULL;
}

/* BTF and the symbols have no trace of an inlined function, so it looks like one that never was. */
static bool advise_on_name(const struct kernel_request *request, struct error *absence)
{
	const char *call = syscall_meant(request);

	if (call)
		return with_help(absence, "a system call has a point of its own: write syscall.%s",
				 call);

	bool may_lack = request->point->is_optional || request->point->is_sufficient;
	const struct kallsym *symbol =
		request->is_tracepoint || may_lack ? NULL : find_symbol(request);
	const char *nearest = nearest_name(
		request->name, kernel_hook_names(&request->elaborator->kernel, request->module,
						 request->is_tracepoint));

	if (symbol && same(symbol->name, request->name))
		return with_help(absence,
				 "it is in " RUNNING_KALLSYMS ", but BTF does not describe "
				 "it; probe its caller");
	if (symbol)
		return with_help(absence,
				 "the compiler reshaped it and renamed it %s; probe its caller",
				 symbol->name);
	if (request->is_tracepoint)
		return nearest ? with_help(absence, "did you mean '%s'?", nearest)
			       : with_help(absence, "if it is a module's, load the module first");
	return with_help(absence,
			 "%s may be absent from this version, renamed, %sor inlined into all its "
			 "callers; 'ntap -l' with a wildcard lists what there is",
			 nearest ? arena_printf(request->elaborator->arena,
						"did you mean '%s'? If not, it", nearest)
				 : "it",
			 request->names_module ? "" : "in a module that is not loaded, ");
}

static bool explain_missing(const struct kernel_request *request, struct error *absence)
{
	struct kernel_view *kernel = &request->elaborator->kernel;
	const char *what = noun(request), *module = request->module, *name = request->name;

	if (!kernel_has_btf(kernel->btf, KERNEL_PROPER, absence)) {
		fail(absence, "the kernel has no BTF, so %s %s cannot be found (%s)", what, name,
		     absence->cause);
		return with_help(absence, "give --btf its vmlinux with debug information, or use "
					  "a kernel built with CONFIG_DEBUG_INFO_BTF=y");
	}
	if (is_wild(module)) {
		fail(absence, "no module that matches '%s' has a %s '%s'", module, what, name);
		return with_help(absence, "only loaded modules are searched, or with -r those in a "
					  "copy of " RUNNING_BTF_DIRECTORY);
	}
	if (!kernel_has_btf(kernel->btf, module, absence) &&
	    (!kernel->btf_directory || absence->help[0]))
		return false; /* an installed release or a supply, which says why */
	if (!kernel_has_btf(kernel->btf, module, NULL)) {
		fail(absence, "module %s is not loaded or has no BTF, so %s %s cannot be found",
		     module, what, name);
		return with_help(absence,
				 "modprobe %s; or compile against a copy of its BTF with -r%s%s",
				 module, is_wild(name) ? "" : "; or declare the ",
				 is_wild(name) ? "" : what);
	}

	const char *named = request->names_module ? module : NULL;

	if (request->file) {
		fail(absence,
		     "%s%s has no function that matches '%s' in a C file that matches '%s'",
		     named ? "module " : "", named ?: "the kernel", name, request->file);
		return with_help(absence, "the file may have moved, or be another module's");
	}
	fail(absence, "%s%s has no %s %s'%s%s%s'", named ? "module " : "", named ?: "the kernel",
	     what, is_wild(name) ? "that matches " : "", request->system ?: "",
	     request->system ? ":" : "", name);
	if (!is_wild(name))
		return advise_on_name(request, absence);
	if (request->names_module || searches_all_modules(request))
		return with_help(absence, "'ntap -l' lists what a wider pattern matches");
	return with_help(absence, "a module's functions are module(\"NAME\").function(\"%s\")",
			 name);
}

static bool find_named(const struct kernel_request *request, kernel_hook_list *hooks,
		       struct error *absence)
{
	const char *name = request->name;
	const char *owner = kernel_hook_owner(&request->elaborator->kernel, request->module, name,
					      request->is_tracepoint);

	if (!owner)
		return explain_missing(request, absence);
	if (!same(owner, request->module) && !request->is_tracepoint &&
	    !searches_all_modules(request)) {
		fail(absence, "function %s is not there, but in %s", name, owner);
		if (same(owner, KERNEL_PROPER))
			return with_help(absence, "write kernel.function(\"%s\")", name);
		return with_help(absence, "write module(\"%s\").function(\"%s\")", owner, name);
	}
	PUSH(request->elaborator->arena, *hooks, ((struct kernel_hook){ owner, name }));
	return true;
}

/* NULL unless tracefs is mounted and readable, and of the kernel that is compiled for. */
static const char *events_folder(const struct kernel_view *kernel)
{
	static const char *const folders[] = { "/sys/kernel/tracing/events",
					       "/sys/kernel/debug/tracing/events" };

	for (size_t i = 0; i < ARRAY_SIZE(folders) && kernel_is_running(kernel); i++)
		if (access(folders[i], R_OK | X_OK) == 0)
			return folders[i];
	return NULL;
}

/* BTF has no systems. Without tracefs, a system stands for how a name begins, if that is open. */
static bool is_in_system(const struct kernel_request *request, const char *name)
{
	struct arena *arena = request->elaborator->arena;
	const char *events = events_folder(&request->elaborator->kernel);
	glob_t found;

	if (!events)
		return strcspn(request->name, "*?[") > 0 ||
		       fnmatch(arena_printf(arena, "%s*", request->system), name, 0) == 0;

	bool is_there = glob(arena_printf(arena, "%s/%s/%s", events, request->system, name),
			     GLOB_NOSORT, NULL, &found) == 0;

	globfree(&found);
	return is_there;
}

/* Each tracepoint brings some of these. They can be half of a module, and do none of its work. */
static bool is_tracing_plumbing(const char *function)
{
	static const char *const prefixes[] = {
		"__bpf_trace_",
		"__probestub_",
		"__traceiter_",
		"perf_trace_",
		"trace_event_get_offsets_",
		"trace_event_raw_event_",
		"trace_raw_output_",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (strncmp(function, prefixes[i], strlen(prefixes[i])) == 0)
			return true;
	return false;
}

const char *find_kernel_debug_file(struct elaborator *elaborator, const char *module,
				   const char *purpose, struct error *error)
{
	struct arena *arena = elaborator->arena;
	const char *kernel = elaborator->input->kernel;
	const char *release = target_release(&(struct target){ arena, .kernel = kernel }, error);

	if (!release)
		return NULL;

	const char *root = kernel ? installed_kernel(arena, kernel).root : "";
	const char *path = kernel_debug_file(arena, root, release, module);

	if (!path)
		fail(error, "%s needs the debug information of %s, for Linux %s", purpose, module,
		     release);
	return path;
}

static bool read_file_functions(const struct kernel_request *request, const char *module,
				name_list *names, struct error *error)
{
	const char *path = find_kernel_debug_file(request->elaborator, module,
						  "choosing functions by file", error);

	if (path)
		return kernel_functions_in(request->elaborator->arena, path, request->file, names,
					   error);
	return !error->help[0] &&
	       with_help(error, "install the kernel's debug package; or match them by name, as in "
				"\"vfs_*\", or by module: module(\"NAME\").function(\"*\")");
}

/* Not to know is a mistake rather than an absence, or `?` would quietly probe nothing. */
static name_list those_in_file(const struct kernel_request *request, const char *module,
			       name_list names)
{
	struct elaborator *elaborator = request->elaborator;
	name_list in_file = { 0 }, kept = { 0 };
	struct error error = { 0 };

	if (names.count && !read_file_functions(request, module, &in_file, &error))
		report_failure(elaborator->diagnostics, request->point->span, &error);

	TABLE(bool) is_in_file = { 0 };

	EACH (name, in_file)
		*TABLE_PUT(elaborator->arena, is_in_file, text_key(name)) = true;
	EACH (name, names)
		if (TABLE_GET(is_in_file, text_key(name)))
			PUSH(elaborator->arena, kept, name);
	return kept;
}

static void match_in(const struct kernel_request *request, const char *module,
		     kernel_hook_list *hooks)
{
	struct elaborator *elaborator = request->elaborator;
	name_list names = kernel_hooks_matching(&elaborator->kernel, module, request->name,
						request->is_tracepoint);

	if (request->file)
		names = those_in_file(request, module, names);
	EACH (name, names)
		if (request->system ? is_in_system(request, name) : !is_tracing_plumbing(name))
			PUSH(elaborator->arena, *hooks, ((struct kernel_hook){ module, name }));
}

/* Nothing says which of the kernel's functions a built-in module brought, but their names. */
static void match_built_in(const struct kernel_request *request, kernel_hook_list *hooks)
{
	struct elaborator *elaborator = request->elaborator;
	const char *prefix = arena_printf(elaborator->arena, "%s_", request->module);
	kernel_hook_list all = { 0 };

	match_in(request, KERNEL_PROPER, &all);
	EACH (hook, all)
		if (strncmp(hook.name + strspn(hook.name, "_"), prefix, strlen(prefix)) == 0)
			PUSH(elaborator->arena, *hooks,
			     ((struct kernel_hook){ request->module, hook.name }));
	if (hooks->count && hooks->count < all.count)
		report_warning(elaborator->diagnostics, request->point->span,
			       "module %s seems to be built in, so only %ss named %s* are matched",
			       request->module, noun(request), prefix);
}

static bool find_matches(const struct kernel_request *request, kernel_hook_list *hooks,
			 struct error *absence)
{
	struct elaborator *elaborator = request->elaborator;
	name_list modules = kernel_modules(&elaborator->kernel);
	unsigned int errors = elaborator->diagnostics->errors;

	if (!is_wild(request->module) &&
	    kernel_has_btf(elaborator->kernel.btf, request->module, NULL))
		match_in(request, request->module, hooks);
	else if (!is_wild(request->module))
		match_built_in(request, hooks);
	EACH (module, modules)
		if (errors == elaborator->diagnostics->errors &&
		    (searches_all_modules(request) ||
		     (is_wild(request->module) && fnmatch(request->module, module, 0) == 0)))
			match_in(request, module, hooks);
	if (errors != elaborator->diagnostics->errors)
		return false;
	if (!hooks->count)
		return explain_missing(request, absence);
	if (elaborator->input->lists_points ||
	    elaborator->handlers.count + hooks->count <= NTAP_MAX_HANDLERS)
		return true;
	report_error(elaborator->diagnostics, request->point->span,
		     "this matches %zu %ss, and a script may have at most %d probe points in all",
		     hooks->count, noun(request), NTAP_MAX_HANDLERS);
	add_help(elaborator->diagnostics, "narrow the pattern; 'ntap -l' lists what it matches");
	return false;
}

bool kernel_search(const struct kernel_request *request, kernel_hook_list *hooks,
		   struct error *absence)
{
	return (has_wildcard(request) ? find_matches : find_named)(request, hooks, absence);
}
