/* Opens a user program, and checks that it can be traced. */
#include "compiler/types/user_debug.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/text.h"

static bool check_regular(int fd, const char *path, struct error *error)
{
	struct stat status;

	if (fstat(fd, &status) != 0)
		return fail(error, "cannot read '%s': %m", path);
	if (S_ISREG(status.st_mode))
		return true;
	fail(error, "'%s' is %s", path,
	     S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
	return with_help(error, "name the program or the shared library itself");
}

static bool fail_damaged(const char *path, struct error *error)
{
	fail(error, "'%s' is truncated or damaged", path);
	return with_help(error, "build or copy it again");
}

static Elf *map_elf(int fd, const char *path, struct error *error)
{
	char magic[SELFMAG];

	if (pread(fd, magic, SELFMAG, 0) != SELFMAG || memcmp(magic, ELFMAG, SELFMAG) != 0) {
		fail(error, "'%s' is not an ELF file", path);
		with_help(error, "name a compiled program or shared library; if this is a wrapper "
				 "script, name the program that it starts");
		return NULL;
	}

	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);

	if (elf && elf_kind(elf) == ELF_K_ELF && elf_cntl(elf, ELF_C_FDREAD) == 0)
		return elf;
	elf_end(elf);
	fail_damaged(path, error);
	return NULL;
}

/* libdw finds split DWARF from the path of the descriptor, so that has to stay open. */
bool user_open_elf(const char *path, struct user_elf *opened, struct error *error)
{
	/* Opening a named pipe would otherwise wait for a writer. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return fail(error, "cannot open '%s': %m", path);

	Elf *elf = check_regular(fd, path, error) ? map_elf(fd, path, error) : NULL;

	if (!elf) {
		close(fd);
		return false;
	}
	*opened = (struct user_elf){ .elf = elf, .fd = fd };
	return true;
}

void user_close_elf(struct user_elf *opened)
{
	if (!opened->elf)
		return;
	elf_end(opened->elf);
	close(opened->fd);
	opened->elf = NULL;
}

static bool check_kind(const struct user_machine *machine, const GElf_Ehdr *header,
		       const char *path, struct error *error)
{
	if (header->e_ident[EI_CLASS] != ELFCLASS64) {
		fail(error, "'%s' is a 32-bit program", path);
		return with_help(error, "only 64-bit programs can be traced: build it for %s",
				 machine->name);
	}
	if (header->e_machine != machine->elf_machine || header->e_ident[EI_DATA] != ELFDATA2LSB) {
		fail(error, "'%s' is for another machine than %s", path, machine->name);
		return with_help(error, "-a names the architecture to compile for");
	}
	if (header->e_type != ET_EXEC && header->e_type != ET_DYN) {
		fail(error, "'%s' is neither a program nor a shared library", path);
		return with_help(error,
				 "for an object file, name the program that it is linked into");
	}
	return true;
}

static bool fits(uint64_t offset, uint64_t size, size_t file_size)
{
	return offset <= file_size && size <= file_size - offset;
}

/* Returns false if the file ends before something that its headers promise. */
static bool read_segments(struct user_debug *debug, const GElf_Ehdr *header)
{
	size_t file_size = 0;
	GElf_Phdr segment;

	if (!elf_rawfile(debug->program.elf, &file_size) ||
	    !fits(header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), file_size))
		return false;
	for (int i = 0; i < header->e_phnum; i++) {
		if (!gelf_getphdr(debug->program.elf, i, &segment))
			return false;
		if (segment.p_filesz && !fits(segment.p_offset, segment.p_filesz, file_size))
			return false;
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
			PUSH(debug->arena, debug->code_segments, segment);
	}
	return true;
}

static bool find_dynamic(Elf *elf, const GElf_Phdr *segment, int64_t tag, GElf_Dyn *entry)
{
	Elf_Data *entries =
		elf_getdata_rawchunk(elf, (int64_t)segment->p_offset, segment->p_filesz, ELF_T_DYN);

	for (int i = 0; gelf_getdyn(entries, i, entry) && entry->d_tag != DT_NULL; i++)
		if (entry->d_tag == tag)
			return true;
	return false;
}

/* An interpreter proves nothing: libc names one, and a static PIE does not. */
static bool is_library(Elf *elf, const GElf_Ehdr *header)
{
	GElf_Phdr segment;
	GElf_Dyn entry;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type != PT_DYNAMIC)
			continue;
		if (find_dynamic(elf, &segment, DT_FLAGS_1, &entry) &&
		    (entry.d_un.d_val & DF_1_PIE))
			return false;
		/* Older linkers set no such flag, but leave this to a debugger in programs only. */
		if (find_dynamic(elf, &segment, DT_DEBUG, &entry))
			return false;
	}
	return header->e_type == ET_DYN;
}

