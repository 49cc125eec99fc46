/*
 * Finds the file that a program's debug information was moved to. libdwfl's search will not do: it
 * may take a file of another build, stops at a stale one, waits on a pipe, and asks debuginfod.
 */
#include "compiler/types/user_debug.h"

#include <elfutils/libdwelf.h>
#include <limits.h>
#include <stdlib.h>
#include <zlib.h>

#include "runtime/base/text.h"

/* A name that is relative to the folder of the file at `from`. */
static const char *beside(struct arena *arena, const char *from, const char *name)
{
	return name[0] == '/'
		       ? name
		       : arena_printf(arena, "%.*s%s", (int)(basename(from) - from), from, name);
}

/* The way to the container that a path leads into; or "". */
static const char *root_of(struct arena *arena, const char *path)
{
	const char *root = user_is_reached_through_proc(path) ? strstr(path, "/root/") : NULL;

	return arena_strndup(arena, path, root ? root + strlen("/root") - path : 0);
}

/* A container brings its own debug files, but the machine may have them too. */
static name_list paths_of_build(struct arena *arena, const char *program, const char *build_id)
{
	name_list ours = user_debug_paths(arena, build_id), paths = { 0 };
	const char *root = root_of(arena, program);

	EACH (path, ours) {
		PUSH(arena, paths, path);
		if (root[0])
			PUSH(arena, paths, arena_printf(arena, "%s%s", root, path));
	}
	return paths;
}

static void add_linked_paths(struct arena *arena, const char *program, const char *link,
			     name_list *paths)
{
	name_list folders = user_debug_folders(arena);
	const char *root = root_of(arena, program);

	PUSH(arena, *paths, beside(arena, program, link));
	PUSH(arena, *paths, beside(arena, program, arena_printf(arena, ".debug/%s", link)));
	EACH (folder, folders)
		PUSH(arena, *paths,
		     arena_printf(arena, "%s%s%s", root, folder,
				  beside(arena, program + strlen(root), link)));
}

static bool has_checksum(Elf *elf, GElf_Word checksum)
{
	size_t size = 0;
	const char *bytes = elf_rawfile(elf, &size);

	return bytes && crc32_z(0, (const Bytef *)bytes, size) == checksum;
}

/* A file from another build would give wrong places. Without a build-id, a checksum tells. */
static const char *open_first(struct arena *arena, name_list paths, const char *build_id,
			      GElf_Word checksum, struct user_elf *opened)
{
	struct error ignored;

	EACH (path, paths) {
		if (!user_open_elf(path, opened, &ignored))
			continue;
		if (build_id[0] ? same(user_build_id(arena, opened->elf), build_id)
				: has_checksum(opened->elf, checksum))
			return path;
		user_close_elf(opened);
	}
	return NULL;
}

/* dwz moves what several files share to yet another. */
static void open_shared(struct user_debug *debug, const char *from)
{
	const char *link;
	const void *id;
	ssize_t size = debug->dwarf ? dwelf_dwarf_gnu_debugaltlink(debug->dwarf, &link, &id) : 0;
	const char *root = root_of(debug->arena, from);
	char real_path[PATH_MAX];

	if (size <= 0 || (!root[0] && !realpath(from, real_path)))
		return;

	const char *build_id = user_hex(debug->arena, id, size);
	name_list paths = paths_of_build(debug->arena, from, build_id);

	PUSH(debug->arena, paths,
	     arena_printf(debug->arena, "%s%s", root,
			  beside(debug->arena, root[0] ? from + strlen(root) : real_path, link)));
	if (open_first(debug->arena, paths, build_id, 0, &debug->shared))
		debug->shared_dwarf = dwarf_begin_elf(debug->shared.elf, DWARF_C_READ, NULL);
	if (debug->shared_dwarf) {
		dwarf_setalt(debug->dwarf, debug->shared_dwarf);
		return;
	}
	/* The rest refers to it for its names and types. */
	dwarf_end(debug->dwarf);
	debug->dwarf = NULL;
}

const char *user_open_separate(struct arena *arena, const char *program, Elf *elf,
			       struct user_elf *separate)
{
	const char *build_id = user_build_id(arena, elf);
	name_list paths = paths_of_build(arena, program, build_id), others = { 0 };
	GElf_Word checksum = 0;
	const char *link = dwelf_elf_gnu_debuglink(elf, &checksum);

	if (link)
		add_linked_paths(arena, program, link, &paths);
	EACH (path, paths)
		if (!same(path, program))
			PUSH(arena, others, path);
	return open_first(arena, others, build_id, checksum, separate);
}

void user_open_dwarf(struct user_file *file)
{
	struct user_debug *debug = file->debug;

	debug->dwarf = dwarf_begin_elf(debug->program.elf, DWARF_C_READ, NULL);

	const char *separate = user_has_dwarf(debug)
				       ? NULL
				       : user_open_separate(debug->arena, file->name,
							    debug->program.elf, &debug->separate);

	if (separate) {
		dwarf_end(debug->dwarf);
		debug->dwarf = dwarf_begin_elf(debug->separate.elf, DWARF_C_READ, NULL);
	}
	open_shared(debug, separate ?: file->name);
}
