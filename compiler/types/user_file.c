/* Opens a user program, and checks that it can be traced. */
#include "compiler/types/user_debug.h"

#include <elfutils/libdwelf.h>
#include <limits.h>
#include <stdlib.h>

#include "runtime/base/text.h"
#include "runtime/user/running.h"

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

static bool read_file(struct user_file *file, const char *path, struct error *error)
{
	struct user_debug *debug = file->debug;
	Elf *elf = debug->program.elf;
	GElf_Ehdr header;

	if (!gelf_getehdr(elf, &header))
		return user_fail_damaged(path, error);
	if (!user_check_kind(debug->machine->elf_machine, &header, path, error))
		return false;
	if (!read_segments(debug, &header))
		return user_fail_damaged(path, error);

	file->build_id = user_build_id(debug->arena, elf);
	file->is_library = user_is_library(elf);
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

	if (!user_is_reached_through_proc(path) && !realpath(path, resolved)) {
		fail(error, "cannot open '%s': %m", path);
		return NULL;
	}
	file->path = arena_strdup(arena, user_is_reached_through_proc(path) ? path : resolved);
	file->debug = NEW(arena, struct user_debug, .arena = arena,
			  .machine = user_machine_for(elf_machine));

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