bool user_is_traceable(const struct user_machine *machine, const char *path)
{
	struct user_elf opened = { 0 };
	struct error ignored;
	GElf_Ehdr header;

	elf_version(EV_CURRENT);
	if (!user_open_elf(path, &opened, &ignored))
		return false;

	bool ok = gelf_getehdr(opened.elf, &header) && check_kind(machine, &header, path, &ignored);

	user_close_elf(&opened);
	return ok;
}

struct user_needs user_read_needs(struct arena *arena, const char *path)
{
	struct user_needs needs = { 0 };
	struct user_elf opened = { 0 };
	struct error ignored;
	GElf_Shdr header;
	GElf_Dyn entry;

	elf_version(EV_CURRENT);
	if (!user_open_elf(path, &opened, &ignored))
		return needs;

	Elf_Scn *section = user_find_section(opened.elf, ".dynamic");
	Elf_Data *entries = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;

	for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++) {
		const char *text = elf_strptr(opened.elf, header.sh_link, entry.d_un.d_val) ?: "";

		if (entry.d_tag == DT_NEEDED)
			PUSH(arena, needs.libraries, arena_strdup(arena, text));
		else if (entry.d_tag == DT_RPATH)
			needs.rpath = arena_strdup(arena, text);
		else if (entry.d_tag == DT_RUNPATH)
			needs.runpath = arena_strdup(arena, text);
	}
	user_close_elf(&opened);
	return needs;
}

const char *user_hex(struct arena *arena, const void *bytes, ssize_t size)
{
	struct text hex = { 0 };

	for (ssize_t i = 0; i < size; i++)
		text_printf(&hex, "%02x", ((const uint8_t *)bytes)[i]);
	return text_finish(&hex, arena);
}

const char *user_build_id(struct arena *arena, Elf *elf)
{
	const void *bytes = NULL;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	return user_hex(arena, bytes, size);
}

Elf_Scn *user_find_section(Elf *elf, const char *name)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names) != 0)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) &&
		    same(elf_strptr(elf, names, header.sh_name) ?: "", name))
			return section;
	return NULL;
}

static bool read_file(struct user_file *file, const char *path, struct error *error)
{
	struct user_debug *debug = file->debug;
	Elf *elf = debug->program.elf;
	GElf_Ehdr header;

	if (!gelf_getehdr(elf, &header))
		return fail_damaged(path, error);
	if (!check_kind(debug->machine, &header, path, error))
		return false;
	if (!read_segments(debug, &header))
		return fail_damaged(path, error);

	file->build_id = user_build_id(debug->arena, elf);
	file->is_library = is_library(elf, &header);
	debug->is_relocated = header.e_type == ET_DYN;
	debug->eh_frame = dwarf_getcfi_elf(elf);
	debug->entry_point = header.e_entry;
	user_read_slots(debug);
	user_open_dwarf(file);
	return true;
}

struct user_file *user_file_open(struct arena *arena, unsigned int elf_machine, const char *path,
				 struct error *error)
{
	struct user_file *file = NEW(arena, struct user_file, 0);
	char resolved[PATH_MAX];

	if (!realpath(path, resolved)) {
		fail(error, "cannot open '%s': %m", path);
		return NULL;
	}
	file->path = arena_strdup(arena, resolved);
	file->debug = NEW(arena, struct user_debug, .arena = arena,
			  .machine = user_machine_for(elf_machine));

	elf_version(EV_CURRENT);
	if (user_open_elf(path, &file->debug->program, error) && read_file(file, path, error))
		return file;
	user_file_close(file);
	return NULL;
}

void user_file_close(struct user_file *file)
{
	if (!file || !file->debug)
		return;
	if (file->debug->eh_frame)
		dwarf_cfi_end(file->debug->eh_frame);
	dwarf_end(file->debug->dwarf);
	dwarf_end(file->debug->shared_dwarf);
	user_close_elf(&file->debug->shared);
	user_close_elf(&file->debug->separate);
	user_close_elf(&file->debug->program);
	file->debug = NULL;
}

/* libdw also opens a file that has only frame or line tables. */
bool user_has_dwarf(struct user_debug *debug)
{
	Dwarf_CU *unit;

	return dwarf_get_units(debug->dwarf, NULL, &unit, NULL, NULL, NULL, NULL) == 0;
}

bool user_file_has_dwarf(const struct user_file *file)
{
	return user_has_dwarf(file->debug);
}

bool user_find_code(struct user_debug *debug, uint64_t address, struct user_code *code)
{
	/* The linker leaves 0 for the functions that it discarded. */
	if (address == 0)
		return false;
	EACH (segment, debug->code_segments) {
		uint64_t within = address - segment.p_vaddr;

		if (within >= segment.p_filesz)
			continue;
		code->offset = segment.p_offset + within;
		code->bytes = (uint8_t *)elf_rawfile(debug->program.elf, NULL) + code->offset;
		code->size = segment.p_filesz - within;
		return true;
	}
	return false;
}
