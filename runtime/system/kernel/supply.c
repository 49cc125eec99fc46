#include "runtime/system/kernel/supply.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#include "runtime/base/file.h"
#include "runtime/base/hash_table.h"
#include "runtime/system/kernel/dwarf.h"
#include "runtime/system/user/build_id.h"
#include "runtime/system/user/elf.h"

#define MODULES_FOLDER "/lib/modules/"

enum {
	MAX_BTF_BYTES = 256 << 20
};

struct supply {
	struct arena *arena;
	const char *title;
	bool is_path;
	const char *kernel, *folder;	  /* either may be NULL */
	TABLE(const char *) module_files; /* below the folder, by their modules' names */
	bool has_searched;
	supplied_list known;
};

struct supply *supply_new(struct arena *arena, const char *title)
{
	return NEW(arena, struct supply, arena, .title = title);
}

static const char *folder_of(struct arena *arena, const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? arena_strndup(arena, path, slash + 1 - path) : "./";
}

static const char *release_in_name(const char *kernel)
{
	const char *name = basename(kernel);

	return begins_with(name, KERNEL_PROPER "-") ? name + strlen(KERNEL_PROPER "-") : NULL;
}

/* In a debug package, or in the tree in which the kernel was built. */
static const char *modules_beside(struct arena *arena, const char *kernel)
{
	const char *folder = folder_of(arena, kernel), *release = release_in_name(kernel);
	const char *const places[] = {
		arena_printf(arena, "%s.." MODULES_FOLDER "%s", folder, release ?: "-"),
		arena_printf(arena, "%s." MODULES_FOLDER "%s", folder, release ?: "-"),
		folder,
	};

	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		if (file_exists(arena_printf(arena, "%s/kernel/.", places[i])))
			return places[i];
	return NULL;
}

struct supply *supply_at(struct arena *arena, const char *path)
{
	struct supply *supply = supply_new(arena, path);
	bool is_folder = file_exists(arena_printf(arena, "%s/.", path));
	const char *kernel = is_folder ? arena_printf(arena, "%s/" KERNEL_PROPER, path) : path;

	supply->is_path = true;
	supply->kernel = file_exists(kernel) ? kernel : NULL;
	supply->folder = is_folder ? path : modules_beside(arena, path);
	return supply;
}

void supply_add(struct supply *supply, struct supplied_types types)
{
	PUSH(supply->arena, supply->known, arena_copy(supply->arena, &types, sizeof(types)));
}

const char *supply_title(const struct supply *supply)
{
	return supply->title;
}

bool supply_check(const struct supply *supply, struct error *error)
{
	if (!supply || !supply->is_path || file_exists(supply->title))
		return true;
	fail(error, "cannot open %s: %m", supply->title);
	return with_help(error,
			 "--btf takes a vmlinux, its BTF, or a folder with those of modules");
}

static const struct supplied_types *find_known(const struct supply *supply, const char *module)
{
	EACH (types, supply->known)
		if (same(types->module, module))
			return types;
	return NULL;
}

bool supply_has_kernel(const struct supply *supply)
{
	return supply && (supply->kernel || find_known(supply, KERNEL_PROPER));
}

const char *supply_release_or_folder(const struct supply *supply)
{
	const char *folder = folder_of(supply->arena, supply->kernel);
	const char *modules = strstr(folder, MODULES_FOLDER);

	if (modules)
		return arena_strndup(supply->arena, modules + strlen(MODULES_FOLDER),
				     strcspn(modules + strlen(MODULES_FOLDER), "/"));
	return release_in_name(supply->kernel) ?: folder;
}

