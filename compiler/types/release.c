#include "compiler/types/release.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <linux/btf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "compiler/types/unzstd.h"
#include "runtime/base/text.h"

enum {
	MAX_IMAGE_BYTES = 256 << 20
};

struct search {
	struct arena *arena;
	const char *root, *release;
	struct error *error;
};

static Elf_Data *find_btf(Elf *elf)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names) != 0)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
		    same(elf_strptr(elf, names, header.sh_name) ?: "", ".BTF"))
			return elf_getdata(section, NULL);
	return NULL;
}

/* It leaves the descriptor at the start, ready to be read. */
static int copy_to_memory_file(const Elf_Data *data, struct error *error)
{
	int fd = memfd_create("btf", MFD_CLOEXEC);

	if (fd >= 0 && pwrite(fd, data->d_buf, data->d_size, 0) == (ssize_t)data->d_size)
		return fd;
	fail(error, "cannot make a memory file for BTF: %m");
	if (fd >= 0)
		close(fd);
	return -1;
}

static void suggest_copy(struct error *error)
{
	with_help(error, "give -r a copy of /sys/kernel/btf from a machine that runs this kernel");
}

/* Sees through a bzImage and through compression. The result may point into `unpacked`. */
static Elf *unpack_elf(int fd, struct text *unpacked)
{
	Elf *elf = dwelf_elf_begin(fd);

	if (elf_kind(elf) == ELF_K_ELF)
		return elf;
	elf_end(elf);

	Elf *packed = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	size_t size;
	const char *bytes = elf_rawfile(packed, &size);
	bool is_unpacked = bytes && unzstd(bytes, size, unpacked);

	elf_end(packed);
	return is_unpacked ? elf_memory(unpacked->bytes, unpacked->length) : NULL;
}

/* arm64's Image is no ELF file, so its BTF is known by its header alone. */
static bool find_bare_btf(const struct text *image, Elf_Data *btf)
{
	static const struct btf_header start = { BTF_MAGIC, BTF_VERSION, .hdr_len = sizeof(start) };
	const size_t known = offsetof(struct btf_header, type_len);
	char *end = image->bytes + image->length;
	struct btf_header header;

	for (char *at = image->bytes; at && (at = memmem(at, end - at, &start, known)); at++) {
		if ((size_t)(end - at) < sizeof(header))
			break;
		memcpy(&header, at, sizeof(header));
		*btf = (Elf_Data){ .d_buf = at,
				   .d_size = sizeof(header) + header.str_off + header.str_len };
		if (header.type_len && header.str_off == header.type_len &&
		    btf->d_size <= (size_t)(end - at))
			return true;
	}
	return false;
}

/* It may be compressed with gzip. */
static void read_image(const char *path, struct text *image)
{
	gzFile file = gzopen(path, "re");
	char block[65536];

	for (int length; file && image->length < MAX_IMAGE_BYTES &&
			 (length = gzread(file, block, sizeof(block))) > 0;)
		text_add(image, block, length);
	gzclose(file);
}

static int extract_btf(const char *path, struct error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), btf_fd = -1;

	if (fd < 0) {
		fail(error, "cannot open '%s': %m", path);
		suggest_copy(error);
		return -1;
	}

	struct text unpacked = { 0 }, image = { 0 };
	Elf *elf = unpack_elf(fd, &unpacked);
	bool is_elf = elf_kind(elf) == ELF_K_ELF;
	Elf_Data bare, *btf = is_elf ? find_btf(elf) : NULL;

	if (!is_elf)
		read_image(path, &image);
	if (find_bare_btf(&image, &bare))
		btf = &bare;
	if (!is_elf && !btf) {
		fail(error, "'%s' holds no ELF file that can be unpacked", path);
		suggest_copy(error);
	} else if (!btf || !btf->d_size) {
		fail(error, "'%s' has no BTF", path);
		with_help(error, "the kernel must be built with CONFIG_DEBUG_INFO_BTF, and for "
				 "modules with CONFIG_DEBUG_INFO_BTF_MODULES");
	} else {
		btf_fd = copy_to_memory_file(btf, error);
	}
	elf_end(elf);
	text_free(&unpacked);
	text_free(&image);
	close(fd);
	return btf_fd;
}

