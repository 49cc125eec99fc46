#include "runtime/system/user/loaded.h"

#include <fcntl.h>
#include <unistd.h>

#include "runtime/base/text.h"
#include "runtime/system/user/build_id.h"
#include "runtime/system/user/elf.h"
#include "runtime/system/user/symbols.h"
#include "runtime/system/user/versions.h"

const char *loaded_build_of(struct arena *arena, const char *path)
{
	struct user_elf opened;
	struct error ignored;

	if (!user_open_elf(path, &opened, &ignored))
		return "";

	const char *build = user_build_of(arena, opened.elf);

	user_close_elf(&opened);
	return build;
}

loaded_list loaded_programs_open(struct arena *arena, const char *title, const char *build,
				 uint64_t offset, pid_t pid)
{
	running_list files = user_mappings_named(arena, user_name_in_title(arena, title), pid);
	loaded_list programs = { 0 };

	EACH (file, files) {
		struct code_range code = file->code;

		if (offset - code.offset >= code.end - code.start ||
		    !same(loaded_build_of(arena, file->route), build))
			continue;
		PUSH(arena, programs,
		     NEW(arena, struct loaded_program, file->pid, code.start + offset - code.offset,
			 open(arena_printf(arena, "/proc/%d/mem", file->pid), O_RDONLY | O_CLOEXEC),
			 .route = file->route));
	}
	return programs;
}

void loaded_programs_close(loaded_list programs)
{
	EACH (program, programs)
		if (program->memory >= 0)
			close(program->memory);
}

size_t loaded_program_read(const struct loaded_program *program, uint64_t address, void *to,
			   size_t bytes)
{
	ssize_t got = pread(program->memory, to, bytes, (off_t)address);

	return got > 0 ? got : 0;
}

/* Its memory then reads as empty, where a bad address is an error. */
bool loaded_program_has_ended(const struct loaded_program *program)
{
	return pread(program->memory, &(char){ 0 }, 1, (off_t)program->address) == 0;
}

uint64_t loaded_program_global(const struct loaded_program *program, const char *name)
{
	struct elf_symbol global;
	struct user_elf opened;

	if (!program->route || !user_open_elf(program->route, &opened, &(struct error){ 0 }))
		return 0;

	bool is_found = user_find_symbol(opened.elf, name, &global) && !global.is_in_doubt;

	user_close_elf(&opened);
	return is_found ? program->distance + global.address : 0;
}
