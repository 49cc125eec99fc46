#include "runtime/run/load/running_functions.h"

#include "runtime/base/hash.h"
#include "runtime/system/user/build_id.h"
#include "runtime/system/user/elf.h"
#include "runtime/system/user/symbols.h"

/* What a file's code says of one release. */
struct verdict {
	size_t agreed, denied;
	const struct manifest_witness *denier; /* the first */
	uint64_t offsets;		       /* a hash of those that it was asked about */
};

static struct verdict *hear_witnesses(struct arena *arena, const struct manifest_program *program,
				      Elf *elf)
{
	struct verdict *verdicts = arena_alloc(arena, program->releases.count * sizeof(*verdicts));
	struct elf_symbol function;

	EACH (witness, program->witnesses) {
		if (!user_find_symbol(elf, witness->function, &function) || !function.code)
			continue;
		EACH (offset, witness->offsets) {
			struct verdict *verdict = &verdicts[offset_index];

			verdict->offsets = hash_word(verdict->offsets, offset);
			if (user_code_has_offset(&function, offset))
				verdict->agreed++;
			else if (!verdict->denied++)
				verdict->denier = witness;
		}
	}
	return verdicts;
}

static bool explain_misfit(struct arena *arena, struct declared_file *file,
			   const struct verdict *verdicts)
{
	name_list releases = file->program->releases;
	size_t nearest = 0;

	for (size_t i = 0; i < releases.count; i++)
		nearest = verdicts[i].denied <= verdicts[nearest].denied ? i : nearest;

	const struct manifest_witness *denier = verdicts[nearest].denier;

	if (!denier)
		return fail(
			&file->why_not,
			"%s has no debug information, and none of the functions that would tell its release",
			file->title);
	return fail(
		&file->why_not,
		"%s has no debug information, and its structs are not those of %s: unlike in %s, "
		"the nearest, %s does not find %s at %lld",
		file->title, join_names(arena, releases, ", ", " or "), releases.items[nearest],
		denier->function, denier->member, (long long)denier->offsets.items[nearest]);
}

static bool choose_release(struct arena *arena, struct declared_file *file, Elf *elf)
{
	const struct manifest_program *program = file->program;
	const struct verdict *verdicts = hear_witnesses(arena, program, elf);
	name_list fitting = { 0 };
	bool are_alike = true;

	EACH (name, program->releases) {
		if (verdicts[name_index].denied || !verdicts[name_index].agreed)
			continue;
		are_alike &= !fitting.count ||
			     verdicts[name_index].offsets == verdicts[file->release].offsets;
		file->release = (int64_t)name_index;
		PUSH(arena, fitting, name);
	}
	if (!fitting.count)
		return explain_misfit(arena, file, verdicts);
	if (!are_alike)
		return fail(
			&file->why_not,
			"%s has no debug information, and its code does not tell whether it is %s",
			file->title, join_names(arena, fitting, ", ", " or "));
	file->releases = join_names(arena, fitting, ", ", " or ");
	return true;
}

static bool check_symbols(struct declared_file *file, Elf *elf)
{
	if (!user_find_section(elf, ".symtab"))
		return fail(&file->why_not, "%s is stripped", file->title);
	if (user_has_lto(elf))
		return fail(
			&file->why_not,
			"%s was built with LTO, and only debug information could tell where its "
			"functions were inlined",
			file->title);
	return true;
}

/* A function that has clones would be seen for only some of its calls, so it counts as absent. */
static void add_places(struct arena *arena, const struct manifest *manifest,
		       struct declared_file *file, Elf *elf)
{
	struct elf_symbol function;

	EACH (site, manifest->sites)
		if (site->kind == SITE_RUNNING_FUNCTION &&
		    same(site->owner, file->program->symbol) &&
		    user_find_symbol(elf, site->name, &function) && function.code &&
		    !function.is_in_doubt)
			PUSH(arena, file->places,
			     NEW(arena, struct mark_place, file->file->route, file->title,
				 user_is_library(elf),
				 NEW(arena, struct user_mark, "", site->name,
				     .offset = function.offset),
				 .cookie = file->release, .releases = file->releases));
}

static bool is_probed_otherwise(struct arena *arena, const struct manifest *manifest,
				const struct declared_file *file, Elf *elf)
{
	user_mark_list marks = user_read_marks(arena, elf);

	EACH (mark, marks)
		if (same(mark->provider, file->program->unmarked))
			return true;
	EACH (site, manifest->sites)
		if (site->is_found && same(site->build_id, file->build) &&
		    same(user_name_in_title(arena, site->owner), file->file->name))
			return true;
	return false;
}

static void try_file(struct arena *arena, const struct manifest *manifest,
		     const struct running_file *running, Elf *elf, declared_file_list *files)
{
	EACH (program, manifest->programs) {
		struct elf_symbol symbol;

		if (!user_find_symbol(elf, program->symbol, &symbol))
			continue;

		const char *build = user_build_of(arena, elf);
		struct declared_file *file =
			NEW(arena, struct declared_file, program, running,
			    running->is_replaced ? user_replaced_title(arena, running->name, build)
						 : running->name,
			    build, symbol.address, .offset = symbol.offset);

		if (is_probed_otherwise(arena, manifest, file, elf))
			continue;
		if (check_symbols(file, elf) && choose_release(arena, file, elf))
			add_places(arena, manifest, file, elf);
		PUSH(arena, *files, file);
	}
}

declared_file_list find_declared_files(struct arena *arena, const struct manifest *manifest,
				       struct user_processes *processes)
{
	running_list running =
		manifest->programs.count ? user_files_of(processes) : (running_list){ 0 };
	declared_file_list files = { 0 };

	EACH (file, running) {
		struct user_elf opened;
		GElf_Ehdr header;

		if (!user_open_elf(file->route, &opened, &(struct error){ 0 }))
			continue;
		if (gelf_getehdr(opened.elf, &header) &&
		    user_check_kind(NATIVE_ELF_MACHINE, &header, file->name, &(struct error){ 0 }))
			try_file(arena, manifest, file, opened.elf, &files);
		user_close_elf(&opened);
	}
	return files;
}

static bool has_process(loaded_list programs, pid_t pid)
{
	EACH (program, programs)
		if (program->pid == pid)
			return true;
	return false;
}

loaded_list declared_programs_open(struct arena *arena, declared_file_list files,
				   const char *symbol, pid_t pid)
{
	loaded_list all = { 0 };

	EACH (file, files) {
		if (!same(file->program->symbol, symbol))
			continue;

		loaded_list programs =
			loaded_programs_open(arena, file->title, file->build, file->offset, pid);

		EACH (program, programs) {
			program->release = file->release;
			program->distance = program->address - file->address;
			if (has_process(all, program->pid)) /* through another copy of the build */
				loaded_programs_close((loaded_list){ &program, 1 });
			else
				PUSH(arena, all, program);
		}
	}
	return all;
}
