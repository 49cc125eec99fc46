#include "compiler/types/kernel_sources.h"

#include <dwarf.h>

#include "compiler/types/user_pattern.h"
#include "runtime/base/file.h"
#include "runtime/base/text.h"
#include "runtime/system/kernel/types.h"
#include "runtime/system/user/build_id.h"

const char *kernel_debug_file(struct arena *arena, const char *root, const char *release,
			      const char *module)
{
	name_list folders = user_debug_folders(arena), paths = { 0 };
	struct error ignored;

	if (root[0])
		PUSH(arena, folders, arena_printf(arena, "%s/usr/lib/debug", root));
	EACH (folder, folders) {
		const char *modules = arena_printf(arena, "%s/lib/modules/%s", folder, release);

		if (same(module, KERNEL_PROPER)) {
			PUSH(arena, paths, arena_printf(arena, "%s/vmlinux", modules));
			PUSH(arena, paths,
			     arena_printf(arena, "%s/boot/vmlinux-%s", folder, release));
		} else {
			files_below(arena, modules, MODULE_FILES, &paths, &ignored);
		}
	}
	EACH (path, paths)
		if ((same(module, KERNEL_PROPER) || same(module_of_file(arena, path), module)) &&
		    file_exists(path))
			return path;
	return NULL;
}

/* A unit also has copies of its headers' functions, which are not the file's own. */
static void add_functions(struct arena *arena, Dwarf_Die *unit, const char *pattern,
			  name_list *names)
{
	Dwarf_Die die;

	for (int status = dwarf_child(unit, &die); status == 0;
	     status = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) == DW_TAG_subprogram &&
		    (dwarf_hasattr(&die, DW_AT_low_pc) || dwarf_hasattr(&die, DW_AT_ranges)) &&
		    dwarf_diename(&die) && source_matches(pattern, dwarf_decl_file(&die)))
			PUSH(arena, *names, arena_strdup(arena, dwarf_diename(&die)));
	}
}

/* libdwfl's own search would ask debuginfod. */
static int find_nothing(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			const char *file, const char *link, GElf_Word checksum, char **found)
{
	(void)module, (void)data, (void)name, (void)base;
	(void)file, (void)link, (void)checksum, (void)found;
	return -1;
}

Dwarf *kernel_open_dwarf(const char *debug_file, Dwfl **session, struct error *error)
{
	/* A module's DWARF makes sense only once it is relocated, which libdwfl does. */
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_nothing,
						  .section_address = dwfl_offline_section_address };

	*session = dwfl_begin(&callbacks);

	Dwfl_Module *module = dwfl_report_offline(*session, "", debug_file, -1);
	Dwarf_Addr bias;
	Dwarf *dwarf = module ? dwfl_module_getdwarf(module, &bias) : NULL;

	if (!dwarf)
		fail(error, "the debug information in '%s' cannot be read: %s", debug_file,
		     dwfl_errmsg(-1));
	return dwarf;
}

bool kernel_functions_in(struct arena *arena, const char *debug_file, const char *pattern,
			 name_list *names, struct error *error)
{
	Dwfl *session;
	Dwarf *dwarf = kernel_open_dwarf(debug_file, &session, error);
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0)
		if (source_matches(pattern, dwarf_diename(&die)))
			add_functions(arena, &die, pattern, names);
	dwfl_end(session);
	return dwarf != NULL;
}