const char *module_of_file(struct arena *arena, const char *path)
{
	const char *file = basename(path);
	char *name = arena_strndup(arena, file, strcspn(file, "."));

	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

name_list supply_modules(struct supply *supply)
{
	name_list names = { 0 };

	if (!supply || !supply->folder)
		return names;

	DIR *folder = opendir(supply->folder);

	for (const struct dirent *entry; folder && (entry = readdir(folder));)
		if (entry->d_type != DT_DIR &&
		    fnmatch("+([A-Za-z0-9_-])?(.ko?(.debug))", entry->d_name, FNM_EXTMATCH) == 0)
			PUSH(supply->arena, names, module_of_file(supply->arena, entry->d_name));
	if (folder)
		closedir(folder);
	return names;
}

static void search_below(struct supply *supply)
{
	struct arena *arena = supply->arena;
	name_list paths = { 0 };

	files_below(arena, supply->folder, MODULE_FILES, &paths, &(struct error){ 0 });
	EACH (path, paths)
		*TABLE_PUT(arena, supply->module_files, text_key(module_of_file(arena, path))) =
			path;
	supply->has_searched = true;
}

static const char *find_file(struct supply *supply, const char *module, struct error *error)
{
	struct arena *arena = supply->arena;

	if (same(module, KERNEL_PROPER) && supply->kernel)
		return supply->kernel;
	if (!supply->folder) {
		fail(error, "%s has no types for %s", supply->title, module);
		return NULL;
	}

	const char *own = arena_printf(arena, "%s/%s", supply->folder, module);

	if (file_exists(own) && !file_exists(arena_printf(arena, "%s/.", own)))
		return own;
	if (!supply->has_searched)
		search_below(supply);

	const char *path = TABLE_GET(supply->module_files, text_key(module));

	if (!path)
		fail(error, "%s has no file %s or %s.ko", supply->folder, module, module);
	return path;
}

static void keep_bytes(struct arena *arena, struct supplied_types *types, const void *btf,
		       size_t size)
{
	types->btf = arena_copy(arena, btf, size);
	types->size = size;
}

/* A module's own BTF goes on from the kernel's, so its DWARF, which stands alone, comes first. */
static bool read_sections(struct arena *arena, Elf *elf, struct supplied_types *types,
			  struct error *error)
{
	const Elf_Data *own = elf_getdata(user_find_section(elf, ".BTF"), NULL);
	bool has_dwarf = user_find_section(elf, ".debug_info");
	uint32_t size;

	types->build_id = user_build_id(arena, elf);
	if (own && own->d_buf && own->d_size &&
	    (!has_dwarf || same(types->module, KERNEL_PROPER))) {
		keep_bytes(arena, types, own->d_buf, own->d_size);
		return true;
	}
	if (!has_dwarf) {
		fail(error, "%s has neither DWARF nor BTF", types->origin);
		return with_help(error, "take the one from the kernel's debug package, or from the "
					"tree in which it was built with CONFIG_DEBUG_INFO=y");
	}

	struct btf *btf = btf_from_dwarf(elf, types->origin, error);
	const void *bytes = btf ? btf__raw_data(btf, &size) : NULL;

	if (bytes)
		keep_bytes(arena, types, bytes, size);
	btf__free(btf);
	return bytes != NULL;
}

static bool read_open_file(struct arena *arena, int descriptor, struct supplied_types *types,
			   struct error *error)
{
	uint16_t magic;

	if (pread(descriptor, &magic, sizeof(magic), 0) == sizeof(magic) && magic == BTF_MAGIC) {
		struct text bytes = { 0 };
		bool ok = file_read_descriptor(descriptor, types->origin, MAX_BTF_BYTES, &bytes,
					       error);

		if (ok)
			keep_bytes(arena, types, bytes.bytes, bytes.length);
		text_free(&bytes);
		return ok;
	}
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
	size_t sections;
	bool ok = false;

	if (elf_kind(elf) != ELF_K_ELF) {
		fail(error, "%s is neither BTF nor an ELF file", types->origin);
		with_help(error,
			  "--btf takes the uncompressed vmlinux, not the image that is booted");
	} else if (elf_getshdrnum(elf, &sections) != 0 || !sections) {
		user_fail_damaged(types->origin, error);
	} else {
		ok = read_sections(arena, elf, types, error);
	}
	elf_end(elf);
	return ok;
}

const struct supplied_types *supply_read(struct supply *supply, const char *module,
					 struct error *error)
{
	if (find_known(supply, module))
		return find_known(supply, module);

	struct supplied_types types = { arena_strdup(supply->arena, module),
					find_file(supply, module, error), .build_id = "" };

	if (!types.origin)
		return NULL;

	/* Opening a named pipe would otherwise wait for a writer. */
	int descriptor = open(types.origin, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (descriptor < 0) {
		fail(error, "cannot open %s: %m", types.origin);
		return NULL;
	}
	if (read_open_file(supply->arena, descriptor, &types, error))
		supply_add(supply, types);
	close(descriptor);
	return find_known(supply, module);
}