static int open_kernel_btf(const struct search *search)
{
	/* Those that need no unpacking come first. */
	static const struct {
		const char *before, *after; /* the release */
	} images[] = {
		{ "/usr/lib/debug/boot/vmlinux-", "" }, { "/boot/vmlinux-", "" },
		{ "/lib/modules/", "/build/vmlinux" },	{ "/boot/vmlinuz-", "" },
		{ "/lib/modules/", "/vmlinuz" },
	};

	fail(search->error,
	     "kernel '%s' is not installed: it has no image in /boot or /lib/modules",
	     search->release);
	with_help(search->error, "install it, or give -r a copy of its /sys/kernel/btf");

	/* If none of them serves, the last one that exists gives the reason. */
	for (size_t i = 0; i < ARRAY_SIZE(images); i++) {
		const char *path = arena_printf(search->arena, "%s%s%s%s", search->root,
						images[i].before, search->release, images[i].after);
		int fd = access(path, F_OK) == 0 ? extract_btf(path, search->error) : -1;

		if (fd >= 0)
			return fd;
	}
	return -1;
}

static char fold_dash(char letter)
{
	return letter == '-' ? '_' : letter;
}

/* The file of module a_b may be a-b.ko.xz. */
static bool is_file_of(const char *path, const char *module)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;

	for (; *module; module++, name++)
		if (fold_dash(*name) != fold_dash(*module))
			return false;
	return same(name, ".ko") || strncmp(name, ".ko.", strlen(".ko.")) == 0;
}

/* Each line of a list begins with a module's path. In modules.dep a colon follows. */
static const char *find_listed(struct arena *arena, FILE *list, const char *module)
{
	const char *path = NULL;
	char *line = NULL;
	size_t capacity = 0;

	while (!path && getline(&line, &capacity, list) > 0) {
		line[strcspn(line, ":\n")] = '\0';
		if (is_file_of(line, module))
			path = arena_strdup(arena, line);
	}
	free(line);
	return path;
}

static bool is_built_in(struct arena *arena, const char *folder, const char *module)
{
	FILE *list = fopen(arena_printf(arena, "%s/modules.builtin", folder), "re");

	if (!list)
		return false;

	bool is_listed = find_listed(arena, list, module);

	fclose(list);
	return is_listed;
}

static int open_module_btf(const struct search *search, const char *module)
{
	struct arena *arena = search->arena;
	struct error *error = search->error;
	const char *folder =
		arena_printf(arena, "%s/lib/modules/%s", search->root, search->release);
	FILE *list = fopen(arena_printf(arena, "%s/modules.dep", folder), "re");

	if (!list) {
		fail(error, "cannot open '%s/modules.dep': %m", folder);
		with_help(error, "install the kernel's modules, and run 'depmod %s'",
			  search->release);
		return -1;
	}

	const char *path = find_listed(arena, list, module);

	fclose(list);
	if (path)
		return extract_btf(
			arena_printf(arena, "%s/%s", path[0] == '/' ? search->root : folder, path),
			error);
	if (is_built_in(arena, folder, module)) {
		fail(error, "module '%s' is built into kernel '%s'", module, search->release);
		with_help(error, "its functions and types are among the kernel's own");
	} else {
		fail(error, "kernel '%s' has no module '%s'", search->release, module);
		with_help(error, "'%s/modules.dep' lists those that it has", folder);
	}
	return -1;
}

int release_open_btf(const char *root, const char *release, const char *module, struct error *error)
{
	struct search search = { arena_new(), root, release, error };

	elf_version(EV_CURRENT);

	int fd = same(module, "vmlinux") ? open_kernel_btf(&search)
					 : open_module_btf(&search, module);

	arena_free(search.arena);
	return fd;
}
