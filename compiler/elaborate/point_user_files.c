/* Opens the files that a script's paths stand for, each build once. */
#include "compiler/elaborate/point_user.h"
#include "compiler/types/user_survey.h"

struct user_processes *processes_of(struct elaborator *elaborator, pid_t pid)
{
	const struct workload *workload = elaborator->input->workload;
	struct arena *arena = elaborator->arena;

	if (pid)
		return NEW(arena, struct user_processes, arena, .pid = pid);
	if (elaborator->found.processes)
		return elaborator->found.processes;
	if (workload && (workload->command || workload->pid || !elaborator->input->lists_points))
		elaborator->found.processes = NEW(arena, struct user_processes, arena,
						  workload->command, .pid = workload->pid);
	else
		elaborator->found.processes =
			NEW(arena, struct user_processes, arena, .has_looked = true);
	return elaborator->found.processes;
}

static struct user_file *known_file(struct elaborator *elaborator, const char *path)
{
	EACH (known, elaborator->user_files)
		if (same(known->path, path))
			return known;
	return NULL;
}

static struct user_file *open_installed(struct elaborator *elaborator,
					const struct running_file *running, struct error *error)
{
	struct user_file *file = known_file(elaborator, running->name);

	if (file)
		return file;
	file = user_file_open_running(elaborator->arena, architecture_of(elaborator)->elf_machine,
				      running, error);
	if (file)
		PUSH(elaborator->arena, elaborator->user_files, file);
	return file;
}

/* The loader finds every file of a build, so one that is still installed needs no probes more. */
static struct user_file *open_replaced(struct elaborator *elaborator,
				       const struct running_file *running, struct error *error)
{
	struct user_file *file = user_file_open_running(
		elaborator->arena, architecture_of(elaborator)->elf_machine, running, error);

	if (!file)
		return NULL;

	struct user_file *installed = open_installed(
		elaborator, &(struct running_file){ file->name, .route = file->name },
		&(struct error){ 0 });
	struct user_file *twin = installed && same(installed->build_id, file->build_id)
					 ? installed
					 : known_file(elaborator, file->path);

	if (twin)
		user_file_close(file);
	else
		PUSH(elaborator->arena, elaborator->user_files, file);
	return twin ?: file;
}

struct user_file *open_running_file(struct elaborator *elaborator,
				    const struct running_file *running, struct error *error)
{
	return (running->is_replaced ? open_replaced : open_installed)(elaborator, running, error);
}

bool add_file_once(struct arena *arena, user_file_list *files, struct user_file *file)
{
	if (HAS(*files, file))
		return false;
	PUSH(arena, *files, file);
	return true;
}

/* A replaced file that cannot be read is left to the loader, which names its process. */
user_file_list open_builds(struct elaborator *elaborator, struct user_processes *processes,
			   const char *path, struct error *error)
{
	running_list versions = user_versions(processes, path);
	const struct running_file *first = versions.items[0];
	user_file_list files = { 0 };

	EACH (version, versions) {
		struct running_file named = *version;

		if (version != first && processes->pid)
			break;
		named.name = first->name;

		struct user_file *file = open_running_file(
			elaborator, &named, version == first ? error : &(struct error){ 0 });

		if (file && add_file_once(elaborator->arena, &files, file) &&
		    file != files.items[0])
			file->is_spare = true;
	}
	return files;
}

name_list find_programs(struct elaborator *elaborator, const char *pattern, struct error *error)
{
	name_list paths =
		user_find_programs(elaborator->arena, architecture_of(elaborator)->elf_machine,
				   pattern, elaborator->input->default_program);

	if (!paths.count)
		fail(error, "no program or library for this machine matches '%s'", pattern);
	return paths;
}

/* What a chosen process has loaded is certain, and includes its plug-ins. */
name_list find_libraries(struct elaborator *elaborator, struct user_processes *processes,
			 const struct user_file *program, const char *pattern)
{
	struct arena *arena = elaborator->arena;
	running_list loaded = processes->pid ? user_files_of(processes) : (running_list){ 0 };
	const char *own_program = arena_printf(arena, "/proc/%d/exe", processes->pid);
	name_list paths = { 0 };

	EACH (file, loaded)
		if (names_library(arena, pattern, file->own_name) &&
		    !are_one_file(file->route, own_program))
			PUSH(arena, paths, file->own_name);
	if (paths.count)
		return paths;
	return user_find_libraries(arena, architecture_of(elaborator)->elf_machine, pattern,
				   program->name);
}

struct user_file *open_user_file(struct elaborator *elaborator, const struct ir_site *site,
				 const char *name, struct error *error)
{
	name_list paths = find_programs(elaborator, name, error);
	user_file_list builds = { 0 };

	if (paths.count)
		builds =
			open_builds(elaborator, processes_of(elaborator, 0), paths.items[0], error);
	if (!builds.count)
		return NULL;
	return site && site->user && same(site->user->file->name, builds.items[0]->name)
		       ? site->user->file
		       : builds.items[0];
}

void close_user_files(struct elaborator *elaborator)
{
	EACH (file, elaborator->user_files)
		user_file_close(file);
	EACH (opened, elaborator->kernel_files)
		kernel_code_close(opened.code);
	user_survey_close(elaborator->found.survey);
}
