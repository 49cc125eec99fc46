/* Which functions and tracepoints there are, and in which module. */
#include <fnmatch.h>
#include <stdlib.h>

#include "compiler/types/kernel_ctype.h"
#include "runtime/base/file.h"

#define SYMBOLS_FILE "kallsyms"

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static name_list sorted_set(name_list names)
{
	size_t count = 0;

	if (names.count)
		qsort(names.items, names.count, sizeof(*names.items), compare_names);
	EACH (name, names)
		if (!count || !same(name, names.items[count - 1]))
			names.items[count++] = name;
	names.count = count;
	return names;
}

bool kernel_is_running(const struct kernel_view *view)
{
	return view->btf_directory && same(view->btf_directory, RUNNING_BTF_DIRECTORY);
}

const struct kallsyms *kernel_symbols(struct kernel_view *view)
{
	struct error ignored;

	if (view->symbols || !view->btf_directory)
		return view->symbols;
	view->symbols = kallsyms_read(
		view->arena,
		kernel_is_running(view)
			? RUNNING_KALLSYMS
			: arena_printf(view->arena, "%s/" SYMBOLS_FILE, view->btf_directory),
		&ignored);
	return view->symbols;
}

/* A module's function that its BTF leaves to a twin in the kernel proper. */
static bool has_twin(struct kernel_view *view, const char *module, const char *name)
{
	return !same(module, KERNEL_PROPER) &&
	       kallsyms_has_function(kernel_symbols(view), module, name);
}

name_list kernel_modules(struct kernel_view *view)
{
	name_list names = kernel_offered_modules(view->btf), modules = { 0 };

	if (view->btf_directory)
		names_in_folder(view->arena, view->btf_directory, &names);
	EACH (name, names)
		if (name[0] != '.' && !same(name, KERNEL_PROPER) && !same(name, SYMBOLS_FILE))
			PUSH(view->arena, modules, arena_strdup(view->arena, name));
	return sorted_set(modules);
}

const char *kernel_hook_owner(struct kernel_view *view, const char *first, const char *name,
			      bool is_tracepoint)
{
	enum ast_item_kind kind = hook_kind(is_tracepoint);
	const struct ast_item *declared = find_declaration(view, kind, NULL, name);
	struct kernel_signature signature;

	if (find_declaration(view, kind, first, name))
		return first;
	if (declared && is_tracepoint)
		return declared->declared.module;
	if (kernel_find_signature(view->btf, first, name, is_tracepoint, &signature))
		return first;
	if (declared)
		return declared->declared.module;
	if (kernel_find_signature(view->btf, KERNEL_PROPER, name, is_tracepoint, &signature))
		return !is_tracepoint && has_twin(view, first, name) ? first : KERNEL_PROPER;

	name_list modules = kernel_modules(view);

	EACH (module, modules)
		if (kernel_find_signature(view->btf, module, name, is_tracepoint, &signature))
			return module;
	return NULL;
}

/* The names last only as long as the BTF is open. */
static void add_hooks(struct kernel_view *view, const char *module, bool is_tracepoint,
		      name_list *names)
{
	const char *prefix = is_tracepoint ? "btf_trace_" : "";
	const struct btf *btf = kernel_btf(view->btf, module);

	for (uint32_t id = kernel_first_id(view->btf, module); btf && id < btf__type_cnt(btf);
	     id++) {
		const struct btf_type *type = btf__type_by_id(btf, id);
		const char *name = btf__name_by_offset(btf, type->name_off) ?: "";

		if ((is_tracepoint ? btf_is_typedef(type) : btf_is_func(type)) &&
		    strncmp(name, prefix, strlen(prefix)) == 0)
			PUSH(view->arena, *names, name + strlen(prefix));
	}
}

name_list kernel_hooks_matching(struct kernel_view *view, const char *module, const char *pattern,
				bool is_tracepoint)
{
	name_list own = { 0 }, twins = { 0 }, matches = { 0 };

	add_hooks(view, module, is_tracepoint, &own);
	if (!is_tracepoint && !same(module, KERNEL_PROPER))
		add_hooks(view, KERNEL_PROPER, false, &twins);
	EACH (name, twins)
		if (fnmatch(pattern, name, 0) == 0 && has_twin(view, module, name))
			PUSH(view->arena, own, name);
	EACH (name, own)
		if (fnmatch(pattern, name, 0) == 0)
			PUSH(view->arena, matches, arena_strdup(view->arena, name));
	return sorted_set(matches);
}

name_list kernel_hook_names(struct kernel_view *view, const char *module, bool is_tracepoint)
{
	name_list names = { 0 };

	EACH (item, view->declarations)
		if (item->kind == hook_kind(is_tracepoint))
			PUSH(view->arena, names, item->name->text);
	add_hooks(view, module, is_tracepoint, &names);
	if (!same(module, KERNEL_PROPER))
		add_hooks(view, KERNEL_PROPER, is_tracepoint, &names);
	return names;
}
